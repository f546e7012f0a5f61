/* Turns the text of a dump into ideal_counts records. Callgrind's manual specifies the text, and
 * ssrun/valgrind.c has the options that shape it. The caller holds the lock. Async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_IDEAL_CONVERT_H
#define LIBSSRT_CAPTURE_IDEAL_CONVERT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One thread's part of a dump. */
struct part {
    size_t slot;
    uint64_t total;   /* of its instructions */
    uint64_t summary; /* the same, unless the thread has run a signal handler */
    const char *start, *end;
};

/* Finds the first part, if `part` is zeroed, or else the next. Returns false if there is none. */
bool convert_next_part(const char *text, struct part *part);

/* Records a part for the thread with that number. A dump's parts must come in their order. */
void convert_part(const struct part *part, uint32_t thread);

/* Takes a part from callgrind_dump_stack(), and adds `change` to each call in it. */
void convert_correction(const struct part *stack, uint32_t thread, uint64_t change);

#endif
