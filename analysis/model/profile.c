#include "analysis/model/profile.h"

#include "analysis/diagnostics/caveats.h"
#include "analysis/diagnostics/overhead.h"
#include "analysis/experiments/samples/samples.h"
#include "analysis/model/file_pack.h"
#include "analysis/slices/slices.h"
#include "analysis/trace/trace.h"
#include "settings/experiments.h"

#include <inttypes.h>

/* How many pairs of ranks are kept apart in all, and at least for each process. */
enum { PEER_PAIRS_MAX = 1 << 20, PEERS_MIN = 8 };

struct left_out {
    const struct process *process;
    const char *reason;
};

struct loading {
    struct profile *profile;
    const struct profile_options *options;
    bool has_ranks;
    struct caveats caveats;
    ARRAY(struct left_out) left_out;
    struct error *error; /* why the first process was left out */
};

static void leave_out(struct loading *loading, const struct process *process,
                      const struct file_data *data, const char *reason) {
    if (!loading->left_out.count && data->outcome == FILE_UNSELECTED) {
        char *choices = range_choices(&data->timeline);
        error_set(loading->error, "%s: %s; %s", process->file, data->error.text, choices);
        free(choices);
    } else if (!loading->left_out.count) {
        error_set(loading->error, "%s: %s", process->file, reason);
    }
    array_push(&loading->left_out, {process, names_intern(&loading->profile->names, reason)});
}

static void fill_process(struct loading *loading, struct process *process,
                         const struct file_data *data) {
    process->included = true;
    process->ending = data->timeline.ending;
    process->ending_detail = data->timeline.ending_detail;
    process->tick_seconds = data->timeline.tick_seconds;
    if (!process->cpu_mhz && data->timeline.counts_cycles && process->tick_seconds > 1e-12)
        process->cpu_mhz = (uint64_t)(1e-6 / process->tick_seconds + 0.5);
    process->times = file_data_times(data);
    process->usage = data->usage;
    process->overhead_seconds = overhead_seconds(process, data);
    if (!loading->options->points)
        return;
    array_each (point, &data->timeline.points) {
        array_push(&process->points,
                   {point->number, point->kind,
                    names_intern(&loading->profile->names, point->label), point->ticks});
    }
}

static void add_samples(struct profile *profile, struct process *process, struct file_data *data,
                        bool by_thread) {
    struct metric *samples = &profile->samples;
    if (!samples->unit) {
        samples->experiment = names_intern(&profile->names, data->sampler);
        samples->unit = names_intern(&profile->names, data->unit);
        samples->period = tally_period_value(data);
        samples->stackless = samples_are_stackless(data->sampler);
        metric_start(samples, METRIC_SAMPLES, by_thread, &profile->metrics);
    }
    if (strcmp(samples->unit, data->unit) == 0 && strcmp(samples->experiment, data->sampler) == 0)
        samples_add(samples, &profile->stacks, data);
    else
        warnings_about(&profile->warnings, (struct subject){-1, process->file},
                       "samples of %s cannot be added to those of %s, and are left out",
                       data->sampler, samples->experiment);
}

static void add_metrics(struct profile *profile, struct process *process, struct file_data *data,
                        bool by_thread) {
    if (data->unit)
        add_samples(profile, process, data, by_thread);
    if (data->dropped_idle_threads)
        warnings_about(&profile->warnings, process_subject(process),
                       "threads that only idled (under 1%% of their time on a CPU) are left out of "
                       "the samples; -threads includes them");
    if (data->modules & 1u << MODULE_HEAP) {
        if (!profile->heap.processes)
            heap_profile_start(&profile->heap, by_thread, &profile->metrics);
        heap_profile_add(&profile->heap, process, data, &profile->stacks, &profile->names);
    }
    if (data->modules & 1u << MODULE_IO) {
        if (!profile->io.processes)
            io_profile_start(&profile->io, by_thread, &profile->metrics);
        io_profile_add(&profile->io, data, &profile->stacks, &profile->names);
    }
    if (data->modules & 1u << MODULE_FPE) {
        if (!profile->fpe.processes)
            metric_start(&profile->fpe.exceptions, METRIC_EXCEPTIONS, by_thread, &profile->metrics);
        fpe_profile_add(&profile->fpe, process, data, &profile->stacks);
    }
}

static void finish_metrics(struct profile *profile) {
    array_each (metric, &profile->metrics)
        metric_finish(*metric, &profile->stacks);
    heap_profile_finish(&profile->heap, &profile->stacks);
    io_profile_finish(&profile->io, &profile->stacks);
    fpe_profile_finish(&profile->fpe, &profile->warnings);
}

static void add_process(struct loading *loading, struct process *process, struct file_data *data,
                        bool bystander) {
    struct profile *profile = loading->profile;
    fill_process(loading, process, data);
    process->bystander = bystander;
    caveats_of_process(&loading->caveats, profile, process, data);
    profile->has_labels |= !bystander && data->timeline.labels.texts.count;
    stacks_begin(&profile->stacks, data);
    add_metrics(profile, process, data, loading->options->read.by_thread);
    profile->mpi.measured |= process_measures_mpi(process);
    if (data->calls.count || data->sums.mpi_ticks ||
        (process_measures_mpi(process) && process_started_mpi(process)))
        mpi_profile_add(&profile->mpi, process, data, &profile->stacks, &profile->names);
    if (loading->options->read.by_interval && !bystander)
        phases_add(&profile->phases, process, data, &profile->names);
    if (loading->options->read.by_thread)
        threads_add(&profile->threads, process, data, &profile->metrics, &profile->stacks,
                    &profile->names);
}

static void merge_process(void *context, size_t index, void *result) {
    struct loading *loading = context;
    struct file_data *data = result;
    struct process *process = loading->profile->processes.items[index];

    /* A launcher or a rank's helper has implicit points too, but they are not the program's. */
    bool bystander = loading->has_ranks && process->rank < 0 && !process_started_mpi(process) &&
                     !data->timeline.has_user_points;
    if (data->outcome != FILE_UNREADABLE)
        caveats_of_file(loading->profile, process, data);
    if (data->outcome != FILE_UNREADABLE && bystander && loading->caveats.selects)
        leave_out(loading, process, data, "not a rank, and without the program's caliper points");
    else if (data->outcome != FILE_READ)
        leave_out(loading, process, data, data->error.text);
    else
        add_process(loading, process, data, bystander);
    file_data_free(data);
}

static void read_processes(struct profile *profile, const struct profile_options *options,
                           struct error *error) {
    struct loading loading = {
        profile, options, .caveats.selects = read_options_select(&options->read), .error = error};
    array_each (process, &profile->processes)
        loading.has_ranks |= (*process)->rank >= 0;
    size_t peers = PEER_PAIRS_MAX / profile->processes.count;
    profile->mpi.peers_per_process = peers > PEERS_MIN ? peers : PEERS_MIN;
    file_data_read_all(&profile->processes, &options->read, merge_process, &loading);

    array_keep(&profile->processes, process, (*process)->included);
    if (profile->processes.count)
        array_each (item, &loading.left_out)
            warnings_about(&profile->warnings, process_subject(item->process), "left out: %s",
                           item->reason);
    array_free(&loading.left_out);
    finish_metrics(profile);
    mpi_profile_finish(&profile->mpi);
    phases_finish(&profile->phases);
    caveats_finish(&loading.caveats, profile);
}

bool profile_load(struct profile *profile, const char *const *operands, size_t count,
                  const struct profile_options *options, struct error *error) {
    *profile = (struct profile){0};
    if (!inputs_open(&profile->inputs, operands, count, &profile->warnings, error) ||
        !runs_choose(&profile->inputs.processes, &options->runs, &profile->processes,
                     &profile->warnings, error))
        return false;
    profile->symbols = symbols_new(&profile->names, &profile->warnings);
    array_each (path, &profile->inputs.executables)
        symbols_offer(profile->symbols, *path);
    array_each (path, &profile->inputs.aggregates.texts)
        symbols_use_aggregate(profile->symbols, *path);
    stacks_init(&profile->stacks, profile->symbols);
    read_processes(profile, options, error);
    if (options->stuck || (options->stuck_if_unended && stuck_is_unended(profile)))
        profile->stuck = stuck_load(profile);
    if (!options->stuck)
        stuck_suggest(profile);
    bool ok = profile->processes.count && trace_attach(profile, options, error) &&
              slices_attach(profile, options, error);
    symbols_check_offers(profile->symbols);
    return ok;
}

void profile_free(struct profile *profile) {
    slices_detach(profile);
    trace_detach(profile);
    stuck_free(profile->stuck);
    threads_free(&profile->threads);
    phases_free(&profile->phases);
    mpi_profile_free(&profile->mpi);
    array_each (metric, &profile->metrics)
        metric_free(*metric);
    array_free(&profile->metrics);
    heap_profile_free(&profile->heap);
    io_profile_free(&profile->io);
    fpe_profile_free(&profile->fpe);
    stacks_free(&profile->stacks);
    symbols_free(profile->symbols);
    array_free(&profile->processes);
    warnings_free(&profile->warnings);
    inputs_free(&profile->inputs);
    names_free(&profile->names);
}
