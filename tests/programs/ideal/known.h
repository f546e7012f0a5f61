/* Functions whose instructions the compiler has no say in. */
#ifndef TESTS_PROGRAMS_IDEAL_KNOWN_H
#define TESTS_PROGRAMS_IDEAL_KNOWN_H

/* spin(n) runs 2n + 2 instructions, for n above 0. */
void spin(long rounds);

#ifdef __x86_64__
#define SPIN "nop; 1: dec %rdi; jnz 1b; ret"
#else
#define SPIN "nop; 1: subs x0, x0, 1; b.ne 1b; ret"
#endif
__asm__(".pushsection .text; .globl spin; .type spin, %function; spin: .cfi_startproc; " SPIN
        "; .cfi_endproc; .size spin, . - spin; .popsection");

/* A function that is really called, and calls in turn. The tests turn tail calls off. */
#ifdef __clang__
#define FUNCTION __attribute__((noinline)) static
#else
#define FUNCTION __attribute__((noipa)) static
#endif

#endif
