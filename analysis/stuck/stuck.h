/* The hang analysis behind `prof -stuck`: where each MPI rank and OpenMP thread is now or was last,
 * and why it waits. The texts of a result are not escaped. The profile owns them, and the places
 * too. */
#ifndef ANALYSIS_STUCK_STUCK_H
#define ANALYSIS_STUCK_STUCK_H

#include "analysis/model/openmp/teams.h"
#include "format/mpi_state.h"

typedef ARRAY(int) rank_list; /* ranks in MPI_COMM_WORLD, ascending */

enum stuck_rank_state {
    STUCK_RUNNING,  /* it runs, or it is on another host and may be running */
    STUCK_KILLED,   /* it was killed together with the other ranks */
    STUCK_DIED,     /* it ended abnormally, before the other ranks */
    STUCK_FINISHED, /* it exited, or has returned from MPI_Finalize */
    STUCK_UNKNOWN,  /* its file does not tell where it is */
};

/* What a thread is doing. This also tells which of its calls is the `call` of its stuck_thread. */
enum stuck_activity {
    STUCK_OUTSIDE, /* it is outside MPI; `call` is its last call, if it has made one */
    STUCK_INSIDE,  /* it is inside `call` */
    STUCK_POLLING, /* it repeats tests or probes that fail; `call` is the first of them */
    STUCK_WORKING, /* like STUCK_POLLING, but it computes between the calls */
};

/* An MPI call, or an operation that a call began, such as the receive of an MPI_Irecv. */
struct stuck_operation {
    enum format_mpi_kind kind;
    const char *call; /* the function's name; NULL if the thread has made no call */
    const struct place *place;
    uint32_t node;         /* the call stack, as a node of the profile's stacks */
    uint64_t comm;         /* the communicator's id, or 0 */
    const char *comm_name; /* its name, or where it was made; NULL if this kind has none */
    int peer, tag;         /* as in format/mpi_state.h */
    uint64_t ordinal;      /* a collective's number on `comm`, or the session being finalized */
    bool matched;          /* the other side has posted its part */
};

/* A communicator that is still connected when its rank finalizes MPI. */
struct stuck_attachment {
    struct stuck_operation origin; /* the call that made it */
    bool freed;                    /* it was freed, but not disconnected */
};

enum { STUCK_WAITS_FOR_MAX = 1000 };

struct stuck_thread {
    int rank;
    uint32_t number;
    enum stuck_rank_state rank_state;
    enum stuck_activity activity;
    struct stuck_operation call;
    double seconds; /* the time spent in the call, in the polls, or since the call returned */
    uint64_t polls;
    bool blocked; /* it has been in the call or the polls for long enough to count as waiting */
    /* The operations that the call waits for. Empty if the call is itself the one operation. */
    ARRAY(struct stuck_operation) pending;
    ARRAY(struct stuck_attachment) attached;
    rank_list waits_for;
};

struct process;

/* A thread that has used OpenMP. Its `at.site` is that of its wait or its MPI call, or NULL. */
struct stuck_team_thread {
    const struct process *process;
    struct team_thread at;
    const char *call; /* the MPI call that it waits in, or NULL */
    double seconds;
    bool deadlocked;
    rank_list absent; /* the numbers of the threads that have not come to its barrier */
};

/* The threads whose state reads the same, which the report shows as one row. */
struct stuck_group {
    const char *ranks, *state;
    ARRAY(const char *) details;
    double least_seconds, most_seconds; /* negative if there is no time to give */
};

/* The kinds of finding, the most important first. */
#define STUCK_FINDINGS(X)                                                                          \
    X(DEADLOCK, "deadlock")                                                                        \
    X(DEAD_PEER, "dead_peer")                                                                      \
    X(POSSIBLE_DEADLOCK, "possible_deadlock")                                                      \
    X(TAG_MISMATCH, "tag_mismatch")                                                                \
    X(COMM_MISMATCH, "communicator_mismatch")                                                      \
    X(COLLECTIVE_MISMATCH, "collective_mismatch")                                                  \
    X(FINISHED_PEER, "finished_peer")                                                              \
    X(COLLECTIVE_MISSING, "collective_missing")                                                    \
    X(SLOW, "slow")                                                                                \
    X(SLOW_THREAD, "slow_thread")                                                                  \
    X(UNDECIDED, "undecided")                                                                      \
    X(NO_HANG, "no_hang")

enum stuck_finding_kind {
#define X(NAME, name) STUCK_##NAME,
    STUCK_FINDINGS(X)
#undef X
        STUCK_FINDING_KINDS
};

struct stuck_finding {
    enum stuck_finding_kind kind;
    const char *text;            /* the verdict, in a sentence */
    ARRAY(const char *) details; /* the evidence, one line for each item */
    rank_list ranks;             /* the ranks that the user should look at */
    /* If OpenMP threads are part of it: a sentence on their most telling wait, its place, and how
     * long it has lasted as a share of the process's time. */
    const char *team_text;
    const struct place *team_place;
    double team_share;
    bool untimed; /* the waits may have been too short to mean anything */
};

struct stuck {
    ARRAY(struct stuck_finding) findings; /* never empty */
    size_t findings_omitted;
    ARRAY(struct stuck_group) groups;
    ARRAY(struct stuck_thread) threads; /* by rank */
    rank_list deadlock;                 /* the ranks of every cycle */
    ARRAY(struct stuck_group) team_groups;
    ARRAY(struct stuck_team_thread) team_threads; /* by process */
};

struct findings;
struct profile;

/* Reads the state of the profile's ranks, and may add to its warnings. */
struct stuck *stuck_load(struct profile *profile);
void stuck_free(struct stuck *stuck);

/* The same, but it returns NULL unless a process is still running, or was ended by a signal, and
 * has started MPI or is in an OpenMP region or wait. */
struct stuck *stuck_load_if_unended(struct profile *profile);

/* For a report without this analysis: adds a warning that points to -stuck, if that would help. */
void stuck_suggest(struct profile *profile);

/* Adds one finding with the most important verdict. The profile must have its `stuck`. */
void stuck_findings(const struct profile *profile, struct findings *findings);

/* Adds the summary's finding if the job hangs, or hung until it was killed. Returns whether that
 * is sure enough to set the other findings aside. */
bool stuck_advise(const struct profile *profile, struct findings *findings);

const char *stuck_finding_name(enum stuck_finding_kind kind);
const char *stuck_rank_state_name(enum stuck_rank_state state);
const char *stuck_activity_name(enum stuck_activity activity);
const char *stuck_team_state_name(const struct stuck_team_thread *thread);

#endif
