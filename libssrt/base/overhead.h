/* Keeps the total of the CPU time that measuring took; see sdk/overhead.h. Async-signal-safe, and
 * it needs no lock. */
#ifndef LIBSSRT_BASE_OVERHEAD_H
#define LIBSSRT_BASE_OVERHEAD_H

#include "libssrt/sdk/overhead.h"

/* What the kernel takes to deliver a signal and return from it, on this machine. */
extern uint64_t overhead_signal_ns;

void overhead_add(uint64_t ns);
uint64_t overhead_total_ns(void);

/* Times work on the calling thread's CPU clock, at the cost of two system calls. */
struct ssrt_timing overhead_begin(void);
void overhead_end(struct ssrt_timing timing);

bool overhead_is_own_code(uintptr_t pc);

#endif
