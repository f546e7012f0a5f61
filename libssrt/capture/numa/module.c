/* The numa experiment samples first touches of pages, and the memory that each thread works on. */
#include "libssrt/capture/numa/numa.h"
#include "libssrt/capture/numa/pages.h"
#include "settings/ranks.h"

#include <fcntl.h>
#include <sys/auxv.h>

enum { TICK_NS = 4000000 };

struct numa_host numa_host;

static void read_line(const char *path, char *text, size_t size) {
    long file = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : sys(read, file, text, size - 1);
    text[length > 0 ? length - 1 : 0] = '\0';
    if (file >= 0)
        sys(close, file);
}

/* The kernel lists nodes as users list ranks: 0-3,8. */
static void read_host(void *unused) {
    (void)unused;
    char text[1024];
    read_line("/sys/devices/system/node/has_memory", text, sizeof text);
    const char *list = text;
    for (uint64_t first, last; ranks_next(&list, &first, &last);)
        numa_host.record.nodes += last - first + 1;
    read_line("/proc/sys/kernel/numa_balancing", text, sizeof text);
    numa_host.record.balancing = numa_host.record.nodes > 1 && *text && *text != '0';
}

static void describe(void) {
    ssrt_record_for_process(FORMAT_RECORD_NUMA, &numa_host.record);
}

static bool start(const struct settings *settings) {
    (void)settings;
    numa_host.page_size = getauxval(AT_PAGESZ);
    if (sys(move_pages, 0, 0, NULL, NULL, NULL, 0) < 0) {
        ssrt_warn("the numa experiment needs the system call move_pages; ssrun -list says why it "
                  "fails here");
        return false;
    }
    if (!pages_start()) {
        ssrt_warn("out of memory: the numa experiment is left out");
        return false;
    }
    ssrt_in_helper_thread(read_host, NULL);
    ssrt_stacks_prepare();
    describe();
    return true;
}

static void after_fork(void) {
    pages_forget_all();
    describe();
}

static void thread_start(struct ssrt_recorder *recorder) {
    struct numa_thread *thread = numa_thread_of(recorder);
    *thread = (struct numa_thread){.credit = thread->credit, .random = recorder->thread};
    faults_start(thread);
    ssrt_timer_start(MODULE_NUMA, TICK_NS);
}

/* Recording may bring about a periodic caliper point, and so call this again. */
static void record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now,
                   bool ends_stream) {
    struct numa_thread *thread = numa_thread_of(recorder);
    if (thread->is_busy)
        return;
    thread->is_busy = true;
    unsigned samples = thread->samples;
    if (thread->follow.is_on) {
        follow_record(recorder, context, now);
    } else {
        touches_record(recorder, context, now);
        if (ends_stream && thread->samples == samples)
            touches_end_stream(recorder, now);
    }
    thread->is_busy = false;
}

static void on_fault(struct ssrt_recorder *recorder, const ucontext_t *context) {
    record(recorder, context, ssrt_ticks(), false);
}

static void tick(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods) {
    (void)periods;
    struct numa_thread *thread = numa_thread_of(recorder);
    uint64_t now = ssrt_ticks();
    thread->tick_faults = numa_faults() - thread->faults;
    thread->faults += thread->tick_faults;
    record(recorder, context, now, !thread->samples);
    if (ssrt_ready(recorder, now))
        uses_record(recorder, context);
    faults_tick(thread);
}

static struct ssrt_recorder *own_recorder(void) {
    return ssrt_self ? ssrt_self->of[MODULE_NUMA] : NULL;
}

static void thread_end(struct ssrt_recorder *recorder) {
    record(recorder, NULL, 0, true);
}

static void boundary(const struct format_anchor *at) {
    (void)at;
    if (own_recorder())
        record(own_recorder(), NULL, 0, true);
}

/* The runtime has closed the thread's rings for the exec. If the thread is still followed, that is
 * stopped here, and the rings that this opens are closed too. A child of vfork has none of its own.
 */
static void exec(bool has_failed) {
    struct ssrt_recorder *recorder = own_recorder();
    if (!recorder || recorder->pid != sys(getpid))
        return;
    ssrt_lock();
    if (has_failed) {
        faults_start(numa_thread_of(recorder));
    } else {
        record(recorder, NULL, 0, true);
        for (unsigned ring = 0; ring <= RING_EVERY; ring++)
            ssrt_ring_close(ring);
    }
    ssrt_unlock();
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_numa = {.thread_size = sizeof(struct numa_thread),
                                                          .start = start,
                                                          .after_fork = after_fork,
                                                          .thread_start = thread_start,
                                                          .thread_end = thread_end,
                                                          .tick = tick,
                                                          .ring_signal = on_fault,
                                                          .boundary = boundary,
                                                          .exec = exec};
