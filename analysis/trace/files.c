/* Chooses the files whose traces are analysed, and has each of them indexed. */
#include "analysis/trace/state.h"
#include "common/order.h"

/* A file that claims a higher rank is taken to be damaged. */
enum { RANK_MAX = 1 << 22 };

struct indexing {
    struct trace_state *state;
    struct profile *profile;
    bool has_ranks;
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

/* Returns the processes that ran the experiment which has activities, or NULL. */
static const process_array *with_activities(const struct profile *profile) {
    array_each (results, &profile->whole.results)
        if (results->descriptor->activities && results->members.count &&
            process_keeps_trace(results->members.items[0]))
            return &results->members;
    return NULL;
}

bool trace_recorded_activities(const struct profile *profile) {
    return with_activities(profile);
}

/* For a run without MPI. */
static process_array choose_without_ranks(const struct profile *profile) {
    const process_array *all = with_activities(profile);
    process_array chosen = {0};
    array_each (process, all)
        if (strcmp((*process)->run_id, all->items[0]->run_id) == 0)
            array_push(&chosen, *process);
    return chosen;
}

static int compare_candidates(const void *left, const void *right) {
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    return ORDER(a->rank, b->rank) ?: ORDER(b->started_ns, a->started_ns) ?: strcmp(a->file, b->file);
}

/* Returns every rank of one job, in order. That includes ranks that the user left out, since the
 * others may have waited for them. */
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

static void warn_of_index(struct warnings *warnings, const struct process *process,
                          const struct rank_index *index) {
    struct subject subject = process_subject(process);
    if (index->problem)
        warnings_about(warnings, subject, "the trace is not whole: %s", index->problem);
    if (index->stopped)
        warnings_about(warnings, subject,
                       "the trace reached -max-size and stopped; waits and the critical path lack "
                       "what came later, but the profile has it");
    else if (index->whole_until < index->last_start && !index->problem)
        warnings_about(warnings, subject,
                       "recording was suspended; a message that only one side recorded can put "
                       "later ones with its tag out of step");
}

static void add_member(void *context, size_t number, void *result) {
    struct indexing *indexing = context;
    struct rank_index *index = result;
    struct process *process = indexing->candidates.items[number];
    warn_of_index(&indexing->profile->warnings, process, index);
    if (!index->clock_id) {
        task_free_result(&index_task, index);
        return;
    }
    array_push(&indexing->state->processes, process);
    /* Without MPI, the processes are numbered in place of ranks. */
    array_push(
        &indexing->state->world.members,
        {*index, indexing->has_ranks ? process->rank : (int)number, .shown = process->included});
    free(index);
}

void trace_index_files(struct trace_state *state, struct profile *profile,
                       const struct read_options *options) {
    struct indexing indexing = {state, profile, .has_ranks = trace_recorded(profile)};
    indexing.candidates = indexing.has_ranks ? choose(profile) : choose_without_ranks(profile);
    files_run_task(&index_task, "checking the traces", &indexing.candidates, options, add_member,
                   &indexing);
    array_free(&indexing.candidates);
    world_finish(&state->world);
}
