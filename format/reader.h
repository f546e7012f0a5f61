/* The one reader of experiment files. Every file is untrusted: the reader checks each length and
 * index, and damage loses only the chunk that holds it. It can also read a file that is still being
 * written. A reader belongs to one thread, and different readers share nothing. */
#ifndef FORMAT_READER_H
#define FORMAT_READER_H

#include "common/error.h"
#include "format/layout.h"
#include "format/records.h"
#include "format/tables.h"
#include "format/trace_decoder.h"

/* The contents of the header. Its text stays valid until the reader is closed. */
struct format_summary {
    uint32_t version;
    struct format_process_record process;
    struct format_status status;    /* zero, with unknown ranks, if both copies are damaged */
    struct format_anchor last_seen; /* the heartbeat, or else the first anchor; absolute */

    /* An aggregate has this record in place of `process`, and its log holds names (see
     * aggregate.h). */
    bool is_aggregate;
    struct format_aggregate_record aggregate;

    /* Offsets count from `base` in the file `container`. `base` is 0 except for a member of an
     * aggregate. */
    const char *container;
    uint64_t base;
};

/* A record and its place in the file. It is valid until the callback returns. */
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

/* The callbacks of format_read(). Any of them may be NULL.
 *
 * Records come in file order, so a stream's frames precede the rows that use them. But a record of
 * stream 0 may come later than the records that refer to it. Rows from before the last clear are
 * not delivered. Ids are not checked, so after damage one may refer to nothing. The one exception
 * is that a frame's `caller` is always lower than its `id`. */
struct format_visitor {
    void *context;
    void (*chunk)(void *context, uint64_t offset, const struct format_chunk *chunk);
    void (*record)(void *context, const struct format_record *record);
    void (*counts)(void *context, const struct format_counts *counts);
    /* Receives a state chunk's payload, as it was before the logs were read. These come last. */
    void (*state)(void *context, const struct format_chunk *chunk, const void *payload,
                  size_t size);
    /* Receives a sentence on what is damaged or missing, without the file's name. */
    void (*damage)(void *context, const char *message);
    /* Receives a trace chunk, and returns the number of bytes that were valid. Trace chunks are
     * read only if this is set. */
    size_t (*trace)(void *context, const struct format_trace_part *part);
};

struct format_reader;

/* Opens a file, or an aggregate's member as AGGREGATE/NAME, and reads only its header. Returns NULL
 * if nothing in it can be used. `error` then gives the cause, without the file's name, and *foreign
 * says whether it is not an experiment file at all. */
struct format_reader *format_open(const char *path, bool *foreign, struct error *error);
const struct format_summary *format_summary(const struct format_reader *reader);

/* Reads the whole file, holding only the tables and one log chunk in memory unless it is small.
 * It may be called again. For a running process, it first brings the summary's status and
 * `last_seen` up to date. */
void format_read(struct format_reader *reader, const struct format_visitor *visitor);

/* These are for copying a file. format_size() returns its size, and format_bytes() reads raw bytes
 * and returns how many it got. */
uint64_t format_size(const struct format_reader *reader);
size_t format_bytes(struct format_reader *reader, uint64_t offset, void *out, size_t size);
void format_close(struct format_reader *reader);

#endif
