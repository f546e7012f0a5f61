/* A call on the time that all clocks share, and the loop of polls that may have led to it. */
#ifndef ANALYSIS_TRACE_READ_DATED_CALL_H
#define ANALYSIS_TRACE_READ_DATED_CALL_H

#include "analysis/trace/read/call_reader.h"

/* The time that one turn of a loop may take if it does nothing but poll, recording included. */
#define POLL_LOOP_NS 100.0

/* A loop of polls is over after a pause of this length, however long it has run. */
#define SPIN_CREDIT_MAX_NS 5e7

/* Most calls are "ordinary", and take a faster path: they are selected as a whole, return, neither
 * are polls nor follow a loop of them, do not start or end MPI, and are no MPI-IO. */
struct dated_call {
    uint32_t site;
    bool selected, start_selected; /* its end, where it is counted, and its start; see world.h */
    bool startup;                  /* it initializes or finalizes MPI */
    int64_t start, end;
    int64_t waiting_since; /* its start, or the start of a loop of polls that led to it */
};

/* A stream's latest loop of polls. Zeroed at first. */
struct spin {
    int64_t start, end;
    double credit; /* the nanoseconds that may pass before the loop counts as over */
};

/* Returns the time at which a call began to wait, which is before its start if a loop of polls led
 * to it. Polls count as waiting while they fill at least a third of the time. Any more than that
 * earns credit, which bridges the moments when the thread has no core. */
static inline int64_t spin_follow(struct spin *spin, const struct call_reader *reader,
                                  const struct dated_call *call) {
    const struct call_item *polls = call_reader_polls(reader);
    if (!polls && spin->credit <= 0)
        return call->start;
    double credit = spin->credit - (double)(call->start - spin->end);
    bool spun = spin->credit > 0 && credit >= 0;
    if (!spun)
        spin->start = call->start;
    spin->credit = 0;
    if (polls) {
        double length = (double)(call->end - call->start);
        double share =
            (double)call_reader_ticks_in_mpi(reader) / (double)(reader->end - reader->start + 1);
        credit =
            (spun ? credit : 0) + (3 * share - 1) * length + POLL_LOOP_NS * (double)polls->bytes;
        spin->credit = credit < SPIN_CREDIT_MAX_NS ? credit : SPIN_CREDIT_MAX_NS;
        spin->end = call->end;
    }
    return spin->start;
}

#endif
