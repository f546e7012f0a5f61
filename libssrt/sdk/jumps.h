/* Hooks for longjmp and its kin, by which a signal handler may leave another hook for good. jumps.c
 * is compiled into each module that must know. Async-signal-safe. */
#ifndef LIBSSRT_SDK_JUMPS_H
#define LIBSSRT_SDK_JUMPS_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>

/* The module defines this. */
void jumps_before(const sigjmp_buf target);

/* Whether the jump leaves a frame that is under way; not so if it stays within a handler. */
bool jumps_leave(const sigjmp_buf target, uintptr_t frame);

#endif
