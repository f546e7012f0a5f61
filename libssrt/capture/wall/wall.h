/* What totaltime's hooks call. Both are async-signal-safe, and keep errno. */
#ifndef LIBSSRT_CAPTURE_WALL_WALL_H
#define LIBSSRT_CAPTURE_WALL_WALL_H

/* Calls a function that a signal would cut short, and charges the time to its stack. */
long wall_call(void *function, const long *arguments);

/* The thread is about to jump out of any such call, as a signal handler may. */
void wall_abandon_call(void);

#endif
