/* cmocka with the headers that it needs, and the seeded numbers of the property tests. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test function and the `state` that it does not use. */
#define UNIT_TEST(name) static void name(__attribute__((unused)) void **state)

/* The same sequence in every run. */
static inline uint64_t unit_random(void) {
    static uint64_t state = 88172645463325252u;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

#endif
