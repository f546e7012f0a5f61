/* Defines what the MPI module keeps in state chunks, so that a hang can be explained from the file
 * of a running or killed process. docs/reference/file-format-mpi.md specifies it to the byte. Ticks
 * here are absolute.
 *
 * One word of each structure says that it is valid, and the writer stores that word last. A comment
 * marks it. */
#ifndef FORMAT_MPI_STATE_H
#define FORMAT_MPI_STATE_H

#include "format/layout.h"

#include <stdbool.h>
#include <stddef.h>

enum format_mpi_state_type {
    FORMAT_STATE_MPI_PROCESS = 32, /* stream 0 */
    FORMAT_STATE_MPI_THREAD,       /* the thread's stream */
    FORMAT_STATE_MPI_REQUESTS,     /* stream 0: a pool of struct format_mpi_request */
    FORMAT_STATE_MPI_COMMS,        /* stream 0: a pool of struct format_mpi_comm */
};

/* Special values of a rank in MPI_COMM_WORLD. FORMAT_MPI_ANY is also used for a tag. */
enum { FORMAT_MPI_UNKNOWN = -1, FORMAT_MPI_ANY = -2, FORMAT_MPI_NULL = -3 };

enum format_mpi_kind {
    FORMAT_MPI_OTHER, /* it has no comm, peer or tag */
    FORMAT_MPI_SEND,
    FORMAT_MPI_RECEIVE,
    FORMAT_MPI_PROBE,
    FORMAT_MPI_EXCHANGE,   /* a send and a receive in one call */
    FORMAT_MPI_COLLECTIVE, /* `peer` is the root, and `detail` the ordinal on `comm` */
    FORMAT_MPI_WAIT_ALL,   /* waits for the requests whose `awaited` equals `detail` */
    FORMAT_MPI_WAIT_ANY,
    FORMAT_MPI_FINALIZE, /* `detail` is the session, or 0 for MPI_Finalize */
    FORMAT_MPI_KINDS
};

/* Describes a call, or an operation that a call began. */
struct format_mpi_step {
    uint64_t ticks; /* when the call began */
    uint64_t comm;  /* an id, or 0 */
    int32_t peer, tag;
    uint32_t stack;
    uint16_t call, kind;
};

struct format_mpi_current {
    struct format_mpi_step step;
    uint64_t ended_ticks; /* set once the call has returned */
    uint64_t detail;
    int32_t send_peer, send_tag; /* the sending half of an exchange */
    uint64_t reserved;
};

enum { FORMAT_MPI_PROBES = 4, FORMAT_MPI_RECENT = 16 };
enum {
    FORMAT_MPI_POLLS_MORE_PROBES = 1, /* there were more probes than `probes` holds */
    FORMAT_MPI_POLLS_OTHER = 2,       /* something other than a request or message was polled */
};

/* The current run of failed tests and probes. Any call other than a local one ends the run. */
struct format_mpi_polls {
    uint64_t count;   /* stored last; 0 if there is no run */
    uint64_t awaited; /* the requests that were tested have this `awaited` */
    uint64_t last_ticks;
    uint32_t probe_count, flags;
    struct format_mpi_step first;
    struct format_mpi_step probes[FORMAT_MPI_PROBES];
};

/* A ring of recent steps, with step N at N % FORMAT_MPI_RECENT. The oldest entry may be half
 * overwritten, so readers ignore it. */
struct format_mpi_recent {
    uint64_t count;
    struct format_mpi_step steps[FORMAT_MPI_RECENT];
};

struct format_mpi_thread {
    /* Twice the number of calls published so far, plus 1 while the last is in progress. The last
     * call is calls[sequence / 2 % 2]. */
    uint64_t sequence;
    uint32_t thread;
    uint32_t others_percent; /* the other threads' CPU time, in percent of this thread's */
    uint64_t seen_ticks;     /* when the thread was last seen running */
    uint64_t busy_ns;        /* CPU time outside MPI since `polls` began, as sampled */
    struct format_mpi_current calls[2];
    struct format_mpi_polls polls;
    struct format_mpi_recent sent, received;
};

/* A pool's chunk starts with this header, and entries fill the rest. */
struct format_mpi_pool {
    uint32_t entry_size, entries;
    uint32_t taken; /* entries handed out; may exceed `entries` */
    uint32_t reserved[5];
};

struct format_mpi_request {
    struct format_mpi_step step; /* its ticks are stored last, and are 0 while it is inactive */
    uint64_t awaited, ordinal;
    uint32_t stream; /* the stream that `step.stack` belongs to */
    uint32_t reserved[3];
};

/* A call, and where it was made. */
struct format_mpi_site {
    uint32_t stream, stack;
    uint16_t call;
    uint16_t block_low; /* of a collective; see format_mpi_block_of() */
    int32_t root;       /* of a collective */
};

/* A group's members, as ranks in MPI_COMM_WORLD. They run from `first` in steps of `stride`, unless
 * `listed` is set. */
struct format_mpi_group {
    int32_t size, first, stride;
    uint32_t listed;
};

/* The kinds of object that a struct format_mpi_comm describes. A persistent collective is one too:
 * such collectives may be started in any order, so each counts its own starts. */
enum { FORMAT_MPI_COMM, FORMAT_MPI_WINDOW, FORMAT_MPI_FILE, FORMAT_MPI_PERSISTENT };
enum { FORMAT_MPI_WORLD_ID = 1 };
enum { FORMAT_MPI_LIVE, FORMAT_MPI_FREED, FORMAT_MPI_DETACHED /* disconnected or closed */ };
enum { FORMAT_MPI_COLLECTIVES = 4, FORMAT_MPI_NAME_SIZE = 32 };

/* Describes a communicator, window or file. A freed one stays until its entry is reused. */
struct format_mpi_comm {
    uint64_t id;          /* stored last; the same on all members */
    uint64_t collectives; /* how many were entered so far */
    /* Collective N is at N % FORMAT_MPI_COLLECTIVES. Readers ignore the oldest, which may be half
     * overwritten. */
    struct format_mpi_site recent[FORMAT_MPI_COLLECTIVES];
    struct format_mpi_site origin;
    uint32_t session;      /* 0 under MPI_Init */
    uint16_t object, life; /* its kind, and FORMAT_MPI_LIVE, _FREED or _DETACHED */
    struct format_mpi_group local, remote;
    char name[FORMAT_MPI_NAME_SIZE];             /* not terminated if it is full */
    uint16_t block_high[FORMAT_MPI_COLLECTIVES]; /* indexed as `recent` is */
    int32_t members[];                           /* of the listed groups, the local one first */
};

enum format_mpi_phase {
    FORMAT_MPI_UNOPENED,
    FORMAT_MPI_OPEN,
    FORMAT_MPI_CLOSING,
    FORMAT_MPI_CLOSED,
};

enum { FORMAT_MPI_SESSIONS = 16 };

struct format_mpi_process {
    uint32_t phase;    /* of MPI_Init and MPI_Finalize */
    uint32_t threaded; /* 1 if several threads may be in MPI at once */
    /* When the call that first started MPI began and ended. Threads created in between belong to
     * the library. */
    uint64_t starting_ticks, started_ticks;
    uint32_t sessions_open, sessions_closing; /* the first includes the second */
    struct {
        uint32_t number, phase; /* a closed session's entry is reused */
    } sessions[FORMAT_MPI_SESSIONS];
};

_Static_assert(sizeof(struct format_mpi_thread) == 1392 && sizeof(struct format_mpi_comm) == 176 &&
                   sizeof(struct format_mpi_request) == 64 &&
                   sizeof(struct format_mpi_process) == 160,
               "these sizes are part of the format");

/* In most collectives, every member must give or take blocks of one size. Its low 15 bits are in
 * `block_low`, with the next bit set if the size is known, and the rest are in `block_high`. */
enum { FORMAT_MPI_BLOCK_KNOWN = 1 << 15, FORMAT_MPI_BLOCK_MAX = INT32_MAX };

/* Returns the bytes in a block of a recent collective, or -1 if they are not known. */
static inline int64_t format_mpi_block_of(const struct format_mpi_comm *comm, uint64_t ordinal) {
    size_t at = ordinal % FORMAT_MPI_COLLECTIVES;
    int64_t low = comm->recent[at].block_low - FORMAT_MPI_BLOCK_KNOWN;
    return low < 0 ? -1 : (int64_t)comm->block_high[at] * FORMAT_MPI_BLOCK_KNOWN + low;
}

/* Returns the thread's current or last call, or NULL if it has made none. */
static inline const struct format_mpi_current *
format_mpi_current_of(const struct format_mpi_thread *thread) {
    return thread->sequence > 1 ? &thread->calls[thread->sequence / 2 % 2] : NULL;
}

static inline bool format_mpi_inside(const struct format_mpi_thread *thread) {
    return thread->sequence > 1 && thread->sequence % 2;
}

#endif
