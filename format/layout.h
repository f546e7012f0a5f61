/* Defines the fixed-width structures of an experiment file, which docs/reference/file-format.md
 * specifies.
 *
 *     header | process record | chunk | chunk | ...
 *
 * The runtime changes these in place through a shared mapping. It orders its stores so that, if it
 * is killed at any instruction, the file still holds consistent values. */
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
    FORMAT_ALIGN = 64,            /* every chunk's offset and size is a multiple */
    FORMAT_CHUNK_MAX = 256 << 20, /* bytes, header included */
    FORMAT_HEADER_MAX = 1 << 20,  /* bytes, process record included */
};

/* An anchor is one moment, read on three clocks. Every event's time in the file is in ticks, and
 * anchors relate those to real time. */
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
    FORMAT_ENDING_EXEC,     /* the process continued as another program */
    FORMAT_ENDING_SHUTDOWN, /* the experiment was ended while the program ran on */
};

enum {
    FORMAT_STATUS_MPI_STARTED = 1, /* a call that starts MPI was entered */
    /* The file was not mapped, so a killed process loses its last second. */
    FORMAT_STATUS_PLAIN_WRITES = 2,
    FORMAT_STATUS_CUT_SHORT = 4, /* recording stopped early; see `error` and `cut_ticks` */
    FORMAT_STATUS_SPANS = 8,     /* the runtime writes span records, which release 0.1.0 did not */
};

struct format_status {
    uint64_t sequence;  /* the valid copy with the higher sequence is current */
    uint64_t size;      /* where the last chunk ends; a shorter file was truncated */
    uint64_t cut_ticks; /* when recording stopped early */
    uint32_t flags;
    uint32_t error;  /* errno that stopped recording */
    uint32_t clears; /* calls of ssrt_buffer_clear; rows with a lower count are discarded */
    uint32_t ending, ending_detail;
    int32_t rank, ranks; /* in MPI_COMM_WORLD, or as the launcher gave them; -1 if unknown */
    uint32_t reserved[2];
    uint32_t checksum; /* CRC-32 of the fields above */
};

/* The status and the heartbeat each have two copies, which are written in turn, so one is always
 * intact. */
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
    FORMAT_CHUNK_TRACE = 4, /* dated events (trace.h), MPI's if `type` is 0; sealed as a log is */
};

/* The header of a chunk. Each chunk belongs to a stream, which is one module's output for one
 * thread at a time: when a thread ends, a later thread takes its streams over. Stream 0 is the
 * process's own log. A stream's log chunks appear in the file in order. */
struct format_chunk {
    uint32_t magic; /* stored last */
    uint32_t size;  /* header included */
    uint16_t kind, type;
    uint32_t stream;
    uint32_t checksum; /* CRC-32 of size, kind, type and stream */
    uint32_t used;     /* in a log: the bytes of complete records, updated after them */
    uint64_t seal;     /* in a log: a length (high half) and the CRC-32 of that many bytes */
};

/* A table holds the counters of the current interval. Each filling of it has a serial number.
 * Before the serial advances, the rows move to the stream's log as a rows record with the same type
 * and serial. So a table whose serial is already in the log is stale. A stream's serials for one
 * type only increase, even when a larger chunk replaces the table. */
struct format_table {
    uint64_t fill; /* the serial, from 1 (high half), and the rows in use (low half) */
    uint32_t values, thread, interval, clears;
    uint64_t reserved;
    /* Rows follow: struct format_row, each with 2 * `values` words. */
};

/* `values` holds two copies of the row's values. An update writes the copy that is not current, and
 * then increments `updates`. */
struct format_row {
    uint64_t key[2];
    uint64_t updates; /* the current copy is (updates & 1); 0 means that the row is empty */
    uint64_t values[];
};

_Static_assert(sizeof(struct format_header) == 256, "the header's size is part of the format");
_Static_assert(sizeof(struct format_chunk) == 32, "a chunk header's size is part of the format");
_Static_assert(sizeof(struct format_table) == 32, "a table header's size is part of the format");

#endif
