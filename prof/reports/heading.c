/* The top of a report: what ran, how each process ended, and the warnings. */
#include "analysis/diagnostics/cores.h"
#include "analysis/diagnostics/overhead.h"
#include "common/text.h"
#include "prof/reports/reports.h"

#include <signal.h>
#include <time.h>

enum { ENDINGS_MAX = 12 };

/* The program that the user cares about: a rank, or else the program that the first process ran
 * last. Following its execs passes over wrappers such as env. Helpers are passed over too. */
static const struct process *target_of(const struct profile *profile) {
    const struct process *target = profile->processes.items[0];
    array_each (process, &profile->processes)
        if ((target->helper && !(*process)->helper) ||
            (target->rank < 0 && target->ending == ENDING_EXEC && (*process)->pid == target->pid))
            target = *process;
    return target;
}

static void print_title(const struct process *target, FILE *out) {
    time_t started = (time_t)(target->started_ns / 1000000000);
    struct tm local;
    char date[64] = "";
    if (localtime_r(&started, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %Z", &local);
    fprintf(out, "SpeedShop profile listing of the run started %s\n", date);
}

static void print_processes(const struct profile *profile, FILE *out) {
    struct map hosts = {0};
    size_t ranks = 0;
    array_each (process, &profile->processes) {
        map_add(&hosts, (*process)->host, strlen((*process)->host), NULL);
        ranks += (*process)->rank >= 0;
    }
    size_t others = profile->processes.count - ranks;
    struct text text = {0};
    if (ranks)
        text_add(&text, "%zu rank%s%s", ranks, show_plural(ranks), others ? " and " : "");
    if (others)
        text_add(&text, "%zu%s", others, ranks ? " more" : "");
    show_row(out, "Processes", "%s on %zu host%s", text.bytes.items, map_count(&hosts),
             show_plural(map_count(&hosts)));
    free(text_take(&text));
    map_free(&hosts);
}

static void add_bound(struct text *text, const struct range_bound *bound, const char *otherwise) {
    if (bound->numbered)
        text_add(text, "%" PRIu64, bound->number);
    else
        text_add(text, "%s", bound->label ? bound->label : otherwise);
}

static void print_selection(const struct read_options *options, FILE *out) {
    const struct range *range = &options->range;
    if (range->from.label || range->from.numbered || range->to.label || range->to.numbered) {
        struct text text = {0};
        add_bound(&text, &range->from, "the start");
        text_add(&text, " to ");
        add_bound(&text, &range->to, "the end");
        show_row(out, "Caliper points", "%s", text.bytes.items);
        free(text_take(&text));
    }
    if (options->phase)
        show_row(out, "Phase", "%s", options->phase);
}

/* sigabbrev_np() needs a newer C library than many clusters have. */
static const char *signal_name(uint32_t number) {
#define NAMED(name) [name] = #name
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGSYS)};
#undef NAMED
    return number < sizeof names / sizeof *names ? names[number] : NULL;
}

static void add_ending(struct warnings *endings, const struct process *process) {
    static const char *const phrases[] = {[ENDING_UNFINISHED] = "unfinished (no end was recorded)",
                                          [ENDING_EXEC] = "went on as another program (exec)",
                                          [ENDING_SHUTDOWN] =
                                              "experiment shut down while the program ran on",
                                          [ENDING_RUNNING] = "still running"};
    struct subject subject = {process->rank, names_base(process->file)};
    uint32_t detail = process->ending_detail;
    if (process->ending == ENDING_EXIT)
        warnings_about(endings, subject, "exited with status %u", detail);
    else if (process->ending == ENDING_SIGNAL)
        warnings_about(endings, subject, "killed by signal %u (%s)", detail,
                       signal_name(detail) ?: strsignal((int)detail));
    else
        warnings_about(endings, subject, "%s", phrases[process->ending]);
}

void heading_text(const struct report *report, FILE *out) {
    const struct profile *profile = report->profile;
    const struct process *target = target_of(profile);
    const char *machine = *target->machine ? target->machine : "unknown";
    print_title(target, out);
    show_row(out, "Target program", "%s", target->program);
    show_row(out, "Experiment name", "%s", target->experiments);
    show_row(out, "Marching orders", "%s",
             *target->marching_orders ? target->marching_orders : "none");
    show_row(out, "CPU / FPU", "%s / %s", machine, machine);
    show_row(out, "Number of CPUs", "%" PRIu64, target->cpus);
    show_row(out, "Clock frequency", "%" PRIu64, target->cpu_mhz);
    print_processes(profile, out);
    show_row(out, scratch_printf("Estimated overhead (%s)", overhead_basis(&profile->processes)),
             "%.2f%%", 100 * overhead_share(&profile->processes));
    print_selection(&profile->options.read, out);

    struct warnings endings = {0};
    array_each (process, &profile->processes)
        add_ending(&endings, *process);
    show_warnings(out, &endings, "  Ended: ", ENDINGS_MAX);
    warnings_free(&endings);
    if (profile->has_labels && !profile->options.phases && !profile->options.read.phase)
        fputs("  The program labelled its phases: -phases compares them.\n", out);
    struct findings cores = {0};
    cores_findings(&profile->whole, &cores);
    if (cores.list.count)
        show_rule(out);
    findings_print(&cores, out);
    if (warnings_count(&profile->warnings)) {
        show_rule(out);
        show_warnings(out, &profile->warnings, "Warning: ", SIZE_MAX);
    }
}

static void json_experiments(struct json *json, const char *experiments) {
    char *copy = memory_text(experiments, strlen(experiments)), *rest = copy;
    json_array(json, "experiments");
    for (const char *name; (name = strsep(&rest, "+"));)
        json_text(json, NULL, name);
    json_end(json);
    free(copy);
}

static void json_process(struct json *json, const struct process *process) {
    json_object(json, NULL);
    json_text(json, "file", process->file);
    json_text(json, "program", process->program);
    json_text(json, "path", process->path);
    json_text(json, "command", process->command);
    json_text(json, "run", process->run_id);
    json_text(json, "origin", process->origin);
    json_count(json, "pid", process->pid);
    json_count(json, "parent_pid", process->parent_pid);
    json_rank(json, "rank", process->rank);
    json_text(json, "host", process->host);
    listing_json_cells(&(struct listing){.table = &(struct table){.shape = &time_shape}},
                       &(struct time_row){.times = process->times}, TIME_COLUMNS, json);
    json_real(json, "overhead_seconds", process->overhead_seconds);
    json_bool(json, "overhead_measured", process->usage.measured & FORMAT_MEASURED_OVERHEAD);
    json_real(json, "core_wait_seconds", process_core_wait(process));
    json_text(json, "cpus", process->cpu_list);
    json_text(json, "ended", ending_name(process->ending));
    json_count_if(json, "exit_status", process->ending == ENDING_EXIT, process->ending_detail);
    json_count_if(json, "signal", process->ending == ENDING_SIGNAL, process->ending_detail);
    json_experiments(json, process->experiments);
    json_array(json, "calipers");
    array_each (point, &process->points) {
        json_object(json, NULL);
        json_count(json, "number", point->number);
        json_text(json, "kind", point_kind_name(point->kind));
        json_text(json, "label", point->label);
        json_real(json, "seconds", (double)point->ticks * process->tick_seconds);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void heading_json(const struct report *report, struct json *json) {
    json_warnings(json, &report->profile->warnings);
    json_array(json, "processes");
    array_each (process, &report->profile->processes)
        json_process(json, *process);
    json_end(json);
}
