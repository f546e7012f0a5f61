/* What the MPI module keeps in state chunks, so that a hang can be explained from a live or killed
 * process; docs/reference/file-format-mpi.md specifies it to the byte. Ticks here are absolute.
 *
 * Each structure is filled before the one word that makes it count, which is named beside it. */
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

/* In place of a rank in MPI_COMM_WORLD; FORMAT_MPI_ANY also in place of a tag. */
enum { FORMAT_MPI_UNKNOWN = -1, FORMAT_MPI_ANY = -2, FORMAT_MPI_NULL = -3 };

enum format_mpi_kind {
    FORMAT_MPI_OTHER, /* it has no comm, peer or tag */
    FORMAT_MPI_SEND,
    FORMAT_MPI_RECEIVE,
    FORMAT_MPI_PROBE,
    FORMAT_MPI_EXCHANGE,   /* a receive, with a send */
    FORMAT_MPI_COLLECTIVE, /* `peer` is the root, and `detail` the ordinal on `comm` */
    FORMAT_MPI_WAIT_ALL,   /* for the requests whose `awaited` equals `detail` */
    FORMAT_MPI_WAIT_ANY,
    FORMAT_MPI_FINALIZE, /* `detail` is the session, or 0 for MPI_Finalize */
    FORMAT_MPI_KINDS
};

/* A call, or an operation that it began. */
struct format_mpi_step {
    uint64_t ticks; /* when the call began */
    uint64_t comm;  /* an id, or 0 */
    int32_t peer, tag;
    uint32_t stack;
    uint16_t call, kind;
};

struct format_mpi_current {
    struct format_mpi_step step;
    uint64_t ended_ticks; /* once it has returned */
    uint64_t detail;
    int32_t send_peer, send_tag; /* of an exchange */
    uint64_t reserved;
};

enum { FORMAT_MPI_PROBES = 4, FORMAT_MPI_RECENT = 16 };
enum {
    FORMAT_MPI_POLLS_MORE_PROBES = 1, /* than `probes` holds */
    FORMAT_MPI_POLLS_OTHER = 2,       /* something that is neither a request nor a message */
};

/* The tests and probes that have all failed since the thread last did anything but a local call. */
struct format_mpi_polls {
    uint64_t count;   /* makes it count */
    uint64_t awaited; /* marks the requests that were tested */
    uint64_t last_ticks;
    uint32_t probe_count, flags;
    struct format_mpi_step first;
    struct format_mpi_step probes[FORMAT_MPI_PROBES];
};

/* Step N is at N % FORMAT_MPI_RECENT. The oldest may be half overwritten, and does not count. */
struct format_mpi_recent {
    uint64_t count;
    struct format_mpi_step steps[FORMAT_MPI_RECENT];
};

struct format_mpi_thread {
    /* Twice the calls shown so far, plus 1 while the last is under way. That one is
     * calls[sequence / 2 % 2]. */
    uint64_t sequence;
    uint32_t thread, reserved;
    uint64_t seen_ticks; /* it was running then */
    uint64_t busy_ns;    /* CPU time outside MPI since `polls` began, as sampled */
    struct format_mpi_current calls[2];
    struct format_mpi_polls polls;
    struct format_mpi_recent sent, received;
};

/* A pool's chunk starts with this, and entries fill the rest. */
struct format_mpi_pool {
    uint32_t entry_size, entries;
    uint32_t taken; /* it may exceed `entries` */
    uint32_t reserved[5];
};

struct format_mpi_request {
    struct format_mpi_step step; /* its ticks make it count: they are 0 while it is not active */
    uint64_t awaited, ordinal;
    uint32_t stream; /* whose stack it is */
    uint32_t reserved[3];
};

/* A call, and where it was made. */
struct format_mpi_site {
    uint32_t stream, stack;
    uint16_t call, reserved;
    int32_t root; /* of a collective */
};

/* Ranks in MPI_COMM_WORLD: from `first` in steps of `stride`, unless they are `listed`. */
struct format_mpi_group {
    int32_t size, first, stride;
    uint32_t listed;
};

/* Persistent collectives may be started in any order, so each counts its starts by itself. */
enum { FORMAT_MPI_COMM, FORMAT_MPI_WINDOW, FORMAT_MPI_FILE, FORMAT_MPI_PERSISTENT };
enum { FORMAT_MPI_WORLD_ID = 1 };
enum { FORMAT_MPI_LIVE, FORMAT_MPI_FREED, FORMAT_MPI_DETACHED /* disconnected or closed */ };
enum { FORMAT_MPI_COLLECTIVES = 4, FORMAT_MPI_NAME_SIZE = 32 };

/* A communicator, window or file. One that is freed stays until its entry is used again. */
struct format_mpi_comm {
    uint64_t id;          /* makes it count; the same on all members */
    uint64_t collectives; /* entered so far */
    /* Ordinal N is at N % FORMAT_MPI_COLLECTIVES. The oldest does not count. */
    struct format_mpi_site recent[FORMAT_MPI_COLLECTIVES];
    struct format_mpi_site origin;
    uint32_t session; /* 0 for that of MPI_Init */
    uint16_t object, life;
    struct format_mpi_group local, remote;
    char name[FORMAT_MPI_NAME_SIZE]; /* not terminated if it is full */
    uint64_t reserved;
    int32_t members[]; /* of the groups that are listed, the local one first */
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
    /* Threads made in between are the library's: the call that first started MPI. */
    uint64_t starting_ticks, started_ticks;
    uint32_t sessions_open, sessions_closing; /* the first includes the second */
    struct {
        uint32_t number, phase; /* a closed one's entry is used again */
    } sessions[FORMAT_MPI_SESSIONS];
};

_Static_assert(sizeof(struct format_mpi_thread) == 1392 && sizeof(struct format_mpi_comm) == 176 &&
                   sizeof(struct format_mpi_request) == 64 &&
                   sizeof(struct format_mpi_process) == 160,
               "these sizes are part of the format");

/* The thread's current or last call; NULL if it has made none. */
static inline const struct format_mpi_current *
format_mpi_current_of(const struct format_mpi_thread *thread) {
    return thread->sequence > 1 ? &thread->calls[thread->sequence / 2 % 2] : NULL;
}

static inline bool format_mpi_inside(const struct format_mpi_thread *thread) {
    return thread->sequence > 1 && thread->sequence % 2;
}

#endif
