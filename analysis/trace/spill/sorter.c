#include "analysis/trace/spill/sorter.h"

#include "common/order.h"
#include "common/progress.h"

enum { RUN_BYTES = 32 << 20, RECORDS_READ_AT_ONCE = 1024, PROGRESS_EVERY = 1 << 16 };

struct entry {
    struct sorter_key key;
    size_t index;
};

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return ORDER(a->key.major, b->key.major)
               ?: ORDER(a->key.minor, b->key.minor) ?: ORDER(a->index, b->index);
}

static void end_run(struct sorter *sorter) {
    size_t size = sorter->record_size, count = sorter->filling.size / size;
    struct entry *entries = memory_zeroed(count, sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct entry){*(struct sorter_key *)(sorter->filling.bytes + i * size), i};
    qsort(entries, count, sizeof *entries, compare_entries);
    struct buffer sorted = {0};
    uint64_t offset = sorter->spool.size;
    for (size_t i = 0; i < count; i++) {
        buffer_bytes(&sorted, sorter->filling.bytes + entries[i].index * size, size);
        if (i + 1 == count || sorted.size == RECORDS_READ_AT_ONCE * size) {
            spool_write(&sorter->spool, sorted.bytes, sorted.size);
            buffer_clear(&sorted);
        }
    }
    array_push(&sorter->runs, {offset, sorter->spool.size, {0}});
    buffer_clear(&sorter->filling);
    buffer_free(&sorted);
    free(entries);
}

void sorter_add(struct sorter *sorter, const void *record) {
    memcpy(buffer_extend(&sorter->filling, sorter->record_size), record, sorter->record_size);
    sorter->count++;
    if (sorter->filling.size >= (sorter->run_size ?: RUN_BYTES))
        end_run(sorter);
}

/* Sets the entry's key to that of its run's next record. Returns false at the end of the run. */
static bool load(struct sorter *sorter, struct entry *entry) {
    struct sorter_run *run = &sorter->runs.items[entry->index];
    if (run->buffer.at == run->buffer.size) {
        size_t size = RECORDS_READ_AT_ONCE * sorter->record_size;
        size = run->end - run->offset < size ? run->end - run->offset : size;
        if (!size)
            return false;
        buffer_clear(&run->buffer);
        spool_read(&sorter->spool, run->offset, buffer_extend(&run->buffer, size), size);
        run->offset += size;
    }
    entry->key = *(struct sorter_key *)(run->buffer.bytes + run->buffer.at);
    return !sorter->spool.error;
}

/* Restores the order of a binary heap whose top has changed. */
static void sift_down(struct entry *heap, size_t count) {
    struct entry top = heap[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && compare_entries(&heap[child + 1], &heap[child]) < 0;
        if (compare_entries(&top, &heap[child]) < 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = top;
}

bool sorter_drain(struct sorter *sorter, void (*take)(void *, const void *), void *context,
                  struct error *error) {
    end_run(sorter);
    buffer_free(&sorter->filling);
    struct entry *heap = memory_zeroed(sorter->runs.count, sizeof *heap);
    size_t count = 0;
    for (size_t i = 0; i < sorter->runs.count; i++) {
        heap[count].index = i;
        count += load(sorter, &heap[count]);
    }
    qsort(heap, count, sizeof *heap, compare_entries);
    for (uint64_t taken = 1; count; taken++) {
        struct buffer *buffer = &sorter->runs.items[heap[0].index].buffer;
        take(context, buffer->bytes + buffer->at);
        buffer->at += sorter->record_size;
        if (!load(sorter, &heap[0]))
            heap[0] = heap[--count];
        sift_down(heap, count);
        if (taken % PROGRESS_EVERY == 0)
            progress_at(taken);
    }
    free(heap);
    return spool_check(&sorter->spool, error);
}

void sorter_free(struct sorter *sorter) {
    array_each (run, &sorter->runs)
        buffer_free(&run->buffer);
    array_free(&sorter->runs);
    buffer_free(&sorter->filling);
    spool_free(&sorter->spool);
}
