/* Reads a file twice: first for its timeline, which decides what is selected, then for the rest. */
#include "analysis/model/file_data.h"
#include "analysis/run/liveness.h"
#include "settings/experiments.h"

/* A thread that spent less of its life on a CPU only idled. */
#define IDLE_FRACTION 0.01

enum { DAMAGE_MAX = 5, NOTICES_MAX = 50, LIBRARY_NAME_MAX = 60 };

struct reading {
    struct file_data *data;
    const struct read_options *options;
    uint64_t mpi_thread; /* the number + 1 of the last that called MPI */
    bool drops_idle_threads;
    tally_watch *watch; /* or NULL */
    void *watcher;
};

static const char *keep(struct file_data *data, struct format_text text) {
    return names_intern_sized(&data->names, text.data, text.size);
}

static void add_call(struct file_data *data, const struct format_mpi_call_record *record) {
    static const char *const startup[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                                          "MPI_Session_init", "MPI_Session_finalize"};
    struct file_call *call = TALLY_ENTRY(&data->call_index, &data->calls, record->number);
    *call = (struct file_call){keep(data, record->name), false};
    for (size_t i = 0; i < sizeof startup / sizeof *startup; i++)
        call->startup |= strcmp(call->name, startup[i]) == 0;
}

static struct file_thread *thread_numbered(struct file_data *data, uint64_t number) {
    return TALLY_ENTRY(&data->thread_index, &data->threads, number);
}

/* What decides which rows count. */
static void on_first_record(void *context, const struct format_record *record) {
    struct file_data *data = context;
    const union format_fields *fields = &record->fields;
    timeline_add(&data->timeline, record);
    if (record->type == FORMAT_RECORD_MPI_CALL) {
        add_call(data, &fields->mpi_call);
    } else if (record->type == FORMAT_RECORD_THREAD) {
        thread_numbered(data, fields->thread.number)->tid = fields->thread.tid;
    } else if (record->type == FORMAT_RECORD_THREAD_END) {
        struct file_thread *thread = thread_numbered(data, fields->thread_end.number);
        thread->name = fields->thread_end.name.size ? keep(data, fields->thread_end.name) : NULL;
    } else if (record->type == FORMAT_RECORD_SAMPLER) {
        data->sampler = keep(data, fields->sampler.experiment);
        data->unit = keep(data, fields->sampler.unit);
        data->period = fields->sampler.period;
    }
}

static void on_first_counts(void *context, const struct format_counts *counts) {
    struct file_data *data = context;
    if (counts->table == FORMAT_TABLE_HEAP) {
        heap_tally_survey(&data->heap, counts);
    } else if (counts->table == FORMAT_TABLE_SAMPLES) {
        struct file_thread *thread = thread_numbered(data, counts->thread);
        thread->periods += counts->values[FORMAT_SAMPLES_PERIODS];
        thread->cpu_ns += counts->values[FORMAT_SAMPLES_CPU_NS];
    }
}

static void note_experiments(struct file_data *data, struct format_text list) {
    for (const char *name = keep(data, list); name && *name; name += *name == '+') {
        size_t length = strcspn(name, "+");
        const struct experiment *experiment = experiment_find(name, length);
        if (experiment)
            data->modules |= 1u << experiment->module;
        name += length;
    }
}

/* A point's readings end the interval before it and start the one after. */
static void add_usage(struct file_data *data, const struct format_caliper_record *caliper) {
    const struct timeline *timeline = &data->timeline;
    size_t index = timeline_index(timeline, caliper->number);
    if (timeline->points.items[index].number != caliper->number)
        return;
    bool ends = index && selection_holds(&data->selection, timeline, index - 1);
    bool starts =
        index + 1 < timeline->points.count && selection_holds(&data->selection, timeline, index);
    struct usage *usage = &data->usage;
    uint64_t sign = (uint64_t)ends - (uint64_t)starts;
#define X(name, heading) usage->name = (int64_t)((uint64_t)usage->name + sign * caliper->name);
    X(user_us, )
    X(system_us, )
    PROCESS_COUNTERS(X)
#undef X
    usage->known |= ends;
    if (ends && caliper->max_rss_kib > usage->max_rss_kib)
        usage->max_rss_kib = caliper->max_rss_kib;
}

static void add_object(struct file_data *data, const struct format_object_record *record) {
    if (!record->id || file_data_object(data, record->id))
        return;
    struct format_object_record *object =
        TALLY_ENTRY(&data->object_index, &data->objects, record->id);
    *object = *record;
    object->path = format_text_of(keep(data, record->path));
    object->build_id.data = memory_text(record->build_id.data, record->build_id.size);
    object->image.data = memory_text(record->image.data, record->image.size);
}

/* The name and number from a text such as "Open MPI v4.1.4, package: ..." or "MPICH Version:\t4".
 */
static void add_library(struct file_data *data, const struct format_mpi_library_record *record) {
    struct format_text text = record->version.size ? record->version : record->family;
    char name[LIBRARY_NAME_MAX];
    size_t length = 0;
    for (size_t i = 0; i < text.size && text.data[i] != ',' && length < sizeof name; i++) {
        if (!strchr(" \t:", text.data[i]))
            name[length++] = text.data[i];
        else if (length && name[length - 1] != ' ')
            name[length++] = ' ';
    }
    data->mpi_library = names_intern_sized(&data->names, name, length);
}

static void on_record(void *context, const struct format_record *record) {
    struct file_data *data = ((struct reading *)context)->data;
    const union format_fields *fields = &record->fields;
    switch (record->type) {
    case FORMAT_RECORD_FRAME: {
        uint64_t key[] = {record->stream, fields->frame.id};
        *TALLY_ENTRY(&data->frame_index, &data->frames, key) = (struct file_frame){
            fields->frame.caller, fields->frame.object, fields->frame.address, 0};
        break;
    }
    case FORMAT_RECORD_CALIPER:
        add_usage(data, &fields->caliper);
        break;
    case FORMAT_RECORD_OBJECT:
        add_object(data, &fields->object);
        break;
    case FORMAT_RECORD_WARNING:
        if (data->notices.count < NOTICES_MAX)
            array_push(&data->notices, keep(data, fields->warning.text));
        break;
    case FORMAT_RECORD_IO_FILE:
        *TALLY_ENTRY(&data->file_index, &data->files, fields->io_file.id) =
            keep(data, fields->io_file.path);
        break;
    case FORMAT_RECORD_MPI_LIBRARY:
        add_library(data, &fields->mpi_library);
        break;
    case FORMAT_RECORD_MPI_CALL:
        add_call(data, &fields->mpi_call);
        break;
    default:
        break;
    }
}

static void add_sums(struct file_sums *sums, const struct file_data *data,
                     const struct format_counts *counts) {
    if (counts->table == FORMAT_TABLE_SAMPLES)
        sums->periods += counts->values[FORMAT_SAMPLES_PERIODS];
    if (counts->table != FORMAT_TABLE_MPI_CALLS)
        return;
    const struct file_call *call = file_data_call(data, counts->key[1]);
    sums->mpi_ticks += counts->values[FORMAT_CALLS_TICKS];
    if (call && call->startup)
        sums->mpi_startup_ticks += counts->values[FORMAT_CALLS_TICKS];
}

static void add_row(struct file_data *data, const struct format_counts *counts, bool by_thread) {
    struct file_row row = {.key = {counts->table,
                                   counts->stream,
                                   by_thread ? counts->thread : 0,
                                   {counts->key[0], counts->key[1]}}};
    bool added;
    size_t index = map_add(&data->row_index, &row.key, sizeof row.key, &added);
    if (added)
        array_push(&data->rows, row);
    uint64_t *values = data->rows.items[index].values;
    const struct format_table_shape *shape = &format_table_shapes[counts->table];
    for (unsigned i = 0; i < shape->values; i++)
        values[i] = added ? counts->values[i]
                          : format_merge(shape->value[i].merge, values[i], counts->values[i]);
}

static bool only_idled(const struct file_data *data, uint64_t number) {
    const struct file_thread *thread = number ? file_data_thread(data, number) : NULL;
    return thread &&
           (double)thread->cpu_ns < IDLE_FRACTION * (double)thread->periods * (double)data->period;
}

static void on_counts(void *context, const struct format_counts *counts) {
    struct reading *reading = context;
    struct file_data *data = reading->data;
    if (counts->table == FORMAT_TABLE_HEAP) {
        heap_tally_add(&data->heap, counts, &data->timeline, &data->selection);
        if (reading->watch)
            reading->watch(reading->watcher, data, counts);
        return;
    }
    size_t interval = timeline_interval(&data->timeline, counts->interval);
    if (!selection_holds(&data->selection, &data->timeline, interval))
        return;
    if (reading->drops_idle_threads && counts->table == FORMAT_TABLE_SAMPLES &&
        only_idled(data, counts->thread)) {
        data->dropped_idle_threads = true;
        return;
    }
    if (reading->watch)
        reading->watch(reading->watcher, data, counts);
    add_row(data, counts, reading->options->by_thread);
    add_sums(&data->sums, data, counts);
    if (interval < data->intervals.count)
        add_sums(&data->intervals.items[interval], data, counts);
    if (counts->table == FORMAT_TABLE_MPI_CALLS) {
        uint64_t thread = (uint64_t)counts->thread + 1;
        data->mpi_on_several_threads |= reading->mpi_thread && reading->mpi_thread != thread;
        reading->mpi_thread = thread;
    }
}

static void on_damage(void *context, const char *message) {
    struct file_data *data = context;
    if (data->damage_count++ < DAMAGE_MAX)
        array_push(&data->damage, names_intern(&data->names, message));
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

static void read_file(struct file_data *data, struct format_reader *reader,
                      const struct read_options *options, tally_watch *watch, void *watcher) {
    const struct format_summary *summary = format_summary(reader);
    struct timeline *timeline = &data->timeline;
    bool running =
        summary->status.ending == FORMAT_ENDING_NONE && liveness_running(&summary->process);
    note_experiments(data, summary->process.experiments);
    format_read(reader, &(struct format_visitor){data, .record = on_first_record,
                                                 .counts = on_first_counts, .damage = on_damage});
    timeline_finish(timeline, summary, running);
    data->status = summary->status;
    data->maybe_stale = timeline->ending == ENDING_UNFINISHED &&
                        is_network_file_system(summary->process.file_system) &&
                        !liveness_same_host(&summary->process);
    if (!range_select(&options->range, options->phase, timeline, &data->selection, &data->error)) {
        data->outcome = FILE_UNSELECTED;
        return;
    }
    heap_tally_find_peak(&data->heap, timeline, &data->selection);
    if (options->by_interval)
        array_extend(&data->intervals, timeline->intervals);
    struct reading reading = {
        data, options, 0, !options->by_thread && data->modules & 1u << MODULE_WALL, watch, watcher};
    format_read(reader,
                &(struct format_visitor){&reading, .record = on_record, .counts = on_counts});
    if (timeline->ending == ENDING_RUNNING)
        timeline_extend(timeline, liveness_age(&summary->process));
}

struct file_data *file_data_read(const char *file, const struct read_options *options) {
    return file_data_read_watched(file, options, NULL, NULL);
}

struct file_data *file_data_read_watched(const char *file, const struct read_options *options,
                                         tally_watch *watch, void *context) {
    struct file_data *data = memory_zeroed(1, sizeof *data);
    bool foreign;
    struct format_reader *reader = format_open(file, &foreign, &data->error);
    if (!reader) {
        data->outcome = FILE_UNREADABLE;
        return data;
    }
    read_file(data, reader, options, watch, context);
    format_close(reader);
    return data;
}
