/* A trace in a size that can be drawn: its longest events as they are, and if that is not all of
 * them, each lane's time in equal bins. Times are the trace's. */
#ifndef PROF_HTML_LANES_H
#define PROF_HTML_LANES_H

#include "analysis/trace/trace.h"

enum lane_event_kind { LANE_CALLS, LANE_WAITS, LANE_MESSAGES, LANE_PATH, LANE_EVENT_KINDS };

struct lane_event {
    int64_t start, end;
    uint32_t track, site;
    uint32_t other_track, other_site; /* a wait's cause, or a message's receiver */
    uint64_t amount;                  /* a call's polls, a wait's kind, or a message's bytes */
    int32_t tag;                      /* a message's; for a call, whether it is unfinished */
};

struct lane_events {
    ARRAY(struct lane_event) list; /* by track, then by time */
    uint64_t seen;
    int64_t shortest; /* all longer ones are in the list */
};

/* Nanoseconds, summed over the lane's tracks. */
struct lane_bin {
    float in_mpi, waiting, on_path;
    float lead;    /* of `site` over the others */
    uint32_t site; /* the one that took most of the time in MPI, if any took over half */
};

/* When the first and the last rank passed a caliper point. */
struct lane_mark {
    int64_t earliest, latest;
    bool seen;
};

/* A lane is one shown track, or in a very large job several adjacent ones. */
struct lanes {
    const struct trace *trace; /* borrowed */
    size_t count, tracks_per_lane, bins_per_lane;
    ARRAY(uint32_t) of_track; /* meaningless for a track that is not shown */
    ARRAY(struct lane_bin) bins;
    struct lane_events events[LANE_EVENT_KINDS];
    ARRAY(struct lane_mark) marks;            /* one for each of the segments' marks */
    struct table waits, causes, kinds, ranks; /* the waiting by segment */
    bool causes_cut;                          /* some causes of waits have no row */
};

/* The profile must have its trace and its segments. Free the lanes either way. */
bool lanes_load(struct lanes *lanes, const struct profile *profile, struct error *error);

/* Keeps at most that many events of each kind. */
void lanes_trim(struct lanes *lanes, size_t most);

/* Whether any event was dropped, so that the bins are needed. */
bool lanes_summarised(const struct lanes *lanes);
void lanes_free(struct lanes *lanes);

#endif
