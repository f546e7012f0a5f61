#include "libssrt/signals/overflow.h"

#include "libssrt/control/modules.h"
#include "libssrt/sdk/signals.h"
#include "libssrt/signals/timer_signal.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* Every CHECK_EVERY overflows, the handler checks whether the next one is already pending.
 * STORM_CHECKS such results in a row mean that overflows come faster than they are handled. */
enum { CHECK_EVERY = 64, STORM_CHECKS = 16 };

/* Only one module samples, and it gives every thread the same counter. */
static enum module_id sampler;
static struct counter counter;
static uint64_t period;

/* Whether this thread has ever had a counter. It is not part of the thread's state, because a SIGIO
 * may still be pending after the counter has stopped. */
static SSRT_THREAD_LOCAL bool has_counted;

struct opening {
    struct thread *thread;
    int tid, error;
};

void overflow_direct_signal(long file, int tid) {
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    sys(fcntl, file, F_SETOWN_EX, &owner);
    sys(fcntl, file, F_SETSIG, TIMER_SIGNAL);
    sys(fcntl, file, F_SETFL, O_ASYNC);
    has_counted = true;
}

/* Opens and enables one event. Returns the address of its mapped page, or -errno. */
static long open_event(const struct counter_event *event, int tid) {
    struct perf_event_attr attributes = counter_attributes(event, period);
    long file = sys(perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return file;
    overflow_direct_signal(file, tid);
    long page = sys(mmap, 0, getauxval(AT_PAGESZ), PROT_READ, MAP_SHARED, file, 0);
    if (page >= 0)
        sys(ioctl, file, PERF_EVENT_IOC_ENABLE);
    sys(close, file);
    return page;
}

static void open_all(void *argument) {
    struct opening *opening = argument;
    for (unsigned i = 0; i < counter.count && !opening->error; i++) {
        long page = open_event(&counter.events[i], opening->tid);
        if (page < 0)
            opening->error = (int)-page;
        else
            opening->thread->overflow.pages[i] = (void *)page;
    }
}

void overflow_configure(enum module_id module, const struct counter *events, uint64_t every) {
    sampler = module;
    counter = *events;
    period = every;
}

int overflow_start(struct thread *thread) {
    struct opening opening = {thread, (int)sys(gettid), 0};
    ssrt_in_helper_thread(open_all, &opening);
    if (opening.error)
        overflow_stop(thread);
    thread->overflow.is_wanted = !opening.error;
    return opening.error;
}

void overflow_stop(struct thread *thread) {
    for (unsigned i = 0; i < COUNTER_EVENTS_MAX; i++)
        ssrt_unmap(__atomic_exchange_n(&thread->overflow.pages[i], NULL, __ATOMIC_RELAXED),
                   getauxval(AT_PAGESZ));
}

void overflow_after_fork(void) {
    has_counted = false;
}

/* Stops a counter that overflows too often. Taking a sample causes events too, so with a small
 * period the program might never run again. */
static void check_for_storm(struct thread *thread) {
    uint64_t pending = 0;
    sys(rt_sigpending, &pending, sizeof pending);
    thread->overflow.backlogs =
        pending & signal_bit(TIMER_SIGNAL) ? thread->overflow.backlogs + 1 : 0;
    if (thread->overflow.backlogs < STORM_CHECKS)
        return;
    overflow_stop(thread);
    thread->overflow.is_wanted = false;
    ssrt_warn("overflows came faster than they could be taken, so a thread is no longer sampled; "
              "give a larger overflow value or interval");
}

void overflow_deliver(struct thread *thread, const ucontext_t *context) {
    if (!thread->overflow.is_wanted)
        return;
    modules[sampler]->overflow(thread->recorders.of[sampler], context);
    if (++thread->overflow.signals % CHECK_EVERY == 0)
        check_for_storm(thread);
}

bool overflow_was_dropped(int signal, const siginfo_t *info) {
    if (signal != SIGIO || info->si_code != SI_KERNEL || !has_counted)
        return false;
    ssrt_warn("samples were lost, because too many signals were pending (see ulimit -i)");
    return true;
}
