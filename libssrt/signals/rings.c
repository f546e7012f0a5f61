#include "libssrt/signals/rings.h"

#include "libssrt/base/overhead.h"
#include "libssrt/base/process.h"
#include "libssrt/control/modules.h"
#include "libssrt/signals/overflow.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* A signal carries the number that its event's descriptor had in the helper thread. A sampler's
 * counter has the lowest number there, so a ring is given one from this on. */
enum { FIRST_DESCRIPTOR = 8 };

static enum module_id owner = MODULE_COUNT;

struct opening {
    const struct perf_event_attr *attributes;
    int tid;
    bool signals;
    long result; /* the ring's address, or -errno */
};

static size_t mapped_size(void) {
    return 2 * getauxval(AT_PAGESZ);
}

static void open_ring(void *argument) {
    struct opening *opening = argument;
    long first =
        sys(perf_event_open, opening->attributes, opening->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    long file = first < 0 ? first : sys(fcntl, first, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    if (first >= 0)
        sys(close, first);
    opening->result = file;
    if (file < 0)
        return;
    if (opening->signals)
        overflow_direct_signal(file, opening->tid);
    opening->result = sys(mmap, 0, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (opening->result >= 0)
        sys(ioctl, file, PERF_EVENT_IOC_ENABLE);
    sys(close, file);
}

static void close_ring(struct thread *thread, unsigned ring) {
    ssrt_unmap(__atomic_exchange_n(&thread->rings[ring], NULL, __ATOMIC_RELAXED), mapped_size());
}

int rings_open(struct thread *thread, enum module_id module, unsigned ring,
               const struct perf_event_attr *attributes, bool signals) {
    struct opening opening = {attributes, (int)sys(gettid), signals, 0};
    __atomic_store_n(&owner, module, __ATOMIC_RELAXED);
    close_ring(thread, ring);
    ssrt_in_helper_thread(open_ring, &opening);
    if (opening.result < 0)
        return (int)-opening.result;
    thread->rings[ring] = (void *)opening.result;
    return 0;
}

void rings_close(struct thread *thread) {
    for (unsigned ring = 0; ring < SSRT_RINGS; ring++)
        close_ring(thread, ring);
}

/* A child that the runtime did not see being made has the pointers, but not the mappings. */
struct perf_event_mmap_page *ssrt_ring(unsigned ring) {
    const struct thread *thread = thread_self();
    return thread && process->pid ? thread->rings[ring] : NULL;
}

void ssrt_ring_close(unsigned ring) {
    if (ssrt_ring(ring))
        close_ring(thread_self(), ring);
}

bool rings_sent(const siginfo_t *info) {
    return __atomic_load_n(&owner, __ATOMIC_RELAXED) != MODULE_COUNT &&
           info->si_fd >= FIRST_DESCRIPTOR;
}

void rings_deliver(struct thread *thread, const ucontext_t *context) {
    bool is_own = thread->is_in_own_call || overhead_is_own_code(arch_context_pc(context));
    enum module_id module = __atomic_load_n(&owner, __ATOMIC_RELAXED);
    modules[module]->ring_signal(thread->recorders.of[module], is_own ? NULL : context);
}
