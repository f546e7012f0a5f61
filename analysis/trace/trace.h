/* The result of analysing a run's traces: who waited for whom, the critical path, and a way to
 * visit every event. Times are nanoseconds from the start of the run's first process, on a time
 * axis that all hosts share. docs/internals/traces.md describes the steps. */
#ifndef ANALYSIS_TRACE_TRACE_H
#define ANALYSIS_TRACE_TRACE_H

#include "analysis/diagnostics/efficiency.h"
#include "analysis/model/profile.h"
#include "analysis/trace/kinds.h"
#include "format/mpi_calls.h"

/* What an event is and where it happens: a name at a source line. All ranks share the sites. */
struct trace_site {
    const char *call; /* the event's name, such as "MPI_Send" */
    const struct place *place;
    uint32_t id;            /* its index in trace.sites */
    const char *experiment; /* the one that recorded its events, such as "mpi" */
};

/* A thread that has events. Tracks are sorted by rank, so those of a process are adjacent. */
struct trace_track {
    const struct process *process;
    uint32_t thread;
    uint32_t id;        /* its index in trace.tracks */
    bool shown;         /* the user asked for its rank */
    int64_t start, end; /* of its process */
};

static inline bool trace_track_is_first(const struct trace_track *track) {
    return !track->id || track[-1].process != track->process;
}

/* The part of some waits for which the late rank was itself held up in an MPI call. */
struct trace_indirect {
    int64_t time;
    const struct trace_site *site; /* the call that held it up most; NULL if `time` is 0 */
    int64_t most;                  /* the time that made `site` win */
};

/* All the waits of one rank at one site for one cause. */
struct trace_wait_sum {
    enum wait_kind kind;
    const struct process *process;
    const struct process *cause; /* NULL for the sum of the lighter causes, in a large job */
    const struct trace_site *site, *cause_site;
    uint64_t count;
    int64_t time, longest;
    struct trace_indirect indirect;
};

/* All the waits of one kind at one site, over all ranks and causes. */
struct trace_wait_site {
    enum wait_kind kind;
    const struct trace_site *site;
    uint64_t count;
    int64_t time;
    size_t ranks;                  /* how many waited here */
    const struct process *process; /* the one that waited longest */

    /* The rank and site that caused most of `time`, or NULL, and the waits that they caused. */
    const struct process *cause;
    const struct trace_site *cause_site;
    int64_t caused;
    size_t caused_ranks;
    struct trace_indirect indirect;

    int64_t direct; /* `time`, less the indirect part of all its causes */
};

/* A function in which a rank was sampled while others waited for it to reach a site. */
struct trace_late_function {
    const struct process *process;
    const struct trace_site *site;
    const struct function *function;
    uint64_t periods;
    double share; /* of that rank's samples on the way to that site */
};

/* The halves of one rank at one site that found no partner, for one peer and reason. */
struct trace_unmatched {
    enum half_kind kind;
    enum unmatched_reason reason;
    const struct process *process;
    const struct trace_site *site;
    int peer; /* a rank, FORMAT_TRACE_ANY or FORMAT_TRACE_NOBODY */
    int tag;  /* the lowest, which may be FORMAT_TRACE_ANY */
    uint64_t count, bytes;
};

/* The time that the critical path spends in one piece of code on one rank: between two calls, or
 * `inside` the call `to`. A NULL site is the process's start or end. */
struct trace_stretch {
    const struct process *process;
    const struct trace_site *from, *to;
    bool inside;
    int64_t time;
};

/* One such piece of code, summed over all ranks. */
struct trace_code {
    struct trace_stretch stretch; /* its process is the one with the most time */
    size_t ranks;
    int64_t most; /* the time of that process */
};

struct trace_rank {
    const struct process *process;
    bool shown;
    int64_t waited;
    int64_t caused;  /* how long other ranks waited for it */
    int64_t on_path; /* its time on the critical path */
};

struct trace_clock {
    const struct process *process; /* the first that reads this clock */
    size_t ranks;
    double offset; /* seconds by which its wall clock was ahead of the first clock's */
    double drift;  /* how much faster it ran, as a fraction */
    double error;  /* seconds; infinite if messages do not bound it */
};

/* A trace points into its profile. Lists of times or counts are sorted with the largest first. */
struct trace {
    int64_t start, end; /* of what is selected */
    uint64_t calls;     /* the selected ones; a run of polls counts as one */
    /* The shown ranks' total time, and their time in MPI. Both leave out initializing and
     * finalizing. */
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
    double clock_error; /* the largest error of any clock */
    uint64_t repaired;  /* messages and collectives that only a repair of the clocks put in order */
    double largest_repair;

    struct trace_state *state;
};

/* Whether any of the profile's ranks recorded a trace. */
bool trace_recorded(const struct profile *profile);

/* For profile_load(): sets profile->trace if the options ask for one, and adds to the profile's
 * warnings. Ranks that the options leave out still count as causes of waits. */
bool trace_attach(struct profile *profile, const struct profile_options *options,
                  struct error *error);

/* Frees profile->trace, if there is one. */
void trace_detach(struct profile *profile);

/* A dated event of a thread. Its site gives its name, its place and its experiment. Nothing in it
 * is specific to MPI, although MPI calls are so far the only such events. */
struct trace_call {
    const struct trace_track *track;
    const struct trace_site *site;
    int64_t start, end;
    uint64_t polls;  /* 0, or the number of fruitless tests or probes that it stands for */
    bool unfinished; /* the process was killed in it, or still is in it */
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
    const struct trace_site *send_site, *receive_site;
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
    const struct trace_site *site, *cause_site;
    int64_t start, end;
    int64_t indirect; /* as in trace_indirect */
};

/* Any callback may be NULL. All run on the caller's thread. They get only what is selected, cut to
 * the time window, and a message only if both its ends are selected. The calls of one track come in
 * order, and so do the segments of the critical path. Caliper points come before all else, in order
 * for each process, if the profile was loaded with `points`. Nothing else is sorted. */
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
};

typedef ARRAY(int) trace_rank_list;

/* Replaces the list with the world ranks of a communicator that have a trace, in order. */
void trace_comm_ranks(const struct trace *trace, uint64_t comm, trace_rank_list *ranks);

/* Reads the files again. The memory that it needs does not grow with the number of events. */
bool trace_visit(const struct trace *trace, const struct trace_visitor *visitor,
                 struct error *error);

#endif
