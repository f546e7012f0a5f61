/* Merges each file's sources and times into the profile's parts. */
#include "analysis/model/profile.h"

#include "analysis/model/callers.h"
#include "analysis/model/mpi_frames.h"
#include "analysis/model/sites.h"

#include <math.h>

// clang-format off
static const struct shape thread_shape = SHAPE(thread_row,
    COLUMN(thread_row, position, COUNT, FIRST),
    COLUMN(thread_row, file, TEXT, FIRST),
    COLUMN(thread_row, tid, NUMBER, FIRST),
    COLUMN(thread_row, name, TEXT, FIRST),
    COLUMN(thread_row, metric, TEXT, FIRST),
    COLUMN(thread_row, unit, TEXT, FIRST),
    COLUMN(thread_row, total, REAL, FIRST),
    COLUMN(thread_row, count, COUNT, FIRST));
// clang-format on

void profile_start(struct profile *profile) {
    const struct segments *segments = &profile->options.read.segments;
    profile->started_ns = UINT64_MAX;
    array_each (process, &profile->processes)
        if ((*process)->started_ns < profile->started_ns)
            profile->started_ns = (*process)->started_ns;
    profile->options.read.started_ns = profile->started_ns;
    series_start(&profile->series);
    profile->phases = table_make(&time_shape, "label unlabelled");
    profile->threads = table_make(&thread_shape, "process thread");
    part_start(&profile->whole, PART_WHOLE, profile);
    if (!segments->marks.count)
        return;
    part_start(&profile->by_segment, PART_SEGMENTS, profile);
    array_extend(&profile->by_label, map_count(&segments->labels));
    array_each (part, &profile->by_label)
        part_start(part, PART_PHASE, profile);
}

/* The part for the label of a segment, or NULL. */
static struct part *label_part(const struct profile *profile, uint64_t segment) {
    size_t kind = segment % segments_kinds(&profile->options.read.segments);
    return kind < SEGMENTS_LABELS ? NULL : &profile->by_label.items[kind - SEGMENTS_LABELS];
}

/* Adds one process's sums by phase. */
static void add_phases(struct profile *profile, struct process *process, const struct table *own) {
    profile->phases.member = profile->phase_members.count;
    array_push(&profile->phase_members, process);
    rows_each (const struct time_row, sum, &own->rows) {
        struct time_row row = time_row_of(process, sum->times);
        row.phase = sum->phase;
        row.intervals = sum->intervals;
        row.start_seconds = sum->start_seconds;
        table_add(&profile->phases, &row);
    }
}

static void add_times(struct profile *profile, struct process *process,
                      const struct file_data *data) {
    const struct segments *segments = &profile->options.read.segments;
    struct time_row row = time_row_of(process, process->times);
    table_add(&profile->whole.times, &row);
    bool phases = profile->options.phases && !process->bystander;
    if (!phases && !segments->marks.count)
        return;
    struct table own = table_like(&profile->phases);
    for (size_t i = data->selection.first; i < data->selection.last; i++) {
        if (!selection_holds(&data->selection, &data->timeline, i))
            continue;
        const struct point *point = &data->timeline.points.items[i];
        row = time_row_of(process, file_data_times(data, i, i + 1));
        row.phase = phase_of(point);
        row.start_seconds = (double)(process->started_ns - profile->started_ns) / 1e9 +
                            (double)point->ticks * data->timeline.tick_seconds;
        row.phase.label = names_intern(&profile->names, point->label);
        if (phases)
            table_add(&own, &row);
        if (!segments->marks.count)
            continue;
        row.keys.segment =
            process->bystander ? segments_aside(segments) : segments_find(segments, point);
        table_add(&profile->by_segment.times, &row);
        struct part *part = label_part(profile, row.keys.segment);
        if (part)
            table_add(&part->times, &row);
    }
    if (phases)
        add_phases(profile, process, &own);
    table_free(&own);
}

static void add_outline(const struct profile *profile, struct part *part,
                        const struct process *process, const series_row_array *rows) {
    struct series_row bins[SERIES_BINS] = {0};
    array_each (row, rows)
        if (part == &profile->whole || part == label_part(profile, row->keys.segment))
            series_sum(&bins[row->bin - rows->items->bin], row);
    outline_add(&part->outlines, process, bins, series_width(rows->items->level));
}

static void add_series(struct profile *profile, const struct process *process,
                       const struct file_data *data) {
    profile->series.lacking += !process->bystander && !data->has_series;
    if (process->bystander || !data->series.count)
        return;
    series_add(&profile->series, &data->series);
    add_outline(profile, &profile->whole, process, &data->series);
    array_each (part, &profile->by_label)
        add_outline(profile, part, process, &data->series);
}

struct import {
    struct profile *profile;
    struct process *process;
    struct file_data *data;
};

static uint32_t import_stack(const struct import *import, uint64_t stack) {
    return stacks_import_id(&import->profile->stacks, import->data, (uint32_t)(stack >> 32),
                            (uint32_t)stack);
}

/* Replaces the file's own texts, stacks and clock in a row with the profile's. `call` is the column
 * that the source's `call` names, or NULL. Returns the stack that ends in the row's call site, or 0
 * if the row has no call site. */
static uint32_t import_row(const struct import *import, const struct source_spec *source,
                           const struct column *call, struct row_keys *row) {
    struct profile *profile = import->profile;
    struct stacks *stacks = &profile->stacks;
    row->process = import->process;
    if (import->process->bystander && profile->options.read.segments.marks.count)
        row->segment = segments_aside(&profile->options.read.segments);
    for (const struct column *column = source->shape->columns; column->name; column++) {
        if (column->type == CELL_TEXT)
            CELL(const char *, row, column) =
                names_intern(&profile->names, CELL(const char *, row, column));
        else if (column->type == CELL_STACK && column->merge != MERGE_FIRST)
            CELL(uint64_t, row, column) = import_stack(import, CELL(uint64_t, row, column));
        else if (column->type == CELL_PROCESS)
            CELL(const struct process *, row, column) = import->process;
        else if (column->type == CELL_MOMENT)
            CELL(double, row, column) +=
                (double)(import->process->started_ns - profile->started_ns) / 1e9;
    }
    if (!source->by_stack)
        return 0;
    uint32_t node = import_stack(import, row->stack);
    if (source->inspect)
        source->inspect(stacks, node, row);
    if (source->locate)
        node = source->locate(stacks, node, row);
    if (source->folds_mpi && profile->options.fold_mpi)
        node = mpi_frames_fold(stacks, node);
    if (call || source->own_sites)
        node = sites_import(stacks, import->data, (uint32_t)(row->stack >> 32),
                            (uint32_t)row->stack, call ? CELL(const char *, row, call) : NULL);
    row->site = stacks->nodes.items[node].place;
    row->stack =
        call ? stacks_add_named(stacks, node, CELL(const char *, row, call), source->call_object)
             : node;
    return call || source->own_sites ? node : 0;
}

static void add_thread(const struct import *import, const struct results *results,
                       const struct row_keys *row) {
    struct profile *profile = import->profile;
    bool weighs = false;
    for (size_t i = 0; results->metrics[i].name; i++)
        weighs |= !weight_is_empty(metric_weight(&results->metrics[i], row));
    const struct file_thread *known = file_data_thread(import->data, row->thread);
    if (weighs)
        table_add(
            &profile->threads,
            &(struct thread_row){*row, profile->whole.times.rows.count, profile->threads.rows.count,
                                 row->process->file, known && known->tid ? (int64_t)known->tid : -1,
                                 .name = known ? names_intern(&profile->names, known->name) : NULL,
                                 .start_ticks = known ? known->start_ticks : 0,
                                 .end_ticks = known ? known->end_ticks : 0});
}

static void add_source(const struct import *import, size_t experiment, size_t index) {
    struct profile *profile = import->profile;
    struct results *whole = &profile->whole.results.items[experiment];
    const struct source_spec *source = &whole->descriptor->sources[index];
    const struct column *call = source->call ? shape_column(source->shape, source->call) : NULL;
    const struct table *table = &import->data->experiments.items[experiment].sources[index];
    rows_each (struct row_keys, row, &table->rows) {
        uint32_t site = import_row(import, source, call, row);
        if (site && !index)
            callers_note(&profile->stacks, site, metric_weight(whole->metrics, row).count);
        results_add(whole, index, row);
        if (!index && profile->options.read.by_thread)
            add_thread(import, whole, row);
        if (!profile->by_segment.results.count)
            continue;
        results_add(&profile->by_segment.results.items[experiment], index, row);
        struct part *part = label_part(profile, row->segment);
        if (part)
            results_add(&part->results.items[experiment], index, row);
    }
}

/* A crash inside MPI is shown at the program's call. */
static const struct place *crash_site(struct stacks *stacks, struct file_data *data) {
    uint32_t node = mpi_frames_fold(
        stacks, stacks_import_id(stacks, data, data->crash_stream, data->crash_frame));
    const struct stack_node *nodes = stacks->nodes.items;
    node = mpi_frames_is_folded(nodes[node].place) ? nodes[node].caller ?: node : node;
    return nodes[sites_trim(stacks, node)].place;
}

void profile_add(struct profile *profile, struct process *process, struct file_data *data) {
    add_times(profile, process, data);
    add_series(profile, process, data);
    stacks_begin(&profile->stacks, data);
    callers_import(&profile->stacks, data);
    process->crash_site = data->crash_frame ? crash_site(&profile->stacks, data) : NULL;
    for (size_t i = 0; i < descriptor_count; i++) {
        struct results *whole = &profile->whole.results.items[i];
        const struct descriptor *descriptor = whole->descriptor;
        const struct decoded *decoded = &data->experiments.items[i];
        bool admitted =
            descriptor->admit ? descriptor->admit(whole, process, data, decoded) : decoded->ran;
        whole->measured |= admitted;
        if (!admitted)
            continue;
        results_add_member(whole, process);
        if (profile->by_segment.results.count)
            results_add_member(&profile->by_segment.results.items[i], process);
        array_each (part, &profile->by_label)
            if (table_find(&part->times, &(struct row_keys){.process = process}))
                results_add_member(&part->results.items[i], process);
        for (size_t source = 0; source < SOURCES_MAX && descriptor->sources[source].shape; source++)
            add_source(&(struct import){profile, process, data}, i, source);
    }
}

const struct results *profile_account(const struct profile *profile, enum account account) {
    array_each (results, &profile->whole.results)
        if (results->measured && results->descriptor->account == account)
            return results;
    return NULL;
}

static void forget_unmeasured(const struct profile *profile, struct times *times) {
    if (!profile_account(profile, ACCOUNT_MPI))
        times->mpi_seconds = times->mpi_startup_seconds = NAN;
    if (!profile_account(profile, ACCOUNT_SAMPLES))
        times->sampled = NAN;
}

void profile_finish(struct profile *profile) {
    part_finish(&profile->whole);
    series_finish(&profile->series);
    array_each (part, &profile->by_label)
        part_finish(part);
    array_each (results, &profile->whole.results)
        for (size_t i = 0; results->measured && results->metrics[i].name; i++)
            array_push(&profile->metrics, &results->metrics[i]);
    table_sort(&profile->threads, &profile->threads.rows, "position");
    table_finish(&profile->phases, &profile->phase_members);
    table_sort(&profile->phases, &profile->phases.rows, "point");
    bool cut = false;
    array_each (process, &profile->phase_members)
        cut |= (*process)->status.flags & FORMAT_STATUS_CUT_SHORT;
    rows_each (struct time_row, phase, &profile->phases.rows) {
        forget_unmeasured(profile, &phase->times);
        if (cut && phase->compared) /* a file that was cut short may lack the phase's points */
            phase->skipped = profile->phase_members.count - phase->compared;
    }
    array_each (process, &profile->processes)
        forget_unmeasured(profile, &(*process)->times);
}
