/* Declares the state and functions that the parts of the reader share. */
#ifndef FORMAT_READER_PRIVATE_H
#define FORMAT_READER_PRIVATE_H

#include "common/map.h"
#include "format/reader.h"

struct format_reader {
    int descriptor;
    char *container;
    uint64_t whole_size;          /* the size of the container */
    uint64_t base, limit;         /* the offset and the largest size of the part to read */
    struct format_header *header; /* with the process record after it */
    struct format_summary summary;
    bool status_lost;
    uint64_t file_size; /* as of the last reader_refresh() */
    uint8_t *copy;      /* all its bytes, once it is known to be small and finished; or NULL */
    int read_error;     /* errno of the last read that failed */
};

struct reader_chunk {
    uint64_t offset;
    struct format_chunk header;
    void *state; /* a state chunk's payload */
};

/* A table as it was before the logs were read. Its rows are a range of reader_pass.rows. */
struct reader_table {
    size_t first_row, rows;
    uint32_t clears;
    bool stale;
};

/* The state of one call of format_read(). */
struct reader_pass {
    struct format_reader *reader;
    const struct format_visitor *visitor;
    ARRAY(struct reader_chunk) chunks;
    uint64_t next; /* where the search for chunks continues */
    struct map table_keys;
    ARRAY(struct reader_table) tables; /* indexed like `table_keys` */
    ARRAY(struct format_counts) rows;
    uint8_t *buffer;
    size_t buffer_size;
    uint64_t damages;
};

/* Reads from the file or member, and returns how many bytes it got. */
size_t reader_fetch(struct format_reader *reader, uint64_t offset, void *out, size_t size);

/* Does the same at an offset in the whole container. */
size_t reader_fetch_whole(struct format_reader *reader, uint64_t offset, void *out, size_t size);

/* Narrows the reader of an aggregate to one member. */
bool reader_enter_member(struct format_reader *reader, const char *name, struct error *error);

/* Reads into the pass's one buffer, and lowers *size to what could be read. */
const uint8_t *reader_load(struct reader_pass *pass, uint64_t offset, size_t *size);

/* Reads the status, the heartbeat and the file's size again. */
void reader_refresh(struct format_reader *reader);

/* Whether the process may still be writing. That includes one that has called exec, which may
 * fail. */
bool reader_may_grow(const struct format_reader *reader);

void reader_damage(struct reader_pass *pass, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds the chunks from pass->next to the file's end. */
void reader_find_chunks(struct reader_pass *pass);

/* Parses the record at `bytes`, and fills in all but its stream and offset. Returns false if the
 * record is incomplete. */
bool reader_parse_record(const uint8_t *bytes, size_t available, struct format_record *record);
void reader_deliver_log(struct reader_pass *pass, const struct reader_chunk *chunk);
void reader_deliver_trace(struct reader_pass *pass, const struct reader_chunk *chunk);

void reader_snapshot_table(struct reader_pass *pass, const struct reader_chunk *chunk);
bool reader_rows_valid(const struct format_rows_record *rows);
void reader_deliver_rows(struct reader_pass *pass, const struct format_record *record);
void reader_deliver_tables(struct reader_pass *pass);

#endif
