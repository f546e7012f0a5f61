/* Where each rank is now or was last, and why it waits: the result that `prof -stuck` prints. Its
 * texts are not escaped. They and its places belong to the profile. */
#ifndef ANALYSIS_STUCK_STUCK_H
#define ANALYSIS_STUCK_STUCK_H

#include "analysis/symbols/symbols.h"
#include "format/mpi_state.h"

typedef ARRAY(int) rank_list; /* ranks in MPI_COMM_WORLD, ascending */

enum stuck_rank_state {
    STUCK_RUNNING,  /* or it may be, on another host */
    STUCK_KILLED,   /* along with the job */
    STUCK_DIED,     /* before the others */
    STUCK_FINISHED, /* it exited, or has left MPI_Finalize */
    STUCK_UNKNOWN,  /* its file does not tell where it is */
};

enum stuck_activity {
    STUCK_OUTSIDE, /* the call is its last, if it has one */
    STUCK_INSIDE,
    STUCK_POLLING, /* the call is the first of the polls */
    STUCK_WORKING, /* the same, but it computes between them */
};

/* A call, or an operation that it began. */
struct stuck_operation {
    enum format_mpi_kind kind;
    const char *call; /* NULL if there is none */
    const struct place *place;
    uint32_t node;         /* of the profile's stacks: the place, and its callers */
    uint64_t comm;         /* an id, or 0 */
    const char *comm_name; /* its name, or where it was made; NULL if the kind has none */
    int peer, tag;         /* as in format/mpi_state.h */
    uint64_t ordinal;      /* of a collective; for FORMAT_MPI_FINALIZE, the session */
    bool matched;          /* the other side has been posted */
};

/* A communicator that a finalizing call still has. */
struct stuck_attachment {
    struct stuck_operation origin;
    bool freed; /* but not disconnected */
};

enum { STUCK_WAITS_FOR_MAX = 1000 };

struct stuck_thread {
    int rank;
    uint32_t number;
    enum stuck_rank_state rank_state;
    enum stuck_activity activity;
    struct stuck_operation call;
    double seconds; /* in the call, in the polls, or since the call */
    uint64_t polls;
    ARRAY(struct stuck_operation) pending; /* what the call waits for, if it is not itself */
    ARRAY(struct stuck_attachment) attached;
    rank_list waits_for;
};

/* Threads in the same state. */
struct stuck_group {
    const char *ranks, *state;
    ARRAY(const char *) details;
    double least_seconds, most_seconds; /* negative where there is no time to give */
};

/* In the order of their importance. */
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
    ARRAY(const char *) details; /* its evidence, a line each */
    rank_list ranks;             /* those to look at */
};

struct stuck {
    ARRAY(struct stuck_finding) findings; /* never empty */
    size_t findings_omitted;
    ARRAY(struct stuck_group) groups;
    ARRAY(struct stuck_thread) threads; /* by rank */
    rank_list deadlock;                 /* the ranks of every cycle */
};

struct profile;

/* Reads the state of the profile's ranks, and may add to its warnings. */
struct stuck *stuck_load(struct profile *profile);
void stuck_free(struct stuck *stuck);

/* In its place: points to -stuck, in a warning, if some rank has not run to its end. */
void stuck_suggest(struct profile *profile);
bool stuck_is_unended(const struct profile *profile);

const char *stuck_finding_name(enum stuck_finding_kind kind);
const char *stuck_rank_state_name(enum stuck_rank_state state);
const char *stuck_activity_name(enum stuck_activity activity);

#endif
