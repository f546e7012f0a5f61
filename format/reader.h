/* The one reader of experiment files. Every file is untrusted: the reader checks each length and
 * index, and damage costs the chunk that holds it. It also reads a file that is being written.
 * A reader belongs to one thread; different readers share nothing. */
#ifndef FORMAT_READER_H
#define FORMAT_READER_H

#include "common/error.h"
#include "format/layout.h"
#include "format/records.h"
#include "format/tables.h"
#include "format/trace_decoder.h"

/* What the header says. Its text lives as long as the reader. */
struct format_summary {
    uint32_t version;
    struct format_process_record process;
    struct format_status status;    /* zero, with unknown ranks, if both copies are damaged */
    struct format_anchor last_seen; /* absolute; the process's first anchor if there is no later */

    /* An aggregate has this record and no process; its log holds names (aggregate.h). */
    bool is_aggregate;
    struct format_aggregate_record aggregate;

    /* Offsets count from `base` in the file `container`; only a member's is not 0. */
    const char *container;
    uint64_t base;
};

/* A record and where it lies. It lives until the callback returns. */
struct format_record {
    uint64_t type; /* `fields` is filled if format_record_shape() knows the type */
    uint32_t stream;
    uint64_t offset; /* in the file */
    const uint8_t *bytes;
    size_t size; /* type and length included */
    union format_fields fields;
};

/* A row of a known table type, from a rows record or from a table that is not stale. */
struct format_counts {
    enum format_table_type table;
    uint32_t stream, thread, interval;
    uint64_t key[2];
    uint64_t values[FORMAT_VALUES_MAX];
    uint64_t offset; /* of the rows record or the table's chunk */
};

/* Any callback may be NULL. Records come in file order, so a stream's frames precede the rows that
 * use them, but records of stream 0 may come later than those that refer to them. Rows that a clear
 * made void are not delivered. Ids are as the file gives them: after damage, one may name nothing.
 * A frame's `caller` is checked to be lower than its `id`. */
struct format_visitor {
    void *context;
    void (*chunk)(void *context, uint64_t offset, const struct format_chunk *chunk);
    void (*record)(void *context, const struct format_record *record);
    void (*counts)(void *context, const struct format_counts *counts);
    /* A state chunk's payload, as it was before the logs were read. Delivered last. */
    void (*state)(void *context, const struct format_chunk *chunk, const void *payload,
                  size_t size);
    /* A sentence on what is damaged or missing, without the file's name. */
    void (*damage)(void *context, const char *message);
    /* Trace chunks are read only if this is set. It gives the number of good bytes. */
    size_t (*trace)(void *context, const struct format_trace_part *part);
};

struct format_reader;

/* Opens a file, or an aggregate's member as AGGREGATE/NAME, and reads its header alone. NULL, with
 * the cause (not the file's name) in `error`, if nothing can be saved; *foreign then tells whether
 * it is no experiment file at all. */
struct format_reader *format_open(const char *path, bool *foreign, struct error *error);
const struct format_summary *format_summary(const struct format_reader *reader);

/* Walks the whole file, holding one log chunk and the tables in memory. May be called again.
 * For a running process, it first brings the summary's status and `last_seen` up to date. */
void format_read(struct format_reader *reader, const struct format_visitor *visitor);

/* For copying: how many bytes it has, and how many of those asked for could be read. */
uint64_t format_size(const struct format_reader *reader);
size_t format_bytes(struct format_reader *reader, uint64_t offset, void *out, size_t size);
void format_close(struct format_reader *reader);

#endif
