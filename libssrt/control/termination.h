/* Records the end of the process: it writes the last caliper point, and decides whether to keep the
 * file. Other threads go on recording into the last interval until the kernel stops them.
 * Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_TERMINATION_H
#define LIBSSRT_CONTROL_TERMINATION_H

#include "format/layout.h"

#include <stdbool.h>

/* Notes the resource usage of earlier children, so that the end can tell whether this program had
 * children of its own. */
void termination_start(void);

/* Records a certain end. The calling thread will never return to what it was doing. */
void termination_record(enum format_ending ending, int detail);

/* Records an end that is about to happen through a call that may fail, such as exec. If the call
 * fails, use termination_cancel(). */
void termination_expect(enum format_ending ending, int detail);
void termination_cancel(void);

/* Ends collection and keeps the file. */
void termination_shutdown(void);

/* Whether this is a forked child that has done so little that its file is not worth keeping if it
 * execs. */
bool termination_is_brief_child(void);

#endif
