/* Reads the time. Events are timed in ticks, which are processor cycles or else nanoseconds. An
 * anchor is one reading of the ticks together with the system's clocks, and two anchors give the
 * tick rate. Everything but clock_start() is async-signal-safe. */
#ifndef LIBSSRT_BASE_CLOCK_H
#define LIBSSRT_BASE_CLOCK_H

#include "libssrt/sdk/recorder.h"

enum { NS_PER_US = 1000, NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

/* The process's first anchor. */
extern struct format_anchor clock_origin;

/* clock_start() chooses between cycles and nanoseconds. Both functions set `clock_origin` to the
 * present. */
void clock_start(void);
void clock_after_fork(void);

struct format_anchor clock_now(void);

/* Converts `ns` to ticks, at the rate measured between `clock_origin` and `now`. */
uint64_t clock_ticks_in(uint64_t ns, const struct format_anchor *now);

/* Reads a clock with a system call. It is meant for CPU-time clocks, which the vDSO does not
 * serve. */
uint64_t clock_read_ns(int clock);

/* Whether the calling thread is in the C library's clock_gettime() for the runtime. */
extern SSRT_THREAD_LOCAL volatile bool clock_is_being_read;

#endif
