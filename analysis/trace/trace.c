/* The steps from a profile's files to its trace. */
#include "analysis/model/file_pack.h"
#include "analysis/trace/axis.h"
#include "common/order.h"
#include "common/progress.h"

#include <inttypes.h>

/* A higher rank is taken for damage. */
enum { RANK_MAX = 1 << 22 };

struct surveying {
    struct trace_state *state;
    struct profile *profile;
    process_array candidates;
};

static bool is_traced(const struct process *process) {
    return process_keeps_trace(process) && process->rank >= 0 && process->rank < RANK_MAX;
}

static const struct process *first_traced(const struct profile *profile) {
    array_each (process, &profile->processes)
        if (is_traced(*process))
            return *process;
    return NULL;
}

bool trace_recorded(const struct profile *profile) {
    return first_traced(profile);
}

static int compare_candidates(const void *left, const void *right) {
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    return ORDER(a->rank, b->rank) ?: ORDER(b->started_ns, a->started_ns) ?: strcmp(a->file, b->file);
}

/* Every rank of one job, whether it was asked for or not. */
static process_array choose(struct profile *profile) {
    const char *run = first_traced(profile)->run_id;
    process_array all = {0}, chosen = {0};
    array_each (process, &profile->inputs.processes)
        if (is_traced(*process) && strcmp((*process)->run_id, run) == 0)
            array_push(&all, *process);
    array_sort(&all, compare_candidates);
    bool others = false;
    array_each (process, &all) {
        if (chosen.count && chosen.items[chosen.count - 1]->rank == (*process)->rank)
            others = true;
        else
            array_push(&chosen, *process);
    }
    array_each (process, &profile->processes)
        others |= is_traced(*process) && strcmp((*process)->run_id, run) != 0;
    if (others)
        warnings_add(&profile->warnings,
                     "traces of several jobs cannot be added; only the newest is analysed");
    array_free(&all);
    return chosen;
}

static void warn_of_survey(struct warnings *warnings, const struct process *process,
                           const struct survey *survey) {
    struct subject subject = process_subject(process);
    if (survey->problem)
        warnings_about(warnings, subject, "the trace is not whole: %s", survey->problem);
    if (survey->stopped)
        warnings_about(warnings, subject,
                       "the trace reached -max-size and stopped; waits and the critical path lack "
                       "what came later, but the profile has it");
    else if (survey->whole_until < survey->last_start && !survey->problem)
        warnings_about(warnings, subject,
                       "recording was suspended; a message that only one side recorded can put "
                       "later ones with its tag out of step");
}

static void add_member(void *context, size_t index, void *result) {
    struct surveying *surveying = context;
    struct survey *survey = result;
    struct process *process = surveying->candidates.items[index];
    warn_of_survey(&surveying->profile->warnings, process, survey);
    if (!survey->clock_id) {
        survey_task.free_result(survey);
        return;
    }
    array_push(&surveying->state->processes, process);
    array_push(&surveying->state->job.members,
               {*survey, process->rank, .shown = process->included});
    free(survey);
}

static void survey_all(struct trace_state *state, struct profile *profile,
                       const struct read_options *options) {
    struct surveying surveying = {state, profile, choose(profile)};
    files_run_task(&survey_task, "checking the traces", &surveying.candidates, options, add_member,
                   &surveying);
    array_free(&surveying.candidates);
    job_number(&state->job);
}

/* Gives the track on which the selection ends, or JOB_NONE if it is empty. */
static uint32_t list_tracks(struct trace *trace) {
    const struct job *job = &trace->state->job;
    uint32_t last = JOB_NONE;
    trace->start = CLOCK_TIME_MAX;
    for (size_t i = 0; i < job->members.count; i++) {
        const struct job_member *member = &job->members.items[i];
        const struct survey *survey = &member->survey;
        const struct process *process = trace->state->processes.items[i];
        array_push(&trace->ranks, {process, .shown = member->shown});
        uint32_t busiest = 0;
        for (uint32_t at = 0; at < survey->tracks.count; at++) {
            array_push(&trace->tracks,
                       {process, survey->tracks.items[at].thread, member->first_track + at,
                        member->shown, job_time(job, member, survey->start),
                        job_time(job, member, survey->end)});
            if (survey->tracks.items[at].end > survey->tracks.items[busiest].end)
                busiest = at;
        }
        for (size_t at = 0; member->shown && survey->tracks.count && at < survey->selected.count;
             at++) {
            struct job_span span = job_selected_span(job, member, at);
            if (span.from >= span.to)
                continue;
            trace->start = span.from < trace->start ? span.from : trace->start;
            if (last == JOB_NONE || span.to > trace->end) {
                trace->end = span.to;
                last = member->first_track + busiest;
            }
        }
    }
    return last;
}

static int compare_members(const void *left, const void *right) {
    return ORDER(((const struct found_member *)left)->member,
                 ((const struct found_member *)right)->member);
}

static void sum_members(struct trace *trace, struct profile *profile, struct findings *findings) {
    const struct job *job = &trace->state->job;
    struct spread useful = {0}, running = {0};
    size_t count = 0;
    array_sort(&findings->members, compare_members);
    array_each (found, &findings->members) {
        const struct job_member *member = &job->members.items[found->member];
        if (found->failed)
            warnings_about(&profile->warnings,
                           process_subject(trace->state->processes.items[found->member]),
                           "the file changed or went away while it was being read");
        if (!member->shown)
            continue;
        double time = (double)job_selected_time(job, member, job->window) - (double)found->starting;
        spread_add(&running, count, fmax(time, 0));
        spread_add(&useful, count++, fmax(time - (double)found->communicating, 0));
        trace->calls += found->calls;
        findings_add(&trace->communicating, found->communicating);
    }
    spread_finish(&useful, count);
    spread_finish(&running, count);
    trace->running = clock_bounded(running.sum);
    trace->efficiency = efficiency_of(&useful, &running);
}

static void warn_of_clocks(const struct trace *trace, struct warnings *warnings) {
    array_each (clock, &trace->clocks)
        if (isinf(clock->error))
            warnings_about(warnings, process_subject(clock->process),
                           "too few messages tie this clock to the others, so it rests on the "
                           "wall clock; waits across hosts may be off by that clock's error");
    if (trace->counts.backwards)
        warnings_add(warnings,
                     "no repair of the clocks lets %" PRIu64 " of the messages and collectives end "
                     "after they began; they may be mismatched, and are shown as taking no time",
                     trace->counts.backwards);
}

static bool analyse(struct trace *trace, struct profile *profile, struct error *error) {
    struct trace_state *state = trace->state;
    struct findings findings = axis_settle(trace);
    uint32_t last = list_tracks(trace);
    bool ok = last != JOB_NONE;
    if (!ok) {
        int64_t end = 0;
        array_each (track, &trace->tracks)
            end = track->end > end ? track->end : end;
        error_set(error, "nothing of the trace is selected; it runs from 0 to %.6f s",
                  (double)end / 1e9);
    } else if ((ok = path_walk(&state->path, &state->job, last,
                               (struct job_span){trace->start, trace->end}, error))) {
        struct findings path = path_stretches(&state->path, &state->job);
        trace_name(trace, profile, &findings);
        trace_sum_up(trace, &findings, &path);
        sum_members(trace, profile, &findings);
        warn_of_clocks(trace, &profile->warnings);
        findings_free(&path);
        ok = spool_check(&state->path.segments.spool, error);
    }
    findings_free(&findings);
    return ok;
}

bool trace_load(struct trace *trace, struct profile *profile, const struct profile_options *options,
                struct trace_window window, struct error *error) {
    *trace = (struct trace){0};
    if (!trace_recorded(profile))
        return error_set(error, "the run has no trace; record one with `ssrun -mpi_trace`");
    struct trace_state *state = trace->state = memory_zeroed(1, sizeof *state);
    survey_all(state, profile, &options->read);
    if (window.set)
        state->job.window =
            (struct job_span){clock_bounded(window.from * 1e9), clock_bounded(window.to * 1e9)};
    bool ok = state->job.calls ? analyse(trace, profile, error)
                               : error_set(error, "the trace holds no MPI call");
    progress_end();
    if (!window.set)
        trace->efficiency = profile->mpi.efficiency;
    return ok;
}

void trace_free(struct trace *trace) {
    if (trace->state) {
        job_free(&trace->state->job);
        path_free(&trace->state->path);
        array_free(&trace->state->processes);
        array_free(&trace->state->site_names);
    }
    void *blocks[] = {trace->state,
                      trace->sites.items,
                      trace->tracks.items,
                      trace->ranks.items,
                      trace->unmatched.items,
                      trace->waits.items,
                      trace->wait_sites.items,
                      trace->late_functions.items,
                      trace->path.items,
                      trace->path_code.items,
                      trace->clocks.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    *trace = (struct trace){0};
}

bool trace_attach(struct profile *profile, const struct profile_options *options,
                  struct error *error) {
    if (options->trace == TRACE_UNWANTED ||
        (options->trace == TRACE_IF_RECORDED && !trace_recorded(profile)))
        return true;
    profile->trace = memory_zeroed(1, sizeof *profile->trace);
    if (trace_load(profile->trace, profile, options, options->window, error))
        return true;
    trace_detach(profile);
    if (options->trace == TRACE_IF_RECORDED)
        warnings_add(&profile->warnings, "the trace is left out: %s", error->text);
    return options->trace == TRACE_IF_RECORDED;
}

void trace_detach(struct profile *profile) {
    if (profile->trace)
        trace_free(profile->trace);
    free(profile->trace);
    profile->trace = NULL;
}
