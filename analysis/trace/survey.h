/* The first look at one rank's file: it checks the trace, and notes where its good bytes lie and
 * all else that later passes need. Ticks here are absolute. */
#ifndef ANALYSIS_TRACE_SURVEY_H
#define ANALYSIS_TRACE_SURVEY_H

#include "analysis/model/file_data.h"
#include "analysis/parallel/task.h"
#include "format/mpi_state.h"

/* Checked bytes that decode on their own. */
struct survey_piece {
    uint64_t offset;
    uint32_t size, lane;
    bool after_gap;
};

/* A request that is open for twice this many calls of its stream, or ends on another, ends late. */
enum { SURVEY_LATE_CALLS = 4096, SURVEY_LATE_ENDS_MAX = 1024 };

struct survey_late_end {
    uint64_t request, ticks, bytes;
    int32_t peer, tag;
    uint32_t site, kind;
};

/* A stream with a trace. */
struct survey_lane {
    uint32_t stream;
    uint32_t first_piece, pieces;
    uint64_t end, sequence; /* of its last call and chunk */
    bool broken;            /* something is lost after `end` */
    bool unfinished;        /* it is inside `current`, which the trace lacks */
    uint32_t calls;
    uint64_t requests[3]; /* the next one's number: now, and at the last two SURVEY_LATE_CALLS */
    uint32_t current_thread;
    struct format_mpi_current current;
};

struct survey_site {
    uint32_t stream, thread, stack, call;
};

struct survey_track {
    uint32_t lane, thread;
    uint64_t end; /* of its last call */
};

struct survey_sample {
    uint64_t ticks;
    uint32_t thread, stream, stack, periods;
};

struct survey_span {
    uint64_t from, to;
};

struct survey_comm {
    uint64_t id;
    uint32_t group;  /* an index of `groups` */
    uint32_t remote; /* likewise; an empty list unless it is an intercommunicator */
};

/* It owns all that it holds. */
struct survey {
    char *file;
    char *problem;  /* the first thing that is wrong with the trace, or NULL */
    char *clock_id; /* equal for processes that read one clock */
    uint64_t start, end, realtime_ns;
    uint64_t started_mpi; /* the end of MPI_Init, or else `start` */
    double tick_seconds;
    uint64_t calls, last_start;
    uint64_t whole_until; /* the first moment that was not traced, or UINT64_MAX */
    uint64_t stopped;     /* when -max-size ended the trace, or 0 */
    bool killed;
    bool more_late_ends; /* than the list has */

    ARRAY(struct survey_span) selected;      /* an event is selected if `from` < its end <= `to` */
    ARRAY(uint64_t) resumed;                 /* where the trace goes on after damage, in order */
    ARRAY(struct survey_late_end) late_ends; /* by request */
    ARRAY(struct survey_piece) pieces;
    ARRAY(struct survey_lane) lanes;
    ARRAY(struct survey_track) tracks;
    struct map sites; /* of struct survey_site */
    ARRAY(uint32_t) site_tracks;
    ARRAY(uint8_t) collective_kinds;     /* by call number */
    ARRAY(uint8_t) startup;              /* by call number: whether it starts or ends MPI */
    ARRAY(struct survey_sample) samples; /* by thread, then time */
    ARRAY(struct survey_comm) comms;
    struct map groups; /* lists of members, as stored */
};

static inline bool survey_is_cut(const struct survey *survey) {
    return survey->killed || survey->whole_until != UINT64_MAX;
}

/* A file that cannot be read gives a survey without lanes. */
void survey_read(struct survey *survey, const char *file, const struct read_options *options);
pack_function survey_pack;

extern const struct task survey_task;

#endif
