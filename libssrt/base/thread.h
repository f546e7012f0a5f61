/* Holds each thread's state: its recorders, its timers and two private stacks. The runtime's signal
 * handlers start on the signal stack, and do their real work on the work stack. When a thread ends,
 * a later thread reuses its state, so nothing is ever unmapped. Async-signal-safe. */
#ifndef LIBSSRT_BASE_THREAD_H
#define LIBSSRT_BASE_THREAD_H

#include "libssrt/sdk/module.h"

/* Indexes of `timers`. Each module's CPU timer has the module's id, and these two follow. */
enum { THREAD_PERIODIC_TIMER = MODULE_COUNT, THREAD_WALL_TIMER, THREAD_TIMERS };

/* The routine that a new thread is to run. */
struct ssrt_thread_start {
    void (*function)(void);
    void *argument;
};

struct thread {
    struct ssrt_recorders recorders; /* must be first, since ssrt_self points here */
    struct thread *next, *next_free;
    struct ssrt_thread_start start;
    uint64_t created_ticks;
    uint32_t number;
    int destructor_rounds;
    int adopted_tid;           /* the thread's id if the runtime did not see it start, or else 0 */
    int timers[THREAD_TIMERS]; /* the kernel's timer id + 1, or 0 for none */
    uint64_t ticked_ns;        /* the CPU time that the timer for periodic work has counted */
    bool is_in_own_call; /* a timer's signal has interrupted a call that the runtime made for itself
                          */
    struct thread_cores {
        int tid;            /* 0 unless the thread is running */
        uint64_t waited_ns; /* the kernel's figure when it was last read */
    } cores;
    struct thread_overflow {
        void *pages[COUNTER_EVENTS_MAX];
        bool is_wanted;
        unsigned signals, backlogs;
    } overflow;
    void *rings[SSRT_RINGS];
    char *work_stack; /* the lowest address of the work stack */
    stack_t signal_stack;
    stack_t hidden_stack;   /* the program's alternate stack, while the kernel has ours */
    stack_t disarmed_stack; /* the stack that SS_AUTODISARM disables while a handler runs */
};

/* `ssrt_self` points to this once a thread has ended, so that calls from its last destructors do
 * not give it a new state. */
extern struct ssrt_recorders thread_ended;

/* All states, in use or not, linked by `next`. The runtime's lock guards the list. */
extern struct thread *all_threads;

/* Maps a new state and adds it to the list, so the caller holds the lock. Returns NULL if there is
 * no memory. */
struct thread *thread_make(void);

/* Returns the calling thread's state, or NULL if it has none yet or has ended. */
struct thread *thread_self(void);

/* Whether the thread may use its private stacks. Callgrind takes a step to a higher stack for a
 * return from every call, and aborts if that happens in a signal handler. */
bool thread_may_switch_stacks(const struct thread *thread);

/* Runs the function on the thread's 64 KiB work stack with all signals blocked. */
void thread_run_on_work_stack(void (*function)(void *), void *argument);

/* The same, for a caller that has already blocked all signals. */
void thread_switch_to_work_stack(void (*function)(void *), void *argument);

#endif
