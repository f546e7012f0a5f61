/* Decides, for each process, whether its OpenMP threads can go on. The files do not tell which
 * thread holds a lock, and any thread of a team may cancel its region. So a thread at a barrier or
 * an ordered section can go on if any thread of its team can, and one that waits for a lock or for
 * tasks can if any thread of the process can. */
#include "analysis/stuck/graph.h"
#include "analysis/stuck/world.h"

#include <math.h>

/* What is taken not to end a wait. Only with none of these is a deadlock certain. */
enum {
    HOLD_STRANGERS = 1,   /* the threads that have not used OpenMP */
    HOLD_SHORT_WAITS = 2, /* the threads that are not known to have waited for long */
    HOLD_MPI = 4,         /* the threads that wait in MPI */
};

static bool waits_in_mpi(const struct world_thread *thread) {
    return thread->shown.activity == STUCK_INSIDE || thread->shown.activity == STUCK_POLLING;
}

static bool has_arrived(const struct teams *teams, size_t team, size_t thread,
                        enum team_state barrier) {
    return teams->threads.items[thread].team == team &&
           teams->threads.items[thread].state == barrier;
}

/* A team that has all met at a barrier waits for something else, such as a detached task. */
static bool may_be_held(const struct teams *teams, size_t index) {
    const struct thread_team *team = &teams->teams.items[index];
    size_t inner = 0, closing = 0;
    array_each (member, &team->members) {
        inner += has_arrived(teams, index, member->thread, TEAM_BARRIER);
        closing += has_arrived(teams, index, member->thread, TEAM_CLOSING_BARRIER);
    }
    return team->members.count == team->size && inner < team->size && closing < team->size;
}

/* Threads that take a lock in turns at one line are often all seen waiting for a moment. */
static bool takes_turns(const struct team_thread *thread) {
    return thread->state >= TEAM_ORDERED && (!thread->holder || thread->holder == thread->site);
}

/* Sets each thread's `held`, and returns how many have it. The graph has a node for each thread,
 * then one for each team, and last one for the process. */
static size_t solve(struct world_rank *rank, unsigned holds) {
    const struct teams *teams = &rank->teams;
    struct graph graph = {0};
    size_t first_team = teams->threads.count, process = first_team + teams->teams.count, held = 0;
    for (size_t i = 0; i <= process; i++)
        graph_add(&graph, 1, NULL);
    graph.nodes.items[process].needed = !rank->strangers || holds & HOLD_STRANGERS;
    for (size_t i = 0; i < teams->teams.count; i++) {
        graph.nodes.items[first_team + i].needed = may_be_held(teams, i);
        array_each (member, &teams->teams.items[i].members)
            graph_link(&graph, first_team + i, member->thread, false);
    }
    for (size_t i = 0; i < first_team; i++) {
        const struct team_thread *thread = &teams->threads.items[i];
        const struct world_member *member = &rank->members.items[i];
        bool waits = thread->state < TEAM_WORKING && !member->progressed &&
                     (member->blocked || (holds & HOLD_SHORT_WAITS && !takes_turns(thread)));
        bool for_team = thread->state <= TEAM_BARRIER || thread->state == TEAM_ORDERED;
        graph_link(&graph, process, i, false);
        if (waits && (!for_team || thread->team != TEAM_NONE))
            graph_link(&graph, i, for_team ? first_team + thread->team : process, false);
        else
            graph.nodes.items[i].needed = (thread->state == TEAM_IDLE && !member->progressed) ||
                                          (member->mpi && holds & HOLD_MPI);
    }
    graph_solve(&graph);
    for (size_t i = 0; i < first_team; i++)
        held += rank->members.items[i].held =
            !graph.nodes.items[i].can_go_on && teams->threads.items[i].state != TEAM_IDLE;
    graph_free(&graph);
    return held;
}

/* Counts the program's threads that have not used OpenMP, and finds those that wait in MPI. */
static void match_threads(struct world_rank *rank) {
    struct map index = {0};
    ARRAY(struct world_member *) members = {0};
    for (size_t i = 0; i < rank->members.count; i++)
        *INDEXED_ENTRY(&index, &members, rank->teams.threads.items[i].thread) =
            &rank->members.items[i];
    array_each (number, &rank->snapshot.program_threads)
        rank->strangers += map_find(&index, number, sizeof *number) == MAP_MISSING;
    array_each (thread, &rank->threads) {
        size_t at = map_find(&index, &thread->shown.number, sizeof thread->shown.number);
        if (at < members.count && waits_in_mpi(thread) &&
            members.items[at]->at->state == TEAM_WORKING)
            members.items[at]->mpi = thread;
    }
    map_free(&index);
    array_free(&members);
}

static void list_absent(const struct teams *teams, struct world_member *member) {
    const struct team_thread *thread = member->at;
    if (thread->state > TEAM_BARRIER || thread->team == TEAM_NONE)
        return;
    array_each (other, &teams->teams.items[thread->team].members)
        if (member->absent.count < STUCK_WAITS_FOR_MAX &&
            !has_arrived(teams, thread->team, other->thread, thread->state))
            array_push(&member->absent, (int)other->number);
    rank_list_sort(&member->absent);
}

static void decide(struct world_rank *rank) {
    const struct process *process = rank->process;
    bool may_hang = rank->state != STUCK_DIED &&
                    (process->ending == ENDING_RUNNING || process->ending == ENDING_UNFINISHED ||
                     world_was_terminated(process));
    size_t active = 0, blocked = 0, working = 0, in_mpi = 0;
    match_threads(rank);
    array_each (member, &rank->members) {
        enum team_state state = member->at->state;
        member->seconds =
            member->mpi ? member->mpi->shown.seconds : fmax(rank->last_seen - member->since, 0);
        member->blocked = may_hang && state < TEAM_WORKING && !member->progressed &&
                          member->seconds >= BLOCKED_SECONDS;
        list_absent(&rank->teams, member);
        active += state != TEAM_IDLE;
        blocked += member->blocked;
        in_mpi += member->mpi && member->mpi->blocked;
        working += state == TEAM_WORKING && !(member->mpi && member->mpi->blocked);
    }
    if (!may_hang || !active)
        return;
    rank->only_mpi_can_go_on = !rank->strangers && solve(rank, HOLD_MPI) == active;
    if (solve(rank, 0))
        rank->verdict = TEAMS_DEADLOCK;
    else if (solve(rank, HOLD_STRANGERS))
        rank->verdict = TEAMS_DEADLOCK_BUT_FOR_STRANGERS;
    else if (process->ending == ENDING_UNFINISHED && solve(rank, HOLD_STRANGERS | HOLD_SHORT_WAITS))
        rank->verdict = TEAMS_DEADLOCK_UNTIMED;
    else if (blocked && working)
        rank->verdict = TEAMS_SLOW;
    else if (blocked == active && !in_mpi)
        rank->verdict = TEAMS_UNEXPLAINED;
}

void world_decide_teams(struct world *world) {
    array_each (rank, &world->with_teams)
        decide(*rank);
}
