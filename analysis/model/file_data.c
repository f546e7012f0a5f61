#include "analysis/model/file_data.h"

#include "analysis/model/descriptor.h"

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

const struct file_function *file_data_function(const struct file_data *data, uint32_t stream,
                                               uint64_t id) {
    uint64_t key[] = {stream, id};
    return LOOK_UP(&data->function_index, &data->functions, key);
}

const struct file_thread *file_data_thread(const struct file_data *data, uint64_t number) {
    return LOOK_UP(&data->thread_index, &data->threads, number);
}

const char *file_data_name(const struct file_data *data, uint64_t record_type, uint64_t number) {
    uint64_t key[] = {record_type, number};
    const char **name = LOOK_UP(&data->numbered_index, &data->numbered, key);
    return name ? *name : NULL;
}

const struct decoded *file_data_decoded(const struct file_data *data,
                                        const struct descriptor *descriptor) {
    size_t index = 0;
    while (descriptors()[index] != descriptor)
        index++;
    return &data->experiments.items[index];
}

bool read_options_select(const struct read_options *options) {
    const struct range *range = &options->range;
    return options->phase || range->from.label || range->from.number || range->to.label ||
           range->to.numbered;
}

struct times file_data_times(const struct file_data *data, size_t first, size_t last) {
    const struct timeline *timeline = &data->timeline;
    struct times times = {0};
    for (size_t i = first; i < last; i++) {
        if (!selection_holds(&data->selection, timeline, i))
            continue;
        struct times interval = data->intervals.items[i];
        interval.seconds = timeline_seconds(timeline, i);
        interval.recorded_seconds = timeline_recorded_seconds(timeline, i);
        /* Without span records, an excess is more likely the time of earlier intervals. */
        if (data->status.flags & FORMAT_STATUS_SPANS)
            interval.mpi_overlap_seconds =
                fmax(interval.mpi_seconds * timeline->tick_seconds - interval.recorded_seconds, 0);
        times_add(&times, &interval);
    }
    times.mpi_seconds *= timeline->tick_seconds;
    times.mpi_startup_seconds *= timeline->tick_seconds;
    times.io_seconds *= timeline->tick_seconds;
    times.sampled *= data->sample_period;
    return times;
}

void file_data_free(struct file_data *data) {
    array_each (object, &data->objects) {
        free((char *)object->build_id.data);
        free((char *)object->image.data);
    }
    array_each (decoded, &data->experiments)
        for (size_t i = 0; i < SOURCES_MAX; i++)
            table_free(&decoded->sources[i]);
    void *blocks[] = {data->damage.items,   data->notices.items,     data->intervals.items,
                      data->frames.items,   data->objects.items,     data->threads.items,
                      data->numbered.items, data->experiments.items, data->callers.items,
                      data->series.items,   data->functions.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    map_free(&data->frame_index);
    map_free(&data->function_index);
    map_free(&data->object_index);
    map_free(&data->thread_index);
    map_free(&data->numbered_index);
    timeline_free(&data->timeline);
    names_free(&data->names);
    free(data);
}
