/* Each thread's state: its recorders, its timers and the runtime's stacks. When a thread ends, the
 * next one takes all of it over, so nothing is ever unmapped. Async-signal-safe unless noted. */
#ifndef LIBSSRT_THREAD_H
#define LIBSSRT_THREAD_H

#include "libssrt/hooks.h"

/* Each module has a timer of its number; these follow. */
enum { THREAD_PULSE_TIMER = MODULE_COUNT, THREAD_WALL_TIMER, THREAD_TIMERS };

struct thread {
    struct ssrt_recorders recorders; /* first: ssrt_self points here */
    struct thread *next, *next_free;
    struct ssrt_thread_start start;
    uint64_t created_ticks;
    uint32_t number;
    int destructor_rounds;
    int adopted_tid; /* while a thread that the runtime did not see start has this state */
    int timers[THREAD_TIMERS]; /* the kernel's id + 1 */
    struct thread_overflow {
        void *pages[COUNTER_EVENTS_MAX];
        bool is_wanted;
        unsigned signals, backlogs;
    } overflow;
    char *work_stack; /* its lowest address */
    stack_t signal_stack;
    stack_t hidden_stack;   /* what the program believes it has while ours is in place */
    stack_t disarmed_stack; /* what SS_AUTODISARM takes away while a handler runs */
};

/* NULL for a thread that has no state yet, or no longer. */
struct thread *thread_self(void);

/* Takes the calling thread on. The first is not for signal handlers. */
bool threads_start(void);
void threads_after_fork(void);

/* Runs the function on the thread's 64 KiB work stack with all signals blocked. */
void thread_run_on_work_stack(void (*function)(void *), void *argument);

/* The same, for a caller that has blocked them. */
void thread_switch_to_work_stack(void (*function)(void *), void *argument);

/* These need the lock. The first logs the calling thread's tables. */
void thread_flush(void);
void threads_seal(void);
uint64_t threads_count_events(enum module_id module);

#endif
