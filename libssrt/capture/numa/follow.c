/* Follows a thread that fills one array page after page, with no event open. Every fault costs more
 * while the kernel counts faults at all. But the array itself shows how far the thread has come, so
 * each tick counts the pages that it has gained.
 *
 * No event would see where the thread goes next, so following ends shortly before the untouched
 * memory does. If it ends in any other way, some faults may have been lost, and each such end makes
 * it harder to start again. */
#include "libssrt/capture/numa/numa.h"

#include <sys/param.h>

/* Faults outside the array, such as the runtime's own: the most between two samples, and the most
 * while a thread is followed. */
enum { STRAYS_IN_SAMPLE = 2, STRAYS_MAX = 32 };

/* The untouched memory ahead must last for TICKS_AHEAD ticks. Following saves more than opening the
 * events again costs only after BREAK_EVEN_TICKS. */
enum { TICKS_AHEAD = 2, BREAK_EVEN_TICKS = 3 };

enum { UNCONFIRMED_MAX = 3 }; /* see seems_at_work() */

/* Following starts after so many samples in a row from one line, plus a delay of up to DELAY_MAX.
 */
enum { SAME_LINE_MIN = 32, DELAY_MAX = 255 };

/* Counts the pages after the thread's latest that are all present, or all absent, up to `most`. */
static uint64_t pages_ahead(const struct numa_thread *thread, uint64_t most, bool are_present) {
    uint64_t size = numa_host.page_size, count = 0;
    uintptr_t start = (thread->latest.fault.address | (size - 1)) + 1;
    unsigned char flags[STREAM_PERIOD] = {0};
    while (count < most) {
        uint64_t some = MIN(most - count, sizeof flags);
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

static void put_off(struct follow *follow) {
    follow->same_line = 0;
    follow->delay = MIN(4 * follow->delay + 3, DELAY_MAX);
}

void follow_note_sample(struct numa_thread *thread, const struct touch *touch) {
    struct follow *follow = &thread->follow;
    const struct touch *before = &thread->latest;
    uint64_t pages = (touch->fault.address - before->fault.address) / numa_host.page_size;
    follow->is_in_order = pages <= STREAM_PERIOD && pages >= STREAM_PERIOD - STRAYS_IN_SAMPLE;
    if (touch->is_first && before->is_first && touch->stack.id == before->stack.id)
        follow->same_line++;
    else if (follow->is_in_order)
        put_off(follow); /* two lines share the array */
    else
        follow->same_line = 0;
}

void follow_try(struct numa_thread *thread) {
    struct follow *follow = &thread->follow;
    if (!follow->is_in_order || follow->same_line < SAME_LINE_MIN + follow->delay ||
        !has_room_ahead(thread))
        return;
    ssrt_ring_close(RING_SPARSE);
    *follow = (struct follow){.is_on = true,
                              .same_line = follow->same_line,
                              .delay = follow->delay,
                              .counted = numa_faults(),
                              .most_in_tick = thread->tick_faults + STREAM_PERIOD};
}

/* The pages are counted in parts, because uses.c needs a sampled page every few MiB. */
static void advance(struct ssrt_recorder *recorder, uint64_t pages, bool is_counted,
                    uint64_t doubt) {
    struct numa_thread *thread = numa_thread_of(recorder);
    for (uint64_t some; pages; pages -= some, doubt = 0) {
        some = MIN(pages, STREAM_PERIOD);
        thread->latest.fault.address += some * numa_host.page_size;
        int node = numa_node_of(thread->latest.fault.address);
        thread->latest.node = node < 0 ? thread->latest.node : (uint32_t)node;
        thread->samples++;
        if (is_counted)
            touches_count(recorder, &thread->latest, some * numa_host.page_size, doubt);
    }
}

/* After an end that was foreseen, the same line is still at work, so the thread streams again. */
static void stop(struct numa_thread *thread, bool as_foreseen) {
    struct follow *follow = &thread->follow;
    follow->is_on = false;
    if (as_foreseen && follow->ticks >= BREAK_EVEN_TICKS)
        follow->delay /= 2;
    else
        put_off(follow);
    thread->runs[RING_SPARSE] = (struct runs){0};
    faults_resume(thread, as_foreseen);
}

/* Gives this tick's pages to the line that it interrupted. If two lines take turns in the
 * array, that makes up on average for the earlier ticks, whose pages all went to the first. */
static void change_line(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t doubt) {
    struct touch *latest = &numa_thread_of(recorder)->latest;
    touches_count(recorder, latest, 0, doubt);
    latest->stack = ssrt_stack_of_context(recorder, context);
    latest->fault.pc = arch_context_pc(context);
    touches_count(recorder, latest, 0, doubt);
}

/* Stops following when another line may have been at work since the last tick. If the array has
 * been freed, its pages cannot be checked, so all the tick's faults count for the followed line.
 * Otherwise those outside it are lost, and widen the error of the next sample. */
static void stop_early(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t faults,
                       bool is_counted) {
    struct numa_thread *thread = numa_thread_of(recorder);
    uint64_t size = numa_host.page_size, most = thread->follow.most_in_tick;
    faults = MIN(faults, most);
    bool is_freed = numa_node_of(thread->latest.fault.address) < 0;
    uint64_t pages = is_freed ? faults : pages_ahead(thread, faults, true);
    /* A page that was only read is present, but has no node. */
    bool is_growing = pages >= (most - STREAM_PERIOD) * 3 / 4 &&
                      numa_node_of(thread->latest.fault.address + pages * size) >= 0;
    if (ARCH_MARKS_FAULTS && !is_freed && is_growing && is_counted && context &&
        arch_context_may_be_at_fault(context))
        change_line(recorder, context, pages * size);
    advance(recorder, pages, is_counted, pages * size / 2);
    thread->next_doubt = faults * size / 2;
    stop(thread, false);
}

/* A tick that interrupts a fault shows whether the followed line is still at work. One that comes
 * between two faults confirms nothing, and only a few of those may come in a row. */
static bool seems_at_work(struct ssrt_recorder *recorder, const ucontext_t *context,
                          uint64_t faults) {
    struct numa_thread *thread = numa_thread_of(recorder);
    struct follow *follow = &thread->follow;
    if (arch_context_pc(context) != thread->latest.fault.pc)
        return !arch_context_may_be_at_fault(context) && faults <= follow->most_in_tick &&
               ++follow->unconfirmed <= UNCONFIRMED_MAX;
    follow->unconfirmed = 0;
    follow->most_in_tick = thread->tick_faults + STREAM_PERIOD;
    return ssrt_stack_of_context(recorder, context).id == thread->latest.stack.id;
}

void follow_record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now) {
    struct numa_thread *thread = numa_thread_of(recorder);
    struct follow *follow = &thread->follow;
    uint64_t faults = numa_faults() - follow->counted;
    follow->counted += faults;
    /* The first tick may have been pending already when following began. */
    if (!follow->ticks++ && !faults && context)
        return;
    bool is_ready = ssrt_ready(recorder, now);
    bool goes_on = is_ready && context && seems_at_work(recorder, context, faults);
    uint64_t pages = goes_on ? pages_ahead(thread, faults, true) : 0;
    follow->strays += faults - pages;
    if (!pages || follow->strays > STRAYS_MAX) {
        stop_early(recorder, context, faults, is_ready);
        return;
    }
    advance(recorder, pages, true, follow->unconfirmed ? pages * numa_host.page_size / 2 : 0);
    if (!has_room_ahead(thread))
        stop(thread, true);
}
