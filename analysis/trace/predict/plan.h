/* What a replay is to predict, and the records in which the workers describe the run to the leader.
 * docs/internals/predictions.md explains the method. */
#ifndef ANALYSIS_TRACE_PREDICT_PLAN_H
#define ANALYSIS_TRACE_PREDICT_PLAN_H

#include "analysis/trace/read/world.h"

/* A set of the plan's functions has a bit for each. */
enum { PLAN_FUNCTIONS_MAX = 31 };

/* In place of such a set: the sample was taken inside a test or a probe. */
#define PLAN_IN_POLL (UINT32_C(1) << PLAN_FUNCTIONS_MAX)

struct change {
    bool balance, network;
    uint32_t functions;              /* those whose speed it changes */
    double kept[PLAN_FUNCTIONS_MAX]; /* for each of them, its new time over its measured time */
    uint32_t first_lane, lanes;
};

/* A lane is one version of the run. A change of functions has three: the estimate, and the two ends
 * of its sampling error. Any other change has one. */
struct lane {
    uint32_t change;
    double bias; /* how many standard errors are added to the time that the functions keep */
    bool balance, network;
};

struct plan_member {
    ARRAY(uint32_t) samples; /* for each of the index's samples, the functions that it was in */
    double period;           /* the elapsed nanoseconds that one sampling period stands for */
};

/* A zeroed plan predicts nothing. */
struct plan {
    ARRAY(struct change) changes;
    ARRAY(struct lane) lanes;
    ARRAY(struct plan_member) members; /* empty unless some change has functions */
    bool balances;                     /* some lane does */
    ARRAY(uint32_t) site_names; /* if so: for each site of the world, the number of its name */
};

static inline void plan_pack(struct buffer *buffer, void *value) {
    struct plan *plan = value;
    buffer_value(buffer, *plan);
    buffer_array(buffer, &plan->changes);
    buffer_array(buffer, &plan->lanes);
    buffer_array(buffer, &plan->site_names);
    buffer_array(buffer, &plan->members);
    array_each (member, &plan->members)
        buffer_array(buffer, &member->samples);
}

enum step_flag {
    STEP_SELECTED = 1,        /* all of the call is selected */
    STEP_PARTLY_SELECTED = 2, /* some of it is */
    STEP_FIXED = 4,           /* it keeps its length, whatever its partners do */
    STEP_NO_NETWORK = 8,      /* an ideal network does not shorten it */
    STEP_ALIGNS = 16,         /* it ends when it was measured to end, as MPI_Init does */
    STEP_LEADER_FLAGS = 32,   /* the leader uses the bits from here on */
};

/* A step is one call of a track, and the work that leads up to it.
 *
 * If only the ideal network is predicted, calls that merely post a message share a step with others
 * of that sort next to them. They wait for nobody and only lose their length, so a "joint" step
 * starts with the first of them, and is as long as all of them together. */
struct step {
    int64_t start, end; /* of the call, as measured */
    uint32_t number;    /* on its track, from 1 */
    uint32_t portion;   /* that its work belongs to, or 0 if that is not balanced */
    union {
        uint32_t track; /* on the way to the leader */
        uint32_t links; /* in the leader: the first link into it, plus 1; or 0 */
    };
    uint16_t flags;
    uint16_t calls; /* more than 1 only in a joint step */

    /* For each lane, the `time` that it adds to the work. Then, if the plan balances, for each lane
     * the `share` of the portion's balanced work that it adds too. */
    union {
        int64_t time;
        double share;
    } lanes[];
};

static inline size_t plan_step_size(const struct plan *plan) {
    return sizeof(struct step) + sizeof(int64_t) * plan->lanes.count * (plan->balances ? 2 : 1);
}

struct step_name {
    uint32_t track, number;
};

/* Where a call starts within a joint step, in nanoseconds. It is zero in any other step. */
struct step_offset {
    uint32_t measured;
    uint32_t ideal; /* that, less the step's earlier calls */
};

enum link_kind {
    LINK_NEEDS,    /* `to` cannot end before `from` starts */
    LINK_PROGRESS, /* the same, except on an ideal network: `from` had to move the data */
    LINK_UNKNOWN,  /* `to` may have waited for a call that the trace does not have */
    LINK_OPEN,     /* a half that `from` posted, and that `to` completed, is not matched yet */

    /* A group stands for a link from each of its sources to each of its targets. LINK_GROUP is
     * followed by its parts. A part's `from` is a source, and its `to` a target. */
    LINK_GROUP,
    LINK_PART,
};

/* A step whose number is 0 is absent. */
struct link {
    uint32_t kind;
    uint32_t next; /* in the leader: the next link into `to`, plus 1; or 0 */
    struct step_name from, to;
    union {
        struct step_offset offset; /* in `from` */
        uint32_t group;            /* in the leader, for LINK_PART */
    };
};

/* An epoch is the time between two collectives of all members. A portion is a member's work in the
 * gaps of one epoch that follow calls of one name, which is a call and its source line. A member's
 * portions are numbered from 1 as it sends them. It ends with one whose epoch is PLAN_NO_EPOCH. */
#define PLAN_NO_EPOCH UINT32_MAX

struct portion {
    uint32_t member, epoch, name;
    int64_t lanes[];
};

/* Each holds records of one kind. */
struct step_buffers {
    struct buffer *steps, *links, *portions;
};

#endif
