/* Counts calls and messages in the recorder's tables. A row must be consistent whenever the process
 * is killed. So an update that takes a single store is made in place, and any other is written to
 * the row's second copy. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_ROWS_H
#define LIBSSRT_CAPTURE_MPI_PART_ROWS_H

#include "libssrt/capture/mpi/part/library.h"
#include "libssrt/sdk/recorder.h"

struct bytes {
    uint64_t sent, received;
};

_Static_assert(FORMAT_CALLS_TICKS == FORMAT_CALLS_COUNT + 1 &&
                   FORMAT_MESSAGES_BYTES == FORMAT_MESSAGES_COUNT + 1,
               "a count and its amount are stored as a pair");

extern bool rows_named[CALL_COUNT] __attribute__((visibility("hidden")));
__attribute__((cold)) void rows_record_name(enum call_id id);

/* Counts a site's first call in an interval. If `caller` is 0, it counts only bytes and no call. */
__attribute__((cold)) void rows_count_new(struct ssrt_recorder *recorder, enum call_id id,
                                          uint32_t stack, uintptr_t caller, uint64_t ticks,
                                          uint64_t sent, uint64_t received);

/* Records the time of a call that spans a boundary, and counts the call unless `caller` is 0. */
__attribute__((cold)) void rows_count_span(struct ssrt_recorder *recorder, enum call_id id,
                                           uint32_t stack, uintptr_t caller, uint64_t start,
                                           uint64_t end, uint64_t ticks, uint64_t sent,
                                           uint64_t received);

/* Records the name for this call's id, unless the file already has it. */
SSRT_INLINE void rows_name(enum call_id id) {
    if (!SSRT_LIKELY(__atomic_load_n(&rows_named[id], __ATOMIC_RELAXED)))
        rows_record_name(id);
}

/* Returns the row with these keys, or NULL if this interval has none yet. Here and below, `hint`
 * is NULL or points to the row to try first, which is then replaced by the one that was found. */
SSRT_INLINE struct format_row *rows_find(const struct ssrt_recorder *recorder,
                                         struct format_row **hint, enum format_table_type type,
                                         uint64_t key0, uint64_t key1) {
    if (hint && SSRT_LIKELY((*hint)->key[0] == key0) && SSRT_LIKELY((*hint)->key[1] == key1))
        return *hint;
    const struct ssrt_table *table = &recorder->tables[type];
    for (uint32_t at = ssrt_table_hash(key0, key1);; at++) {
        struct format_row *row = table->slots[at & table->mask];
        if (__builtin_expect(row == NULL, 0))
            return NULL;
        if (SSRT_LIKELY(row->key[0] == key0) && SSRT_LIKELY(row->key[1] == key1))
            return hint ? *hint = row : row;
    }
}

SSRT_INLINE uint64_t *rows_values(struct format_row *row, enum format_table_type type) {
    return (uint64_t *)ssrt_row_values(row, type);
}

/* Adds 1 to a count and `amount` to the value after it, in one store. */
SSRT_INLINE void rows_add_one(uint64_t *count, uint64_t amount) {
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
    *(volatile pair *)count = *(pair *)count + (pair){1, amount};
}

SSRT_INLINE void rows_count_call(struct ssrt_recorder *recorder, struct format_row **hint,
                                 enum call_id id, uint32_t stack, uintptr_t caller, uint64_t ticks,
                                 struct bytes bytes) {
    struct format_row *row = rows_find(recorder, hint, FORMAT_TABLE_MPI_CALLS, stack, id);
    if (!SSRT_LIKELY(row)) {
        rows_count_new(recorder, id, stack, caller, ticks, bytes.sent, bytes.received);
        return;
    }
    uint64_t *values = rows_values(row, FORMAT_TABLE_MPI_CALLS);
    if (!(bytes.sent | bytes.received) && SSRT_LIKELY(ticks >= values[FORMAT_CALLS_MIN_TICKS] &&
                                                      ticks <= values[FORMAT_CALLS_MAX_TICKS]))
        rows_add_one(&values[FORMAT_CALLS_COUNT], ticks);
    else
        ssrt_row_merge(row, FORMAT_TABLE_MPI_CALLS,
                       (uint64_t[]){1, ticks, ticks, ticks, bytes.sent, bytes.received});
}

/* Counts bytes that arrived after the call that asked for them had returned. */
SSRT_INLINE void rows_count_arrival(struct ssrt_recorder *recorder, struct format_row **hint,
                                    enum call_id id, uint32_t stack, uint64_t bytes) {
    struct format_row *row = rows_find(recorder, hint, FORMAT_TABLE_MPI_CALLS, stack, id);
    if (SSRT_LIKELY(row))
        rows_values(row, FORMAT_TABLE_MPI_CALLS)[FORMAT_CALLS_BYTES_RECEIVED] += bytes;
    else
        rows_count_new(recorder, id, stack, 0, 0, 0, bytes);
}

__attribute__((cold)) void rows_count_new_message(struct ssrt_recorder *recorder, uint64_t peer,
                                                  uint64_t class, uint64_t bytes);

/* Whether `class` is format_message_key(kind, bytes). Computing that takes an instruction which is
 * slow on AMD's processors. */
SSRT_INLINE bool rows_is_class_of(uint64_t class, enum format_message_kind kind, uint64_t bytes) {
    uint64_t size_class = class - format_message_key(kind, 0);
    return SSRT_LIKELY(size_class < 64) && SSRT_LIKELY((2 * bytes + 1) >> size_class == 1);
}

SSRT_INLINE void rows_count_message(struct ssrt_recorder *recorder, struct format_row **hint,
                                    enum format_message_kind kind, int peer, uint64_t bytes) {
    uint64_t key = (uint32_t)(peer + 1);
    uint64_t class = hint && rows_is_class_of((*hint)->key[1], kind, bytes)
                         ? (*hint)->key[1]
                         : format_message_key(kind, bytes);
    struct format_row *row = rows_find(recorder, hint, FORMAT_TABLE_MPI_MESSAGES, key, class);
    if (SSRT_LIKELY(row))
        rows_add_one(&rows_values(row, FORMAT_TABLE_MPI_MESSAGES)[FORMAT_MESSAGES_COUNT], bytes);
    else
        rows_count_new_message(recorder, key, class, bytes);
}

#endif
