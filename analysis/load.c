#include "analysis/load.h"

#include "analysis/diagnostics/checks.h"
#include "analysis/diagnostics/cores.h"
#include "analysis/diagnostics/overhead.h"
#include "analysis/diagnostics/trends.h"
#include "analysis/model/file_pack.h"
#include "analysis/run/helpers.h"
#include "analysis/stuck/stuck.h"
#include "analysis/trace/trace.h"

struct left_out {
    const struct process *process;
    const char *reason;
};

struct loading {
    struct profile *profile;
    bool has_ranks;
    struct helpers helpers;
    struct checks checks;
    ARRAY(struct left_out) left_out;
    struct error *error; /* says why the first process was left out */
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

static void include_process(struct profile *profile, struct process *process,
                            const struct file_data *data) {
    const struct timeline *timeline = &data->timeline;
    process->included = true;
    process->ending = timeline->ending;
    process->ending_detail = timeline->ending_detail;
    process->tick_seconds = timeline->tick_seconds;
    /* On aarch64, the counter's rate has nothing to do with the processor's. */
    if (!process->cpu_mhz && timeline->counts_cycles && strcmp(process->machine, "aarch64") != 0 &&
        process->tick_seconds > 1e-12)
        process->cpu_mhz = (uint64_t)(1e-6 / process->tick_seconds + 0.5);
    process->times = file_data_times(data, data->selection.first, data->selection.last);
    process->usage = data->usage;
    process->cpu_list = names_intern(&profile->names, data->cpu_list);
    process->overhead_seconds = overhead_seconds(data);
    profile->has_labels |= !process->bystander && timeline->labels.texts.count;
    for (size_t i = 0; profile->options.points && i < timeline->points.count; i++) {
        struct point point = timeline->points.items[i];
        point.label = names_intern(&profile->names, point.label);
        array_push(&process->points, point);
    }
}

static void merge_file(void *context, size_t index, void *result) {
    struct loading *loading = context;
    struct profile *profile = loading->profile;
    struct file_data *data = result;
    struct process *process = profile->processes.items[index];
    /* A launcher or a rank's helper has a start and an exit too, but they are not the program's. */
    process->bystander = loading->has_ranks && process->rank < 0 && !process_started_mpi(process) &&
                         !data->timeline.has_user_points;
    process->helper = data->outcome == FILE_READ && !data->timeline.has_user_points &&
                      helpers_include(&loading->helpers, process, &data->usage);
    process->bystander |= process->helper;
    process->idle = data->outcome == FILE_READ && !process->bystander &&
                    !data->timeline.has_user_points &&
                    helpers_is_idle(&loading->helpers, process, &data->usage);
    if (data->outcome != FILE_UNREADABLE)
        checks_of_file(profile, process, data);
    if (data->outcome != FILE_UNREADABLE && process->bystander &&
        read_options_select(&profile->options.read)) {
        leave_out(loading, process, data,
                  process->helper ? "a helper, without the program's caliper points"
                                  : "not a rank, and without the program's caliper points");
    } else if (data->outcome != FILE_READ) {
        leave_out(loading, process, data, data->error.text);
    } else {
        include_process(profile, process, data);
        checks_of_process(&loading->checks, profile, process, data);
        profile_add(profile, process, data);
    }
    file_data_free(data);
}

static void read_files(struct profile *profile, struct error *error) {
    struct loading loading = {profile, .helpers = helpers_make(&profile->processes),
                              .error = error};
    struct read_options *read = &profile->options.read;
    read->processes = profile->processes.count;
    read->by_phase = profile->options.phases;
    array_each (process, &profile->processes)
        loading.has_ranks |= (*process)->rank >= 0;
    if (profile->options.segments)
        segments_plan(&read->segments, &profile->processes, &read->range, read->phase,
                      &profile->names);
    array_each (process, &profile->inputs.processes)
        process_forget_timeline(*process);

    profile_start(profile);
    file_data_read_all(&profile->processes, read, merge_file, &loading);
    array_keep(&profile->processes, process, (*process)->included);
    if (profile->processes.count)
        array_each (item, &loading.left_out)
            warnings_about(&profile->warnings, process_subject(item->process), "left out: %s",
                           item->reason);
    array_free(&loading.left_out);
    helpers_free(&loading.helpers);
    profile_finish(profile);
    checks_finish(&loading.checks, profile);
}

/* A word that is no file may be the rest of a selection, as in `-calipers 1 : 2` or `-ranks 0 2`.
 * A report would then cover something else than was meant. */
static bool check_selection(const struct profile *profile, struct error *error) {
    const struct profile_options *options = &profile->options;
    return !profile->inputs.unopened ||
           !(read_options_select(&options->read) || options->runs.ranks || options->window.set) ||
           error_set(error,
                     "\"%s\" cannot be opened; if it belongs to an option's value, write that as "
                     "one word, as in -calipers 1:2 or -ranks 0,2, or quote it",
                     profile->inputs.unopened);
}

bool profile_load(struct profile *profile, const char *const *operands, size_t count,
                  const struct profile_options *options, struct error *error) {
    *profile = (struct profile){.options = *options, .inputs.timelines = options->segments};
    bool opened = inputs_open(&profile->inputs, operands, count, &profile->warnings, error);
    if (!check_selection(profile, error) || !opened ||
        !runs_choose(&profile->inputs.processes, &options->runs, &profile->processes,
                     &profile->warnings, error))
        return false;

    profile->symbols = symbols_new(&profile->names, &profile->warnings);
    array_each (path, &profile->inputs.executables)
        symbols_offer(profile->symbols, *path);
    array_each (path, &profile->inputs.aggregates.texts)
        symbols_use_aggregate(profile->symbols, *path);
    stacks_init(&profile->stacks, profile->symbols);
    profile->stacks.native = options->native;

    read_files(profile, error);
    if (options->stuck)
        profile->stuck = stuck_load(profile);
    else if (options->stuck_if_unended)
        profile->stuck = stuck_load_if_unended(profile);
    if (!options->stuck)
        stuck_suggest(profile);
    bool ok = profile->processes.count && trace_attach(profile, options, error);
    array_each (path, &profile->inputs.executables)
        if (!options->shared_programs && !symbols_use_offer(profile->symbols, *path))
            symbols_refuse_offer(&profile->warnings, *path);
    return ok;
}

struct findings profile_findings(const struct profile *profile, const struct part *part) {
    struct findings findings = {0};
    if (profile->stuck)
        stuck_findings(profile, &findings);
    cores_findings(part, &findings);
    series_findings(profile, part, &findings);
    results_list experiments = part_in_listing_order(part);
    array_each (results, &experiments)
        findings_of_experiment(&findings, *results);
    array_free(&experiments);
    if (profile->trace)
        trace_findings(profile, part, &findings);
    return findings;
}

void profile_free(struct profile *profile) {
    trace_detach(profile);
    stuck_free(profile->stuck);
    part_free(&profile->whole);
    part_free(&profile->by_segment);
    array_each (part, &profile->by_label)
        part_free(part);
    array_free(&profile->by_label);
    segments_free(&profile->options.read.segments);
    table_free(&profile->phases);
    table_free(&profile->threads);
    table_free(&profile->series.rows);
    array_free(&profile->phase_members);
    array_free(&profile->metrics);
    array_free(&profile->processes);
    stacks_free(&profile->stacks);
    symbols_free(profile->symbols);
    warnings_free(&profile->warnings);
    inputs_free(&profile->inputs);
    names_free(&profile->names);
}
