/* Measures the kernel's part of the cost of a signal, which no handler can time. It differs tenfold
 * between machines. TIMER_SIGNAL must have its handler, and must not be blocked. */
#ifndef LIBSSRT_SIGNALS_CALIBRATION_H
#define LIBSSRT_SIGNALS_CALIBRATION_H

#include "libssrt/base/thread.h"

/* The test signals carry this value. For each, the handler only calls calibration_note_signal(). */
enum { CALIBRATION_SLOT = THREAD_TIMERS };
void calibration_note_signal(void);

/* Return the cost of a signal alone, and that of a timer's interrupt together with its signal. */
uint64_t calibration_signal_ns(void);
uint64_t calibration_timer_ns(void);

#endif
