/* How the process ends: the last caliper point, and whether it leaves a file. Other threads record
 * on into the last interval until the kernel stops them. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_TERMINATION_H
#define LIBSSRT_CONTROL_TERMINATION_H

#include "format/layout.h"

#include <stdbool.h>

/* Notes what the process has inherited from earlier children. */
void termination_start(void);

/* The calling thread will never go back to what it was doing. */
void termination_record(enum format_ending ending, int detail);

/* The process is about to end, unless the call that ends it fails: then termination_cancel(). */
void termination_expect(enum format_ending ending, int detail);
void termination_cancel(void);

/* Ends collection and keeps the file. */
void termination_shutdown(void);

/* A forked child that has done too little for its file to be worth keeping past an exec. */
bool termination_is_brief_child(void);

#endif
