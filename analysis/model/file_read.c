/* Reads a file in two passes, and runs the experiments' decoders. The first pass finds the caliper
 * points, which decide what is selected. The second pass decodes the selected rows. */
#include "analysis/model/descriptor.h"
#include "analysis/model/series_read.h"
#include "analysis/model/usage.h"
#include "analysis/run/liveness.h"
#include "settings/experiments.h"

enum { DAMAGE_MAX = 5, NOTICES_MAX = 50 };

struct reading {
    struct file_data *data;
    const struct descriptor *const *descriptors;
    struct decoder *decoders; /* one for each descriptor */
    span_array spans;
    struct usage_reading usage;
    file_series_array series;
};

static const char *keep(struct file_data *data, struct format_text text) {
    return names_intern_sized(&data->names, text.data, text.size);
}

/* Keeps the text of any record that consists of a number and a text. */
static void add_name(struct file_data *data, const struct format_record *record) {
    const struct format_record_shape *shape = format_record_shape(record->type);
    if (!shape || shape->count != 2 || shape->fields[0].kind != FORMAT_FIELD_NUMBER ||
        shape->fields[1].kind != FORMAT_FIELD_TEXT)
        return;
    const char *fields = (const char *)&record->fields;
    uint64_t key[] = {record->type, *(const uint64_t *)(fields + shape->fields[0].offset)};
    *INDEXED_ENTRY(&data->numbered_index, &data->numbered, key) =
        keep(data, *(const struct format_text *)(fields + shape->fields[1].offset));
}

static void on_first_record(void *context, const struct format_record *record) {
    struct reading *reading = context;
    struct file_data *data = reading->data;
    const union format_fields *fields = &record->fields;
    if (record->type == FORMAT_RECORD_FRAME || record->type == FORMAT_RECORD_ROWS)
        return;
    timeline_add(&data->timeline, record);
    add_name(data, record);
    if (record->type == FORMAT_RECORD_THREAD) {
        struct file_thread *thread =
            INDEXED_ENTRY(&data->thread_index, &data->threads, fields->thread.number);
        thread->tid = fields->thread.tid;
        thread->start_ticks = fields->thread.ticks;
    }
    if (record->type == FORMAT_RECORD_THREAD_END) {
        struct file_thread *thread =
            INDEXED_ENTRY(&data->thread_index, &data->threads, fields->thread_end.number);
        thread->name = fields->thread_end.name.size ? keep(data, fields->thread_end.name) : NULL;
        thread->end_ticks = fields->thread_end.ticks;
    }
    for (size_t i = 0; i < descriptor_count; i++)
        if (reading->descriptors[i]->record)
            reading->descriptors[i]->record(&reading->decoders[i], record);
}

static void on_first_row(void *context, const struct format_counts *row) {
    struct reading *reading = context;
    for (size_t i = 0; i < descriptor_count; i++)
        if (reading->descriptors[i]->file_tables & 1u << row->table &&
            reading->descriptors[i]->scan)
            reading->descriptors[i]->scan(&reading->decoders[i], row);
}

static void on_damage(void *context, const char *message) {
    struct file_data *data = ((struct reading *)context)->data;
    if (data->damage_count++ < DAMAGE_MAX)
        array_push(&data->damage, names_intern(&data->names, message));
}

static void add_object(struct file_data *data, const struct format_object_record *record) {
    if (!record->id || file_data_object(data, record->id))
        return;
    struct format_object_record *object =
        INDEXED_ENTRY(&data->object_index, &data->objects, record->id);
    *object = *record;
    object->path = format_text_of(keep(data, record->path));
    object->build_id.data = memory_text(record->build_id.data, record->build_id.size);
    object->image.data = memory_text(record->image.data, record->image.size);
}

static void add_escape(struct file_data *data, const struct format_escape_record *record) {
    if (!record->cause || data->escape_count == FORMAT_ESCAPES_MAX)
        return;
    struct file_escape *escape = &data->escapes[data->escape_count++];
    *escape =
        (struct file_escape){record->cause, record->replaced, (double)record->cpu_us / 1e6, ""};
    strncat(escape->program, keep(data, record->program), sizeof escape->program - 1);
}

static void add_callers(struct file_data *data, uint32_t stream,
                        const struct format_mpi_callers_record *record) {
    array_push(&data->callers, {stream, record->site, record->stack});
    for (struct file_frame *frame = file_data_frame(data, stream, record->stack);
         frame && !frame->only_caller && record->stack != record->site;
         frame = file_data_frame(data, stream, frame->caller))
        frame->only_caller = true;
}

static void add_function(struct file_data *data, uint32_t stream,
                         const struct format_python_function_record *record) {
    uint64_t key[] = {stream, record->id};
    *INDEXED_ENTRY(&data->function_index, &data->functions, key) =
        (struct file_function){record->name.size ? keep(data, record->name) : "[unknown]",
                               keep(data, record->file), (uint32_t)record->line};
}

static void add_frame(struct file_data *data, uint32_t stream, uint64_t id,
                      struct file_frame frame) {
    uint64_t key[] = {stream, id};
    const struct file_frame *caller =
        data->modules & 1u << MODULE_OMP ? file_data_frame(data, stream, frame.caller) : NULL;
    frame.activity = caller ? caller->activity : frame.activity;
    *INDEXED_ENTRY(&data->frame_index, &data->frames, key) = frame;
}

static void on_record(void *context, const struct format_record *record) {
    struct file_data *data = ((struct reading *)context)->data;
    const union format_fields *fields = &record->fields;
    if (record->type == FORMAT_RECORD_FRAME) {
        add_frame(data, record->stream, fields->frame.id,
                  (struct file_frame){fields->frame.caller, fields->frame.object,
                                      .address = fields->frame.address});
    } else if (record->type == FORMAT_RECORD_STACK_ROOT) {
        const struct format_stack_root_record *root = &fields->stack_root;
        add_frame(
            data, record->stream, root->id,
            (struct file_frame){
                .address = root->stack ? decoder_stack((uint32_t)root->stream, root->stack) : 0,
                .is_root = true,
                .activity = (uint8_t)root->activity});
    } else if (record->type == FORMAT_RECORD_PYTHON_FRAME) {
        const struct format_python_frame_record *frame = &fields->python_frame;
        add_frame(data, record->stream, frame->id,
                  (struct file_frame){frame->caller, .address = frame->line,
                                      .python = (uint32_t)frame->function});
    } else if (record->type == FORMAT_RECORD_PYTHON_FUNCTION) {
        add_function(data, record->stream, &fields->python_function);
    } else if (record->type == FORMAT_RECORD_PYTHON) {
        data->interpreter = fields->python.object;
    } else if (record->type == FORMAT_RECORD_MPI_CALLERS) {
        add_callers(data, record->stream, &fields->mpi_callers);
    } else if (record->type == FORMAT_RECORD_CALIPER) {
        usage_add_point(&((struct reading *)context)->usage, data, &fields->caliper);
    } else if (record->type == FORMAT_RECORD_AFFINITY) {
        if (usage_has_affinity(data, &fields->affinity))
            data->cpu_list = keep(data, fields->affinity.cpus);
    } else if (record->type == FORMAT_RECORD_SPAN) {
        array_push(&((struct reading *)context)->spans, {record->stream, .call = fields->span});
    } else if (record->type == FORMAT_RECORD_OBJECT) {
        add_object(data, &fields->object);
    } else if (record->type == FORMAT_RECORD_CRASH) {
        data->crash_stream = record->stream;
        data->crash_frame = fields->crash.stack;
    } else if (record->type == FORMAT_RECORD_ESCAPE) {
        add_escape(data, &fields->escape);
    } else if (record->type == FORMAT_RECORD_WARNING && data->notices.count < NOTICES_MAX) {
        array_push(&data->notices, keep(data, fields->warning.text));
    } else if (data->timeline.open) {
        add_name(data, record); /* a running process may have written it since the first pass */
    }
}

bool decoder_selects(const struct decoder *decoder, uint64_t number, uint64_t *segment) {
    const struct timeline *timeline = &decoder->data->timeline;
    size_t interval = timeline_interval(timeline, number);
    *segment = segments_find(&decoder->options->segments, &timeline->points.items[interval]);
    return selection_holds(&decoder->data->selection, timeline, interval);
}

static void on_row(void *context, const struct format_counts *row) {
    struct reading *reading = context;
    struct file_data *data = reading->data;
    spans_check_row(data, row);
    for (size_t i = 0; i < descriptor_count; i++) {
        const struct descriptor *descriptor = reading->descriptors[i];
        struct decoder *decoder = &reading->decoders[i];
        if (!(descriptor->file_tables & 1u << row->table) ||
            !(decoder_selects(decoder, row->interval, &decoder->keys.segment) ||
              descriptor->decodes_all))
            continue;
        decoder->keys.stack = decoder_stack(row->stream, row->key[0]);
        decoder->keys.thread = decoder->options->by_thread ? row->thread : 0;
        decoder->times = &data->intervals.items[timeline_interval(&data->timeline, row->interval)];
        descriptor->decode(decoder, row);
    }
}

static void on_state(void *context, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    struct reading *reading = context;
    if (chunk->type == FORMAT_STATE_USAGE)
        usage_add_live(&reading->usage, reading->data, payload, size);
    series_keep(&reading->series, chunk, payload, size);
    for (size_t i = 0; i < descriptor_count; i++)
        if (reading->descriptors[i]->state)
            reading->descriptors[i]->state(&reading->decoders[i], chunk, payload, size);
}

static void convert_ticks(struct table *source, double tick_seconds) {
    if (!source->rows.count)
        return;
    for (const struct column *column = source->shape->columns; column->name; column++)
        if (column->type == CELL_SECONDS || column->type == CELL_MOMENT)
            array_each (row, &source->rows)
                CELL(double, *row, column) *= tick_seconds;
}

static bool is_network_file_system(uint64_t type) {
    enum {
        NFS = 0x6969,
        LUSTRE = 0x0bd00bd0,
        GPFS = 0x47504653,
        BEEGFS = 0x19830326,
        CEPH = 0xc36400
    };
    return type == NFS || type == LUSTRE || type == GPFS || type == BEEGFS || type == CEPH;
}

static void read_passes(struct reading *reading, struct format_reader *reader,
                        const struct read_options *options) {
    struct file_data *data = reading->data;
    const struct format_summary *summary = format_summary(reader);
    struct timeline *timeline = &data->timeline;
    bool running =
        summary->status.ending == FORMAT_ENDING_NONE && liveness_running(&summary->process);
    struct format_visitor first = {reading, .record = on_first_record, .damage = on_damage};
    for (size_t i = 0; i < descriptor_count; i++)
        if (reading->descriptors[i]->scan && data->experiments.items[i].ran)
            first.counts = on_first_row;
    format_read(reader, &first);
    timeline_finish(timeline, summary, running);
    data->status = summary->status;
    data->maybe_stale = timeline->ending == ENDING_UNFINISHED &&
                        is_network_file_system(summary->process.file_system) &&
                        !liveness_same_host(&summary->process);
    if (!range_select(&options->range, options->phase, timeline, &data->selection, &data->error)) {
        data->outcome = FILE_UNSELECTED;
        return;
    }
    array_extend(&data->intervals, timeline->intervals);
    for (size_t i = 0; i < descriptor_count; i++)
        if (reading->descriptors[i]->start)
            reading->descriptors[i]->start(&reading->decoders[i]);
    format_read(reader, &(struct format_visitor){reading, .record = on_record,
                                                 .counts = options->no_rows ? NULL : on_row,
                                                 .state = on_state});
    if (timeline->ending == ENDING_RUNNING)
        timeline_extend(timeline, liveness_age(&summary->process));
    array_each (span, &reading->spans) {
        if (span->call.end == SPAN_UNDER_WAY) {
            span->call.end = timeline->end_ticks;
            span->call.ticks = span->call.end - span->call.start;
        }
        spans_divide(timeline, span, on_row, reading);
    }
    series_read(data, options, &reading->series, &reading->spans, summary->process.realtime_ns);
    array_free(&reading->series);
    array_free(&reading->spans);
}

struct file_data *file_data_read(const char *file, const struct read_options *options) {
    struct file_data *data = memory_zeroed(1, sizeof *data);
    array_extend(&data->experiments, descriptor_count);
    struct format_reader *reader = format_open(file, NULL, &data->error);
    if (!reader) {
        data->outcome = FILE_UNREADABLE;
        return data;
    }
    data->modules =
        process_modules(keep(data, format_summary(reader)->process.experiments), &data->traits);
    struct decoder decoders[descriptor_count];
    struct reading reading = {data, descriptors(), .decoders = decoders};
    for (size_t i = 0; i < descriptor_count; i++) {
        const struct descriptor *descriptor = reading.descriptors[i];
        struct decoded *decoded = &data->experiments.items[i];
        decoded->ran = data->modules & descriptor->modules;
        for (size_t at = 0; at < SOURCES_MAX && descriptor->sources[at].shape; at++)
            decoded->sources[at] = table_make(descriptor->sources[at].shape, NULL);
        decoders[i] = (struct decoder){data, options, decoded,
                                       .state = memory_zeroed(1, descriptor->state_size),
                                       .spans = &reading.spans};
    }
    read_passes(&reading, reader, options);
    for (size_t i = 0; i < descriptor_count; i++) {
        if (reading.descriptors[i]->end)
            reading.descriptors[i]->end(&decoders[i]);
        free(decoders[i].state);
        for (size_t at = 0; at < SOURCES_MAX; at++)
            convert_ticks(&decoders[i].decoded->sources[at], data->timeline.tick_seconds);
    }
    format_close(reader);
    return data;
}
