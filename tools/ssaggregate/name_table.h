/* Looks up the function and source line of each address in a run, and encodes them as the log
 * chunks of an aggregate. Each name, object, place and address is written once. */
#ifndef TOOLS_SSAGGREGATE_NAME_TABLE_H
#define TOOLS_SSAGGREGATE_NAME_TABLE_H

#include "analysis/model/file_data.h"
#include "analysis/symbols/symbols.h"

/* The caller zeroes the table and sets `symbols`, which the table borrows. */
struct name_table {
    struct symbols *symbols;
    ARRAY(uint8_t) chunks;  /* complete after name_table_finish() */
    ARRAY(uint8_t) records; /* those that are not yet in a chunk */
    struct map names, objects, places, addresses;
};

/* Adds the address of every stack frame in the file. */
void name_table_add(struct name_table *table, const struct file_data *data);
void name_table_finish(struct name_table *table);
void name_table_free(struct name_table *table);

static inline uint64_t aggregate_align(uint64_t size) {
    return (size + FORMAT_ALIGN - 1) / FORMAT_ALIGN * FORMAT_ALIGN;
}

#endif
