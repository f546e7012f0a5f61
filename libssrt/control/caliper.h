/* Records caliper points and keeps the number of the current interval. The caller holds the lock
 * unless noted. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_CALIPER_H
#define LIBSSRT_CONTROL_CALIPER_H

#include "format/layout.h"
#include "format/records.h"

/* Records point 0, dated at the start of the experiment. */
void caliper_start(void);

/* Records the next point and returns its number, or -1 when the numbers have run out. Events still
 * go to the old interval until caliper_open_interval(), so the last point of a run has no interval
 * after it. */
int caliper_record(enum format_caliper_kind kind, int detail, struct format_text label,
                   const struct format_anchor *at);
void caliper_open_interval(void);

/* Records a point dated `at`, which may be in the past, and opens the interval after it. Returns
 * the point's number, or -1 if the experiment takes no points now. */
int caliper_point_at(enum format_caliper_kind kind, struct format_text label,
                     const struct format_anchor *at);

/* Return the current interval and the number of the last point. They need no lock. */
uint32_t caliper_interval(void);
int caliper_last(void);

#endif
