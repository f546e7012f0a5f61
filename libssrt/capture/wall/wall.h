/* Between totaltime and its hooks. What the hooks call is async-signal-safe, and keeps errno. */
#ifndef LIBSSRT_CAPTURE_WALL_WALL_H
#define LIBSSRT_CAPTURE_WALL_WALL_H

#include <stdbool.h>

/* Calls a function that a signal would cut short, and charges the time to its stack. */
long wall_call(void *function, const long *arguments);

/* The thread will never return from any such call that is under way. */
void wall_abandon_call(void);

/* Once, and not in a signal handler. False if stdio's reads and writes cannot be hooked. */
bool wall_hook_streams(void);

#endif
