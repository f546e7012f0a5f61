#include "analysis/stuck/backlog.h"

/* The threads' `shown` have gone to the result. */
static void job_free(struct job *job) {
    array_each (rank, &job->ranks) {
        array_each (thread, &rank->threads) {
            array_free(&thread->probes);
            array_free(&thread->needs);
        }
        array_each (operation, &rank->operations)
            free(*operation);
        array_free(&rank->threads);
        array_free(&rank->operations);
        array_free(&rank->comms);
        backlog_free(rank);
        snapshot_free(rank->snapshot);
    }
    array_each (gate, &job->gates) {
        array_free(&gate->waiting);
        array_free(&gate->missing);
        array_free(&gate->different);
    }
    array_each (cycle, &job->cycles) {
        array_free(&cycle->ranks);
        array_free(&cycle->path);
        array_free(&cycle->behind);
    }
    array_free(&job->ranks);
    array_free(&job->gates);
    array_free(&job->cycles);
    array_free(&job->near_misses);
}

struct stuck *stuck_load(struct profile *profile) {
    struct stuck *stuck = memory_zeroed(1, sizeof *stuck);
    struct job job = {.profile = profile};
    job_load(&job);
    job_judge_fates(&job);
    job_match(&job);
    job_solve(&job);
    job_find_near_misses(&job);
    job_find(&job, stuck);
    job_fold(&job, stuck);
    job_free(&job);
    return stuck;
}

void stuck_free(struct stuck *stuck) {
    if (!stuck)
        return;
    array_each (finding, &stuck->findings) {
        array_free(&finding->details);
        array_free(&finding->ranks);
    }
    array_each (group, &stuck->groups)
        array_free(&group->details);
    array_each (thread, &stuck->threads) {
        array_free(&thread->pending);
        array_free(&thread->attached);
        array_free(&thread->waits_for);
    }
    array_free(&stuck->findings);
    array_free(&stuck->groups);
    array_free(&stuck->threads);
    array_free(&stuck->deadlock);
    free(stuck);
}

bool stuck_is_unended(const struct profile *profile) {
    array_each (item, &profile->processes) {
        const struct process *process = *item;
        if (process_measures_mpi(process) && process_started_mpi(process) &&
            (process->ending == ENDING_RUNNING || process->ending == ENDING_UNFINISHED ||
             process->ending == ENDING_SIGNAL))
            return true;
    }
    return false;
}

void stuck_suggest(struct profile *profile) {
    if (stuck_is_unended(profile))
        warnings_add(&profile->warnings,
                     "the job has not run to its end, and the MPI calls under way count as "
                     "time outside MPI; prof -stuck shows them, and whom each rank waits for");
}

const char *stuck_finding_name(enum stuck_finding_kind kind) {
#define X(NAME, name) name,
    static const char *const names[] = {STUCK_FINDINGS(X)};
#undef X
    return names[kind];
}

const char *stuck_rank_state_name(enum stuck_rank_state fate) {
    static const char *const names[] = {"running", "killed", "died", "finished", "unknown"};
    return names[fate];
}

const char *stuck_activity_name(enum stuck_activity activity) {
    static const char *const names[] = {"outside", "inside", "polling", "working"};
    return names[activity];
}
