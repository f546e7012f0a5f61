#include "analysis/model/file_data.h"

#define LOOK_UP(index, array, key)                                                                 \
    ({                                                                                             \
        size_t found_ = map_find(index, &(key), sizeof(key));                                      \
        found_ == MAP_MISSING ? NULL : &(array)->items[found_];                                    \
    })

struct file_frame *file_data_frame(const struct file_data *data, uint32_t stream, uint64_t id) {
    uint64_t key[] = {stream, id};
    return LOOK_UP(&data->frame_index, &data->frames, key);
}

const struct format_object_record *file_data_object(const struct file_data *data, uint64_t id) {
    return LOOK_UP(&data->object_index, &data->objects, id);
}

const struct file_call *file_data_call(const struct file_data *data, uint64_t number) {
    return LOOK_UP(&data->call_index, &data->calls, number);
}

const struct file_thread *file_data_thread(const struct file_data *data, uint64_t number) {
    return LOOK_UP(&data->thread_index, &data->threads, number);
}

const char *file_data_file(const struct file_data *data, uint64_t id) {
    const char **path = LOOK_UP(&data->file_index, &data->files, id);
    return path ? *path : NULL;
}

bool read_options_select(const struct read_options *options) {
    const struct range *range = &options->range;
    return options->phase || range->from.label || range->from.number || range->to.label ||
           range->to.numbered;
}

size_t timeline_interval(const struct timeline *timeline, uint64_t number) {
    size_t interval = timeline_index(timeline, number);
    return interval < timeline->intervals ? interval : timeline->intervals - 1;
}

double tally_period_value(const struct file_data *data) {
    return (double)data->period / (names_compare(data->unit, "seconds") ? 1 : 1e9);
}

static struct times times_of(const struct file_data *data, const struct file_sums *sums) {
    double tick = data->timeline.tick_seconds;
    return (struct times){.mpi_seconds = (double)sums->mpi_ticks * tick,
                          .mpi_startup_seconds = (double)sums->mpi_startup_ticks * tick,
                          .sampled = (double)sums->periods * tally_period_value(data)};
}

static void add_interval(struct times *times, const struct timeline *timeline, size_t interval) {
    times->seconds += timeline_seconds(timeline, interval);
    times->recorded_seconds += timeline_recorded_seconds(timeline, interval);
}

struct times file_data_times(const struct file_data *data) {
    struct times times = times_of(data, &data->sums);
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        if (selection_holds(&data->selection, &data->timeline, i))
            add_interval(&times, &data->timeline, i);
    return times;
}

struct times tally_interval_times(const struct file_data *data, size_t interval) {
    struct times times = times_of(data, &data->intervals.items[interval]);
    add_interval(&times, &data->timeline, interval);
    return times;
}

void file_data_free(struct file_data *data) {
    array_each (object, &data->objects) {
        free((char *)object->build_id.data);
        free((char *)object->image.data);
    }
    timeline_free(&data->timeline);
    array_free(&data->damage);
    array_free(&data->notices);
    array_free(&data->intervals);
    array_free(&data->rows);
    array_free(&data->frames);
    array_free(&data->objects);
    array_free(&data->calls);
    array_free(&data->threads);
    map_free(&data->row_index);
    map_free(&data->frame_index);
    map_free(&data->object_index);
    map_free(&data->call_index);
    map_free(&data->thread_index);
    map_free(&data->file_index);
    array_free(&data->files);
    heap_tally_free(&data->heap);
    names_free(&data->names);
    free(data);
}
