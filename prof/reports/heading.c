/* The top of a report: what ran, how each process ended, and the warnings. */
#include "analysis/diagnostics/cores.h"
#include "analysis/diagnostics/endings.h"
#include "analysis/diagnostics/overhead.h"
#include "common/text.h"
#include "prof/reports/reports.h"

#include <time.h>

enum { ENDINGS_MAX = 12 };

const struct process *heading_target(const struct profile *profile) {
    const struct process *target = profile->processes.items[0];
    array_each (process, &profile->processes)
        if ((target->helper && !(*process)->helper) ||
            (target->rank < 0 && target->ending == ENDING_EXEC && (*process)->pid == target->pid))
            target = *process;
    return target;
}

void heading_title(const struct report *report, FILE *out) {
    const struct process *target = heading_target(report->profile);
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

/* Returns NULL if no range is selected. */
static const char *range_text(const struct range *range) {
    if (!(range->from.label || range->from.numbered || range->to.label || range->to.numbered))
        return NULL;
    struct text text = {0};
    add_bound(&text, &range->from, "the start");
    text_add(&text, " to ");
    add_bound(&text, &range->to, "the end");
    return scratch_keep(text_take(&text));
}

const char *heading_selection(const struct read_options *options) {
    const char *range = range_text(&options->range);
    if (options->phase)
        return scratch_printf("the phase %s%s%s", options->phase, range ? " from " : "",
                              range ?: "");
    return range ? scratch_printf("the caliper range %s", range) : NULL;
}

static void print_warnings(const struct warnings *warnings, bool minor, FILE *out) {
    size_t printed = 0;
    for (size_t i = 0; i < warnings_count(warnings); i++) {
        if (warnings_is_minor(warnings, i) != minor)
            continue;
        if (!printed++)
            show_rule(out);
        show_warning(out, warnings, "Warning: ", i);
    }
}

void heading_text(const struct report *report, bool after_summary, FILE *out) {
    const struct profile *profile = report->profile;
    const struct read_options *read = &profile->options.read;
    const struct process *target = heading_target(profile);
    const char *machine = *target->machine ? target->machine : "unknown";
    show_row(out, "Target program", "%s", target->program);
    show_row(out, "Experiment name", "%s", target->experiments);
    show_row(out, "Marching orders", "%s",
             *target->marching_orders ? target->marching_orders : "none");
    show_row(out, "CPU / FPU", "%s / %s", machine, machine);
    show_row(out, "Number of CPUs", "%" PRIu64, target->cpus);
    show_row(out, "Clock frequency", "%" PRIu64, target->cpu_mhz);
    print_processes(profile, out);
    if (part_is_emulated(&profile->whole))
        show_row(out, "Estimated overhead (the program ran on an emulator)", "unknown");
    else
        show_row(out,
                 scratch_printf("Estimated overhead (%s)", overhead_basis(&profile->processes)),
                 "%.2f%%", 100 * overhead_share(&profile->processes));
    if (range_text(&read->range))
        show_row(out, "Caliper points", "%s", range_text(&read->range));
    if (read->phase)
        show_row(out, "Phase", "%s", read->phase);

    struct warnings endings = {0};
    array_each (process, &profile->processes)
        warnings_about(&endings, (struct subject){(*process)->rank, names_base((*process)->file)},
                       "%s", endings_phrase(*process));
    show_warnings(out, &endings, "  Ended: ", ENDINGS_MAX);
    warnings_free(&endings);
    struct findings cores = {0};
    if (!after_summary || !cores_lacked(&profile->whole))
        cores_findings(&profile->whole, &cores);
    if (cores.list.count)
        show_rule(out);
    findings_print(&cores, out);
    print_warnings(&profile->warnings, false, out);
}

void heading_notes(const struct report *report, FILE *out) {
    const struct profile *profile = report->profile;
    print_warnings(&profile->warnings, true, out);
    if (profile->has_labels && !profile->options.phases && !profile->options.read.phase) {
        show_rule(out);
        fputs("  The program labelled its phases: -phases compares them.\n", out);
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
