/* Takes callgrind's counts out of it, as the text of a dump. The caller holds the lock.
 * Async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_IDEAL_CALLGRIND_H
#define LIBSSRT_CAPTURE_IDEAL_CALLGRIND_H

#include "libssrt/sdk/valgrind.h"

/* The text ends with a zero byte, and is NULL if the dump failed. dump_free() unmaps it. */
struct dump {
    char *text;
    size_t size;
};

/* Whether ssrun started this Valgrind, or the one that it was started by. Call this first. */
bool callgrind_connect(void);

/* Returns the calling thread's slot in Valgrind, from 1. A later thread may get the same. */
size_t callgrind_slot(void);

/* Each of these takes what was counted since the last dump: on all threads, or on the caller's. */
struct dump callgrind_dump_all(void);
struct dump callgrind_dump_thread(void);

/* Counts a few instructions and dumps them, which shows the calls that are under way. */
struct dump callgrind_dump_stack(void);

void dump_free(struct dump *dump);

#endif
