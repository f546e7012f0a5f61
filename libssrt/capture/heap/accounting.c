#include "libssrt/capture/heap/accounting.h"

#include "libssrt/sdk/module.h"
#include "libssrt/sdk/stack.h"

#include <limits.h>

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define SWAP(variable, expected, value)                                                            \
    __atomic_compare_exchange_n(&(variable), expected, value, false, __ATOMIC_RELAXED,             \
                                __ATOMIC_RELAXED)

/* A thread adds its change in live bytes to the shared total only when the change exceeds this. */
enum { PENDING_MAX = 4096 };

enum { PEAK_BITS = 44 };
static const uint64_t PEAK_MASK = (UINT64_C(1) << PEAK_BITS) - 1;

static struct {
    _Alignas(64) int64_t live;
    /* The high bits hold the low bits of an interval's stamp (see struct block). The low PEAK_BITS
     * hold that interval's high-water mark, which is its peak of live bytes + 1. */
    _Alignas(64) uint64_t peak;
    /* The high half holds the number of clears, and the low half the first stamp since the last
     * clear. */
    _Alignas(64) uint64_t cleared;
} shared;

SSRT_INLINE uint32_t stamp_of(const struct ssrt_recorder *recorder) {
    return recorder->interval + recorder->clears;
}

/* Resets the live bytes after a clear, which forgets all earlier blocks. Every thread calls this
 * before it records a later block. */
static void note_clear(struct ssrt_recorder *recorder, struct accounting_thread *own) {
    *own = (struct accounting_thread){.clears = recorder->clears};
    uint64_t mine = (uint64_t)recorder->clears << 32 | stamp_of(recorder);
    for (uint64_t known = LOAD(shared.cleared);;) {
        bool first = known >> 32 < recorder->clears;
        if (!first && (known >> 32 > recorder->clears || known <= mine))
            return;
        if (!SWAP(shared.cleared, &known, mine))
            continue;
        if (first)
            __atomic_store_n(&shared.live, 0, __ATOMIC_RELAXED);
        return;
    }
}

SSRT_INLINE struct accounting_thread *own_state(struct ssrt_recorder *recorder) {
    struct accounting_thread *own = (struct accounting_thread *)recorder->state;
    if (!SSRT_LIKELY(own->clears == recorder->clears))
        note_clear(recorder, own);
    return own;
}

static void publish(struct accounting_thread *own) {
    if (own->clears == LOAD(shared.cleared) >> 32)
        __atomic_fetch_add(&shared.live, own->pending, __ATOMIC_RELAXED);
    own->pending = 0;
}

SSRT_INLINE void change_live(struct accounting_thread *own, int64_t bytes) {
    own->pending += bytes;
    if (own->pending > PENDING_MAX || own->pending < -PENDING_MAX)
        publish(own);
}

/* Returns the high-water mark in `peak`, or 0 if it belongs to another interval. */
SSRT_INLINE uint64_t mark_in(uint64_t peak, const struct ssrt_recorder *recorder) {
    return (peak ^ (uint64_t)stamp_of(recorder) << PEAK_BITS) >> PEAK_BITS ? 0 : peak & PEAK_MASK;
}

/* Raises the high-water mark to the current live bytes, and returns the mark. Only releases call
 * this: every peak is followed by one, and a heap that only grows then writes nothing shared
 * here. */
SSRT_INLINE uint64_t mark_peak(struct ssrt_recorder *recorder,
                               const struct accounting_thread *own) {
    int64_t live = LOAD(shared.live) + own->pending;
    uint64_t mine = live < 0 ? 1 : (uint64_t)live < PEAK_MASK ? (uint64_t)live + 1 : PEAK_MASK;
    for (uint64_t peak = LOAD(shared.peak);;) {
        uint64_t mark = mark_in(peak, recorder);
        if (SSRT_LIKELY(mark >= mine))
            return mark;
        /* A thread that is still in the previous interval must not replace the next interval's
         * mark. */
        if (!mark && !ssrt_recorder_is_current(recorder))
            return 0;
        if (SWAP(shared.peak, &peak, (uint64_t)stamp_of(recorder) << PEAK_BITS | mine))
            return mine;
    }
}

/* Merges `values` into a row. The two _SINCE values count from the latest peak, so they restart
 * when the high-water mark has risen. */
SSRT_INLINE void add_to_row(struct ssrt_recorder *recorder, uint32_t stack, uint64_t key,
                            uint64_t *values) {
    struct format_row *row = ssrt_row(recorder, FORMAT_TABLE_HEAP, stack, key);
    if (!SSRT_LIKELY(row))
        return;
    const uint64_t *current = ssrt_row_values(row, FORMAT_TABLE_HEAP);
    if (values[FORMAT_HEAP_MARK] > current[FORMAT_HEAP_MARK]) {
        values[FORMAT_HEAP_BLOCKS_SINCE] -= current[FORMAT_HEAP_BLOCKS_SINCE];
        values[FORMAT_HEAP_BYTES_SINCE] -= current[FORMAT_HEAP_BYTES_SINCE];
    }
    ssrt_row_merge(row, FORMAT_TABLE_HEAP, values);
}

SSRT_INLINE void record_release(struct ssrt_recorder *recorder, const struct block *block) {
    struct accounting_thread *own = own_state(recorder);
    if (block->stamp < (uint32_t)LOAD(shared.cleared))
        return;
    uint32_t stamp = stamp_of(recorder), age = stamp > block->stamp ? stamp - block->stamp : 0;
    uint64_t values[FORMAT_VALUES_MAX] = {[FORMAT_HEAP_FREES] = 1,
                                          [FORMAT_HEAP_FREED_BYTES] = block->size,
                                          [FORMAT_HEAP_MARK] = mark_peak(recorder, own),
                                          [FORMAT_HEAP_BLOCKS_SINCE] = UINT64_MAX,
                                          [FORMAT_HEAP_BYTES_SINCE] = -block->size};
    add_to_row(recorder, block->stack, format_heap_key(age, block->thread, FORMAT_STACK_WHOLE),
               values);
    change_live(own, -(int64_t)block->size);
}

/* Releases are recorded even during a suspension. Otherwise a recorded block that was freed then
 * would look leaked. */
bool accounting_release(const struct block *block) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_HEAP);
    if (!SSRT_LIKELY(recorder &&
                     (ssrt_ready(recorder, ssrt_ticks()) || ssrt_recorder_follow(recorder))))
        return false;
    record_release(recorder, block);
    return true;
}

static void warn_of_memory(void) {
    static bool warned;
    if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        ssrt_warn("out of memory: some allocations are not recorded");
}

void accounting_allocate(const void *address, size_t size, size_t spacing, uintptr_t caller) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_HEAP);
    if (!SSRT_LIKELY(recorder && ssrt_ready(recorder, ssrt_ticks())))
        return;
    struct accounting_thread *own = own_state(recorder);
    struct ssrt_stack stack = ssrt_stack_of_caller(recorder, caller, UINT_MAX);
    struct block block = {size, stack.id, recorder->thread, stamp_of(recorder)}, old;
    enum blocks_outcome outcome = blocks_add((uintptr_t)address, &block, spacing, &old);
    if (outcome == BLOCKS_NO_MEMORY) {
        warn_of_memory();
        return;
    }
    if (outcome == BLOCKS_REPLACED)
        accounting_release(&old);
    uint64_t values[FORMAT_VALUES_MAX] = {[FORMAT_HEAP_ALLOCATIONS] = 1,
                                          [FORMAT_HEAP_BYTES] = size,
                                          [FORMAT_HEAP_MARK] = mark_in(LOAD(shared.peak), recorder),
                                          [FORMAT_HEAP_BLOCKS_SINCE] = 1,
                                          [FORMAT_HEAP_BYTES_SINCE] = size};
    add_to_row(recorder, stack.id, format_heap_key(0, recorder->thread, stack.end), values);
    change_live(own, (int64_t)size);
    recorder->events++;
}

void accounting_thread_end(struct ssrt_recorder *recorder) {
    publish((struct accounting_thread *)recorder->state);
}

void accounting_after_fork(void) {
    blocks_forget_all();
    shared.live = 0;
    shared.peak = shared.cleared = 0;
}
