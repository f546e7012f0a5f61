/* How an experiment other than MPI puts dated events into a trace.
 *
 * An "activity" is a span of one thread's time, such as its work in an OpenMP region or its wait at
 * a barrier. Those of a thread do not overlap. analysis/trace/ reads the experiment's trace chunks,
 * and passes the events of all threads of a process to it in the order of time. The experiment
 * makes activities of them, and says which thread ended each wait. Times are absolute ticks. */
#ifndef ANALYSIS_MODEL_THREADS_ACTIVITIES_H
#define ANALYSIS_MODEL_THREADS_ACTIVITIES_H

#include "analysis/model/stacks.h"
#include "format/layout.h"

/* An event of a trace chunk. The experiment defines its `call` and its `group`. */
struct activity_event {
    uint32_t stream, thread, stack, call;
    uint32_t track;  /* numbers the process's threads from 0 */
    bool unfinished; /* it comes from a thread's state, and not from a trace chunk */
    uint64_t group, start, end;
};

/* A stack of one of the file's streams, and an index of the experiment's `kinds`. */
struct activity_name {
    uint32_t stream, stack, kind;
};

struct activity_kind {
    const char *name; /* as a call's, such as "OpenMP barrier" */
    enum site_role role;
};

struct activity_sink {
    void *context;
    /* Takes a track's activities in order. `region` is the work that this one is part of, or NULL.
     */
    void (*add)(void *context, uint32_t track, uint64_t start, uint64_t end,
                struct activity_name name, const struct activity_name *region);
    /* At that time, the track `cause` ended a wait of `track`. */
    void (*release)(void *context, uint32_t track, uint32_t cause, uint64_t ticks);
    /* The track is idle whenever it has no activity. */
    void (*is_worker)(void *context, uint32_t track);
};

enum { ACTIVITY_UNFINISHED_MAX = 64 };

struct activity_spec {
    uint16_t chunk_type; /* of its trace chunks */
    const struct activity_kind *kinds;

    /* Lists what a state chunk's thread had begun and not ended, outermost first, and returns how
     * many. The caller sets their `track` and `end`. */
    size_t (*unfinished)(const struct format_chunk *chunk, const void *payload, size_t size,
                         struct activity_event events[ACTIVITY_UNFINISHED_MAX]);

    /* Follow one process. Each event is passed at its start, and again at its end. close() gets the
     * end of the process, and frees the state. */
    void *(*open)(const struct activity_sink *sink, size_t tracks);
    void (*start)(void *state, const struct activity_event *event);
    void (*end)(void *state, const struct activity_event *event);
    void (*close)(void *state, uint64_t ticks);

    /* Returns the place of an activity, given its stack. */
    const struct place *(*locate)(struct stacks *stacks, uint32_t node, uint32_t kind);
};

#endif
