/* Opens and reads a thread's page-fault events, and decides which of them are open.
 *
 * A signal costs several times what an ordinary fault does. So a thread has a credit, which its CPU
 * time earns and each signal spends, and it gets a signal for every fault only while that lasts.
 * Each open event also makes a fault 2% slower, so a thread that streams has only one, or none. */
#include "libssrt/capture/numa/numa.h"

#include <errno.h>

/* PERF_SAMPLE_DATA_PAGE_SIZE, which older headers lack. */
enum { SAMPLE_PAGE_SIZE = 1 << 22 };

/* The unit is one signal. */
enum { CREDIT_MAX = 256, CREDIT_PER_TICK = 2, CREDIT_PER_THREAD = 64, CREDIT_TO_OPEN = 64 };

/* A thread streams after FAST_TICKS ticks that each had FAST_SAMPLES samples. */
enum { FAST_SAMPLES = 4, FAST_TICKS = 2, PATIENCE_MAX = 256 };

static bool has_opened, lacks_page_sizes;

/* A minor fault is counted once it is served, so the page is there when its signal arrives. */
static const char *open_ring(enum ring ring, uint64_t period) {
    struct perf_event_attr attributes = counter_attributes(&counter_minor_faults, period);
    attributes.sample_type =
        PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | (lacks_page_sizes ? 0 : SAMPLE_PAGE_SIZE);
    return ssrt_ring_open(MODULE_NUMA, ring, &attributes, ring != RING_HUGE);
}

static void earn(struct numa_thread *thread, int amount) {
    thread->credit = thread->credit + amount < CREDIT_MAX ? thread->credit + amount : CREDIT_MAX;
}

static void warn_of(const char *cause) {
    if (cause)
        ssrt_warn("some threads' first touches are missing: cannot sample page faults (see "
                  "kernel.perf_event_paranoid and ulimit -l): ",
                  cause);
}

static void open_usual_rings(struct numa_thread *thread) {
    thread->is_streaming = false;
    thread->fast_ticks = 0;
    const char *cause = open_ring(RING_SPARSE, SPARSE_PERIOD);
    if (cause && !has_opened) {
        lacks_page_sizes = true;
        if (!open_ring(RING_SPARSE, SPARSE_PERIOD)) {
            cause = NULL;
            ssrt_note("a huge page counts as an ordinary one, since the kernel gives the size of "
                      "a page only from Linux 5.11");
        }
    }
    has_opened |= !cause;
    if (!cause && !lacks_page_sizes)
        cause = open_ring(RING_HUGE, HUGE_PERIOD);
    warn_of(cause);
}

void faults_start(struct numa_thread *thread) {
    earn(thread, has_opened ? CREDIT_PER_THREAD : CREDIT_MAX);
    open_usual_rings(thread);
    if (ssrt_ring(RING_SPARSE))
        open_ring(RING_EVERY, 1);
}

/* The ring's data is the one page after its header. */
static uint64_t word_at(const struct perf_event_mmap_page *ring, uint64_t position, size_t index) {
    const char *data = (const char *)ring + numa_host.page_size;
    return *(const uint64_t *)(data +
                               ((position + index * sizeof(uint64_t)) & (numa_host.page_size - 1)));
}

bool faults_next(enum ring index, struct fault *fault) {
    struct perf_event_mmap_page *ring = ssrt_ring(index);
    while (ring && ring->data_tail != __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
        uint64_t at = ring->data_tail;
        union {
            uint64_t word;
            struct perf_event_header fields;
        } header = {word_at(ring, at, 0)};
        uint64_t size = lacks_page_sizes ? 0 : word_at(ring, at, 3);
        *fault =
            (struct fault){word_at(ring, at, 1), word_at(ring, at, 2), size ?: numa_host.page_size};
        __atomic_store_n(&ring->data_tail, at + header.fields.size, __ATOMIC_RELEASE);
        if (header.fields.type == PERF_RECORD_SAMPLE)
            return true;
    }
    return false;
}

/* The rings may have been closed for an exec. */
void faults_end_stream(struct numa_thread *thread) {
    if (ssrt_ring(RING_SPARSE))
        open_usual_rings(thread);
}

static void start_stream(struct numa_thread *thread) {
    thread->is_streaming = true;
    thread->streamed = 0;
    ssrt_ring_close(RING_HUGE);
    warn_of(open_ring(RING_SPARSE, STREAM_PERIOD));
}

void faults_resume(struct numa_thread *thread, bool is_streaming) {
    if (is_streaming)
        warn_of(open_ring(RING_SPARSE, STREAM_PERIOD));
    else
        open_usual_rings(thread);
}

/* A stream misses huge pages. So it ends where the untouched memory ahead does, since the next
 * array may have some. That is too costly for many arrays in a row, so each such end makes the next
 * stream last longer. With much untouched memory ahead, follow.c may take over. */
static void check_stream(struct numa_thread *thread) {
    const struct fault *fault = &thread->latest.fault;
    thread->has_streamed = true;
    if (fault->page_size > numa_host.page_size) {
        faults_end_stream(thread);
    } else if (thread->streamed++ >= thread->patience &&
               numa_node_of(fault->address + STREAM_PERIOD * numa_host.page_size) != -ENOENT) {
        thread->patience += thread->patience < PATIENCE_MAX ? 3 * thread->patience + 1 : 0;
        thread->has_streamed = false;
        faults_end_stream(thread);
    } else if (ssrt_ring(RING_SPARSE)) {
        follow_try(thread);
    }
}

/* Periods change at a signal, since no fault is unaccounted for then. */
void faults_note_signal(struct numa_thread *thread) {
    if (ssrt_ring(RING_EVERY)) {
        if (--thread->credit <= 0)
            ssrt_ring_close(RING_EVERY);
        return;
    }
    thread->samples++;
    if (thread->is_streaming)
        check_stream(thread);
    else if (thread->fast_ticks >= FAST_TICKS && ssrt_ring(RING_SPARSE))
        start_stream(thread);
}

/* While faults come fast, the credit would be gone at once, and so is kept for later. */
void faults_tick(struct numa_thread *thread) {
    bool is_quiet = !thread->samples;
    thread->fast_ticks = thread->samples >= FAST_SAMPLES ? thread->fast_ticks + 1 : 0;
    thread->samples = 0;
    if (!is_quiet)
        return;
    earn(thread, CREDIT_PER_TICK);
    if (thread->credit >= CREDIT_TO_OPEN && ssrt_ring(RING_SPARSE) && !ssrt_ring(RING_EVERY))
        open_ring(RING_EVERY, 1);
}
