/* Connects the totaltime experiment and its hooks. The functions that the hooks call are
 * async-signal-safe and preserve errno. */
#ifndef LIBSSRT_CAPTURE_WALL_WALL_H
#define LIBSSRT_CAPTURE_WALL_WALL_H

#include <stdbool.h>

/* Calls a function that a signal would cut short, and charges the time to its stack. */
long wall_call(void *function, const long *arguments);

/* Ends any such call in progress, because the thread will never return from it. */
void wall_abandon_call(void);

/* Wraps stdio's reads and writes, and returns false if that is not possible. Call it once, and not
 * in a signal handler. */
bool wall_hook_streams(void);

#endif
