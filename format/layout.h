/* The fixed-width structures of an experiment file; docs/reference/file-format.md specifies them.
 *
 *     header | process record | chunk | chunk | ...
 *
 * The runtime changes these in place through a shared mapping. Each is ordered so that a writer
 * killed at any instruction leaves whole values behind. */
#ifndef FORMAT_LAYOUT_H
#define FORMAT_LAYOUT_H

#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "experiment files are little-endian and are written in place"
#endif

#define FORMAT_MAGIC "\x89SSRT\r\n\x1a"
#define FORMAT_CHUNK_MAGIC 0x4b4e4843u /* "CHNK" */

enum {
    FORMAT_VERSION = 1,
    FORMAT_VERSION_AGGREGATE = 2, /* see aggregate.h */
    FORMAT_ALIGN = 64,            /* of every chunk's offset and size */
    FORMAT_CHUNK_MAX = 256 << 20, /* bytes, header included */
    FORMAT_HEADER_MAX = 1 << 20,  /* bytes, process record included */
};

/* One moment on three clocks. Ticks are the unit of every event time in the file. */
struct format_anchor {
    uint64_t ticks, monotonic_ns, realtime_ns;
};

/* The last moment at which the process was seen recording. */
struct format_heartbeat {
    struct format_anchor at;
    uint32_t reserved;
    uint32_t checksum; /* CRC-32 of the fields above */
};

enum format_ending {
    FORMAT_ENDING_NONE,     /* still running, or killed without notice */
    FORMAT_ENDING_EXIT,     /* detail: the exit status */
    FORMAT_ENDING_SIGNAL,   /* detail: the signal */
    FORMAT_ENDING_EXEC,     /* the process went on as another program */
    FORMAT_ENDING_SHUTDOWN, /* the experiment was ended while the program ran on */
};

enum {
    FORMAT_STATUS_MPI_STARTED = 1,  /* a call that starts MPI was entered */
    FORMAT_STATUS_PLAIN_WRITES = 2, /* no shared mapping: a killed process loses its last second */
    FORMAT_STATUS_CUT_SHORT = 4,    /* recording stopped early; see `error` and `cut_ticks` */
};

struct format_status {
    uint64_t sequence;  /* the valid copy with the higher one is current */
    uint64_t size;      /* offset of the end of the last chunk; a shorter file was truncated */
    uint64_t cut_ticks; /* when recording stopped early */
    uint32_t flags;
    uint32_t error;  /* errno that stopped recording */
    uint32_t clears; /* calls of ssrt_buffer_clear: rows with a lower count are void */
    uint32_t ending, ending_detail;
    int32_t rank, ranks; /* in MPI_COMM_WORLD, or as the launcher gave them; -1 if unknown */
    uint32_t reserved[2];
    uint32_t checksum; /* CRC-32 of the fields above */
};

/* Status and heartbeat are written to their two copies in turn, so one is always whole. */
struct format_header {
    char magic[8];
    uint32_t version;
    uint32_t size;         /* offset of the first chunk */
    uint32_t process_size; /* bytes of the process record, which follows this structure */
    uint32_t checksum;     /* CRC-32 of the fields above, continued over the process record */
    uint8_t reserved[40];
    struct format_status status[2];
    struct format_heartbeat heartbeat[2];
};

enum format_chunk_kind {
    FORMAT_CHUNK_LOG = 1,   /* records */
    FORMAT_CHUNK_TABLE = 2, /* a struct format_table; `type` is an enum format_table_type */
    FORMAT_CHUNK_STATE = 3, /* a module's structure that changes in place, named by `type` */
    FORMAT_CHUNK_TRACE = 4, /* dated calls (trace.h), with a log's length and seal */
};

/* A stream is one module's output for one thread at a time: when a thread ends, the next one takes
 * its streams over. Stream 0 is the process's own log. A stream's log chunks are in file order. */
struct format_chunk {
    uint32_t magic; /* stored last */
    uint32_t size;  /* header included */
    uint16_t kind, type;
    uint32_t stream;
    uint32_t checksum; /* CRC-32 of size, kind, type and stream */
    uint32_t used;     /* log: bytes of whole records, stored after them */
    uint64_t seal;     /* log: a length (high half) and the CRC-32 of that many bytes (low half) */
};

/* The counters of the current interval. They move to the stream's log, as a rows record with the
 * same type and serial, before the serial advances. A table whose serial is in the log is stale.
 * A stream's serials for one type only rise, also when a larger chunk replaces the table. */
struct format_table {
    uint64_t fill; /* serial, from 1 (high half), and rows in use (low half) */
    uint32_t values, thread, interval, clears;
    uint64_t reserved;
    /* Rows follow: struct format_row, each with 2 * `values` words. */
};

/* An update fills the half of `values` that is not current, then advances `updates`. */
struct format_row {
    uint64_t key[2];
    uint64_t updates; /* the current half is (updates & 1); 0: the row is still empty */
    uint64_t values[];
};

_Static_assert(sizeof(struct format_header) == 256, "the header's size is part of the format");
_Static_assert(sizeof(struct format_chunk) == 32, "a chunk header's size is part of the format");
_Static_assert(sizeof(struct format_table) == 32, "a table header's size is part of the format");

#endif
