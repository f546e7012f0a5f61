/* Wraps the functions through which glibc's streams reach the kernel. glibc calls them through
 * internal tables, so ordinary hooks never see those calls. A module that uses this compiles
 * capture/stdio_slots.c in. If two modules do, the later one's wrappers call the earlier one's. */
#ifndef LIBSSRT_SDK_STDIO_SLOTS_H
#define LIBSSRT_SDK_STDIO_SLOTS_H

#include <stdbool.h>
#include <stdio.h>

/* The last members of glibc's struct _IO_jump_t. */
struct stdio_slots {
    ssize_t (*read)(FILE *, void *, ssize_t);
    ssize_t (*write)(FILE *, const void *, ssize_t);
    off64_t (*seek)(FILE *, off64_t, int);
    int (*close)(FILE *);
    int (*stat)(FILE *, void *);
};

/* Copies the functions now in use to `inner`, and installs `wrappers` in their place. The seek and
 * close wrappers may be NULL. Returns false if glibc's tables do not have the expected layout. Not
 * for signal handlers. */
bool stdio_slots_wrap(const struct stdio_slots *wrappers, struct stdio_slots *inner);

#endif
