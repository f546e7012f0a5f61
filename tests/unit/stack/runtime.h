/* A one-threaded stand-in for the runtime around libssrt/stack, which keeps what is recorded. */
#ifndef TESTS_UNIT_STACK_RUNTIME_H
#define TESTS_UNIT_STACK_RUNTIME_H

#include "libssrt/sdk/stack.h"
#include "libssrt/stack/loadmap.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A function with a frame of its own, which makes no tail call if it ends with STAY(). */
#define FRAME __attribute__((noinline))
#define STAY() __asm__ volatile("" ::: "memory")
#define CALLER() ((uintptr_t)__builtin_return_address(0))

struct recorded {
    unsigned frames, objects, unloads, helper_threads, locks, probes;
};

extern struct recorded recorded;
extern struct ssrt_recorder recorder;

/* A cmocka group's set-up. */
int runtime_start(void **state);

uint32_t caller_of(uint32_t stack);
unsigned depth_of(uint32_t stack);

/* Of the innermost frame: its object's path ("" for none), and its address in the first load. */
const char *path_of(uint32_t stack);
uintptr_t address_of(uint32_t stack);

/* The whole stack of whoever calls this. */
struct ssrt_stack stack_here(void);

#endif
