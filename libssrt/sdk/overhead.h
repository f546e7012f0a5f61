/* Measures the CPU time that the runtime itself takes. Hooks need do nothing for this: each
 * thread's periodic timer notices how often it finds the runtime's code running. Only work that the
 * timer cannot interrupt, such as a signal handler's, is timed. Async-signal-safe. */
#ifndef LIBSSRT_SDK_OVERHEAD_H
#define LIBSSRT_SDK_OVERHEAD_H

#include "libssrt/sdk/system.h"

/* Declares that these addresses are the runtime's code. base/own_code.c does so for each object. */
SSRT_PRIVATE void ssrt_overhead_add_code(uintptr_t start, uintptr_t end);

struct ssrt_timing {
    uint64_t start_ns;
    unsigned weight; /* how many pieces of work this one stands for; 0 if it is not timed */
};

/* Call these around a signal handler's work. The second also counts the signal's delivery. */
SSRT_PRIVATE struct ssrt_timing ssrt_overhead_begin_handler(void);
SSRT_PRIVATE void ssrt_overhead_end_handler(struct ssrt_timing timing);

#endif
