/* Writes a thread's time in OpenMP to the trace, in a run that has one. */
#ifndef LIBSSRT_CAPTURE_OMP_TRACE_H
#define LIBSSRT_CAPTURE_OMP_TRACE_H

#include "libssrt/capture/omp/thread.h"

/* Writes the thread's events up to the end of `ended`, which is its innermost stretch. `finished`
 * is false if a task only interrupts that stretch. */
void omp_trace(struct omp_thread *own, const struct format_omp_stretch *ended, bool finished);

#endif
