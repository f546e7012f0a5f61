/* The index of one rank's trace. Building it is the first pass over the file: that pass checks the
 * trace, and notes where its valid bytes lie and all else that later passes need to know in
 * advance. Times here are absolute ticks of the rank's own clock. */
#ifndef ANALYSIS_TRACE_READ_INDEX_H
#define ANALYSIS_TRACE_READ_INDEX_H

#include "analysis/model/file_pack.h"
#include "analysis/model/threads/activities.h"
#include "format/mpi_state.h"

/* A range of the file that was checked, and that can be decoded on its own. */
struct index_extent {
    uint64_t offset;
    uint32_t size, stream;
    bool after_gap; /* part of its stream is lost just before it */
};

/* A stream of the file that has a trace: the calls of one thread, or of several in turn. */
struct index_stream {
    uint32_t id; /* in the file; other structures name a stream by its place in the index */
    uint32_t first_extent, extents;
    uint64_t end;    /* of its last call */
    bool unfinished; /* its thread is inside the call `current`, which is not in the trace */
    uint32_t current_thread;
    struct format_mpi_current current;

    /* These are needed only while the index is built. */
    uint64_t sequence; /* the number of its last chunk */
    bool broken;       /* something is lost after `end` */
    uint32_t calls;
    uint64_t requests[3]; /* the next request's number: now, and at the last two checkpoints */
};

/* Each stream has a checkpoint every INDEX_LATE_CALLS calls. A request ends "late" if it stays open
 * across two checkpoints, or if it ends on another stream. The replay must know such ends early. */
enum { INDEX_LATE_CALLS = 4096, INDEX_LATE_ENDS_MAX = 1024 };

struct index_late_end {
    uint64_t request, ticks, bytes;
    int32_t peer, tag;
    uint32_t site;
    uint32_t kind; /* enum format_trace_kind */
};

/* A call with a given stack, on a given thread. The numbers are the file's own. */
struct index_site {
    uint32_t stream_id, thread, stack, call;
};

/* A thread that called MPI. */
struct index_track {
    uint32_t stream, thread;
    uint64_t end; /* of its last call */
};

/* What the table of MPI calls says about one of the file's call numbers. */
struct index_call {
    uint8_t collective; /* enum collective_op */
    bool startup;       /* it initializes or finalizes MPI */
    bool file;          /* it belongs to MPI-IO */
    bool synchronizes;  /* it cannot complete until its partners have come */
};

struct index_sample {
    uint64_t ticks;
    uint32_t thread, stream_id, stack, periods;
};

struct tick_span {
    uint64_t from, to;
};

/* The spans are in order and apart. An event belongs to one if from < its end <= to. */
typedef ARRAY(struct tick_span) tick_span_array;

/* A communicator's group, as the file lists it. A key of rank_index.groups has this layout. */
struct index_group {
    uint32_t local_size; /* the bytes after these list an intercommunicator's remote group */
    uint8_t lists[];
};

struct index_comm {
    uint64_t id;
    uint32_t group; /* its number in rank_index.groups */
};

/* It owns all that it points to. A new pointer needs a line in index_pack(). */
struct rank_index {
    char *file;
    char *problem;  /* the first thing that is wrong with the trace, or NULL */
    char *clock_id; /* equal for processes that read one clock; NULL if the file is unreadable */
    uint64_t start, end;  /* of the process */
    uint64_t realtime_ns; /* the wall clock at `start` */
    uint64_t started_mpi; /* the end of MPI_Init, or else `start` */
    double tick_seconds;
    uint64_t calls;
    uint64_t last_start;   /* no call starts later than this */
    uint64_t whole_until;  /* the first moment that was not traced, or UINT64_MAX */
    uint64_t stopped;      /* when -max-size ended the trace, or 0 */
    uint64_t traced_until; /* the last moment that was traced */
    bool truncated;        /* -max-size or a full disk ended the trace then */
    bool killed;
    bool more_late_ends; /* `late_ends` is incomplete */
    uint32_t load_bytes; /* how much a call_reader loads at once; world_finish() sets it */

    tick_span_array chosen;   /* by -calipers or -phase */
    tick_span_array selected; /* the parts of those that were traced */
    ARRAY(uint64_t) resumed;  /* the moments when the trace goes on after a gap, in order */
    ARRAY(struct index_late_end) late_ends; /* sorted by request */
    ARRAY(struct index_extent) extents;     /* sorted by stream, then offset */
    ARRAY(struct index_stream) streams;
    ARRAY(struct index_track) tracks;
    struct map sites;                    /* numbers each struct index_site */
    ARRAY(uint32_t) site_tracks;         /* the track of each site */
    ARRAY(struct index_call) call_types; /* by call number */
    ARRAY(struct index_sample) samples;  /* sorted by thread, then time */
    ARRAY(struct index_comm) comms;
    struct map groups; /* numbers each struct index_group */

    /* If the file has events that become activities: one index of these, for a call_reader. */
    ARRAY(struct rank_index) activities;
    ARRAY(struct activity_event) unfinished; /* an `end` of 0 is the end of the process */
    ARRAY(uint32_t) other_threads;           /* those with such events and no MPI call, in order */
    tick_span_array lives; /* by track: from its thread's start to its end, within the process's */
};

/* A member's tracks are its `tracks`, and then its `other_threads`. */
static inline size_t index_track_count(const struct rank_index *index) {
    return index->tracks.count + index->other_threads.count;
}

static inline uint32_t index_thread_of(const struct rank_index *index, size_t track) {
    return track < index->tracks.count ? index->tracks.items[track].thread
                                       : index->other_threads.items[track - index->tracks.count];
}

/* Returns index_track_count() if the thread has no track. */
static inline uint32_t index_track_of(const struct rank_index *index, uint32_t thread) {
    uint32_t track = 0;
    while (track < index_track_count(index) && index_thread_of(index, track) != thread)
        track++;
    return track;
}

/* Whether the trace may lack calls that the rank made, or would have made. */
static inline bool index_is_cut(const struct rank_index *index) {
    return index->killed || index->whole_until != UINT64_MAX;
}

/* Rounds a time as the trace does, so that a call that follows it does not seem to start before it.
 */
static inline uint64_t index_rounded(uint64_t ticks) {
    return ticks >> FORMAT_TRACE_SHIFT << FORMAT_TRACE_SHIFT;
}

static inline const struct index_call *index_call_type(const struct rank_index *index,
                                                       uint32_t call) {
    static const struct index_call unknown;
    return __builtin_expect(call < index->call_types.count, 1) ? &index->call_types.items[call]
                                                               : &unknown;
}

/* Builds the struct rank_index of each file. */
extern const struct task index_task;
pack_function index_pack;

#endif
