/* The working state of the hang analysis: the ranks of MPI_COMM_WORLD, with their threads,
 * communicators and operations. Each step of the analysis adds to it.
 *
 * Times are seconds on the wall clock, counted from an arbitrary moment that all ranks share. */
#ifndef ANALYSIS_STUCK_WORLD_H
#define ANALYSIS_STUCK_WORLD_H

#include "analysis/model/profile.h"
#include "analysis/stuck/snapshot.h"
#include "analysis/stuck/stuck.h"

/* A thread counts as blocked once it has waited this long. A shorter wait proves nothing, because
 * a message may be on its way. */
#define BLOCKED_SECONDS 0.5

/* A call, a request, or a message that was recently sent or received. */
struct operation {
    struct stuck_operation shown; /* what the result says about it */
    int rank;
    double at;          /* when it began; for a completed receive, when it ended */
    uint64_t wait_mark; /* the same for all the requests that one wait or test was given */
    bool completed;     /* on this rank's side */
    bool awaited;       /* a thread waits for it */
    bool hopeless;      /* the wait-for graph shows that this thread can never go on */
    const struct operation *partner; /* the operation that it matches, unless that is completed */
};

typedef ARRAY(struct operation *) operation_list;

/* One member's view of a communicator. */
struct world_comm {
    const struct format_mpi_comm *state;
    struct stuck_operation origin;                         /* the call that made it */
    struct stuck_operation recent[FORMAT_MPI_COLLECTIVES]; /* indexed as `state->recent` is */
};

struct world_thread {
    const struct snapshot_thread *stored;
    struct stuck_thread shown;         /* what the result says about it */
    struct operation call, first_poll; /* its current or last call; the first of its failed polls */
    operation_list probes;             /* the probes among those polls */
    operation_list pending;            /* the operations that it waits for */
    double call_ended, last_poll;
    double last_ran;        /* when it last used a processor */
    bool waits_for_all;     /* it needs all of `pending`, rather than any one */
    bool waits_for_unknown; /* it waits for something that the file does not describe */
    bool progressed;        /* it went on to another call while the files were being read */
    bool blocked;           /* it has waited for BLOCKED_SECONDS */
    bool meets_mismatch;    /* the members disagree on a collective that it waits for */
    size_t node;            /* in the wait-for graph */
};

/* How many messages a rank has exchanged with one peer since it started. A thread records only its
 * last few messages, so only these counts tell whether an older one was never received. */
struct message_count {
    uint64_t peer, sent, received;
};

/* A thread that has used OpenMP. */
struct world_member {
    const struct team_thread *at;
    const struct world_thread *mpi; /* the same thread, if it waits in MPI */
    double since, seconds;
    bool progressed, blocked; /* as in a world_thread */
    bool held;                /* it is part of the deadlock that its process's verdict is about */
    rank_list absent;         /* the numbers of the threads that have not come to its barrier */
};

/* The OpenMP threads of one process whose state reads the same. */
struct team_row {
    const char *state;
    const struct world_member *first;
    size_t count;
    rank_list numbers, absent;
    double least_seconds, most_seconds;
};

enum teams_verdict {
    TEAMS_FINE, /* no thread has waited for long, or they wait for one that is blocked in MPI */
    TEAMS_DEADLOCK,
    TEAMS_DEADLOCK_BUT_FOR_STRANGERS,
    TEAMS_DEADLOCK_UNTIMED, /* the process fell silent, so the waits may have been short */
    TEAMS_SLOW,
    TEAMS_UNEXPLAINED,
};

struct world_rank {
    struct process *process;
    struct snapshot snapshot;
    int rank;
    size_t clock;          /* equal for the ranks whose times can be compared exactly */
    double last_seen;      /* when it ended, or was last known to be alive */
    double silent_seconds; /* by which other hosts were seen later than its own, or 0 */
    enum stuck_rank_state state;
    bool aborted; /* it called MPI_Abort, which in some libraries returns before the process ends */
    bool
        presumed_dead; /* the only evidence of its death is that it fell silent before the others */
    ARRAY(struct world_thread) threads; /* those that have called MPI and have not ended */
    operation_list operations;          /* owns all but the threads' `call` and `first_poll` */
    double receives_known_since;    /* every receive that ended after this is among `operations` */
    ARRAY(struct world_comm) comms; /* sorted by id */
    ARRAY(struct message_count) message_counts;
    bool counted_all_messages;

    struct teams teams;
    ARRAY(struct world_member) members; /* indexed as `teams.threads` is */
    ARRAY(struct team_row) rows;        /* empty unless a thread is in a region or waits */
    size_t strangers;                   /* the program's threads that have not used OpenMP */
    enum teams_verdict verdict;
    bool only_mpi_can_go_on; /* every thread outside MPI idles, or waits for those inside */
};

/* A collective on which a waiting rank and another member disagree. */
struct mismatch {
    enum { MISMATCH_NONE, MISMATCH_CALL, MISMATCH_ROOT, MISMATCH_SIZE } kind;
    uint64_t ordinal;
    const struct stuck_operation *own, *other; /* `own` is NULL if it is no longer recorded */
    int64_t own_bytes, other_bytes;
    int other_rank;
};

/* A wait that depends on all the members of a communicator: a collective, a finalizing call, or a
 * receive from any source. The threads that wait for the same thing share one comm_wait. */
struct comm_wait {
    const struct operation *call;
    rank_list waiting;
    rank_list missing;   /* they have not entered the call; for a receive, the possible senders */
    rank_list different; /* they entered a different collective in its place */
    rank_list unlike;    /* they disagree on this collective or an earlier one */
    struct mismatch mismatch; /* that of the first of them */
    bool incomplete;          /* the state of some members is not known */
    size_t node;              /* in the wait-for graph */
};

/* A send and a receive that would match, but for either their tags or their communicators. */
struct near_miss {
    const struct operation *receive, *send;
    bool guessed; /* only the counts show that a send was not received; `send` is the latest one */
};

/* Ranks that wait for each other. */
struct deadlock {
    bool certain; /* false if a thread that is now outside MPI could still end the wait */
    rank_list ranks;
    ARRAY(const struct world_thread *) path; /* each thread waits for the next one's rank */
};

struct world {
    struct profile *profile;
    ARRAY(struct world_rank) ranks;  /* ascending */
    ARRAY(struct world_rank) others; /* unended processes that may have teams, and are no ranks */
    ARRAY(struct world_rank *) with_teams; /* those of both that have used OpenMP */
    ARRAY(struct comm_wait) comm_waits;
    struct map comm_wait_index;
    uint64_t members_visited; /* by all the comm_waits together, which is limited */
    ARRAY(struct deadlock) deadlocks;
    rank_list waiting_in_vain; /* ranks that can never go on, yet are part of no deadlock */
    ARRAY(struct near_miss) near_misses;
};

/* The steps of the analysis, in their order. Each names the file that holds and explains it. */
void world_load(struct world *world);                                /* load.c */
void world_decide_states(struct world *world);                       /* rank_states.c */
void world_decide_teams(struct world *world);                        /* teams.c */
void world_describe_teams(struct world *world);                      /* team_rows.c */
void world_match_messages(struct world *world);                      /* matching.c */
void world_find_deadlocks(struct world *world);                      /* deadlocks.c */
void world_find_near_misses(struct world *world);                    /* matching.c */
void world_write_findings(struct world *world, struct stuck *stuck); /* findings.c */
void world_group_threads(struct world *world, struct stuck *stuck);  /* grouping.c */
void world_group_teams(struct world *world, struct stuck *stuck);    /* team_rows.c */

/* Leaves the arrays within each thread's `shown`, which the last step hands to the result. */
void world_free(struct world *world);

/* Both return NULL if there is none. */
struct world_rank *world_rank(const struct world *world, int64_t rank);
const struct world_comm *world_comm(const struct world_rank *rank, uint64_t id);

/* Adds a copy of the operation to those that the rank owns, and returns the copy. */
struct operation *world_add_operation(struct world_rank *rank, struct operation operation);

/* Whether the rank has started MPI, or a session, and has not begun to finalize it. */
bool world_left_mpi_open(const struct world_rank *rank);

/* Whether the process is running, or did not end of its own accord. */
bool world_is_unended(const struct process *process);

/* Whether the process ended by a signal that a user, a launcher or a batch system sends. */
bool world_was_terminated(const struct process *process);

bool world_measures_teams(const struct process *process);

/* Whether -ranks selects the rank. The others get no row, but the analysis needs them all. */
bool world_shows_rank(const struct world *world, int rank);

/* Sorts the list, and drops repeats. */
void rank_list_sort(rank_list *list);

#endif
