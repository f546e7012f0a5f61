#include "analysis/diagnostics/caveats.h"

#include "analysis/experiments/samples/samples.h"

#include <inttypes.h>

/* Shares above which missing CPU time and cut stacks are worth a warning. */
#define UNSAMPLED_FRACTION 0.2
#define INCOMPLETE_FRACTION 0.05

enum { FEW_SAMPLES = 20, PERIODS_LOST_PER_PROCESS = 3 };

static void check_ending(struct warnings *warnings, struct subject subject,
                         const struct file_data *data) {
    enum ending ending = data->timeline.ending;
    if (ending == ENDING_RUNNING)
        warnings_about(warnings, subject,
                       "still running; the report holds what was recorded so far, and no call that "
                       "is still under way");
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

void caveats_of_file(struct profile *profile, const struct process *process,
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

/* That processes end at different points, or that a helper goes its own way, matters only when the
 * user picks points. */
static void compare_points(struct caveats *caveats, struct profile *profile,
                           const struct process *process, const struct timeline *timeline) {
    if (!caveats->selects && process->rank < 0)
        return;
    for (size_t i = 0; !caveats->points_differ && i < timeline->points.count; i++) {
        struct point point = timeline->points.items[i];
        if (point.number != i)
            break;
        if (i == caveats->points.count) {
            point.label = names_intern(&profile->names, point.label);
            array_push(&caveats->points, {point, process});
        }
        const struct seen_point *seen = &caveats->points.items[i];
        if ((seen->point.kind == point.kind && !names_compare(seen->point.label, point.label)) ||
            (!caveats->selects && (is_last(&point) || is_last(&seen->point))))
            continue;
        char *one = describe(&seen->point, seen->process), *other = describe(&point, process);
        warnings_add(&profile->warnings,
                     "caliper point %zu differs between files: it is %s, but %s; a range of "
                     "numbers may select different work in each",
                     i, one, other);
        free(one);
        free(other);
        caveats->points_differ = true;
    }
}

/* Only where the CPU time of exactly the recorded stretch is known. */
static void add_cpu_time(struct caveats *caveats, const struct process *process,
                         const struct file_data *data) {
    bool reaches_open_end = data->timeline.open && data->selection.last == data->timeline.intervals;
    if (!samples_are_of_cpu_time(data) || !process->usage.known || reaches_open_end ||
        process->times.recorded_seconds < 0.99 * process->times.seconds)
        return;
    caveats->cpu_seconds +=
        ((double)process->usage.user_us + (double)process->usage.system_us) / 1e6;
    caveats->sampled_seconds += process->times.sampled;
    caveats->rounding_seconds += PERIODS_LOST_PER_PROCESS * tally_period_value(data);
}

void caveats_of_process(struct caveats *caveats, struct profile *profile,
                        const struct process *process, const struct file_data *data) {
    const struct timeline *timeline = &data->timeline;
    if (data->selection.past_the_end)
        warnings_about(&profile->warnings, process_subject(process),
                       "the range goes past the last caliper point, %u, so it stops at the end",
                       timeline->points.items[timeline->points.count - 1].number);
    compare_points(caveats, profile, process, timeline);
    add_cpu_time(caveats, process, data);
}

static bool nothing_was_recorded(const struct profile *profile) {
    array_each (process, &profile->processes)
        if ((*process)->times.recorded_seconds > 0 || !((*process)->times.seconds > 0))
            return false;
    return true;
}

static void check_samples(const struct caveats *caveats, struct profile *profile) {
    const struct metric *samples = &profile->samples;
    struct warnings *warnings = &profile->warnings;
    uint64_t count = samples->total.count;
    const char *remedy = strcmp(samples->unit, "seconds") == 0
                             ? "a shorter interval, as with ssrun -interval 1ms"
                             : "a lower _SPEEDSHOP_HWC_COUNTER_OVERFLOW";
    double unsampled = caveats->cpu_seconds - caveats->sampled_seconds;
    if (unsampled > UNSAMPLED_FRACTION * caveats->cpu_seconds &&
        unsampled > caveats->rounding_seconds)
        warnings_add(warnings,
                     "the samples account for only %.2f s of %.2f s of CPU time; threads that end "
                     "within one sample interval may be missed, so try ssrun -interval 1ms",
                     caveats->sampled_seconds, caveats->cpu_seconds);
    else if (!count)
        warnings_add(warnings,
                     "no samples were taken: the %s was too short, or did too little; "
                     "try a longer run, or %s",
                     caveats->selects ? "selected part of the run" : "run", remedy);
    if (count && count < FEW_SAMPLES && !caveats->selects)
        warnings_add(warnings,
                     "only %" PRIu64 " sample%s taken, so the shares are rough; try a longer run, "
                     "or %s",
                     count, count > 1 ? "s were" : " was", remedy);
}

static void check_stacks(const struct metric *metric, struct warnings *warnings) {
    if (metric->primary &&
        (double)metric->incomplete > INCOMPLETE_FRACTION * (double)metric->total.count)
        warnings_add(
            warnings,
            "%" PRIu64 " of %" PRIu64 " stacks of the %s experiment are incomplete (very "
            "deep, or in code without unwind tables), so their outer callers get too little",
            metric->incomplete, metric->total.count, metric->experiment);
}

static void check_mpi(const struct caveats *caveats, struct profile *profile) {
    bool started = false;
    array_each (process, &profile->processes)
        started |= process_started_mpi(*process);
    if (!started)
        warnings_add(&profile->warnings,
                     "no MPI call was made; try ssrun -usertime to see where the time goes, or if "
                     "the program does use MPI, link it to a shared MPI library");
    else
        warnings_add(&profile->warnings, "no MPI call %s",
                     caveats->selects ? "ended in the selected part of the run; -phases shows "
                                        "which parts have some"
                                      : "was recorded: none had returned, or all were cleared");
}

void caveats_finish(struct caveats *caveats, struct profile *profile) {
    array_free(&caveats->points);
    if (!profile->processes.count)
        return;
    if (nothing_was_recorded(profile)) {
        warnings_add(&profile->warnings,
                     "nothing was recorded here: all of this time was cleared or suspended, or "
                     "came after recording had stopped");
        return;
    }
    if (profile->samples.unit)
        check_samples(caveats, profile);
    array_each (metric, &profile->metrics)
        check_stacks(*metric, &profile->warnings);
    if (profile->mpi.measured && !profile->mpi.total.calls)
        check_mpi(caveats, profile);
    if (!profile->metrics.count && !profile->mpi.measured)
        warnings_add(&profile->warnings,
                     "the files hold no data of an experiment that this prof knows; ssdump shows "
                     "what they do hold");
}
