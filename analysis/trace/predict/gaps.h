/* Divides a member's time into calls and the gaps before them, in which it works. Polls belong to
 * the call that they wait for, or else to the gap. This module also decides how the member's
 * threads follow each other, since the trace does not record that. */
#ifndef ANALYSIS_TRACE_PREDICT_GAPS_H
#define ANALYSIS_TRACE_PREDICT_GAPS_H

#include "analysis/trace/read/dated_call.h"
#include "analysis/trace/read/world.h"

/* Tracks are numbered within the member here. */
struct gap {
    uint32_t track;
    uint32_t sites[2]; /* of the calls before and after it, or WORLD_NONE */
    struct time_span span, call;
    int64_t work;    /* the selected time in `span`, without that inside polls */
    bool within_mpi; /* it lies between starting and ending MPI */
    bool first;      /* its call is the member's first */

    /* The end of the track's own last call. If that is not where `span` starts, the track was idle
     * until the tracks in gaps.followed had got that far. */
    int64_t idle_since;
};

struct gap_track {
    int64_t end; /* of its last call */
    uint32_t site;
    bool begun;
    int64_t polled, spun; /* the time in polls since then, and the part in the latest loop */
};

struct gaps {
    const struct world *world;
    const struct world_member *member;
    struct gap_track *tracks;
    uint32_t main, latest; /* the tracks of the first call and of the latest, or WORLD_NONE */
    bool within_mpi;
    struct stretch stretch; /* the one that was last asked about */

    /* For a member with several tracks. */
    bool concurrent; /* calls of two tracks have overlapped */
    uint32_t busy;   /* the track whose call ends last so far */
    int64_t busy_until, latest_start;
    ARRAY(uint32_t) ended; /* tracks that have made their last call, and are not yet joined */
    ARRAY(struct followed {
        uint32_t track;
        bool in_call; /* the start of its latest call is followed, and not the end */
    })
    followed; /* by the latest gap */
};

void gaps_open(struct gaps *gaps, const struct world *world, const struct world_member *member);
void gaps_free(struct gaps *gaps);

/* Takes the member's next call, in the order of their starts. Returns false for a run of polls. */
bool gaps_take(struct gaps *gaps, const struct call_reader *reader, const struct dated_call *call,
               struct gap *gap);

/* A faster gaps_take(), for a caller that never needs a gap's sites or work. The call must be
 * ordinary and not the first, and the member must have one track. */
static inline void gaps_skip(struct gaps *gaps, const struct dated_call *call) {
    gaps->tracks->end = call->end;
}

/* Gives the gap after the last call, whose own call is empty. Returns false if there was no call.
 */
bool gaps_end(struct gaps *gaps, struct gap *gap);

/* Returns the same as world_selected_time(), but faster for spans that come in order. */
static inline int64_t gaps_selected_time(struct gaps *gaps, struct time_span span) {
    struct stretch *stretch = &gaps->stretch;
    if (span.to > stretch->span.to)
        *stretch =
            world_stretch_at(gaps->world, gaps->member, &gaps->member->index.selected, span.to);
    if (span.from < stretch->span.from)
        return world_selected_time(gaps->world, gaps->member, span);
    return stretch->selected ? span.to - span.from : 0;
}

/* Reads a member's gaps apart from the replay, for those who must know them in advance. */
struct gap_reader {
    struct gaps gaps;
    struct gap_stream {
        struct call_reader reader;
        struct spin spin;
    } * streams;
    struct gap_stream *current; /* has the call of the latest gap; NULL for the last gap */
    bool over;
};

void gap_reader_open(struct gap_reader *reader, const struct world *world,
                     const struct world_member *member);
bool gap_reader_next(struct gap_reader *reader, struct gap *gap);
void gap_reader_free(struct gap_reader *reader);

#endif
