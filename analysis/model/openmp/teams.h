/* Where the threads of one process are in their teams, now or at its end. An experiment reads this
 * from the threads' state chunks, and the hang analysis works out who waits for whom. */
#ifndef ANALYSIS_MODEL_OPENMP_TEAMS_H
#define ANALYSIS_MODEL_OPENMP_TEAMS_H

#include "analysis/symbols/symbols.h"

/* A copy of a state chunk's payload. */
struct thread_state {
    uint32_t stream;
    size_t size;
    void *bytes;
};

typedef ARRAY(struct thread_state) thread_state_list;

/* The waits come first, in the order in which one tends to lead to the next. */
enum team_state {
    TEAM_CLOSING_BARRIER,
    TEAM_BARRIER,
    TEAM_TASKWAIT,
    TEAM_ORDERED,
    TEAM_CRITICAL,
    TEAM_LOCK,
    TEAM_WORKING,
    TEAM_IDLE, /* a worker whose region has ended */
};

#define TEAM_NONE SIZE_MAX

struct team_thread {
    size_t source;   /* the index of its thread_state */
    uint32_t thread; /* its number in the process */
    /* Of its innermost region. Outside any, `region` is NULL and `number` is `thread`. */
    const struct place *region;
    uint32_t number;
    size_t team; /* an index, or TEAM_NONE if there is none or it is not known */

    enum team_state state;
    uint64_t since_ticks; /* absolute */
    /* The wait that it is in. If it works, the last one in this region, or else a NULL `site`. */
    enum team_state wait;
    const struct place *site;
    const struct place *holder; /* where the lock had been taken when the wait began, or NULL */
};

struct thread_team {
    size_t size;
    /* Indexes of threads, some of which may be in nested regions. Unless there are `size` of them,
     * they are not certain. */
    ARRAY(struct team_member {
        size_t thread;
        uint32_t number;
    })
    members;
};

struct teams {
    ARRAY(struct team_thread) threads; /* the live ones that have used OpenMP */
    ARRAY(struct thread_team) teams;   /* of the open regions */
};

#endif
