#include "libssrt/lifecycle/threads.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/overhead.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/cores.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/recorders.h"
#include "libssrt/control/state.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/signals/altstack.h"
#include "libssrt/signals/overflow.h"
#include "libssrt/signals/timer.h"
#include "libssrt/store/table.h"
#include "libssrt/store/trace.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

static struct thread *free_threads;
static uint32_t thread_count, stream_count;
static pthread_key_t key;

static bool add_recorders(struct thread *thread) {
    for (int module = 0; module < MODULE_COUNT; module++) {
        if (!modules[module] || thread->recorders.of[module])
            continue;
        struct ssrt_recorder *recorder = ssrt_map(sizeof *recorder + modules[module]->thread_size);
        if (!recorder)
            return false;
        recorder->live = &process->live;
        recorder->stack_root = &thread->recorders.stack_root;
        recorder->pid = process->pid;
        recorder->log.stream = ++stream_count;
        tables_start(recorder);
        thread->recorders.of[module] = recorder;
    }
    return true;
}

void threads_release(struct thread *thread) {
    ssrt_lock();
    thread->adopted_tid = 0;
    thread->disarmed_stack = (stack_t){0};
    thread->next_free = free_threads;
    free_threads = thread;
    ssrt_unlock();
}

/* The creating thread assigns the number and the start time, since the new thread may not run until
 * much later. */
static void assign_number(struct thread *thread) {
    thread->number = thread_count++;
    thread->created_ticks = ssrt_ticks();
}

struct thread *threads_allocate(void) {
    ssrt_lock();
    struct thread *thread = free_threads ? free_threads : thread_make();
    if (thread)
        free_threads = thread->next_free;
    if (thread && !add_recorders(thread)) {
        threads_release(thread);
        thread = NULL;
    }
    if (thread)
        assign_number(thread);
    else
        ssrt_warn("out of memory: some threads are not measured");
    ssrt_unlock();
    return thread;
}

/* Starts measuring the calling thread. The caller holds the lock, so no signal handler can see the
 * state half set up. */
static void begin(struct thread *thread) {
    ssrt_self = &thread->recorders;
    thread->destructor_rounds = 0;
    altstack_begin(thread);
    ssrt_record_for_process(
        FORMAT_RECORD_THREAD,
        &(struct format_thread_record){thread->number, (uint64_t)sys(gettid),
                                       ssrt_ticks_since_start(thread->created_ticks)});
    const struct experiment *mpi = experiment_settings.experiments[MODULE_MPI];
    for (int module = 0; module < MODULE_COUNT; module++) {
        struct ssrt_recorder *recorder = thread->recorders.of[module];
        if (!recorder)
            continue;
        recorder->epoch = UINT64_MAX;
        recorder->due_ticks = 1;
        recorder->thread = thread->number;
        if (mpi && mpi->traits & EXPERIMENT_TRACES)
            trace_thread_start(recorder);
        if (modules[module]->thread_start)
            modules[module]->thread_start(recorder);
    }
    cores_thread_start(thread);
    /* Exact counts need no times, and each signal handler blurs callgrind's call graph. */
    if (!modules[MODULE_IDEAL] || experiment_settings.poll_ns)
        timer_start_periodic(thread);
    ssrt_timer_reclaim_signal();
}

/* Arranges for end() to run when the thread exits. The lock must not be held, because
 * pthread_setspecific allocates for any key after the first 32. */
static void register_destructor(void) {
    pthread_setspecific(key, thread_self());
}

static void record_end(const struct thread *thread, uint64_t cpu_ns, const char *name) {
    ssrt_record_for_process(FORMAT_RECORD_THREAD_END,
                            &(struct format_thread_end_record){thread->number,
                                                               ssrt_ticks_since_start(ssrt_ticks()),
                                                               cpu_ns, format_text_of(name)});
}

/* Frees the states of threads that exited without running end(). That happens when one of libc's
 * own threads is first seen during or after its destructors, for example while it frees another
 * thread's thread-local storage. */
static void reap(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        if (!thread->adopted_tid || sys(tgkill, process->pid, thread->adopted_tid, 0) != -ESRCH)
            continue;
        timers_stop(thread);
        recorders_flush(&thread->recorders);
        record_end(thread, 0, "");
        cores_thread_forget(thread);
        threads_release(thread);
    }
}

/* Starts measuring a thread that the runtime did not see being created. */
static void adopt(void) {
    ssrt_lock();
    if (!ssrt_self) {
        reap();
        struct thread *thread = threads_allocate();
        ssrt_self = &thread_ended;
        if (thread) {
            thread->adopted_tid = (int)sys(gettid);
            begin(thread);
        }
    }
    ssrt_unlock();
    register_destructor();
}

struct ssrt_recorder *ssrt_recorder_adopt(enum module_id module) {
    if (state_is_over() || !process_is_own())
        return NULL;
    adopt();
    return ssrt_self->of[module];
}

/* Ends the measurement of the calling thread. It is the key's destructor, so it runs however the
 * thread ends. `state` may be stale: a value set after a thread's destructors stays in its stack's
 * memory, and reaches the next thread that libc starts on that stack. */
static void end(void *state) {
    struct thread *thread = state;
    if (!thread || thread != thread_self() || !process_is_own())
        return;
    /* Wait for the last round of destructors, so that the program's own destructors are
     * measured. */
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS &&
        pthread_setspecific(key, thread) == 0)
        return;
    struct ssrt_timing timing = overhead_begin();
    ssrt_lock();
    for (int module = 0; module < MODULE_COUNT; module++)
        if (thread->recorders.of[module] && modules[module]->thread_end)
            modules[module]->thread_end(thread->recorders.of[module]);
    timers_stop(thread);
    if (!state_is_over()) {
        char name[16] = "";
        sys(prctl, PR_GET_NAME, name);
        recorders_flush(ssrt_self);
        record_end(thread, timing.start_ns, name);
        cores_thread_end(thread, timing.start_ns);
    }
    altstack_end(thread);
    ssrt_self = &thread_ended;
    threads_release(thread);
    ssrt_unlock();
    overhead_end(timing);
}

bool threads_start(void) {
    if (pthread_key_create(&key, end) != 0)
        return false;
    adopt();
    return true;
}

/* The child's thread keeps its private stacks, since it may be running on them. It gets new
 * recorders, because code that the fork interrupted may still be using the old ones. */
void threads_after_fork(void) {
    struct thread *thread = thread_self();
    all_threads = thread;
    free_threads = NULL;
    thread_count = stream_count = 0;
    overflow_after_fork();
    if (thread) {
        thread->next = NULL;
        thread->adopted_tid = 0;
        thread->recorders = (struct ssrt_recorders){0};
        /* A child inherits neither its parent's timers nor the mapped pages of its counters. */
        memset(thread->timers, 0, sizeof thread->timers);
        thread->overflow = (struct thread_overflow){0};
        memset(thread->rings, 0, sizeof thread->rings);
    }
    if (state_is_over())
        return;
    if (!thread) {
        adopt();
    } else if (add_recorders(thread)) {
        assign_number(thread);
        begin(thread);
    }
}

struct ssrt_thread_start ssrt_thread_begin(void *state) {
    struct thread *thread = state;
    struct ssrt_thread_start start = thread->start;
    struct ssrt_timing timing = overhead_begin();
    ssrt_lock();
    if (ssrt_self) /* a signal handler ran first, and has given the thread a state */
        threads_release(thread);
    else
        begin(thread);
    ssrt_unlock();
    register_destructor();
    overhead_end(timing);
    return start;
}
