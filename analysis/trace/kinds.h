/* The small types that the steps of the trace analysis share with its result and its options. */
#ifndef ANALYSIS_TRACE_KINDS_H
#define ANALYSIS_TRACE_KINDS_H

#include <stdbool.h>
#include <stdint.h>

/* The wait states, as Scalasca names them. */
enum wait_kind { WAIT_LATE_SENDER, WAIT_LATE_RECEIVER, WAIT_COLLECTIVE, WAIT_KINDS };

/* A "half" is one rank's side of a message, or its part in a collective. */
enum half_kind { HALF_SEND, HALF_RECEIVE, HALF_PROBE, HALF_COLLECTIVE };

/* A piece of the critical path lies between two calls, inside one, or in an activity: the work in a
 * region, or a wait for other threads. */
enum path_kind { PATH_CODE, PATH_CALL, PATH_REGION, PATH_THREAD_WAIT };

enum unmatched_reason {
    UNMATCHED_NO_PARTNER, /* the peer's trace is complete, and has no matching half */
    UNMATCHED_NO_FILE,    /* the peer has no trace, or belongs to another job */
    UNMATCHED_PEER_CUT,   /* the peer was killed or suspended, or its trace is cut or damaged */
    UNMATCHED_UNFINISHED, /* both halves were posted, but the trace ends before the receive does */
};

struct match_counts {
    uint64_t matched, unmatched_sends, unmatched_receives, cancelled;
    uint64_t collectives, incomplete_collectives;
    uint64_t backwards; /* messages and collectives that seem to end before they began */
};

#endif
