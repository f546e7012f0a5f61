#include "analysis/model/file_pack.h"

#include "common/progress.h"

void read_options_pack(struct buffer *buffer, void *value) {
    struct read_options *options = value;
    buffer_value(buffer, *options);
    buffer_text(buffer, &options->range.from.label);
    buffer_text(buffer, &options->range.to.label);
    buffer_text(buffer, (char **)&options->phase);
}

void files_run_task(const struct task *task, const char *step, const process_array *processes,
                    const struct read_options *options, task_merge *merge, void *context) {
    ARRAY(char *) files = {0};
    array_each (process, processes)
        array_push(&files, (*process)->file);
    progress_step(step, files.count);
    task_run_on_files(task, options, files.items, files.count, merge, context);
    progress_end();
    array_free(&files);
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
static void pack_data(struct buffer *buffer, void *value) {
    struct file_data *data = value;
    buffer_value(buffer, *data);
    pack_names(buffer, &data->names);
    pack_timeline(buffer, &data->timeline);
#define PACK_LIST(name) buffer_array(buffer, &data->name);
#define PACK_MAP(name) buffer_map(buffer, &data->name);
    TALLY_PARTS(PACK_LIST, PACK_MAP)
    pack_texts(buffer, data);
}

static void *read_data(const char *file, const void *options) {
    return file_data_read(file, options);
}

static void free_data(void *data) {
    file_data_free(data);
}

const struct task file_data_task = {
    .name = "read",
    .input_size = sizeof(struct read_options),
    .pack_input = read_options_pack,
    .result_size = sizeof(struct file_data),
    .pack_result = pack_data,
    .free_result = free_data,
    .read_file = read_data,
};

void file_data_read_all(const process_array *processes, const struct read_options *options,
                        task_merge *merge, void *context) {
    files_run_task(&file_data_task, "reading the files", processes, options, merge, context);
}
