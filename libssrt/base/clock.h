/* Ticks, and their anchors on the system's clocks. All but clock_start() is async-signal-safe. */
#ifndef LIBSSRT_BASE_CLOCK_H
#define LIBSSRT_BASE_CLOCK_H

#include "libssrt/sdk/recorder.h"

enum { NS_PER_US = 1000, NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

/* The process's first anchor. */
extern struct format_anchor clock_origin;

/* Chooses the ticks. Both take a new origin. */
void clock_start(void);
void clock_after_fork(void);

struct format_anchor clock_now(void);

/* The ticks in `ns`, at the rate seen between the origin and `now`. */
uint64_t clock_ticks_in(uint64_t ns, const struct format_anchor *now);

/* A CPU-time clock, or another that the vDSO does not serve. */
uint64_t clock_read_ns(int clock);

#endif
