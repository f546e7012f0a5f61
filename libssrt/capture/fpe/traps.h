/* When a thread's floating-point exceptions trap. Async-signal-safe.
 *
 * A trap whose signal is blocked kills the process. A thread that blocks SIGFPE or SIGTRAP is
 * therefore disarmed, unless it blocks everything: then the two are left open in the kernel's mask,
 * and concealed. SIGSTKFLT, which nobody blocks by name, tells whether that mask is still in force,
 * since siglongjmp and a handler's return change it unseen. */
#ifndef LIBSSRT_CAPTURE_FPE_TRAPS_H
#define LIBSSRT_CAPTURE_FPE_TRAPS_H

#include "libssrt/sdk/system.h"

struct traps {
    int pid; /* a child of vfork shares all this, and must leave it alone */
    bool is_measured;
    bool is_suspended;    /* a hook wants the program's own state to stay in place */
    bool has_underflowed; /* the underflow flag as the program would have it */
    unsigned paused;      /* kinds that are in a storm */
    uint64_t unblocked;
};

extern SSRT_THREAD_LOCAL struct traps traps;

/* Under the runtime's lock. */
void traps_start_thread(void);
void traps_end_thread(void);
void traps_stop_all(void);

/* These bracket a call that shows, changes or hands on the mask and the traps. */
void traps_restore_program_state(void);
void traps_apply_own_state(void);

/* The same for a call that touches only the floating-point environment. */
void traps_suspend(void);
void traps_resume(void);

/* Arms an interrupted context as far as it may be; false if its mask forbids that. */
bool traps_enable_in_context(ucontext_t *context);

/* For a context that setcontext() is about to load. */
void traps_check_saved_context(ucontext_t *context);

/* If the program believes this signal blocked, blocks it after all and has it come again. */
bool traps_defer_signal(int signal, const siginfo_t *info, ucontext_t *context);

#endif
