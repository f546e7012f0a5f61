/* Parses the argument of -calipers, and finds the caliper intervals of a process that -calipers and
 * -phase select. */
#ifndef ANALYSIS_RUN_RANGE_H
#define ANALYSIS_RUN_RANGE_H

#include "analysis/run/timeline.h"

/* One end of a range: a caliper point's number or label. With neither, it is the start or the end
 * of the run. */
struct range_bound {
    bool numbered;
    uint64_t number;
    char *label;
};

/* A zeroed range is the whole run. */
struct range {
    struct range_bound from, to;
};

/* Reads "A:B", two numbers as in "1-2", or a bare number as ":B". A backslash makes the next
 * character part of a label. On success the caller frees the range. */
bool range_parse(struct range *range, const char *text, struct error *error);
void range_free(struct range *range);

/* The intervals from `first` up to, but not including, `last`. With a phase, only those among them
 * that start at a point with that label. */
struct selection {
    size_t first, last;
    const char *phase; /* one of the timeline's labels */
    bool past_the_end; /* a number was higher than the last point's */
};

/* `phase` may be NULL. Fails if nothing is selected. */
bool range_select(const struct range *range, const char *phase, const struct timeline *timeline,
                  struct selection *selection, struct error *error);

static inline bool selection_holds(const struct selection *selection,
                                   const struct timeline *timeline, size_t interval) {
    return interval >= selection->first && interval < selection->last &&
           (!selection->phase || timeline->points.items[interval].label == selection->phase);
}

/* Lists the timeline's labels and points, for the message after a failure. The caller frees it. */
char *range_choices(const struct timeline *timeline);

#endif
