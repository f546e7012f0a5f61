/* The words of a trace's analysis, shared by its steps and its result. */
#ifndef ANALYSIS_TRACE_KINDS_H
#define ANALYSIS_TRACE_KINDS_H

#include <stdbool.h>
#include <stdint.h>

enum wait_kind { WAIT_LATE_SENDER, WAIT_LATE_RECEIVER, WAIT_COLLECTIVE, WAIT_KINDS };

/* One rank's side of an operation. */
enum half_kind { HALF_SEND, HALF_RECEIVE, HALF_PROBE, HALF_COLLECTIVE };

enum unmatched_reason {
    UNMATCHED_NO_PARTNER, /* the peer's trace is whole, and has none */
    UNMATCHED_NO_FILE,    /* the peer has no trace, or belongs to another job */
    UNMATCHED_PEER_CUT,   /* the peer was killed, suspended, cut short or damaged */
    UNMATCHED_UNFINISHED, /* both were posted, but the trace ends before the receive does */
};

/* X(NAME, name without MPI_, whether a rank that gets data needs every rank that gives some). */
#define COLLECTIVES(X)                                                                             \
    X(BARRIER, "barrier", true)                                                                    \
    X(BCAST, "bcast", true)                                                                        \
    X(GATHER, "gather", true)                                                                      \
    X(GATHERV, "gatherv", true)                                                                    \
    X(SCATTER, "scatter", true)                                                                    \
    X(SCATTERV, "scatterv", true)                                                                  \
    X(ALLGATHER, "allgather", true)                                                                \
    X(ALLGATHERV, "allgatherv", true)                                                              \
    X(ALLTOALL, "alltoall", true)                                                                  \
    X(ALLTOALLV, "alltoallv", false)                                                               \
    X(ALLTOALLW, "alltoallw", false)                                                               \
    X(ALLREDUCE, "allreduce", true)                                                                \
    X(REDUCE, "reduce", true)                                                                      \
    X(REDUCE_SCATTER, "reduce_scatter", true)                                                      \
    X(REDUCE_SCATTER_BLOCK, "reduce_scatter_block", true)                                          \
    X(SCAN, "scan", false)                                                                         \
    X(EXSCAN, "exscan", false)

enum collective_kind {
    COLLECTIVE_OTHER,
#define X(NAME, name, binding) COLLECTIVE_##NAME,
    COLLECTIVES(X)
#undef X
        COLLECTIVE_KINDS
};

/* Seconds; zeroed, it is the whole run. */
struct trace_window {
    bool set;
    double from, to;
};

enum trace_need { TRACE_UNWANTED, TRACE_IF_RECORDED, TRACE_REQUIRED };

struct match_counts {
    uint64_t matched, unmatched_sends, unmatched_receives, cancelled;
    uint64_t collectives, incomplete_collectives;
    uint64_t backwards; /* ends that the clocks still put before their causes */
};

/* From a call's name, in any of its forms: MPI_Ibcast, MPI_Bcast_init_c. */
enum collective_kind collective_kind_of(const char *call);
bool collective_binds(enum collective_kind kind);

const char *wait_kind_name(enum wait_kind kind);

#endif
