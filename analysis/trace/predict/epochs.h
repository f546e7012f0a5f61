/* The leader's sums of the members' work in each epoch, from which `balance` takes the mean. Only
 * the epochs that are still under way take memory. */
#ifndef ANALYSIS_TRACE_PREDICT_EPOCHS_H
#define ANALYSIS_TRACE_PREDICT_EPOCHS_H

#include "analysis/trace/predict/plan.h"

struct epochs {
    size_t lanes, members;
    uint32_t *reported;  /* how many epochs each member has sent; UINT32_MAX after its last */
    uint32_t complete;   /* every member has sent the epochs before this one, or has ended */
    uint32_t first;      /* the first epoch in `sums` */
    ARRAY(int64_t) sums; /* for each epoch, the work in each lane and then the number of members */
};

void epochs_open(struct epochs *epochs, size_t lanes, size_t members);

/* `records` holds items of struct epoch_work. */
void epochs_add(struct epochs *epochs, const struct buffer *records);

/* Returns the mean work of the members that have sent the epoch. */
double epochs_mean(const struct epochs *epochs, uint32_t epoch, size_t lane);

/* Brings `complete` up to date. */
void epochs_count(struct epochs *epochs);

/* Drops the epochs before `needed` that every member has left. */
void epochs_forget(struct epochs *epochs, uint32_t needed);
void epochs_free(struct epochs *epochs);

#endif
