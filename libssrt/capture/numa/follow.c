/* Follows a thread that fills one array page after page, with no event open. Every fault costs more
 * while the kernel counts faults at all. But the array itself shows how far the thread has come, so
 * each tick counts the pages that it has gained.
 *
 * Following should end shortly before the untouched memory does. If it ends in any other way, some
 * faults were not those of the followed line. So each such end makes it harder to start again. */
#include "libssrt/capture/numa/numa.h"

/* How many other faults, such as the runtime's own, may come between two samples, and in all the
 * time that a thread is followed. */
enum { STRAY_FAULTS = 32 };

/* The untouched memory ahead must last for TICKS_AHEAD ticks. Following saves more than opening the
 * events again costs only after BREAK_EVEN_TICKS. */
enum { TICKS_AHEAD = 2, BREAK_EVEN_TICKS = 3 };

enum { BLIND_TICKS = 3 }; /* see seems_at_work() */

/* It starts after so many samples in order, plus a delay of up to DELAY_MAX more. */
enum { IN_ORDER_MIN = 2, DELAY_MAX = 255 };

/* Counts the pages after the thread's latest that are all present, or all absent, up to `most`. */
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

static bool has_room_ahead(struct numa_thread *thread) {
    thread->follow.tick_faults = thread->tick_faults;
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
    if (follow->in_order < IN_ORDER_MIN + follow->delay || !has_room_ahead(thread))
        return;
    ssrt_ring_close(RING_SPARSE);
    follow->is_on = true;
    follow->in_order = follow->ticks = follow->blind = 0;
    follow->strays = 0;
    follow->faults = numa_faults();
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

static void stop(struct numa_thread *thread, bool as_foreseen) {
    struct follow *follow = &thread->follow;
    follow->is_on = false;
    follow->delay = as_foreseen && follow->ticks >= BREAK_EVEN_TICKS
                        ? follow->delay / 2
                        : (4 * follow->delay + 3) & DELAY_MAX;
    thread->runs[RING_SPARSE] = (struct runs){0};
    faults_resume(thread, as_foreseen);
}

/* Ends following where another line may have been at work since the last tick. `faults` also has
 * those that the kernel took, as in read(), so it is cut to what the followed line can have had.
 * Faults outside the array are lost, and widen the error of the next sample. */
static void stop_early(struct ssrt_recorder *recorder, uint64_t faults, bool is_counted) {
    struct numa_thread *thread = numa_thread_of(recorder);
    uint64_t most = thread->follow.tick_faults + STREAM_PERIOD, size = numa_host.page_size;
    faults = faults < most ? faults : most;
    bool is_freed = numa_node_of(thread->latest.fault.address) < 0;
    uint64_t pages = is_freed ? faults : pages_ahead(thread, faults, true);
    advance(recorder, pages, is_counted, pages * size / 2);
    thread->next_doubt = faults * size / 2;
    stop(thread, false);
}

/* A tick that interrupts a fault shows whether the followed line is still at work. One that comes
 * between two faults shows nothing, which is allowed for BLIND_TICKS in a row. */
static bool seems_at_work(struct ssrt_recorder *recorder, const ucontext_t *context) {
    struct numa_thread *thread = numa_thread_of(recorder);
    if (arch_context_pc(context) != thread->latest.fault.pc)
        return !arch_context_may_be_at_fault(context) && ++thread->follow.blind <= BLIND_TICKS;
    thread->follow.blind = 0;
    return ssrt_stack_of_context(recorder, context).id == thread->latest.stack.id;
}

void follow_record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now) {
    struct numa_thread *thread = numa_thread_of(recorder);
    struct follow *follow = &thread->follow;
    uint64_t faults = numa_faults() - follow->faults;
    follow->faults += faults;
    /* The first tick may have been pending already when following began. */
    if (!follow->ticks++ && !faults && context)
        return;
    bool is_ready = ssrt_ready(recorder, now);
    bool goes_on = is_ready && context && seems_at_work(recorder, context);
    uint64_t pages = goes_on ? pages_ahead(thread, faults, true) : 0;
    follow->strays += faults - pages;
    if (!pages || follow->strays > STRAY_FAULTS) {
        stop_early(recorder, faults, is_ready);
        return;
    }
    advance(recorder, pages, true, follow->blind ? pages * numa_host.page_size / 2 : 0);
    if (!has_room_ahead(thread))
        stop(thread, true);
}
