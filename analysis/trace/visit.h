/* Passes every event of a trace to a visitor, for the exports and the HTML timeline. */
#ifndef ANALYSIS_TRACE_VISIT_H
#define ANALYSIS_TRACE_VISIT_H

#include "analysis/trace/trace.h"

/* A dated event of a thread: a call, or an activity such as its work in an OpenMP region. Its site
 * gives its name, its place, its experiment and its role. The events of a track never overlap, so
 * an activity comes in parts around the calls that were made in it. */
struct trace_call {
    const struct trace_track *track;
    const struct call_site *site;
    int64_t start, end;
    uint64_t polls;  /* 0, or the number of fruitless tests or probes that it stands for */
    bool unfinished; /* the process was killed in it, or still is in it */
    bool began_earlier, ended_later; /* in time that is not selected, so that this is only a part */
};

/* A sample of a thread. Its place is the MPI call that it fell in, or else the user's own code. */
struct trace_sample {
    const struct trace_track *track;
    const struct place *place;
    int64_t time;
    uint32_t periods; /* how many periods of the sampler it stands for */
};

/* A time in a thread's life about which the visit tells nothing. It must not be taken for time
 * outside MPI. */
enum trace_gap_kind { TRACE_NOT_RECORDED, TRACE_NOT_SELECTED, TRACE_GAP_KINDS };
extern const char *const trace_gap_names[TRACE_GAP_KINDS];

struct trace_gap {
    const struct trace_track *track;
    enum trace_gap_kind kind;
    int64_t start, end;
};

/* Where and when a non-blocking operation was posted or completed. The track is NULL if the
 * operation was blocking, or if that moment is unknown or not selected. */
struct trace_moment {
    const struct trace_track *track;
    int64_t time;
};

/* A message lasts from the start of the call that sent it to the end of the call that completed its
 * receive. */
struct trace_message {
    const struct trace_track *from, *to;
    const struct call_site *send_site, *receive_site;
    int64_t sent, received;
    uint64_t comm, bytes;
    int tag;
    struct trace_moment send_completed, receive_posted;
};

/* One rank's part in a collective, with the times of the call that completed it. */
struct trace_collective {
    const struct trace_track *track;
    enum collective_op kind;
    int64_t start, end;
    uint64_t comm, sent, received;
    int root; /* a world rank, or -1 */
    bool blocking;
    struct trace_moment posted;
};

/* One wait of one call. The cause's track may be one that is not shown. */
struct trace_wait {
    enum wait_kind kind;
    const struct trace_track *track, *cause;
    const struct call_site *site, *cause_site;
    int64_t start, end;
};

/* Any callback may be NULL. All run on the caller's thread. They get only what is selected,
 * so a call or a wait may come in parts, and a message comes only if both its ends are selected.
 * The calls and gaps of one track come in order, and so do the pieces of the critical path. Caliper
 * points come before all else, in order for each process, if the profile was loaded with `points`.
 * Nothing else is sorted. */
struct trace_visitor {
    void *context;
    void (*call)(void *context, const struct trace_call *call);
    void (*message)(void *context, const struct trace_message *message);
    void (*collective)(void *context, const struct trace_collective *collective);
    void (*wait)(void *context, const struct trace_wait *wait);
    void (*path)(void *context, const struct trace_track *track, int64_t start, int64_t end);
    /* `track` is the first track of the point's process. */
    void (*point)(void *context, const struct trace_track *track, const struct point *point,
                  int64_t time);
    void (*gap)(void *context, const struct trace_gap *gap);
    /* Samples come only if the profile was loaded with `segments`. */
    void (*sample)(void *context, const struct trace_sample *sample);
};

typedef ARRAY(int) trace_rank_list;

/* Replaces the list with the world ranks of a communicator that have a trace, in order. */
void trace_comm_ranks(const struct trace *trace, uint64_t comm, trace_rank_list *ranks);

/* Reads the files again. The memory that it needs does not grow with the number of events. */
bool trace_visit(const struct trace *trace, const struct trace_visitor *visitor,
                 struct error *error);

/* The same, and also fills trace->by_segment. Call it only once, on a profile that was loaded with
 * `segments` and `points`. */
bool trace_visit_and_sum(struct trace *trace, const struct trace_visitor *visitor,
                         struct error *error);

#endif
