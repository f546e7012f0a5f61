/* Follows a thread that fills one array page after page, with no event open. Every fault costs more
 * while the kernel counts faults at all. But the array itself shows how far the thread has come, so
 * each tick counts the pages that it has gained. */
#include "libssrt/capture/numa/numa.h"

/* How many other faults, such as the runtime's own, may come between two samples. */
enum { STRAY_FAULTS = 32 };

/* The untouched memory ahead must last for TICKS_AHEAD ticks. Opening the events again is worth it
 * only after about PAYING_TICKS, so a shorter spell makes the next one start later. */
enum { TICKS_AHEAD = 2, PAYING_TICKS = 3, DELAY_MAX = 255 };

/* Counts the pages after the latest sample that are all present, or all absent, up to `most`. */
static uint64_t pages_ahead(const struct numa_thread *thread, uint64_t most, bool are_present) {
    uint64_t size = numa_host.page_size, count = 0;
    uintptr_t start = (thread->latest.fault.address | (size - 1)) + 1;
    unsigned char flags[STREAM_PERIOD] = {0};
    while (count < most) {
        uint64_t some = most - count < sizeof flags ? most - count : sizeof flags;
        if (sys(mincore, start + count * size, some * size, flags) < 0)
            break;
        for (uint64_t i = 0; i < some; i++, count++)
            if ((flags[i] & 1) != are_present)
                return count;
    }
    return count;
}

static bool has_room_ahead(const struct numa_thread *thread) {
    uint64_t pages = TICKS_AHEAD * thread->tick_faults + STREAM_PERIOD;
    return pages_ahead(thread, pages, false) == pages;
}

void follow_note_sample(struct numa_thread *thread, const struct touch *touch) {
    const struct touch *before = &thread->latest;
    uint64_t pages = (touch->fault.address - before->fault.address) / numa_host.page_size;
    bool is_in_order = touch->is_first && before->is_first && touch->stack.id == before->stack.id &&
                       STREAM_PERIOD - pages <= STRAY_FAULTS;
    thread->follow.in_order = is_in_order ? thread->follow.in_order + 1 : 0;
}

void follow_try(struct numa_thread *thread) {
    struct follow *follow = &thread->follow;
    if (follow->in_order <= follow->delay || !has_room_ahead(thread))
        return;
    ssrt_ring_close(RING_SPARSE);
    *follow = (struct follow){.is_on = true, .delay = follow->delay, .faults = numa_faults()};
}

/* The pages are counted in parts, because uses.c needs a sampled page every few MiB. */
static void advance(struct ssrt_recorder *recorder, uint64_t pages, bool is_counted,
                    uint64_t doubt) {
    struct numa_thread *thread = numa_thread_of(recorder);
    for (uint64_t some; pages; pages -= some, doubt = 0) {
        some = pages < STREAM_PERIOD ? pages : STREAM_PERIOD;
        thread->latest.fault.address += some * numa_host.page_size;
        int node = numa_node_of(thread->latest.fault.address);
        thread->latest.node = node < 0 ? thread->latest.node : (uint32_t)node;
        thread->samples++;
        if (is_counted)
            touches_count(recorder, &thread->latest, some * numa_host.page_size, doubt);
    }
}

static void stop(struct numa_thread *thread) {
    struct follow *follow = &thread->follow;
    follow->is_on = false;
    follow->delay = follow->ticks < PAYING_TICKS ? (2 * follow->delay + 1) & DELAY_MAX : 0;
    thread->runs[RING_SPARSE] = (struct runs){0};
}

/* A tick nearly always interrupts a fault, and so shows whether the same line is still at work. If
 * it is not, another line may have gone on where the array ends, or may have had faults elsewhere.
 * The next sample is the best guess at that line. */
void follow_record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now) {
    struct numa_thread *thread = numa_thread_of(recorder);
    struct follow *follow = &thread->follow;
    uint64_t faults = numa_faults() - follow->faults;
    follow->faults += faults;
    follow->ticks++;
    bool is_freed = numa_node_of(thread->latest.fault.address) < 0;
    uint64_t pages = is_freed ? faults : pages_ahead(thread, faults, true);
    bool is_ready = ssrt_ready(recorder, now);
    bool goes_on = is_ready && !is_freed && pages && faults - pages <= STRAY_FAULTS && context &&
                   arch_context_pc(context) == thread->latest.fault.pc &&
                   ssrt_stack_of_context(recorder, context).id == thread->latest.stack.id;
    advance(recorder, pages, is_ready, goes_on ? 0 : pages * numa_host.page_size / 2);
    if (goes_on && has_room_ahead(thread))
        return;
    stop(thread);
    if (!goes_on)
        thread->unsampled = (struct unsampled){(faults - pages) * numa_host.page_size,
                                               faults * numa_host.page_size / 2};
    faults_resume(thread, goes_on);
}
