/* A traced run on one coherent timeline: who waited for whom, and a walk over all that happened.
 * Times are nanoseconds from the start of the run's first process. */
#ifndef ANALYSIS_TRACE_TRACE_H
#define ANALYSIS_TRACE_TRACE_H

#include "analysis/diagnostics/efficiency.h"
#include "analysis/model/profile.h"
#include "analysis/trace/kinds.h"

/* A call at a source line, whichever rank made it. */
struct trace_site {
    const char *call;
    const struct place *place;
    uint32_t id; /* its index in trace.sites */
};

/* A thread that called MPI. Those of a process are adjacent, and ranks are in order. */
struct trace_track {
    const struct process *process;
    uint32_t thread;
    uint32_t id;        /* its index in trace.tracks */
    bool shown;         /* its process is among those that were asked for */
    int64_t start, end; /* of its process */
};

static inline bool trace_track_is_first(const struct trace_track *track) {
    return !track->id || track[-1].process != track->process;
}

/* For how much of a wait its cause was itself held up in an MPI call, and in which for most. */
struct trace_indirect {
    int64_t time;
    const struct trace_site *site; /* NULL without any time */
    int64_t most;                  /* the largest of the parts that were added up: `site`'s */
};

/* All the waits of one rank at one site for one cause. */
struct trace_wait_sum {
    enum wait_kind kind;
    const struct process *process, *cause; /* no cause: the lighter ones of a large job together */
    const struct trace_site *site, *cause_site;
    uint64_t count;
    int64_t time, longest;
    struct trace_indirect indirect;
};

/* The same, over all ranks. */
struct trace_wait_site {
    enum wait_kind kind;
    const struct trace_site *site;
    uint64_t count;
    int64_t time;
    size_t ranks;                  /* that waited here */
    const struct process *process; /* the one that waited longest */
    const struct process *cause;   /* the one that caused most, or NULL */
    const struct trace_site *cause_site;
    int64_t caused;                 /* by `cause` at `cause_site` */
    size_t caused_ranks;            /* how many waited for that */
    struct trace_indirect indirect; /* of `caused` */
    int64_t direct;                 /* `time`, less the indirect part of all its causes */
};

/* Where a rank was sampled while others waited for it to reach a site. */
struct trace_late_function {
    const struct process *process;
    const struct trace_site *site;
    const struct function *function;
    uint64_t periods;
    double share; /* of that rank's samples on the way to that site */
};

struct trace_unmatched {
    enum half_kind kind;
    enum unmatched_reason reason;
    const struct process *process;
    const struct trace_site *site;
    int peer, tag; /* FORMAT_TRACE_ANY or FORMAT_TRACE_NOBODY if so; the lowest tag */
    uint64_t count, bytes;
};

/* Code on the critical path: between two calls, or `inside` the call `to`. A NULL site is the
 * process's start or end. */
struct trace_stretch {
    const struct process *process;
    const struct trace_site *from, *to;
    bool inside;
    int64_t time;
};

/* The same, over all ranks. */
struct trace_code {
    struct trace_stretch stretch; /* its process is the one with most of the time */
    size_t ranks;
    int64_t most;
};

struct trace_rank {
    const struct process *process;
    bool shown;
    int64_t waited, caused, on_path;
};

struct trace_clock {
    const struct process *process; /* the first that has it */
    size_t ranks;
    double offset; /* seconds by which its wall clock was ahead of the first one's */
    double drift;  /* how much faster it ran, as a fraction */
    double error;  /* seconds; infinite if messages do not bound it */
};

/* It points into the profile, which must outlive it. Lists are heaviest first. */
struct trace {
    int64_t start, end; /* of what is selected */
    uint64_t calls;     /* selected ones; a run of polls is one */
    /* Of the shown ranks together, without starting and ending MPI. */
    int64_t running, communicating;
    ARRAY(struct trace_site) sites;
    ARRAY(struct trace_track) tracks;
    ARRAY(struct trace_rank) ranks; /* in order */

    struct match_counts counts;
    ARRAY(struct trace_unmatched) unmatched;
    int64_t waited[WAIT_KINDS];
    ARRAY(struct trace_wait_sum) waits;
    ARRAY(struct trace_wait_site) wait_sites;
    ARRAY(struct trace_late_function) late_functions;
    int64_t path_time, path_in_mpi;
    ARRAY(struct trace_stretch) path;
    ARRAY(struct trace_code) path_code;
    struct efficiency efficiency; /* of the time window, if there is one; else the profile's */

    ARRAY(struct trace_clock) clocks;
    double clock_error; /* the largest */
    uint64_t repaired;  /* messages and collectives that the fitted clocks left out of order */
    double largest_repair;

    struct trace_state *state;
};

/* Whether any of the profile's ranks recorded a trace. */
bool trace_recorded(const struct profile *profile);

/* `options` are those that the profile was loaded with. Ranks that they leave out still count as
 * causes. Adds to the profile's warnings. Free the trace either way. */
bool trace_load(struct trace *trace, struct profile *profile, const struct profile_options *options,
                struct trace_window window, struct error *error);
void trace_free(struct trace *trace);

/* For profile_load(): sets profile->trace, as far as the options ask for one. */
bool trace_attach(struct profile *profile, const struct profile_options *options,
                  struct error *error);
void trace_detach(struct profile *profile);

struct trace_call {
    const struct trace_track *track;
    const struct trace_site *site;
    int64_t start, end;
    uint64_t polls;  /* if it stands for that many tests or probes that found nothing */
    bool unfinished; /* the process was killed in it, or still is in it */
};

/* The other end of a non-blocking operation. The track is NULL if the operation was blocking, or if
 * that end is unknown or not selected. */
struct trace_moment {
    const struct trace_track *track;
    int64_t time;
};

/* From the start of the call that sent it to the end of the one that completed its receive. */
struct trace_message {
    const struct trace_track *from, *to;
    const struct trace_site *send_site, *receive_site;
    int64_t sent, received;
    uint64_t comm, bytes;
    int tag;
    struct trace_moment send_completed, receive_posted;
};

/* One rank's part in a collective, with the times of the call that completed it. */
struct trace_collective {
    const struct trace_track *track;
    enum collective_kind kind;
    int64_t start, end;
    uint64_t comm, sent, received;
    int root; /* a world rank, or -1 */
    bool blocking;
    struct trace_moment posted;
};

/* The cause's track may be one that is not shown. */
struct trace_wait {
    enum wait_kind kind;
    const struct trace_track *track, *cause;
    const struct trace_site *site, *cause_site;
    int64_t start, end;
    int64_t indirect; /* as in trace_indirect */
};

/* Any callback may be NULL. All run on the caller's thread, and get only what is selected, cut to
 * the time window; a message needs both its ends. One track's calls come in order, and so does the
 * path; nothing else is sorted. Points come first, each process's in order, and only if the profile
 * was loaded with `points`. */
struct trace_visitor {
    void *context;
    void (*call)(void *context, const struct trace_call *call);
    void (*message)(void *context, const struct trace_message *message);
    void (*collective)(void *context, const struct trace_collective *collective);
    void (*wait)(void *context, const struct trace_wait *wait);
    void (*path)(void *context, const struct trace_track *track, int64_t start, int64_t end);
    /* `track` is the process's first. */
    void (*point)(void *context, const struct trace_track *track, const struct point *point,
                  int64_t time);
};

typedef ARRAY(int) trace_rank_list;

/* Replaces the list with the world ranks of a communicator that have a trace, in order. */
void trace_comm_ranks(const struct trace *trace, uint64_t comm, trace_rank_list *ranks);

/* Reads the files again, in bounded memory. */
bool trace_visit(const struct trace *trace, const struct trace_visitor *visitor,
                 struct error *error);

#endif
