/* Writes an aggregate from start to end, so that it can go to a pipe. */
#ifndef TOOLS_SSAGGREGATE_WRITER_H
#define TOOLS_SSAGGREGATE_WRITER_H

#include "format/aggregate.h"
#include "tools/ssaggregate/glossary.h"

#include <stdio.h>

/* A file as it was before its addresses were named. */
struct member {
    const char *path; /* borrowed */
    struct format_member entry;
    uint64_t sequence, last_seen_ns;
};

/* Zeroed, it has no members. */
struct writer {
    ARRAY(struct member) members;
    struct map names;
};

bool writer_add(struct writer *writer, const char *path, struct error *error);

/* Fails if a file cannot be read or has changed. Errors in writing are left on the stream. */
bool writer_write(struct writer *writer, const struct glossary *glossary, FILE *out,
                  struct error *error);
void writer_free(struct writer *writer);

#endif
