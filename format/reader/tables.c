/* Delivers counts, both from rows records and from the tables whose rows have not yet moved to a
 * log. */
#include "format/reader/private.h"
#include "format/varint.h"

#include <inttypes.h>

enum { KEYS = 2, STORED_VALUES_MAX = 256, ROWS_AT_ONCE = 1024 };

struct table_key {
    uint64_t stream, type, serial;
};

/* Returns a row whose values change nothing when merged. They stand in for values that an older
 * writer did not store. */
static struct format_counts blank_counts(uint64_t type, uint32_t stream, uint64_t offset) {
    struct format_counts counts = {
        .table = (enum format_table_type)type, .stream = stream, .offset = offset};
    const struct format_table_shape *shape = &format_table_shapes[type];
    for (unsigned i = 0; i < shape->values; i++)
        counts.values[i] = shape->value[i].merge == FORMAT_MIN ? UINT64_MAX : 0;
    return counts;
}

static size_t row_size(const struct format_table *table) {
    return sizeof(struct format_row) + 2 * sizeof(uint64_t) * table->values;
}

/* Returns whether any of the rows holds counts. */
static bool keep_rows(struct reader_pass *pass, const struct format_table *table,
                      struct format_counts counts, const uint8_t *bytes, size_t size) {
    size_t known = format_table_shapes[counts.table].values, before = pass->rows.count;
    for (size_t at = 0; at + row_size(table) <= size; at += row_size(table)) {
        const struct format_row *row = (const struct format_row *)(bytes + at);
        if (!row->updates)
            continue;
        memcpy(counts.key, row->key, sizeof counts.key);
        memcpy(counts.values, row->values + (row->updates & 1) * table->values,
               (known < table->values ? known : table->values) * sizeof(uint64_t));
        array_push(&pass->rows, counts);
    }
    return pass->rows.count > before;
}

/* Copies a table. The serial is read before the rows. If the writer reuses the table meanwhile,
 * that serial will be in the log by the time the log is read, and the mixed rows are dropped as
 * stale. */
void reader_snapshot_table(struct reader_pass *pass, const struct reader_chunk *chunk) {
    struct format_table table;
    uint64_t offset = chunk->offset + sizeof chunk->header;
    if (chunk->header.type >= FORMAT_TABLE_TYPES ||
        reader_fetch(pass->reader, offset, &table, sizeof table) < sizeof table)
        return;
    size_t left = (uint32_t)table.fill;
    if (!left)
        return;
    if (!table.values || table.values > STORED_VALUES_MAX ||
        left * row_size(&table) > chunk->header.size - sizeof chunk->header - sizeof table) {
        reader_damage(pass,
                      "the table at byte %" PRIu64 " is damaged and left out: its rows do "
                      "not fit it",
                      chunk->offset);
        return;
    }

    struct format_counts counts =
        blank_counts(chunk->header.type, chunk->header.stream, chunk->offset);
    counts.thread = table.thread;
    counts.interval = table.interval;
    size_t first = pass->rows.count;
    for (offset += sizeof table; left;) {
        size_t rows = left < ROWS_AT_ONCE ? left : ROWS_AT_ONCE, size = rows * row_size(&table);
        const uint8_t *bytes = reader_load(pass, offset, &size);
        if (!keep_rows(pass, &table, counts, bytes, size))
            break;
        offset += rows * row_size(&table);
        left -= rows;
    }

    struct table_key key = {chunk->header.stream, chunk->header.type, table.fill >> 32};
    size_t index = map_add(&pass->table_keys, &key, sizeof key, NULL);
    if (index == pass->tables.count)
        array_extend(&pass->tables, 1);
    pass->tables.items[index] = (struct reader_table){
        .first_row = first, .rows = pass->rows.count - first, .clears = table.clears};
}

bool reader_rows_valid(const struct format_rows_record *rows) {
    if (rows->thread > UINT32_MAX || rows->interval > UINT32_MAX ||
        rows->values > STORED_VALUES_MAX || rows->count > rows->rows.size)
        return false;
    const uint8_t *at = (const uint8_t *)rows->rows.data, *end = at + rows->rows.size;
    for (uint64_t left = rows->count * (KEYS + rows->values), number; left; left--)
        if (!format_varint_get(&at, end, &number))
            return false;
    return true;
}

static bool wanted(const struct reader_pass *pass, uint64_t clears) {
    return pass->visitor->counts && clears >= pass->reader->summary.status.clears;
}

void reader_deliver_rows(struct reader_pass *pass, const struct format_record *record) {
    const struct format_rows_record *rows = &record->fields.rows;
    struct table_key key = {record->stream, rows->table, rows->serial};
    size_t index = map_find(&pass->table_keys, &key, sizeof key);
    if (index != MAP_MISSING)
        pass->tables.items[index].stale = true;
    if (rows->table >= FORMAT_TABLE_TYPES || !wanted(pass, rows->clears))
        return;

    struct format_counts counts = blank_counts(rows->table, record->stream, record->offset);
    counts.thread = (uint32_t)rows->thread;
    counts.interval = (uint32_t)rows->interval;
    size_t known = format_table_shapes[rows->table].values;
    const uint8_t *at = (const uint8_t *)rows->rows.data, *end = at + rows->rows.size;
    for (uint64_t row = 0, extra; row < rows->count; row++) {
        for (size_t i = 0; i < KEYS; i++)
            format_varint_get(&at, end, &counts.key[i]);
        for (size_t i = 0; i < rows->values; i++)
            format_varint_get(&at, end, i < known ? &counts.values[i] : &extra);
        pass->visitor->counts(pass->visitor->context, &counts);
    }
}

void reader_deliver_tables(struct reader_pass *pass) {
    array_each (table, &pass->tables)
        for (size_t i = 0; i < table->rows && !table->stale && wanted(pass, table->clears); i++)
            pass->visitor->counts(pass->visitor->context, &pass->rows.items[table->first_row + i]);
}
