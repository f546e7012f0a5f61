#include "analysis/tally.h"

#define LOOK_UP(index, array, key)                                                                 \
    ({                                                                                             \
        size_t found_ = map_find(index, &(key), sizeof(key));                                      \
        found_ == MAP_MISSING ? NULL : &(array)->items[found_];                                    \
    })

struct tally_frame *tally_frame(const struct tally *tally, uint32_t stream, uint64_t id) {
    uint64_t key[] = {stream, id};
    return LOOK_UP(&tally->frame_index, &tally->frames, key);
}

const struct format_object_record *tally_object(const struct tally *tally, uint64_t id) {
    return LOOK_UP(&tally->object_index, &tally->objects, id);
}

const struct tally_call *tally_call(const struct tally *tally, uint64_t number) {
    return LOOK_UP(&tally->call_index, &tally->calls, number);
}

const struct tally_thread *tally_thread(const struct tally *tally, uint64_t number) {
    return LOOK_UP(&tally->thread_index, &tally->threads, number);
}

const char *tally_file(const struct tally *tally, uint64_t id) {
    const char **path = LOOK_UP(&tally->file_index, &tally->files, id);
    return path ? *path : NULL;
}

bool tally_selects(const struct tally_options *options) {
    const struct range *range = &options->range;
    return options->phase || range->from.label || range->from.number || range->to.label ||
           range->to.numbered;
}

size_t tally_interval(const struct timeline *timeline, uint64_t number) {
    size_t interval = timeline_index(timeline, number);
    return interval < timeline->intervals ? interval : timeline->intervals - 1;
}

double tally_period_value(const struct tally *tally) {
    return (double)tally->period / (names_compare(tally->unit, "seconds") ? 1 : 1e9);
}

static struct times times_of(const struct tally *tally, const struct tally_sums *sums) {
    double tick = tally->timeline.tick_seconds;
    return (struct times){.mpi_seconds = (double)sums->mpi_ticks * tick,
                          .mpi_startup_seconds = (double)sums->mpi_startup_ticks * tick,
                          .sampled = (double)sums->periods * tally_period_value(tally)};
}

static void add_interval(struct times *times, const struct timeline *timeline, size_t interval) {
    times->seconds += timeline_seconds(timeline, interval);
    times->recorded_seconds += timeline_recorded_seconds(timeline, interval);
}

struct times tally_times(const struct tally *tally) {
    struct times times = times_of(tally, &tally->sums);
    for (size_t i = tally->selection.first; i < tally->selection.last; i++)
        if (selection_holds(&tally->selection, &tally->timeline, i))
            add_interval(&times, &tally->timeline, i);
    return times;
}

struct times tally_interval_times(const struct tally *tally, size_t interval) {
    struct times times = times_of(tally, &tally->intervals.items[interval]);
    add_interval(&times, &tally->timeline, interval);
    return times;
}

void tally_free(struct tally *tally) {
    array_each (object, &tally->objects) {
        free((char *)object->build_id.data);
        free((char *)object->image.data);
    }
    timeline_free(&tally->timeline);
    array_free(&tally->damage);
    array_free(&tally->notices);
    array_free(&tally->intervals);
    array_free(&tally->rows);
    array_free(&tally->frames);
    array_free(&tally->objects);
    array_free(&tally->calls);
    array_free(&tally->threads);
    map_free(&tally->row_index);
    map_free(&tally->frame_index);
    map_free(&tally->object_index);
    map_free(&tally->call_index);
    map_free(&tally->thread_index);
    map_free(&tally->file_index);
    array_free(&tally->files);
    heap_tally_free(&tally->heap);
    names_free(&tally->names);
    free(tally);
}
