/* Reduces a trace to a size that the page can draw. The longest events are kept as they are. In
 * case that is not all of them, each lane (a row of the timeline) is also divided into bins of
 * equal length, which sum the time of all events. Samples have no length, and are thinned out
 * evenly. Times are nanoseconds, as in the trace. */
#ifndef PROF_HTML_LANES_H
#define PROF_HTML_LANES_H

#include "analysis/trace/visit.h"

enum lane_event_kind {
    LANE_CALLS,
    LANE_REGIONS,
    LANE_THREAD_WAITS,
    LANE_WAITS,
    LANE_MESSAGES,
    LANE_PATH,
    LANE_GAPS,
    LANE_SAMPLES,
    LANE_EVENT_KINDS
};

/* The bits of a call's `tag`. */
enum { LANE_UNFINISHED = 1, LANE_BEGAN_EARLIER = 2, LANE_ENDED_LATER = 4 };

struct lane_event {
    int64_t start, end;
    uint32_t track, site;
    uint32_t other_track, other_site; /* a wait's cause, or a message's receiver */
    uint64_t amount; /* a call's polls, a wait's or a gap's kind, a message's bytes, or a sample's
                        periods */
    int32_t tag;     /* a message's or a call's */
    const struct place *place; /* a sample's */
};

struct lane_events {
    ARRAY(struct lane_event) list; /* by track, then by time */
    uint64_t seen;                 /* how many the trace has */
    int64_t shortest;              /* every event that is longer than this is in the list */
};

/* The times in one bin, summed over the lane's tracks. */
struct lane_bin {
    float in_mpi, waiting, on_path, in_gaps, in_regions, for_threads;
    float lead;    /* by how much `site` leads the other sites */
    uint32_t site; /* if a site took over half of the time in MPI, it is this one */
};

/* When the first and the last rank passed a caliper point. */
struct lane_mark {
    int64_t earliest, latest;
    bool seen;
};

/* The wait that a thread never left, if it is `stuck`. */
struct last_wait {
    bool stuck, in_polls; /* the second tells that the latest call so far was a run of polls */
    int64_t since, loop_start;
};

/* A lane is one shown track, or in a very large job several adjacent ones. */
struct lanes {
    const struct trace *trace; /* the profile owns these two */
    const struct segments *segments;
    size_t count, tracks_per_lane, bins_per_lane;
    ARRAY(uint32_t) of_track;           /* the lane of each shown track */
    ARRAY(struct last_wait) last_waits; /* by track */
    uint64_t sample_step;               /* one in this many samples is kept */
    ARRAY(struct lane_bin) bins;
    struct lane_events events[LANE_EVENT_KINDS];
    ARRAY(struct lane_mark) marks; /* one for each of the segments' marks */
};

/* The profile must have its trace and its segments. This also fills the trace's `by_segment`. Free
 * the lanes even after a failure. */
bool lanes_load(struct lanes *lanes, const struct profile *profile, struct error *error);

/* Keeps at most that many events of each kind. */
void lanes_trim(struct lanes *lanes, size_t most);

/* Whether any event was dropped, so that the bins are needed. */
bool lanes_summarised(const struct lanes *lanes);
void lanes_free(struct lanes *lanes);

#endif
