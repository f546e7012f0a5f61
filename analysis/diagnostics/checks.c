#include "analysis/diagnostics/checks.h"

#include "analysis/diagnostics/overhead.h"
#include "common/text.h"

#include <inttypes.h>

/* The share of incomplete stacks above which a warning is worth it. */
#define INCOMPLETE_FRACTION 0.05

/* Each escape is set against all the processes, so only this many are looked at. */
enum { ESCAPES_MAX = 1024, ESCAPE_WARNINGS_MAX = 8, HELPERS_NAMED = 8 };

static void check_ending(struct warnings *warnings, struct subject subject,
                         const struct file_data *data) {
    enum ending ending = data->timeline.ending;
    if (ending == ENDING_RUNNING)
        warnings_about(warnings, subject,
                       "still running; the report holds what was recorded so far");
    if (ending == ENDING_UNFINISHED)
        warnings_about(warnings, subject,
                       "unfinished: killed without notice (as by SIGKILL), or running on another "
                       "host; the report holds what was recorded until last seen");
    if (data->maybe_stale)
        warnings_about(warnings, subject,
                       "written by another host to a network file system such as NFS or Lustre, "
                       "which may show stale data here; run prof on that host, or after the job");
    if (data->timeline.open && data->status.flags & FORMAT_STATUS_PLAIN_WRITES)
        warnings_about(warnings, subject,
                       "the file system refused a shared mapping, so the last second of data may "
                       "be missing; ssrun -o DIR writes elsewhere");
    if (data->status.flags & FORMAT_STATUS_CUT_SHORT)
        warnings_about(warnings, subject,
                       "recording stopped early (%s), so what the program did after that is "
                       "missing; ssrun -o DIR writes elsewhere",
                       strerror((int)data->status.error));
}

void checks_of_file(struct profile *profile, const struct process *process,
                    const struct file_data *data) {
    struct warnings *warnings = &profile->warnings;
    struct subject file = {-1, process->file};
    array_each (sentence, &data->damage)
        warnings_about(warnings, file, "%s", *sentence);
    if (data->damage_count > data->damage.count)
        warnings_about(warnings, file, "there is more damage; ssdump -check lists it");
    array_each (sentence, &data->notices)
        warnings_about(warnings, process_subject(process), "%s", *sentence);
    check_ending(warnings, process_subject(process), data);
}

static bool is_last(const struct point *point) {
    return point->kind == FORMAT_CALIPER_EXIT || point->kind == FORMAT_CALIPER_SIGNAL;
}

static char *describe(const struct point *point, const struct process *process) {
    char *what = point->label ? memory_printf("\"%s\"", point->label)
                              : memory_printf("of kind %s", point_kind_name(point->kind));
    char *text = memory_printf("%s in %s", what, process->file);
    free(what);
    return text;
}

/* Processes may end at different points, and a helper may have points of its own. Both matter only
 * if the user selects points. */
static void compare_points(struct checks *checks, struct profile *profile,
                           const struct process *process, const struct timeline *timeline) {
    bool selects = read_options_select(&profile->options.read);
    if (!selects && process->rank < 0)
        return;
    for (size_t i = 0; !checks->points_differ && i < timeline->points.count; i++) {
        struct point point = timeline->points.items[i];
        if (point.number != i)
            break;
        if (i == checks->points.count) {
            point.label = names_intern(&profile->names, point.label);
            array_push(&checks->points, {point, process});
        }
        const struct seen_point *seen = &checks->points.items[i];
        if ((seen->point.kind == point.kind && !names_compare(seen->point.label, point.label)) ||
            (!selects && (is_last(&point) || is_last(&seen->point))))
            continue;
        char *one = describe(&seen->point, seen->process), *other = describe(&point, process);
        warnings_add(&profile->warnings,
                     "caliper point %zu differs between files: it is %s, but %s; a range of "
                     "numbers may select different work in each",
                     i, one, other);
        free(one);
        free(other);
        checks->points_differ = true;
    }
}

void checks_of_process(struct checks *checks, struct profile *profile,
                       const struct process *process, const struct file_data *data) {
    const struct timeline *timeline = &data->timeline;
    if (data->selection.past_the_end)
        warnings_about(&profile->warnings, process_subject(process),
                       "the range goes past the last caliper point, %u, so it stops at the end",
                       timeline->points.items[timeline->points.count - 1].number);
    const struct profile_options *options = &profile->options;
    bool divided = read_options_select(&options->read) || options->phases || options->segments;
    if (data->time_added || (data->time_moved && divided))
        warnings_about(&profile->warnings, process_subject(process),
                       "written by ssrt 0.1.0, which gave a call's whole time to the caliper "
                       "interval in which it ended, so some intervals have too much time in MPI "
                       "or I/O and others too little; a new run divides it");
    compare_points(checks, profile, process, timeline);
    for (size_t i = 0; i < data->escape_count && checks->escapes.count < ESCAPES_MAX; i++)
        array_push(&checks->escapes, {process, data->escapes[i]});
}

static bool nothing_was_recorded(const struct profile *profile) {
    array_each (process, &profile->processes)
        if ((*process)->times.recorded_seconds > 0 || !((*process)->times.seconds > 0))
            return false;
    return true;
}

static void check_stacks(const struct metric *metric, struct warnings *warnings) {
    if ((double)metric->total_incomplete > INCOMPLETE_FRACTION * (double)metric->total.count)
        warnings_add(
            warnings,
            "%" PRIu64 " of %" PRIu64 " stacks of the %s experiment are incomplete (very "
            "deep, or in code without unwind tables), so their outer callers get too little",
            metric->total_incomplete, metric->total.count, metric->experiment);
}

static void check_escapes(const struct checks *checks, struct profile *profile) {
    size_t most = warnings_count(&profile->warnings) + ESCAPE_WARNINGS_MAX;
    array_each (escape, &checks->escapes)
        if (warnings_count(&profile->warnings) < most)
            profile->escaped |= escape_warn(profile, escape);
}

static void check_helpers(struct profile *profile) {
    struct names programs = {0};
    const char *file = NULL;
    array_each (process, &profile->processes) {
        if ((*process)->helper) {
            names_intern(&programs, (*process)->program);
            file = file ?: (*process)->file;
        }
    }
    struct text list = {0};
    for (size_t i = 0; i < programs.texts.count && i <= HELPERS_NAMED; i++)
        text_add(&list, "%s%s", i ? ", " : "", i < HELPERS_NAMED ? programs.texts.items[i] : "...");
    char *names = text_take(&list);
    if (file)
        warnings_note(
            &profile->warnings,
            "helpers that only waited beside the program (%s) are left out of the samples; "
            "to see one, name its file alone: prof %s",
            names, file);
    free(names);
    names_free(&programs);
}

void checks_finish(struct checks *checks, struct profile *profile) {
    check_escapes(checks, profile);
    check_helpers(profile);
    array_free(&checks->points);
    array_free(&checks->escapes);
    if (!profile->processes.count)
        return;
    overhead_check(profile);
    if (nothing_was_recorded(profile)) {
        warnings_add(&profile->warnings,
                     "nothing was recorded here: all of this time was cleared or suspended, or "
                     "came after recording had stopped");
        return;
    }
    array_each (results, &profile->whole.results) {
        if (results->measured && results->descriptor->check)
            results->descriptor->check(results);
        check_stacks(results->metrics, &profile->warnings);
    }
    if (!profile->metrics.count)
        warnings_add(&profile->warnings,
                     "the files hold no data of an experiment that this prof knows; ssdump shows "
                     "what they do hold");
}
