#include "libssrt/store/table.h"

#include "format/varint.h"
#include "libssrt/base/process.h"
#include "libssrt/sdk/signals.h"
#include "libssrt/store/file.h"
#include "libssrt/store/log.h"

#include <errno.h>

/* When a table fills, its rows move to the log, and the reader merges those with the same keys. A
 * row takes about five times as much room in a table as in the log, and most rows of a large table
 * are never updated again. So beyond SMALL_CAPACITY a table is used again as it is, until the rows
 * that it has moved take twice the room of a larger table. */
enum { FIRST_CAPACITY = 16, GROWTH = 4, SMALL_CAPACITY = 1024, LARGEST_CAPACITY = 1 << 20 };

static const uint64_t SERIAL_STEP = (uint64_t)1 << 32;

void tables_start(struct ssrt_recorder *recorder) {
    static struct format_row *no_rows[1];
    for (int type = 0; type < FORMAT_TABLE_TYPES; type++)
        recorder->tables[type] = (struct ssrt_table){.slots = no_rows};
}

static size_t row_size(unsigned values) {
    return sizeof(struct format_row) + 2 * values * sizeof(uint64_t);
}

static struct format_row *row_at(struct format_table *file, unsigned values, uint32_t index) {
    return (struct format_row *)((char *)(file + 1) + index * row_size(values));
}

static size_t slots_size(uint32_t capacity) {
    return 2 * (size_t)capacity * sizeof(void *);
}

/* Returns the row's encoded size, and also encodes it if `out` is not NULL. */
static size_t put_row(uint8_t *out, const struct format_row *row, unsigned values) {
    const uint64_t *current = row->values + (row->updates & 1) * values;
    size_t size = 0;
    for (unsigned i = 0; i < 2 + values; i++) {
        uint64_t number = i < 2 ? row->key[i] : current[i - 2];
        if (out)
            format_varint_put(out + size, number);
        size += format_varint_size(number);
    }
    return size;
}

/* Returns the size of the rows' record, or 0 if the log cannot take it. */
static size_t log_rows(struct ssrt_recorder *recorder, enum format_table_type type) {
    struct format_table *file = recorder->tables[type].file;
    unsigned values = format_table_shapes[type].values;
    struct format_rows_record record = {.table = type,
                                        .serial = file->fill >> 32,
                                        .thread = file->thread,
                                        .interval = file->interval,
                                        .clears = file->clears,
                                        .values = values,
                                        .count = (uint32_t)file->fill};
    /* Skip a row that was never updated. Only a thread that was interrupted and never resumed
     * leaves one, and it is always the last row. */
    if (!row_at(file, values, (uint32_t)record.count - 1)->updates)
        record.count--;
    for (uint32_t i = 0; i < record.count; i++)
        record.rows.size += put_row(NULL, row_at(file, values, i), values);
    uint8_t *room = log_reserve(&recorder->log, format_record_size(FORMAT_RECORD_ROWS, &record));
    if (!room)
        return 0;
    uint8_t *out = format_record_encode(room, FORMAT_RECORD_ROWS, &record) - record.rows.size;
    for (uint32_t i = 0; i < record.count; i++)
        out += put_row(out, row_at(file, values, i), values);
    log_publish(&recorder->log, out);
    return (size_t)(out - room);
}

static bool flush(struct ssrt_recorder *recorder, enum format_table_type type) {
    struct ssrt_table *table = &recorder->tables[type];
    uint32_t count = table->file ? (uint32_t)table->file->fill : 0;
    if (!count)
        return true;
    size_t size = process_owns(recorder) ? log_rows(recorder, type) : 0;
    if (!size)
        return false;
    if (count == table->capacity)
        table->moved += size;
    __atomic_store_n(&table->file->fill, table->file->fill - count + SERIAL_STEP, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE); /* a reader sees that before any row is reused */
    /* Clear the index row by row rather than all at once. A short interval then stays cheap after a
     * long one has grown the table. */
    for (uint32_t i = 0; i < count; i++) {
        const struct format_row *row = row_at(table->file, format_table_shapes[type].values, i);
        for (uint32_t at = ssrt_table_hash(row->key[0], row->key[1]);
             table->slots[at & table->mask]; at++)
            table->slots[at & table->mask] = NULL;
    }
    if (recorder->forget_rows)
        recorder->forget_rows(recorder);
    return true;
}

bool tables_flush(struct ssrt_recorder *recorder) {
    /* Block signals. A handler might end the process and log the same rows again, or jump out and
     * never return here. */
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    bool flushed = true;
    for (int type = 0; type < FORMAT_TABLE_TYPES && flushed; type++)
        flushed = flush(recorder, (enum format_table_type)type);
    signal_mask_change(SIG_SETMASK, mask);
    return flushed;
}

static bool replace(struct ssrt_recorder *recorder, enum format_table_type type) {
    struct ssrt_table *table = &recorder->tables[type];
    unsigned values = format_table_shapes[type].values;
    uint32_t capacity = table->file ? table->capacity * GROWTH : FIRST_CAPACITY;
    struct format_row **slots = ssrt_map(slots_size(capacity));
    if (!slots)
        file_fail(ENOMEM);
    struct format_chunk *chunk =
        file_chunk(FORMAT_CHUNK_TABLE, (uint16_t)type, recorder->log.stream,
                   sizeof(struct format_table) + capacity * row_size(values));
    if (!slots || !chunk) {
        ssrt_unmap(slots, slots_size(capacity));
        return false;
    }
    struct format_table *file = (struct format_table *)(chunk + 1);
    file->values = values;
    file->fill = table->file ? table->file->fill : SERIAL_STEP;
    if (table->file) {
        file_release((struct format_chunk *)table->file - 1);
        ssrt_unmap(table->slots, slots_size(table->capacity));
    }
    *table = (struct ssrt_table){slots, 2 * capacity - 1, capacity, file, 0};
    return true;
}

static bool should_grow(const struct ssrt_table *table, enum format_table_type type) {
    size_t larger = (size_t)table->capacity * GROWTH * row_size(format_table_shapes[type].values);
    return table->capacity < SMALL_CAPACITY ||
           (table->capacity < LARGEST_CAPACITY && table->moved >= 2 * larger);
}

static bool make_room(struct ssrt_recorder *recorder, enum format_table_type type) {
    if (!process_owns(recorder))
        return false;
    ssrt_lock();
    bool made = flush(recorder, type) &&
                (!should_grow(&recorder->tables[type], type) || replace(recorder, type));
    ssrt_unlock();
    return made;
}

struct format_row *ssrt_table_insert(struct ssrt_recorder *recorder, enum format_table_type type,
                                     uint64_t key0, uint64_t key1) {
    const struct format_table_shape *shape = &format_table_shapes[type];
    struct ssrt_table *table = &recorder->tables[type];
    if ((!table->file || (uint32_t)table->file->fill == table->capacity) &&
        !make_room(recorder, type))
        return NULL;
    struct format_table *file = table->file;
    if (!(uint32_t)file->fill) {
        file->thread = recorder->thread;
        file->interval = recorder->interval;
        file->clears = recorder->clears;
    }
    struct format_row *row = row_at(file, shape->values, (uint32_t)file->fill);
    *row = (struct format_row){{key0, key1}, 0};
    for (unsigned i = 0; i < shape->values; i++)
        row->values[i] = shape->value[i].merge == FORMAT_MIN ? UINT64_MAX : 0;
    __atomic_store_n(&file->fill, file->fill + 1, __ATOMIC_RELEASE);
    uint32_t at = ssrt_table_hash(key0, key1);
    while (table->slots[at & table->mask])
        at++;
    return table->slots[at & table->mask] = row;
}
