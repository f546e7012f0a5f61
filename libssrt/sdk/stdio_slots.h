/* The functions by which glibc's streams reach the kernel, which no hook sees. stdio_slots.c is
 * compiled into each module that wraps them, and a later wrapper lies outside an earlier one. */
#ifndef LIBSSRT_SDK_STDIO_SLOTS_H
#define LIBSSRT_SDK_STDIO_SLOTS_H

#include <stdbool.h>
#include <stdio.h>

/* The end of glibc's struct _IO_jump_t. */
struct stdio_slots {
    ssize_t (*read)(FILE *, void *, ssize_t);
    ssize_t (*write)(FILE *, const void *, ssize_t);
    off64_t (*seek)(FILE *, off64_t, int);
    int (*close)(FILE *);
    int (*stat)(FILE *, void *);
};

/* Fills `inner` with the functions in use, and puts the wrappers in their place; those of seek and
 * close may be NULL. Not for signal handlers. False if the slots are not where they should be. */
bool stdio_slots_wrap(const struct stdio_slots *wrappers, struct stdio_slots *inner);

#endif
