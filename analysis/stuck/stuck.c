#include "analysis/diagnostics/findings.h"
#include "analysis/layout/show.h"
#include "analysis/stuck/world.h"
#include "common/scratch.h"

struct stuck *stuck_load(struct profile *profile) {
    struct stuck *stuck = memory_zeroed(1, sizeof *stuck);
    struct world world = {.profile = profile};
    world_load(&world);
    world_decide_states(&world);
    world_decide_teams(&world);
    world_describe_teams(&world);
    world_match_messages(&world);
    world_find_deadlocks(&world);
    world_find_near_misses(&world);
    world_write_findings(&world, stuck);
    world_group_threads(&world, stuck);
    world_group_teams(&world, stuck);
    world_free(&world);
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
    array_each (group, &stuck->team_groups)
        array_free(&group->details);
    array_each (thread, &stuck->team_threads)
        array_free(&thread->absent);
    array_free(&stuck->team_groups);
    array_free(&stuck->team_threads);
    array_free(&stuck->findings);
    array_free(&stuck->groups);
    array_free(&stuck->threads);
    array_free(&stuck->deadlock);
    free(stuck);
}

static bool has_unended_rank(const struct profile *profile) {
    array_each (process, &profile->processes)
        if (process_measures_mpi(*process) && process_started_mpi(*process) &&
            world_is_unended(*process))
            return true;
    return false;
}

static bool stuck_is_unended(const struct profile *profile) {
    return has_unended_rank(profile) || profile->stuck->team_threads.count;
}

struct stuck *stuck_load_if_unended(struct profile *profile) {
    bool has_rank = has_unended_rank(profile), may_have_teams = false;
    array_each (process, &profile->processes)
        may_have_teams |= world_is_unended(*process) && world_measures_teams(*process);
    struct stuck *stuck = has_rank || may_have_teams ? stuck_load(profile) : NULL;
    if (!stuck || has_rank || stuck->team_threads.count)
        return stuck;
    stuck_free(stuck);
    return NULL;
}

void stuck_suggest(struct profile *profile) {
    if (has_unended_rank(profile))
        warnings_note(&profile->warnings,
                      "the job has not run to its end; prof -stuck shows the MPI calls under "
                      "way, and whom each rank waits for");
}

void stuck_findings(const struct profile *profile, struct findings *findings) {
    const char *ending = stuck_is_unended(profile) ? "The job did not run to its end. " : "";
    array_each (process, &profile->processes)
        if ((*process)->ending == ENDING_RUNNING)
            ending = "The job is still running. ";
    findings_add(findings, "hang",
                 scratch_printf("%s%s", ending, profile->stuck->findings.items[0].text),
                 .source = "hang");
}

/* A running job that waits for a slow rank, or for no known cause, may well go on. Threads
 * that wait for a slow one are usual, unless that took most of the run. */
bool stuck_advise(const struct profile *profile, struct findings *findings) {
    const struct stuck_finding *first = &profile->stuck->findings.items[0];
    bool running = false;
    array_each (process, &profile->processes)
        running |= (*process)->ending == ENDING_RUNNING;
    if (first->kind == STUCK_NO_HANG || first->kind == STUCK_DEAD_PEER ||
        (running && first->kind >= STUCK_SLOW) || !stuck_is_unended(profile))
        return false;
    const struct stuck_thread *waiting = NULL;
    array_each (thread, &profile->stuck->threads)
        if ((thread->activity == STUCK_INSIDE || thread->activity == STUCK_POLLING) &&
            thread->call.place && (!waiting || thread->seconds > waiting->seconds))
            waiting = thread;
    if ((!waiting && !first->team_text && first->kind == STUCK_UNDECIDED) ||
        (first->kind == STUCK_SLOW_THREAD && first->team_share < 0.5))
        return false;
    int *ranks = memory_zeroed(first->ranks.count + 1, sizeof *ranks);
    for (size_t i = 0; i <= first->ranks.count; i++)
        ranks[i] = i < first->ranks.count ? first->ranks.items[i] : -1;
    scratch_keep((char *)ranks);
    const char *where =
        waiting ? scratch_printf(" Rank %d waits in %s at %s.", waiting->rank, waiting->call.call,
                                 show_briefly(show_site(waiting->call.place)))
                : "";
    findings_add(findings, "hang",
                 scratch_printf("The job %s. %s%s%s%s", running ? "hangs" : "did not end",
                                first->text, where, first->team_text ? " " : "",
                                first->team_text ?: ""),
                 .place = first->team_place
                              ?: waiting ? waiting->call.place
                                         : NULL,
                 .ranks = ranks, .source = "hang",
                 .advice = first->team_text
                               ? "prof -stuck shows where each thread is, and what it waits for."
                               : "prof -stuck shows each rank's call, and whom it waits for.");
    return !first->untimed;
}

const char *stuck_finding_name(enum stuck_finding_kind kind) {
#define X(NAME, name) name,
    static const char *const names[] = {STUCK_FINDINGS(X)};
#undef X
    return names[kind];
}

const char *stuck_rank_state_name(enum stuck_rank_state state) {
    static const char *const names[] = {"running", "killed", "died", "finished", "unknown"};
    return names[state];
}

const char *stuck_team_state_name(const struct stuck_team_thread *thread) {
    static const char *const names[] = {"closing_barrier", "barrier", "taskwait", "ordered",
                                        "critical",        "lock",    "working"};
    return thread->call ? "mpi" : names[thread->at.state];
}

const char *stuck_activity_name(enum stuck_activity activity) {
    static const char *const names[] = {"outside", "inside", "polling", "working"};
    return names[activity];
}
