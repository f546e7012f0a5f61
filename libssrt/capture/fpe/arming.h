/* When a thread's floating-point exceptions trap. Async-signal-safe.
 *
 * A trap whose signal is blocked kills the process. A thread that blocks SIGFPE or SIGTRAP is
 * therefore disarmed, unless it blocks everything: then the two are left open in the kernel's mask,
 * and concealed. SIGSTKFLT, which nobody blocks by name, tells whether that mask is still in force,
 * since siglongjmp and a handler's return change it unseen. */
#ifndef LIBSSRT_CAPTURE_FPE_ARMING_H
#define LIBSSRT_CAPTURE_FPE_ARMING_H

#include "libssrt/sdk/system.h"

struct arming {
    int pid; /* a child of vfork shares all this, and must leave it alone */
    bool is_measured;
    bool is_held;         /* a hook wants the program's own state to stay in place */
    bool has_underflowed; /* the underflow flag as the program would have it */
    unsigned paused;      /* kinds that are in a storm */
    uint64_t concealed;
};

extern SSRT_THREAD_LOCAL struct arming arming;

/* Under the runtime's lock. */
void arming_start_thread(void);
void arming_end_thread(void);
void arming_stop_all(void);

/* These bracket a call that shows, changes or hands on the mask and the traps. */
void arming_reveal(void);
void arming_conceal(void);

/* The same for a call that touches only the floating-point environment. */
void arming_hold(void);
void arming_release(void);

/* Arms an interrupted context as far as it may be; false if its mask forbids that. */
bool arming_renew(ucontext_t *context);

/* For a context that setcontext() is about to load. */
void arming_check_saved(ucontext_t *context);

/* If the program believes this signal blocked, blocks it after all and has it come again. */
bool arming_put_off(int signal, const siginfo_t *info, ucontext_t *context);

#endif
