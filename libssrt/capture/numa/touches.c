/* Tells first touches from other page faults, and counts their bytes by stack and node. */
#include "libssrt/capture/numa/numa.h"
#include "libssrt/capture/numa/pages.h"

#include <sys/uio.h>

enum { CHECKED_BYTES = 4096, KIB = 1024 };

/* About what a thread can touch in huge pages between two ticks. */
enum { UNSEEN_BYTES = 64 << 20 };

/* The signal comes before the faulting instruction runs again, so a new page still holds only
 * zeros. The page of any other minor fault has contents: it is a file's, a copy after a fork, or
 * one that NUMA balancing had protected. The kernel does the reading, which therefore cannot fault.
 */
static bool is_blank(const struct ssrt_recorder *recorder, uintptr_t address) {
    uint64_t words[CHECKED_BYTES / sizeof(uint64_t)], bits = 0;
    struct iovec to = {words, sizeof words};
    struct iovec from = {(void *)(address - address % sizeof words), sizeof words};
    long size = sys(process_vm_readv, recorder->pid, &to, 1, &from, 1, 0);
    for (size_t i = 0; size == sizeof words && i < sizeof words / sizeof *words; i++)
        bits |= words[i]; // NOLINT(clang-analyzer-core.uninitialized.Assign): the kernel wrote it
    return !bits;
}

void touches_count(struct ssrt_recorder *recorder, const struct touch *touch, uint64_t bytes,
                   uint64_t doubt) {
    uint64_t size = touch->fault.page_size, variance = (doubt / KIB) * (doubt / KIB);
    uint32_t node = touch->node;
    bool is_huge = size > numa_host.page_size;
    ssrt_count(recorder, FORMAT_TABLE_NUMA_TOUCHES, touch->stack.id,
               format_touches_key(node, touch->stack.end),
               (const uint64_t[]){1, bytes, is_huge ? bytes : 0, variance});
    recorder->events++;
    uintptr_t end = (touch->fault.address | (size - 1)) + 1;
    pages_add((struct page){touch->fault.address,
                            (uint64_t)recorder->log.stream << 32 | touch->stack.id, node, is_huge},
              end > bytes ? end - bytes : 0, end);
}

/* Huge pages that follow a stream may have begun unseen within it. */
static void count(struct ssrt_recorder *recorder, enum ring ring, const struct touch *touch,
                  uint64_t pages) {
    struct numa_thread *thread = numa_thread_of(recorder);
    uint64_t bytes = pages * touch->fault.page_size, doubt = 0;
    if (ring == RING_EVERY)
        thread->runs[RING_SPARSE] = thread->runs[RING_HUGE] = (struct runs){0};
    else
        doubt = runs_add(&thread->runs[ring], touch->stack.id, bytes);
    if (thread->has_streamed && touch->fault.page_size > numa_host.page_size)
        doubt += UNSEEN_BYTES;
    thread->has_streamed = false;
    touches_count(recorder, touch, bytes, doubt + thread->next_doubt);
    thread->next_doubt = 0;
}

static struct touch *known_touch(struct ssrt_recorder *recorder, uintptr_t pc) {
    return &numa_thread_of(recorder)->known_touches[pc % KNOWN_TOUCHES];
}

/* Judges a fault that had no signal by the signalled faults of the same instruction: the one before
 * it, and `next`. An array of huge pages nearly always has such faults, in the ordinary pages at
 * its two ends. `next` has only its pc if the signal was a tick. */
static struct touch judge_unsignalled(struct ssrt_recorder *recorder, struct fault fault,
                                      const struct touch *next, const ucontext_t *context,
                                      bool is_present) {
    const struct touch *before = known_touch(recorder, fault.pc);
    bool is_known = before->fault.pc == fault.pc, is_here = next->fault.pc == fault.pc;
    bool follows =
        is_known && fault.address - before->fault.address <= SPARSE_PERIOD * fault.page_size;
    if (is_here && next->fault.address && (!follows || next->fault.address >= fault.address))
        return (struct touch){fault, next->stack, .is_first = next->is_first};
    if (follows)
        return (struct touch){fault, before->stack, .is_first = before->is_first};
    if (!(is_known ? before->is_first : is_present && !numa_host.record.balancing))
        return (struct touch){.fault = fault};
    struct ssrt_stack stack =
        is_here ? ssrt_stack_of_context(recorder, context)
                : (struct ssrt_stack){ssrt_stack_of_pc(recorder, fault.pc), FORMAT_STACK_BROKEN};
    return (struct touch){fault, stack, .is_first = true};
}

/* A page that has been freed since is taken to have been on the thread's own node. */
static void record_huge_pages(struct ssrt_recorder *recorder, const struct touch *next,
                              const ucontext_t *context, uint64_t now) {
    for (struct fault fault; faults_next(RING_HUGE, &fault);) {
        if (fault.page_size <= numa_host.page_size || ssrt_ring(RING_EVERY) ||
            !ssrt_ready(recorder, now)) {
            runs_skip(&numa_thread_of(recorder)->runs[RING_HUGE]);
            continue;
        }
        int node = numa_node_of(fault.address);
        struct touch touch = judge_unsignalled(recorder, fault, next, context, node >= 0);
        touch.node = node < 0 ? numa_node_here() : (uint32_t)node;
        numa_thread_of(recorder)->fast_ticks = 0;
        if (touch.is_first)
            count(recorder, RING_HUGE, &touch, HUGE_PERIOD);
    }
}

/* Reading an untouched page maps the kernel's shared page of zeros, which has no node. */
static void examine(struct ssrt_recorder *recorder, enum ring ring, struct touch *touch,
                    const ucontext_t *context, uint64_t now) {
    int node = numa_node_of(touch->fault.address);
    touch->is_first =
        node >= 0 && is_blank(recorder, touch->fault.address) && ssrt_ready(recorder, now);
    if (touch->is_first)
        touch->stack = ssrt_stack_of_context(recorder, context);
    struct numa_thread *thread = numa_thread_of(recorder);
    touch->node = (uint32_t)node;
    if (touch->is_first && ring == RING_EVERY)
        count(recorder, ring, touch, 1);
    else if (touch->is_first && touch->fault.page_size <= numa_host.page_size)
        count(recorder, ring, touch, thread->is_streaming ? STREAM_PERIOD : SPARSE_PERIOD);
    else
        runs_skip(&thread->runs[RING_SPARSE]);
}

/* The rings also have the faults that the runtime's handlers caused. Those are at other
 * instructions than the interrupted one. */
void touches_record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now) {
    enum ring ring = ssrt_ring(RING_EVERY) ? RING_EVERY : RING_SPARSE;
    struct touch touch = {.fault.pc = context ? arch_context_pc(context) : 0};
    struct fault fault;
    while (faults_next(ring, &fault))
        if (fault.pc == touch.fault.pc)
            touch.fault = fault;
    while (faults_next(RING_SPARSE, &fault))
        continue;
    if (touch.fault.address)
        examine(recorder, ring, &touch, context, now);
    record_huge_pages(recorder, &touch, context, now);
    if (!touch.fault.address)
        return;
    struct numa_thread *thread = numa_thread_of(recorder);
    follow_note_sample(thread, &touch);
    thread->latest = *known_touch(recorder, touch.fault.pc) = touch;
    faults_note_signal(thread);
}

/* On average, half a period has passed since the last sample. */
void touches_end_stream(struct ssrt_recorder *recorder, uint64_t now) {
    struct numa_thread *thread = numa_thread_of(recorder);
    if (!thread->is_streaming)
        return;
    thread->runs[RING_SPARSE] = (struct runs){0};
    if (thread->latest.is_first && ssrt_ready(recorder, now))
        count(recorder, RING_SPARSE, &thread->latest, STREAM_PERIOD / 2);
    thread->has_streamed = true;
    faults_end_stream(thread);
}
