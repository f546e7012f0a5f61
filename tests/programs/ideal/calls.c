/* Shared callees and every kind of recursion. An argument makes heavy() that much heavier. */
#include "known.h"

#include <stdio.h>
#include <stdlib.h>

static volatile long sink;

FUNCTION void light(void) {
    spin(10);
}

FUNCTION void heavy(long rounds) {
    spin(rounds);
}

FUNCTION long fib(long n) { // NOLINT(misc-no-recursion)
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

/* Each of these two is sometimes the outer one. */
FUNCTION void pong(int depth);

FUNCTION void ping(int depth) { // NOLINT(misc-no-recursion)
    spin(100);
    if (depth)
        pong(depth - 1);
}

FUNCTION void pong(int depth) { // NOLINT(misc-no-recursion)
    spin(1000);
    if (depth)
        ping(depth - 1);
}

FUNCTION void starts_with_ping(void) {
    ping(5);
}

FUNCTION void starts_with_pong(void) {
    pong(2);
}

static inline __attribute__((always_inline)) void inlined(void) {
    __asm__ volatile("nop; nop; nop; nop; nop; nop; nop"); /* seven */
}

FUNCTION void inlines(void) {
    inlined();
}

int main(int argc, char **argv) {
    for (int i = 0; i < 1000; i++)
        light();
    for (int i = 0; i < 3; i++)
        heavy(argc > 1 ? strtol(argv[1], NULL, 10) : 100000);
    for (int i = 0; i < 50; i++)
        inlines();
    sink = fib(15);
    starts_with_ping();
    starts_with_pong();
    for (int i = 0; i < 4; i++)
        puts("ok");
    return 3;
}
