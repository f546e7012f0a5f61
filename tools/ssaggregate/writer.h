/* Writes an aggregate in one pass, without seeking, so that it can go to a pipe. */
#ifndef TOOLS_SSAGGREGATE_WRITER_H
#define TOOLS_SSAGGREGATE_WRITER_H

#include "format/aggregate.h"
#include "tools/ssaggregate/name_table.h"

#include <stdio.h>

/* An experiment file. Its size, `sequence` and `last_seen_ns` are noted before its addresses are
 * named, so that a file that changes afterwards is noticed. */
struct member {
    const char *path; /* borrowed */
    struct format_member entry;
    uint64_t sequence, last_seen_ns;
};

/* A zeroed writer has no members. */
struct writer {
    ARRAY(struct member) members;
    struct map names;
};

bool writer_add(struct writer *writer, const char *path, struct error *error);

/* Fails if a file cannot be read or has changed. The caller checks `out` for errors in writing. */
bool writer_write(struct writer *writer, const struct name_table *table, FILE *out,
                  struct error *error);
void writer_free(struct writer *writer);

#endif
