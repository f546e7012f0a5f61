/* Implements sdk/arch/cpu.h for x86-64: system calls, the cycle counter, and changes of stack.
 * Everything here is async-signal-safe. */
#ifndef LIBSSRT_ARCH_X86_64_CPU_H
#define LIBSSRT_ARCH_X86_64_CPU_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define ARCH_CLOCK_SOURCE "tsc"

/* Bytes below the stack pointer that a function may use. */
enum { ARCH_RED_ZONE = 128 };

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The rotations add up to none. Valgrind recognises them, and answers the request in their place.
 */
static inline __attribute__((always_inline)) long arch_valgrind_request(const uintptr_t words[6]) {
    long answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    return answer;
}

static inline uint64_t arch_cycles(void) {
    return __builtin_ia32_rdtsc();
}

static inline uintptr_t arch_context_pc(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

enum { ARCH_MARKS_FAULTS = true }; /* arch_context_may_be_at_fault() can tell */

/* Whether the interrupted instruction may just have had a page fault. The processor sets the resume
 * flag for one that must run again. */
static inline bool arch_context_may_be_at_fault(const ucontext_t *context) {
    enum { EFLAGS_RESUME = 1 << 16 };
    return context->uc_mcontext.gregs[REG_EFL] & EFLAGS_RESUME;
}

static inline uintptr_t arch_context_sp(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* The kernel's struct sigaction. */
struct arch_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* The next four functions are in cpu.S, so only libssrt can call them. `top` is the upper end of
 * the new stack, and must be 16-byte aligned. */
void arch_call_on_stack(void (*function)(void *), void *argument, void *top);

/* Calls clone(2) with `flags`. The new thread runs `function` and ends when that returns. Returns
 * the thread's id, or -errno. */
long arch_run_thread(void (*function)(void *), void *argument, void *top, unsigned long flags,
                     uint32_t *child_tid);
void arch_signal_return(void);

typedef void arch_continuation(int signal, siginfo_t *info, void *context, void *argument);
_Noreturn void arch_jump_to_frame(int signal, siginfo_t *info, void *context, void *argument,
                                  arch_continuation *function);

/* Tells a signal handler whether the kernel called it directly, rather than another handler. */
#define arch_is_called_by_kernel(context) (__builtin_dwarf_cfa() == (void *)(context))

/* Moves a running signal handler to another stack. It copies the kernel's signal frame, which ends
 * `size` bytes above `context`, to just below `top`, and continues there as if the kernel had
 * called `function`. */
static inline _Noreturn void arch_move_handler(int signal, siginfo_t *info, ucontext_t *context,
                                               size_t size, uintptr_t top,
                                               arch_continuation *function, void *argument) {
    enum { STATE_ALIGNMENT = 64 };
    uintptr_t shift = (top - ((uintptr_t)context + size)) & -(uintptr_t)STATE_ALIGNMENT;
    ucontext_t *moved = (ucontext_t *)((uintptr_t)context + shift);
    __builtin_memmove((void **)moved - 1, (void **)context - 1, size + sizeof(void *));
    moved->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)context->uc_mcontext.fpregs + shift);
    arch_jump_to_frame(signal, (siginfo_t *)((uintptr_t)info + shift), moved, argument, function);
}

static inline struct arch_action arch_action_of(void (*handler)(int, siginfo_t *, void *),
                                                unsigned long flags, uint64_t mask) {
    enum { HAS_RESTORER = 0x04000000 };
    return (struct arch_action){handler, flags | HAS_RESTORER, arch_signal_return, mask};
}

#endif
