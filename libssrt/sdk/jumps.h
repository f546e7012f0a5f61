/* Tells a module about longjmp and its variants. A signal handler that jumps may abandon a hook
 * that it interrupted, and the module must then reset that hook's state. A module that uses this
 * compiles capture/jumps.c in. Async-signal-safe. */
#ifndef LIBSSRT_SDK_JUMPS_H
#define LIBSSRT_SDK_JUMPS_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>

/* The module defines this function. It is called before each jump. */
void jumps_before(const sigjmp_buf target);

/* Whether the jump abandons the active frame at `frame`. A jump within a signal handler does
 * not. */
bool jumps_leave(const sigjmp_buf target, uintptr_t frame);

#endif
