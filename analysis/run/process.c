#include "analysis/run/process.h"

#include "analysis/run/script.h"
#include "settings/experiments.h"

enum { TEXT_MAX = 4096 };

static char *copy(struct format_text text) {
    return memory_text(text.data, text.size < TEXT_MAX ? text.size : TEXT_MAX);
}

static char *command_line(struct format_text arguments) {
    char *line = copy(arguments);
    for (size_t i = 0; i + 1 < arguments.size && i < TEXT_MAX; i++)
        if (!line[i])
            line[i] = ' ';
    return line;
}

static void add_to_timeline(void *context, const struct format_record *record) {
    struct process *process = context;
    timeline_add(process->timeline, record);
    process->frames +=
        record->type == FORMAT_RECORD_FRAME || record->type == FORMAT_RECORD_PYTHON_FRAME;
}

struct process *process_open(const char *file, bool timeline, bool *foreign, struct error *error) {
    struct format_reader *reader = format_open(file, foreign, error);
    if (!reader)
        return NULL;
    const struct format_summary *summary = format_summary(reader);
    const struct format_process_record *record = &summary->process;
    struct process *process = memory_zeroed(1, sizeof *process);
    *process = (struct process){.file = memory_text(file, strlen(file)),
                                .run_id = copy(record->run_id),
                                .executed = copy(record->program),
                                .path = copy(record->path),
                                .command = command_line(record->command),
                                .experiments = copy(record->experiments),
                                .marching_orders = copy(record->marching_orders),
                                .origin = copy(record->origin),
                                .selected_ranks = copy(record->selected_ranks),
                                .host = copy(record->host),
                                .machine = copy(record->machine),
                                .pid = record->pid,
                                .parent_pid = record->parent_pid,
                                .cpus = record->cpus,
                                .cpu_mhz = record->cpu_mhz,
                                .started_ns = record->realtime_ns,
                                .seen_ns = summary->last_seen.realtime_ns,
                                .status = summary->status,
                                .rank = -1};
    process->program = script_of(process->executed, record->command) ?: copy(record->program);
    process->is_aggregate = summary->is_aggregate;
    if (summary->base)
        process->aggregate = memory_printf("%s", summary->container);
    if (timeline && !summary->is_aggregate) {
        process->timeline = memory_zeroed(1, sizeof *process->timeline);
        format_read(reader, &(struct format_visitor){process, .record = add_to_timeline});
        timeline_finish(process->timeline, summary, false);
    }
    format_close(reader);
    return process;
}

void process_forget_timeline(struct process *process) {
    if (process->timeline)
        timeline_free(process->timeline);
    free(process->timeline);
    process->timeline = NULL;
}

void process_free(struct process *process) {
    char *texts[] = {process->file,           process->run_id,          process->program,
                     process->path,           process->command,         process->experiments,
                     process->origin,         process->marching_orders, process->host,
                     process->selected_ranks, process->machine,         process->aggregate,
                     process->executed};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        free(texts[i]);
    process_forget_timeline(process);
    array_free(&process->points);
    free(process);
}

unsigned process_modules(const char *names, unsigned *traits) {
    unsigned modules = *traits = 0;
    for (; *names; names += *names == '+') {
        size_t length = strcspn(names, "+");
        const struct experiment *experiment = experiment_find(names, length);
        modules |= 1u << (experiment ? experiment->module : MODULE_COUNT);
        *traits |= experiment ? experiment->traits : 0;
        names += length;
    }
    const struct experiment *implied = experiment_implied(modules);
    return modules | (implied ? 1u << implied->module : 0);
}

bool process_measures_mpi(const struct process *process) {
    return process_modules(process->experiments, &(unsigned){0}) & 1u << MODULE_MPI;
}

bool process_measures_only_mpi(const struct process *process) {
    return process_modules(process->experiments, &(unsigned){0}) == 1u << MODULE_MPI;
}

bool process_keeps_trace(const struct process *process) {
    unsigned traits;
    process_modules(process->experiments, &traits);
    return traits & EXPERIMENT_TRACES;
}

void times_add(struct times *sum, const struct times *times) {
    sum->seconds += times->seconds;
    sum->recorded_seconds += times->recorded_seconds;
    sum->mpi_seconds += times->mpi_seconds;
    sum->mpi_startup_seconds += times->mpi_startup_seconds;
    sum->mpi_overlap_seconds += times->mpi_overlap_seconds;
    sum->io_seconds += times->io_seconds;
    sum->mpi_calls += times->mpi_calls;
    sum->sampled += times->sampled;
    sum->cpu_seconds += times->cpu_seconds;
    sum->core_wait_seconds += times->core_wait_seconds;
    sum->system_seconds += times->system_seconds;
    sum->overhead_seconds += times->overhead_seconds;
}

double times_in_mpi(const struct times *times) {
    double seconds = times->mpi_seconds - times->mpi_overlap_seconds;
    return seconds > times->recorded_seconds ? times->recorded_seconds : seconds;
}

double times_outside_mpi(const struct times *times) {
    double seconds = times->recorded_seconds - times_in_mpi(times);
    return seconds > 0 ? seconds : 0;
}

double times_communicating(const struct times *times) {
    double seconds = times_in_mpi(times) - times->mpi_startup_seconds;
    return seconds > 0 ? seconds : 0;
}

double times_mpi_share(const struct times *times) {
    double inside = times_communicating(times);
    return inside > 0 ? inside / (inside + times_outside_mpi(times)) : 0;
}
