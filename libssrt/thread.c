#include "libssrt/thread.h"

#include "libssrt/altstack.h"
#include "libssrt/clock.h"
#include "libssrt/experiment.h"
#include "libssrt/log.h"
#include "libssrt/modules.h"
#include "libssrt/overflow.h"
#include "libssrt/process.h"
#include "libssrt/pulse.h"
#include "libssrt/table.h"
#include "libssrt/timer.h"
#include "libssrt/trace.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

/* Address space only: a sample touches a few pages of each. */
enum { WORK_STACK_SIZE = 64 << 10, SIGNAL_STACK_SIZE = 128 << 10 };

SSRT_THREAD_LOCAL struct ssrt_recorders *ssrt_self;

/* What an ended thread points to, so that its last destructors do not take it on again. */
static struct ssrt_recorders ended;

static struct thread *all_threads, *free_threads;
static uint32_t thread_count, stream_count;
static pthread_key_t key;

struct thread *thread_self(void) {
    return ssrt_self == &ended ? NULL : (struct thread *)ssrt_self;
}

static bool add_recorders(struct thread *thread) {
    for (int module = 0; module < MODULE_COUNT; module++) {
        if (!modules[module] || thread->recorders.of[module])
            continue;
        struct ssrt_recorder *recorder = ssrt_map(sizeof *recorder + modules[module]->thread_size);
        if (!recorder)
            return false;
        recorder->live = &process->live;
        recorder->pid = process->pid;
        recorder->log.stream = ++stream_count;
        tables_start(recorder);
        thread->recorders.of[module] = recorder;
    }
    return true;
}

/* One mapping: the work stack and the signal stack, each above a guard page, and the structure. */
static struct thread *make_thread(void) {
    size_t page = getauxval(AT_PAGESZ);
    char *memory = ssrt_map(2 * page + WORK_STACK_SIZE + SIGNAL_STACK_SIZE + sizeof(struct thread));
    if (!memory)
        return NULL;
    sys(mprotect, memory, page, PROT_NONE);
    char *signal_stack = memory + 2 * page + WORK_STACK_SIZE;
    sys(mprotect, signal_stack - page, page, PROT_NONE);
    struct thread *thread = (struct thread *)(signal_stack + SIGNAL_STACK_SIZE);
    thread->work_stack = memory + page;
    thread->signal_stack = (stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE};
    thread->next = all_threads;
    return all_threads = thread;
}

static void give_back(struct thread *thread) {
    ssrt_lock();
    thread->adopted_tid = 0;
    thread->disarmed_stack = (stack_t){0};
    thread->next_free = free_threads;
    free_threads = thread;
    ssrt_unlock();
}

/* The creator does this: the new thread may not run until much later. */
static void enrol(struct thread *thread) {
    thread->number = thread_count++;
    thread->created_ticks = ssrt_ticks();
}

static struct thread *take(void) {
    ssrt_lock();
    struct thread *thread = free_threads ? free_threads : make_thread();
    if (thread)
        free_threads = thread->next_free;
    if (thread && !add_recorders(thread)) {
        give_back(thread);
        thread = NULL;
    }
    if (thread)
        enrol(thread);
    else
        ssrt_warn("out of memory: some threads are not measured");
    ssrt_unlock();
    return thread;
}

/* Under the lock, so that no signal finds the thread half made. */
static void begin(struct thread *thread) {
    ssrt_self = &thread->recorders;
    thread->destructor_rounds = 0;
    altstack_begin(thread);
    ssrt_record_for_process(
        FORMAT_RECORD_THREAD,
        &(struct format_thread_record){thread->number, (uint64_t)sys(gettid),
                                       ssrt_ticks_since_start(thread->created_ticks)});
    for (int module = 0; module < MODULE_COUNT; module++) {
        struct ssrt_recorder *recorder = thread->recorders.of[module];
        if (!recorder)
            continue;
        recorder->epoch = UINT64_MAX;
        recorder->thread = thread->number;
        if (experiment_settings.experiments[module]->traits & EXPERIMENT_TRACES)
            trace_thread_start(recorder);
        if (modules[module]->thread_start)
            modules[module]->thread_start(recorder);
    }
    if (pulse_tick_ns())
        timer_start(thread, THREAD_PULSE_TIMER, pulse_tick_ns());
    ssrt_timer_reclaim_signal();
}

/* Not under the lock: for a key past the first 32, this allocates. */
static void await_end(void) {
    pthread_setspecific(key, thread_self());
}

static void flush(struct ssrt_recorders *recorders) {
    for (int module = 0; recorders && module < MODULE_COUNT; module++)
        if (recorders->of[module])
            tables_flush(recorders->of[module]);
}

static void record_end(const struct thread *thread, uint64_t cpu_ns, const char *name) {
    ssrt_record_for_process(FORMAT_RECORD_THREAD_END,
                            &(struct format_thread_end_record){thread->number,
                                                               ssrt_ticks_since_start(ssrt_ticks()),
                                                               cpu_ns, format_text_of(name)});
}

/* One of libc's own threads may first be seen among or after its destructors, as when it frees
 * another's thread-local storage. It then never comes to end(). */
static void reap(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        if (!thread->adopted_tid || sys(tgkill, process->pid, thread->adopted_tid, 0) != -ESRCH)
            continue;
        timers_stop(thread);
        flush(&thread->recorders);
        record_end(thread, 0, "");
        give_back(thread);
    }
}

static void adopt(void) {
    ssrt_lock();
    if (!ssrt_self) {
        reap();
        struct thread *thread = take();
        ssrt_self = &ended;
        if (thread) {
            thread->adopted_tid = (int)sys(gettid);
            begin(thread);
        }
    }
    ssrt_unlock();
    await_end();
}

struct ssrt_recorder *ssrt_recorder_adopt(enum module_id module) {
    if (experiment_is_over() || !process_is_own())
        return NULL;
    adopt();
    return ssrt_self->of[module];
}

void thread_flush(void) {
    flush(ssrt_self);
}

/* The key's destructor, which runs however the thread ends. A value that was set after a thread's
 * destructors stays in its stack's memory, and reaches the next thread that libc starts there. */
static void end(void *state) {
    struct thread *thread = state;
    if (!thread || thread != thread_self() || !process_is_own())
        return;
    /* Going last keeps the program's own destructors in the measurement. */
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS &&
        pthread_setspecific(key, thread) == 0)
        return;
    ssrt_lock();
    timers_stop(thread);
    for (int module = 0; module < MODULE_COUNT; module++)
        if (thread->recorders.of[module] && modules[module]->thread_end)
            modules[module]->thread_end(thread->recorders.of[module]);
    if (!experiment_is_over()) {
        char name[16] = "";
        sys(prctl, PR_GET_NAME, name);
        thread_flush();
        record_end(thread, clock_read_ns(CLOCK_THREAD_CPUTIME_ID), name);
    }
    altstack_end(thread);
    ssrt_self = &ended;
    give_back(thread);
    ssrt_unlock();
}

bool threads_start(void) {
    if (pthread_key_create(&key, end) != 0)
        return false;
    adopt();
    return true;
}

/* The thread keeps its stacks, which it may be running on. Its old recorders are left to whatever
 * the fork interrupted. */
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
        /* A child has neither its parent's timers nor its counters' pages. */
        memset(thread->timers, 0, sizeof thread->timers);
        thread->overflow = (struct thread_overflow){0};
    }
    if (experiment_is_over())
        return;
    if (!thread) {
        adopt();
    } else if (add_recorders(thread)) {
        enrol(thread);
        begin(thread);
    }
}

void *ssrt_thread_reserve(struct ssrt_thread_start start) {
    ssrt_start();
    struct thread *thread = experiment_is_over() ? NULL : take();
    if (thread)
        thread->start = start;
    return thread;
}

void ssrt_thread_created(void *state, bool succeeded) {
    if (state && !succeeded)
        give_back(state);
    ssrt_timer_reclaim_signal();
}

struct ssrt_thread_start ssrt_thread_begin(void *state) {
    struct thread *thread = state;
    struct ssrt_thread_start start = thread->start;
    ssrt_lock();
    if (ssrt_self) /* a signal handler came first, and recorded something */
        give_back(thread);
    else
        begin(thread);
    ssrt_unlock();
    await_end();
    return start;
}

void thread_switch_to_work_stack(void (*function)(void *), void *argument) {
    const struct thread *thread = thread_self();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (thread && here - (uintptr_t)thread->work_stack >= WORK_STACK_SIZE)
        arch_call_on_stack(function, argument, thread->work_stack + WORK_STACK_SIZE);
    else
        function(argument);
}

void thread_run_on_work_stack(void (*function)(void *), void *argument) {
    const struct thread *thread = thread_self();
    if (thread &&
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)thread->work_stack < WORK_STACK_SIZE) {
        function(argument);
        return;
    }
    uint64_t all = UINT64_MAX, mask = 0;
    sys(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    thread_switch_to_work_stack(function, argument);
    sys(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}

void threads_seal(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        for (int module = 0; module < MODULE_COUNT; module++)
            if (thread->recorders.of[module]) {
                log_seal(&thread->recorders.of[module]->log);
                log_seal(&thread->recorders.of[module]->trace_log);
            }
}

uint64_t threads_count_events(enum module_id module) {
    uint64_t events = 0;
    for (const struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->recorders.of[module])
            events += __atomic_load_n(&thread->recorders.of[module]->events, __ATOMIC_RELAXED);
    return events;
}
