/* A single-threaded mock of the runtime around libssrt/stack. It keeps the records in memory. */
#ifndef TESTS_UNIT_STACK_RUNTIME_H
#define TESTS_UNIT_STACK_RUNTIME_H

#include "libssrt/sdk/stack.h"
#include "libssrt/stack/loadmap.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* FRAME gives a function a frame of its own. Ending the function with STAY() prevents a tail
 * call. */
#define FRAME __attribute__((noinline))
#define STAY() __asm__ volatile("" ::: "memory")
#define CALLER() ((uintptr_t)__builtin_return_address(0))

struct recorded {
    unsigned frames, objects, unloads, helper_threads, locks, probes;
};

extern struct recorded recorded;
extern struct ssrt_recorder recorder;

/* The set-up function of a cmocka group. */
int runtime_start(void **state);

uint32_t caller_of(uint32_t stack);
unsigned depth_of(uint32_t stack);

/* These describe a stack's innermost frame: the path of its object ("" for none), and the address
 * that the frame had when the object was first loaded. */
const char *path_of(uint32_t stack);
uintptr_t address_of(uint32_t stack);

/* Returns the whole stack of its caller. */
struct ssrt_stack stack_here(void);

#endif
