/* To balance an epoch, its work must be known when it begins. So a second reader runs one epoch
 * ahead of the replay, sums a member's work by portion, and sends the sums to the leader. */
#ifndef ANALYSIS_TRACE_PREDICT_PORTIONS_H
#define ANALYSIS_TRACE_PREDICT_PORTIONS_H

#include "analysis/trace/predict/shares.h"

struct portions {
    const struct shares *shares;
    struct buffer *out;
    uint32_t member, epoch;
    uint32_t sent; /* how many portions have been */
    struct gap_reader ahead;
    uint64_t comm; /* the latest that was looked up, and whether it has all members */
    bool comm_has_all;

    /* Each of the member's site names has a slot, which holds its portion of the current epoch. */
    uint32_t *slots; /* by site, plus 1; the first is for the start of the process */
    ARRAY(struct portion_slot {
        uint32_t name;
        uint32_t number; /* 0 if it has no portion */
    })
    names;
    int64_t *work;        /* by slot, then lane; and after those, the lanes of one gap */
    ARRAY(uint32_t) used; /* the slots that have a portion */
};

/* Reads the first epoch. The shares and the buffer must outlive the portions. */
void portions_open(struct portions *portions, const struct world *world, uint32_t member,
                   const struct shares *shares, struct buffer *out);

/* Whether the reader's call is a collective of all members. */
bool portions_ends_epoch(struct portions *portions, const struct call_reader *reader);
void portions_next_epoch(struct portions *portions);

/* Returns the number of the portion that a gap of the current epoch belongs to, and points `work`
 * at its work in each lane. Returns 0 if the gap is not to be balanced. `last` says that it ends
 * the epoch. */
uint32_t portions_find(const struct portions *portions, const struct gap *gap, bool last,
                       const int64_t **work);

/* Tells the leader that the member has no more epochs. */
void portions_end(struct portions *portions);

/* They may be zeroed. */
void portions_free(struct portions *portions);

#endif
