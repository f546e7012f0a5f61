#include "analysis/model/file_pack.h"

#include "analysis/parallel/pool.h"
#include "analysis/parallel/team.h"
#include "common/progress.h"

void file_data_pack_job(struct buffer *buffer, struct file_job *job) {
    buffer_value(buffer, *job);
    buffer_text(buffer, &job->file);
    buffer_text(buffer, &job->options.range.from.label);
    buffer_text(buffer, &job->options.range.to.label);
    buffer_text(buffer, (char **)&job->options.phase);
}

void file_data_free_job(struct file_job *job) {
    free(job->file);
    range_free(&job->options.range);
    free((char *)job->options.phase);
}

/* A text that `names` owns on either side. */
static void pack_name(struct buffer *buffer, struct names *names, const char **name) {
    char *text = (char *)*name;
    buffer_text(buffer, &text);
    if (buffer->unpacking) {
        *name = names_intern(names, text);
        free(text);
    }
}

static void pack_names(struct buffer *buffer, struct names *names) {
    buffer_map(buffer, &names->index);
    buffer_array(buffer, &names->texts);
    array_each (text, &names->texts)
        buffer_text(buffer, text);
}

static void pack_timeline(struct buffer *buffer, struct timeline *timeline) {
    pack_names(buffer, &timeline->labels);
    buffer_array(buffer, &timeline->points);
    buffer_array(buffer, &timeline->controls);
    buffer_array(buffer, &timeline->recordings);
    array_each (point, &timeline->points)
        pack_name(buffer, &timeline->labels, &point->label);
}

// clang-format off
#define TALLY_PARTS(LIST, MAP)                                                                     \
    LIST(damage) LIST(notices) LIST(intervals) LIST(rows) LIST(frames) LIST(objects) LIST(calls)   \
    LIST(threads) LIST(files) LIST(heap.intervals) LIST(heap.streams) LIST(heap.stacks)            \
    MAP(row_index) MAP(frame_index) MAP(object_index) MAP(call_index) MAP(thread_index)            \
    MAP(file_index) MAP(heap.interval_index) MAP(heap.thread_index) MAP(heap.stack_index)
// clang-format on

static void pack_texts(struct buffer *buffer, struct file_data *data) {
    struct names *names = &data->names;
    pack_name(buffer, &data->timeline.labels, &data->selection.phase);
    pack_name(buffer, names, &data->sampler);
    pack_name(buffer, names, &data->unit);
    pack_name(buffer, names, &data->mpi_library);
    array_each (sentence, &data->damage)
        pack_name(buffer, names, sentence);
    array_each (sentence, &data->notices)
        pack_name(buffer, names, sentence);
    array_each (path, &data->files)
        pack_name(buffer, names, path);
    array_each (call, &data->calls)
        pack_name(buffer, names, &call->name);
    array_each (thread, &data->threads)
        pack_name(buffer, names, &thread->name);
    array_each (object, &data->objects) {
        pack_name(buffer, names, &object->path.data);
        buffer_block(buffer, &object->build_id.data, object->build_id.size + 1);
        buffer_block(buffer, &object->image.data, object->image.size + 1);
    }
}

/* Every pointer in a tally must be named here. */
void file_data_pack(struct buffer *buffer, struct file_data *data) {
    buffer_value(buffer, *data);
    pack_names(buffer, &data->names);
    pack_timeline(buffer, &data->timeline);
#define PACK_LIST(name) buffer_array(buffer, &data->name);
#define PACK_MAP(name) buffer_map(buffer, &data->name);
    TALLY_PARTS(PACK_LIST, PACK_MAP)
    pack_texts(buffer, data);
}

void file_data_work(struct buffer *job, struct buffer *result) {
    struct file_job order;
    file_data_pack_job(job, &order);
    struct file_data *data = file_data_read(order.file, &order.options);
    file_data_pack(result, data);
    file_data_free(data);
    file_data_free_job(&order);
}

struct reading {
    const process_array *processes;
    const struct read_options *options;
    void (*merge)(void *context, size_t index, void *data);
    void *context;
};

static void *read_one(void *context, size_t index) {
    const struct reading *reading = context;
    return file_data_read(reading->processes->items[index]->file, reading->options);
}

static void merge_one(void *context, size_t index, void *data) {
    const struct reading *reading = context;
    reading->merge(reading->context, index, data);
}

static void pack_one(void *context, size_t index, struct buffer *buffer) {
    const struct reading *reading = context;
    file_data_pack_job(
        buffer, &(struct file_job){reading->processes->items[index]->file, *reading->options});
}

static void unpack_one(void *context, size_t index, struct buffer *buffer) {
    struct file_data *data = memory_zeroed(1, sizeof *data);
    file_data_pack(buffer, data);
    merge_one(context, index, data);
}

void file_data_read_all(const process_array *processes, const struct read_options *options,
                        void (*merge)(void *, size_t, void *), void *context) {
    struct reading reading = {processes, options, merge, context};
    progress_step("reading the files", processes->count);
    if (team_crew)
        team_share(&(struct team_jobs){TEAM_READ, file_data_work, processes->count, &reading,
                                       pack_one, unpack_one});
    else
        parallel_run(&(struct parallel_jobs){processes->count, &reading, read_one, merge_one});
    progress_end();
}
