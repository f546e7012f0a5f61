#include "analysis/tally_pack.h"

#include "analysis/parallel.h"
#include "analysis/progress.h"
#include "analysis/team.h"

void tally_pack_job(struct parcel *parcel, struct tally_job *job) {
    parcel_value(parcel, *job);
    parcel_text(parcel, &job->file);
    parcel_text(parcel, &job->options.range.from.label);
    parcel_text(parcel, &job->options.range.to.label);
    parcel_text(parcel, (char **)&job->options.phase);
}

void tally_free_job(struct tally_job *job) {
    free(job->file);
    range_free(&job->options.range);
    free((char *)job->options.phase);
}

/* A text that `names` owns on either side. */
static void pack_name(struct parcel *parcel, struct names *names, const char **name) {
    char *text = (char *)*name;
    parcel_text(parcel, &text);
    if (parcel->unpacking) {
        *name = names_intern(names, text);
        free(text);
    }
}

static void pack_names(struct parcel *parcel, struct names *names) {
    parcel_map(parcel, &names->index);
    parcel_array(parcel, &names->texts);
    array_each (text, &names->texts)
        parcel_text(parcel, text);
}

static void pack_timeline(struct parcel *parcel, struct timeline *timeline) {
    pack_names(parcel, &timeline->labels);
    parcel_array(parcel, &timeline->points);
    parcel_array(parcel, &timeline->controls);
    parcel_array(parcel, &timeline->recordings);
    array_each (point, &timeline->points)
        pack_name(parcel, &timeline->labels, &point->label);
}

// clang-format off
#define TALLY_PARTS(LIST, MAP)                                                                     \
    LIST(damage) LIST(notices) LIST(intervals) LIST(rows) LIST(frames) LIST(objects) LIST(calls)   \
    LIST(threads) LIST(files) LIST(heap.intervals) LIST(heap.streams) LIST(heap.stacks)            \
    MAP(row_index) MAP(frame_index) MAP(object_index) MAP(call_index) MAP(thread_index)            \
    MAP(file_index) MAP(heap.interval_index) MAP(heap.thread_index) MAP(heap.stack_index)
// clang-format on

static void pack_texts(struct parcel *parcel, struct tally *tally) {
    struct names *names = &tally->names;
    pack_name(parcel, &tally->timeline.labels, &tally->selection.phase);
    pack_name(parcel, names, &tally->sampler);
    pack_name(parcel, names, &tally->unit);
    pack_name(parcel, names, &tally->mpi_library);
    array_each (sentence, &tally->damage)
        pack_name(parcel, names, sentence);
    array_each (sentence, &tally->notices)
        pack_name(parcel, names, sentence);
    array_each (path, &tally->files)
        pack_name(parcel, names, path);
    array_each (call, &tally->calls)
        pack_name(parcel, names, &call->name);
    array_each (thread, &tally->threads)
        pack_name(parcel, names, &thread->name);
    array_each (object, &tally->objects) {
        pack_name(parcel, names, &object->path.data);
        parcel_block(parcel, &object->build_id.data, object->build_id.size + 1);
        parcel_block(parcel, &object->image.data, object->image.size + 1);
    }
}

/* Every pointer in a tally must be named here. */
void tally_pack(struct parcel *parcel, struct tally *tally) {
    parcel_value(parcel, *tally);
    pack_names(parcel, &tally->names);
    pack_timeline(parcel, &tally->timeline);
#define PACK_LIST(name) parcel_array(parcel, &tally->name);
#define PACK_MAP(name) parcel_map(parcel, &tally->name);
    TALLY_PARTS(PACK_LIST, PACK_MAP)
    pack_texts(parcel, tally);
}

void tally_work(struct parcel *job, struct parcel *result) {
    struct tally_job order;
    tally_pack_job(job, &order);
    struct tally *tally = tally_read(order.file, &order.options);
    tally_pack(result, tally);
    tally_free(tally);
    tally_free_job(&order);
}

struct reading {
    const process_array *processes;
    const struct tally_options *options;
    void (*merge)(void *context, size_t index, void *tally);
    void *context;
};

static void *read_one(void *context, size_t index) {
    const struct reading *reading = context;
    return tally_read(reading->processes->items[index]->file, reading->options);
}

static void merge_one(void *context, size_t index, void *tally) {
    const struct reading *reading = context;
    reading->merge(reading->context, index, tally);
}

static void pack_one(void *context, size_t index, struct parcel *parcel) {
    const struct reading *reading = context;
    tally_pack_job(parcel,
                   &(struct tally_job){reading->processes->items[index]->file, *reading->options});
}

static void unpack_one(void *context, size_t index, struct parcel *parcel) {
    struct tally *tally = memory_zeroed(1, sizeof *tally);
    tally_pack(parcel, tally);
    merge_one(context, index, tally);
}

void tally_read_all(const process_array *processes, const struct tally_options *options,
                    void (*merge)(void *, size_t, void *), void *context) {
    struct reading reading = {processes, options, merge, context};
    progress_step("reading the files", processes->count);
    if (team_crew)
        team_share(&(struct team_jobs){TEAM_TALLY, tally_work, processes->count, &reading, pack_one,
                                       unpack_one});
    else
        parallel_run(&(struct parallel_jobs){processes->count, &reading, read_one, merge_one});
    progress_end();
}
