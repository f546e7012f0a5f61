#include "analysis/slices/slices.h"

#include "analysis/model/sites.h"
#include "analysis/parallel/pool.h"
#include "analysis/slices/lanes.h"
#include "analysis/slices/reading.h"

/* What bounds the sheets whose rows all stay, and the work on a large tree of stacks. */
enum {
    SLICES_MAX = 128,
    SLICES_MIN = 8,
    PROCESS_CELLS = 64000,
    SITE_RANK_CELLS = 160000,
    NODE_CELLS = 4000000,
    MOMENTS_MAX = 1024,
    TRIM_CELLS = 400000,
};

struct loading {
    struct slice_merging merging;
    const struct read_options *options;
};

static void start_reading(struct slice_reading *reading, const struct file_data *data) {
    const struct slicing *slicing = &reading->slices->slicing;
    if (reading->slice_of.count)
        return;
    array_each (point, &data->timeline.points)
        array_push(&reading->slice_of, reading->process->bystander ? slicing_aside(slicing)
                                                                   : slicing_slice(slicing, point));
    slice_heap_start(reading, data);
}

static void watch(void *context, const struct file_data *data, const struct format_counts *counts) {
    struct slice_reading *reading = context;
    start_reading(reading, data);
    if (counts->table == FORMAT_TABLE_HEAP) {
        slice_heap_watch(reading, data, counts);
        return;
    }
    uint32_t slice = reading->slice_of.items[timeline_interval(&data->timeline, counts->interval)];
    struct file_row row = {
        .key = {counts->table, counts->stream, slice, {counts->key[0], counts->key[1]}}};
    bool added;
    size_t index = map_add(&reading->row_index, &row.key, sizeof row.key, &added);
    if (added)
        array_push(&reading->rows, row);
    uint64_t *values = reading->rows.items[index].values;
    const struct format_table_shape *shape = &format_table_shapes[counts->table];
    for (unsigned i = 0; i < shape->values; i++)
        values[i] = added ? counts->values[i]
                          : format_merge(shape->value[i].merge, values[i], counts->values[i]);
}

static void *read_process(void *context, size_t index) {
    const struct loading *loading = context;
    struct slice_reading *reading = memory_zeroed(1, sizeof *reading);
    reading->slices = loading->merging.slices;
    reading->process = loading->merging.profile->processes.items[index];
    reading->data =
        file_data_read_watched(reading->process->file, loading->options, watch, reading);
    if (reading->data->outcome == FILE_READ)
        start_reading(reading, reading->data);
    return reading;
}

static void add_intervals(struct slices *slices, const struct slice_reading *reading) {
    const struct file_data *data = reading->data;
    const struct timeline *timeline = &data->timeline;
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        if (selection_holds(&data->selection, timeline, i))
            sheet_add(&slices->sheets[SLICES_TIMES], reading->slice_of.items[i],
                      SHEET_KEY((uintptr_t)reading->process),
                      SHEET_VALUES(timeline_seconds(timeline, i),
                                   timeline_recorded_seconds(timeline, i), 0, 0, 1));
}

static void merge_process(void *context, size_t index, void *result) {
    struct slice_merging *merging = &((struct loading *)context)->merging;
    struct slice_reading *reading = result;
    (void)index;
    if (reading->data->outcome == FILE_READ) {
        stacks_begin(&merging->profile->stacks, reading->data);
        add_intervals(merging->slices, reading);
        slice_rows_merge(merging, reading);
        slice_heap_merge(merging, reading);
    } else {
        warnings_about(&merging->profile->warnings, process_subject(reading->process),
                       "left out: %s", reading->data->error.text);
    }
    file_data_free(reading->data);
    array_free(&reading->slice_of);
    array_free(&reading->rows);
    array_free(&reading->peaks);
    map_free(&reading->row_index);
    sheet_free(&reading->heap);
    sheet_free(&reading->live);
    free(reading);
}

static size_t most_slices(const struct profile *profile) {
    size_t most = NODE_CELLS / profile->stacks.nodes.count;
    size_t by_processes = PROCESS_CELLS / profile->processes.count;
    most = most < SLICES_MIN ? SLICES_MIN : most > SLICES_MAX ? SLICES_MAX : most;
    return (by_processes < most ? by_processes : most) ?: 1;
}

/* The costliest sites are kept by rank, as many as there is room for. */
static void choose_spread_sites(struct slice_merging *merging, size_t process_cells) {
    const struct mpi_profile *mpi = &merging->profile->mpi;
    for (size_t i = 0; i < mpi->sites.count; i++) {
        const struct mpi_site *site = &mpi->sites.items[i];
        uint64_t key[] = {(uintptr_t)site->call,
                          (uintptr_t)slices_site(merging->slices, site->place)};
        if ((i + 1) * process_cells <= SITE_RANK_CELLS ||
            (site->startup && process_cells <= PROCESS_CELLS))
            map_add(&merging->spread_sites, key, sizeof key, NULL);
    }
}

static void trim_metric(struct sliced_metric *metric, size_t cells) {
    sheet_trim(&metric->functions, cells / 2);
    sheet_trim(&metric->lines, cells / 2);
    sheet_trim(&metric->frames, cells);
}

static bool load(struct slices *slices, struct profile *profile, const struct read_options *options,
                 struct error *error) {
    for (size_t i = 0; i < SLICES_SHEET_COUNT; i++)
        slices->sheets[i].shape = &slices_shapes[i];
    if (!slicing_plan(&slices->slicing, profile, options, most_slices(profile), error))
        return false;
    size_t process_cells = profile->processes.count * slices->slicing.slices;
    slices->peaks_by_moment =
        process_cells <= MOMENTS_MAX && process_cells * profile->stacks.nodes.count <= NODE_CELLS;

    struct loading loading = {{slices, profile, .started_ns = UINT64_MAX}, options};
    array_each (process, &profile->processes)
        if ((*process)->started_ns < loading.merging.started_ns)
            loading.merging.started_ns = (*process)->started_ns;
    choose_spread_sites(&loading.merging, process_cells);
    parallel_run(
        &(struct parallel_jobs){profile->processes.count, &loading, read_process, merge_process});
    array_each (metric, &profile->metrics) {
        slice_metrics_finish(&loading.merging, *metric);
        trim_metric(&slices->metrics[(*metric)->id], TRIM_CELLS);
    }
    /* A damaged file may have rows of an experiment that did not run. */
    for (size_t id = 0; id < METRIC_COUNT; id++)
        sheet_free(&loading.merging.weights[id]);
    map_free(&loading.merging.spread_sites);
    return true;
}

bool slices_attach(struct profile *profile, const struct profile_options *options,
                   struct error *error) {
    if (!options->slices)
        return true;
    struct slices *slices = profile->slices = memory_zeroed(1, sizeof *slices);
    if (!load(slices, profile, &options->read, error))
        return false;
    if (!profile->trace)
        return true;
    slices->lanes = memory_zeroed(1, sizeof *slices->lanes);
    return lanes_load(slices->lanes, profile->trace, slices, error);
}

const struct place *slices_site(struct slices *slices, const struct place *place) {
    bool added;
    size_t index = sites_add(&slices->site_index, place, 0, &added);
    if (added)
        array_push(&slices->site_places, place);
    return slices->site_places.items[index];
}

void slices_trim(struct slices *slices, size_t cells) {
#define X(NAME, name, trimmed) trimmed,
    static const bool trims[] = {SLICES_SHEETS(X)};
#undef X
    for (size_t i = 0; i < SLICES_SHEET_COUNT; i++) {
        sheet_finish(&slices->sheets[i]);
        if (trims[i])
            sheet_trim(&slices->sheets[i], cells / 2);
    }
    for (size_t i = 0; i < METRIC_COUNT; i++)
        trim_metric(&slices->metrics[i], cells);
}

void slices_detach(struct profile *profile) {
    struct slices *slices = profile->slices;
    if (!slices)
        return;
    if (slices->lanes)
        lanes_free(slices->lanes);
    free(slices->lanes);
    for (size_t i = 0; i < SLICES_SHEET_COUNT; i++)
        sheet_free(&slices->sheets[i]);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        sheet_free(&slices->metrics[i].total);
        sheet_free(&slices->metrics[i].functions);
        sheet_free(&slices->metrics[i].lines);
        sheet_free(&slices->metrics[i].frames);
    }
    slicing_free(&slices->slicing);
    map_free(&slices->site_index);
    array_free(&slices->site_places);
    free(slices);
    profile->slices = NULL;
}
