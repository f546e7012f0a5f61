#include "analysis/model/file_pack.h"

#include "analysis/model/descriptor.h"
#include "common/progress.h"

void read_options_pack(struct buffer *buffer, void *value) {
    struct read_options *options = value;
    buffer_value(buffer, *options);
    buffer_text(buffer, &options->range.from.label);
    buffer_text(buffer, &options->range.to.label);
    buffer_text(buffer, (char **)&options->phase);
    buffer_array(buffer, &options->segments.marks); /* a reader does not use their labels */
    buffer_map(buffer, &options->segments.labels);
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

/* Packs a text that `names` owns, both before packing and after unpacking. */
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

static void pack_texts(struct buffer *buffer, struct names *names, text_list *texts) {
    buffer_array(buffer, texts);
    array_each (text, texts)
        pack_name(buffer, names, text);
}

static void pack_timeline(struct buffer *buffer, struct timeline *timeline) {
    pack_names(buffer, &timeline->labels);
    buffer_array(buffer, &timeline->points);
    buffer_array(buffer, &timeline->controls);
    buffer_array(buffer, &timeline->recordings);
    array_each (point, &timeline->points)
        pack_name(buffer, &timeline->labels, &point->label);
}

/* Packs any table from its shape. The unpacked table has its rows, but no index. */
static void pack_table(struct buffer *buffer, struct table *table, const struct shape *shape,
                       struct names *names) {
    size_t count = table->rows.count;
    buffer_value(buffer, count);
    if (buffer->unpacking)
        *table = (struct table){.shape = shape};
    uint64_t blank[shape->size / sizeof(uint64_t)];
    memset(blank, 0, sizeof blank);
    for (size_t i = 0; i < count; i++) {
        void *row = buffer->unpacking ? table_append(table, blank) : table->rows.items[i];
        buffer_bytes(buffer, row, shape->size);
        for (const struct column *column = shape->columns; column->name; column++)
            if (column->type == CELL_TEXT)
                pack_name(buffer, names, &CELL(const char *, row, column));
    }
}

static void pack_data(struct buffer *buffer, void *value) {
    struct file_data *data = value;
    struct names *names = &data->names;
    buffer_value(buffer, *data);
    pack_names(buffer, names);
    pack_timeline(buffer, &data->timeline);
    pack_name(buffer, &data->timeline.labels, &data->selection.phase);
    pack_name(buffer, names, &data->cpu_list);
    buffer_array(buffer, &data->intervals);
    buffer_array(buffer, &data->series);
    buffer_map(buffer, &data->frame_index);
    buffer_array(buffer, &data->frames);
    buffer_array(buffer, &data->callers);
    buffer_map(buffer, &data->function_index);
    buffer_array(buffer, &data->functions);
    array_each (function, &data->functions) {
        pack_name(buffer, names, &function->name);
        pack_name(buffer, names, &function->file);
    }

    pack_texts(buffer, names, &data->damage);
    pack_texts(buffer, names, &data->notices);
    buffer_map(buffer, &data->numbered_index);
    pack_texts(buffer, names, &data->numbered);

    buffer_map(buffer, &data->thread_index);
    buffer_array(buffer, &data->threads);
    array_each (thread, &data->threads)
        pack_name(buffer, names, &thread->name);

    buffer_map(buffer, &data->object_index);
    buffer_array(buffer, &data->objects);
    array_each (object, &data->objects) {
        pack_name(buffer, names, &object->path.data);
        buffer_block(buffer, &object->build_id.data, object->build_id.size + 1);
        buffer_block(buffer, &object->image.data, object->image.size + 1);
    }

    buffer_array(buffer, &data->experiments);
    for (size_t i = 0; i < descriptor_count; i++)
        for (size_t at = 0; at < SOURCES_MAX && descriptors()[i]->sources[at].shape; at++)
            pack_table(buffer, &data->experiments.items[i].sources[at],
                       descriptors()[i]->sources[at].shape, names);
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
