/* All the surveys of one MPI job, numbered as one: what every worker of a pass knows. A member is a
 * rank that has a trace. */
#ifndef ANALYSIS_TRACE_JOB_H
#define ANALYSIS_TRACE_JOB_H

#include "analysis/trace/clock.h"
#include "analysis/trace/survey.h"

#define JOB_NONE UINT32_MAX

struct job_span {
    int64_t from, to;
};

struct job_member {
    struct survey survey;
    int rank;
    bool shown;
    uint32_t clock, first_site, first_track;
};

struct job_site {
    uint32_t member, track;
};

/* A communicator's ranks that are members, in order; for an intercommunicator, of both sides. */
struct job_group {
    uint32_t first, count; /* in job.group_members */
    bool inter;
};

/* Zeroed, it is empty. */
struct job {
    ARRAY(struct job_member) members;
    ARRAY(uint32_t) by_rank; /* a member, or JOB_NONE */
    ARRAY(struct job_site) sites;
    ARRAY(uint32_t) track_members;
    ARRAY(struct clock) clocks;
    struct map comm_index; /* of ids */
    ARRAY(uint32_t) comm_groups;
    ARRAY(struct job_group) groups;
    ARRAY(uint32_t) group_members; /* twice the member, plus its side */
    struct job_span window;        /* -time */
    uint64_t calls;
};

/* Once all members are there, in the order of their ranks. Gives the clocks a first alignment. */
void job_number(struct job *job);
pack_function job_pack;
void job_free(struct job *job);

/* NULL if no file describes the communicator. */
const struct job_group *job_group_of(const struct job *job, uint64_t comm);

/* Which of `workers` has each member. They get about as many calls each. The caller frees it. */
uint32_t *job_share(const struct job *job, size_t workers);

/* Whether an event that ends then is between the selected caliper points. */
bool job_selects(const struct job_member *member, uint64_t ticks);

/* The same, with a later time before which the answer holds. */
bool job_selects_until(const struct job_member *member, uint64_t ticks, uint64_t *until);

/* One of the survey's selected spans, cut to the window, and the first that ends after a time. */
struct job_span job_selected_span(const struct job *job, const struct job_member *member,
                                  size_t index);
size_t job_first_span(const struct job *job, const struct job_member *member, int64_t time);

/* How much of a span of time is selected, by calipers and by the window. */
int64_t job_selected_time(const struct job *job, const struct job_member *member,
                          struct job_span span);

static inline uint32_t job_member_of(const struct job *job, int32_t rank) {
    return (uint32_t)rank < job->by_rank.count ? job->by_rank.items[rank] : JOB_NONE;
}

static inline int64_t job_time(const struct job *job, const struct job_member *member,
                               uint64_t ticks) {
    return clock_time(&job->clocks.items[member->clock], ticks);
}

static inline struct job_span job_overlap(struct job_span a, struct job_span b) {
    return (struct job_span){a.from > b.from ? a.from : b.from, a.to < b.to ? a.to : b.to};
}

#endif
