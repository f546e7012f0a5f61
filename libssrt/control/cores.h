/* Follows which CPUs the process may use, and how long its threads wait for one. The caller holds
 * the lock. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_CORES_H
#define LIBSSRT_CONTROL_CORES_H

#include "format/usage.h"
#include "libssrt/base/thread.h"

/* Call this at the start of the experiment, and again in a forked child. */
void cores_start(void);

/* Both run on the thread that starts or ends. */
void cores_thread_start(struct thread *thread);
void cores_thread_end(struct thread *thread, uint64_t cpu_ns);

/* Replaces cores_thread_end() for a thread that is found to be gone already. */
void cores_thread_forget(struct thread *thread);

/* Why the figures are wanted, which decides how old they may be. */
enum cores_occasion { CORES_TICK, CORES_POINT, CORES_END };

/* Adds the wait to `usage`, which already has getrusage's figures. If the allowed CPUs have
 * changed, it records them for that interval. */
void cores_update(struct format_usage *usage, enum cores_occasion occasion, uint32_t interval);

#endif
