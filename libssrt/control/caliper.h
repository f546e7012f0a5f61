/* Caliper points and the current interval. The caller holds the lock unless noted.
 * Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_CALIPER_H
#define LIBSSRT_CONTROL_CALIPER_H

#include "format/layout.h"
#include "format/records.h"

/* Records point 0, at the clock's origin. */
void caliper_start(void);

/* Records the next point and gives its number, or -1 when the numbers have run out. Events stay in
 * the old interval until caliper_open_interval(), so a last point has nothing after it. */
int caliper_record(enum format_caliper_kind kind, int detail, struct format_text label,
                   const struct format_anchor *at);
void caliper_open_interval(void);

/* Records a point that opens an interval. */
int caliper_point_at(enum format_caliper_kind kind, struct format_text label,
                     const struct format_anchor *at);

/* These need no lock. */
uint32_t caliper_interval(void);
int caliper_last(void);

#endif
