/* The MPI experiment's profile: time and bytes by call and by site, traffic by peer and by message
 * size, and how evenly the ranks work. The analysis of traces is in analysis/trace/. */
#ifndef ANALYSIS_EXPERIMENTS_MPI_MPI_H
#define ANALYSIS_EXPERIMENTS_MPI_MPI_H

#include "analysis/diagnostics/efficiency.h"
#include "analysis/diagnostics/findings.h"
#include "analysis/layout/list.h"

enum { MPI_CALLS, MPI_PEERS, MPI_SIZES, MPI_LIBRARY };

struct mpi_row {
    struct row_keys keys;
    uint64_t number; /* the file's own for the call */
    const char *call;
    uint64_t classes; /* from the table of MPI calls */
    uint64_t startup; /* the call starts or ends MPI */
    uint64_t calls, bytes_sent, bytes_received;
    double seconds;
    double min_seconds, max_seconds; /* of a single call */
    struct spread per_rank;

    /* Derived after merging. */
    double weight;     /* what the lists are ordered and cut by */
    double share;      /* of the time in MPI; unknown for starting and ending it */
    uint64_t position; /* of its site in the list of sites */
    uint64_t callers;  /* a stack without its call and its site */
    bool kept_by_rank; /* the page has this site's time for each rank; see descriptor.c */
    row_list parts;    /* a call's sites, or a site's stacks */
};

/* Point-to-point and one-sided traffic, as the row's process saw it. */
struct mpi_peer_row {
    struct row_keys keys;
    uint64_t one_sided;
    int64_t partner; /* a rank, or -1 for a process outside its world */
    int64_t peer;    /* the same, but -1 also for the lighter peers in a very large job */
    uint64_t messages_sent, bytes_sent, messages_received, bytes_received;
    int64_t rank;
    uint64_t group; /* on the page, `rank` and `partner` are the first of this many ranks */
};

struct mpi_size_row {
    struct row_keys keys;
    uint64_t code; /* enum format_message_kind */
    const char *kind;
    uint64_t min_bytes, max_bytes, messages, bytes;
};

/* A file has one of these. It is also the decoder's state. */
struct mpi_library_row {
    struct row_keys keys;
    const char *name;
    uint64_t has_calls, several_threads;
    uint64_t other_threads_work, under_way; /* see mpi_state() */
    uint64_t last_thread; /* the number + 1 of the thread whose calls were decoded last */
};

extern const struct shape mpi_shape, mpi_peer_shape, mpi_size_shape, mpi_library_shape;

/* The results' summary. Spreads are of each rank's seconds. */
struct mpi_summary {
    bool several_threads, other_threads_work;
    uint64_t under_way; /* calls that had not returned */
    struct times times;
    struct spread communicating, outside, startup;
    /* If the ranks were recorded for unequal times: the time over which they are compared, how many
     * were recorded too briefly for that, and their time outside MPI in it. Otherwise, NAN, 0 and
     * `outside`. */
    double shared_seconds;
    uint64_t skipped;
    struct spread work;
    struct efficiency efficiency;
    struct mpi_imbalance {
        double fraction;            /* of the run that an even load could save; 0 if it is even */
        double seconds;             /* the same, as a time */
        const struct mpi_row *site; /* where the waiting shows most, or NULL */
    } imbalance;

    /* For the limits of the page's tables; see descriptor.c. */
    unsigned peer_shift;
    bool sites_chosen;
};

extern const struct descriptor mpi_descriptor;

void mpi_record(struct decoder *decoder, const struct format_record *record);
void mpi_decode(struct decoder *decoder, const struct format_counts *row);
void mpi_state(struct decoder *decoder, const struct format_chunk *chunk, const void *payload,
               size_t size);
void mpi_end(struct decoder *decoder);

/* Fills the summary, and the derived columns of the tables. */
void mpi_finish(struct results *results);

/* The findings that the text listing shows; mpi_findings() adds one that it has as a table. */
void mpi_find_balance(const struct results *results, struct findings *findings);
void mpi_findings(const struct results *results, struct findings *findings);

const struct times *mpi_times_of(const struct results *results, const struct process *process);
void mpi_divide(const struct results *results, struct time_account *account);
void mpi_advise(const struct results *results, struct advice *advice);

extern const struct list mpi_lists[];
void mpi_text(const struct results *results, const struct view *view, FILE *out);
void mpi_json(const struct results *results, const struct view *view, struct json *json);

#endif
