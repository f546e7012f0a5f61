/* Decides when a thread's floating-point exceptions trap. Async-signal-safe.
 *
 * A trap whose signal is blocked kills the process. So the traps are disabled in a thread that
 * blocks SIGFPE or SIGTRAP. The exception is a thread that blocks every signal: there the two stay
 * unblocked in the kernel's mask, and the program is told that they are blocked. siglongjmp and the
 * return from a handler change the mask without any hook seeing it. SIGSTKFLT, which no program
 * blocks by name, therefore shows whether the block-everything mask is still in force. */
#ifndef LIBSSRT_CAPTURE_FPE_TRAPS_H
#define LIBSSRT_CAPTURE_FPE_TRAPS_H

#include "libssrt/sdk/system.h"

struct traps {
    int pid; /* a child of vfork shares this structure, and must not change it */
    bool is_measured;
    bool is_suspended;    /* a hook has disabled the traps for the length of its call */
    bool has_underflowed; /* the underflow flag as it would be without the traps */
    unsigned paused;      /* the kinds that have used up their allowance of traps */
    /* The trap signals that the program has blocked but the kernel has not. */
    uint64_t unblocked;
};

extern SSRT_THREAD_LOCAL struct traps traps;

/* The caller of these three holds the runtime's lock. */
void traps_start_thread(void);
void traps_end_thread(void);
void traps_stop_all(void);

/* Call these before and after a call that reads or changes the signal mask, or passes the mask and
 * the traps on to a new thread or program. */
void traps_restore_program_state(void);
void traps_apply_own_state(void);

/* Call these before and after a call that uses only the floating-point environment. */
void traps_suspend(void);
void traps_resume(void);

/* Enables the traps in an interrupted context, as far as they are wanted. Returns false if the
 * context's signal mask forbids traps. */
bool traps_enable_in_context(ucontext_t *context);

/* Disables the traps in a context that setcontext() is about to load, if its mask blocks their
 * signals. */
void traps_check_saved_context(ucontext_t *context);

/* If the program believes that this signal is blocked, really blocks it, arranges for it to be
 * delivered again later, and returns true. */
bool traps_defer_signal(int signal, const siginfo_t *info, ucontext_t *context);

#endif
