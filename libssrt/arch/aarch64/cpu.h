/* Implements sdk/arch/cpu.h for aarch64: system calls, the counter register, and changes of stack.
 * Everything here is async-signal-safe. */
#ifndef LIBSSRT_ARCH_AARCH64_CPU_H
#define LIBSSRT_ARCH_AARCH64_CPU_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define ARCH_CLOCK_SOURCE "arch_sys_counter"

/* Bytes below the stack pointer that a function may use. */
enum { ARCH_RED_ZONE = 0 };

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f) {
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    register long x8 __asm__("x8") = number;
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

/* The rotations add up to none. Valgrind recognises them, and answers the request in their place.
 */
static inline __attribute__((always_inline)) long arch_valgrind_request(const uintptr_t words[6]) {
    register long answer __asm__("x3") = 0;
    register const uintptr_t *x4 __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n\t"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(x4)
                     : "memory");
    return answer;
}

/* The counter runs at between 24 MHz and about 1 GHz, depending on the machine. The file's units of
 * time suit a processor's clock, so the count is scaled by a power of two to between 2.1 and 4.3
 * GHz. The top bits are dropped, because the counter need not start at zero and a trace has no room
 * for them. Without the isb, the counter could be read long before the code above it has run. */
static inline uint64_t arch_cycles(void) {
    enum { BITS = 60 };
    uint64_t count, hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(count));
    return count << __builtin_clz((uint32_t)hertz | 1 << 20) & ((UINT64_C(1) << BITS) - 1);
}

static inline uintptr_t arch_context_pc(const ucontext_t *context) {
    return context->uc_mcontext.pc;
}

enum { ARCH_MARKS_FAULTS = false };

static inline bool arch_context_may_be_at_fault(const ucontext_t *context) {
    (void)context;
    return true;
}

static inline uintptr_t arch_context_sp(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

/* The kernel's struct sigaction. */
struct arch_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* The next three functions are in cpu.S, so only libssrt can call them. `top` is the upper end of
 * the new stack, and must be 16-byte aligned. */
void arch_call_on_stack(void (*function)(void *), void *argument, void *top);

/* Calls clone(2) with `flags`. The new thread runs `function` and ends when that returns. Returns
 * the thread's id, or -errno. */
long arch_run_thread(void (*function)(void *), void *argument, void *top, unsigned long flags,
                     uint32_t *child_tid);

typedef void arch_continuation(int signal, siginfo_t *info, void *context, void *argument);
_Noreturn void arch_jump_to_frame(int signal, siginfo_t *info, void *context, void *argument,
                                  arch_continuation *function, uintptr_t frame_pointer);

/* Tells a signal handler whether the kernel called it directly, rather than another handler. The
 * kernel's frame starts with the siginfo_t, and the context follows. */
#define arch_is_called_by_kernel(context)                                                          \
    ((siginfo_t *)__builtin_dwarf_cfa() + 1 == (void *)(context))

/* A context ends in a list of records. If the vector registers are too large for it, one record
 * holds the address of the rest, and the kernel checks that address when the handler returns. */
static inline void arch_shift_extra_context(ucontext_t *context, uintptr_t shift) {
    enum { EXTRA = 0x45585401 };
    struct record {
        uint32_t magic, size;
        uint64_t address;
    } *record = (struct record *)context->uc_mcontext.__reserved;
    for (; record->magic; record = (struct record *)((char *)record + record->size))
        if (record->magic == EXTRA) {
            record->address += shift;
            return;
        }
}

/* Moves a running signal handler to another stack. It copies the kernel's signal frame, which ends
 * `size` bytes above `context`, to just below `top`, and continues there as if the kernel had
 * called `function`. The frame's last two words are the interrupted x29 and x30. */
static inline _Noreturn void arch_move_handler(int signal, siginfo_t *info, ucontext_t *context,
                                               size_t size, uintptr_t top,
                                               arch_continuation *function, void *argument) {
    const uintptr_t aligned = -(uintptr_t)16, end = (uintptr_t)context + size;
    uintptr_t shift = (top - end) & aligned;
    siginfo_t *moved = (siginfo_t *)((uintptr_t)info + shift);
    __builtin_memmove(moved, info, sizeof *info + size);
    arch_shift_extra_context((ucontext_t *)(moved + 1), shift);
    arch_jump_to_frame(signal, moved, moved + 1, argument, function,
                       (end + shift - sizeof(uintptr_t[2])) & aligned);
}

/* As with glibc's actions, the handler returns through the vDSO. */
static inline struct arch_action arch_action_of(void (*handler)(int, siginfo_t *, void *),
                                                unsigned long flags, uint64_t mask) {
    return (struct arch_action){handler, flags, 0, mask};
}

#endif
