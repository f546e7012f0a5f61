/* Each thread's state: its recorders, its timers and the runtime's stacks. When a thread ends, the
 * next one takes all of it over, so nothing is ever unmapped. Async-signal-safe unless noted. */
#ifndef LIBSSRT_BASE_THREAD_H
#define LIBSSRT_BASE_THREAD_H

#include "libssrt/sdk/recorder.h"
#include "settings/counter.h"

/* Each module has a timer of its number; these follow. */
enum { THREAD_PERIODIC_TIMER = MODULE_COUNT, THREAD_WALL_TIMER, THREAD_TIMERS };

/* The routine that a new thread is to run. */
struct ssrt_thread_start {
    void (*function)(void);
    void *argument;
};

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

/* What an ended thread points to, so that its last destructors do not take it on again. */
extern struct ssrt_recorders thread_ended;

/* Every state that was made, in use or not, linked by `next`. The runtime's lock guards the list.
 */
extern struct thread *all_threads;

/* Maps a new state and adds it to the list. Returns NULL if there is no memory. */
struct thread *thread_make(void);

/* NULL for a thread that has no state yet, or no longer. */
struct thread *thread_self(void);

/* Runs the function on the thread's 64 KiB work stack with all signals blocked. */
void thread_run_on_work_stack(void (*function)(void *), void *argument);

/* The same, for a caller that has blocked them. */
void thread_switch_to_work_stack(void (*function)(void *), void *argument);

#endif
