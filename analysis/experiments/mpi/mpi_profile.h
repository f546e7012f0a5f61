/* The MPI profile: by call, by call site, by peer and by message size. Zeroed, it is empty. */
#ifndef ANALYSIS_EXPERIMENTS_MPI_MPI_PROFILE_H
#define ANALYSIS_EXPERIMENTS_MPI_MPI_PROFILE_H

#include "analysis/diagnostics/efficiency.h"
#include "analysis/model/stacks.h"
#include "analysis/run/inputs.h"

struct mpi_counts {
    uint64_t calls, bytes_sent, bytes_received;
    double seconds;
    double min_seconds, max_seconds; /* of a single call; meaningless without calls */
};

/* Spreads are of seconds, over `members`. */
struct mpi_call {
    const char *name;
    bool startup; /* it starts or ends MPI */
    struct mpi_counts counts;
    struct spread spread;
};

/* One way in which a site was reached, as far as inlining and ssrun's -depth tell. */
struct mpi_path {
    uint32_t caller; /* a stack node, or 0 */
    struct mpi_counts counts;
};

struct mpi_site {
    const char *call;
    bool startup;
    const struct place *place;
    struct mpi_counts counts;
    struct spread spread;
    ARRAY(struct mpi_path) paths;
};

/* Point-to-point and one-sided traffic, as `process` saw it. */
struct mpi_peer {
    const struct process *process;
    int peer; /* -1: outside its world, or the lighter peers together in a very large job */
    uint64_t messages_sent, bytes_sent, messages_received, bytes_received;
};

struct mpi_size {
    uint64_t messages, bytes;
};

/* The rank that works longest outside MPI, the one that works least, and where the others wait. */
struct mpi_imbalance {
    bool found;
    const struct process *busiest, *idlest;
    double fraction;  /* of the run that an even spread could save */
    const char *call; /* NULL if no site stands out */
    const struct place *place;
};

struct mpi_profile {
    bool measured;       /* some process ran an MPI experiment */
    const char *library; /* or NULL */
    bool several_threads;
    process_array members; /* borrowed */
    struct times times;
    struct mpi_counts total;
    struct spread communicating, outside, startup;
    struct spread running; /* communicating or outside */
    struct efficiency efficiency;
    struct mpi_imbalance imbalance;
    struct mpi_size sizes[FORMAT_MESSAGE_KINDS][FORMAT_SIZE_CLASSES];

    /* After mpi_profile_finish(), each heaviest first. */
    ARRAY(struct mpi_call) calls;
    ARRAY(struct mpi_site) sites;
    ARRAY(struct mpi_peer) peers;

    size_t peers_per_process; /* how many are kept apart; set before the first process is added */
    struct map call_index, site_index, path_index;
    ARRAY(size_t) path_slots;
};

/* The process's times must be set. */
void mpi_profile_add(struct mpi_profile *mpi, struct process *process, struct file_data *data,
                     struct stacks *stacks, struct names *names);
void mpi_profile_finish(struct mpi_profile *mpi);

/* Sorts calls and sites by how often they were called instead. */
void mpi_profile_sort_by_calls(struct mpi_profile *mpi);
void mpi_profile_free(struct mpi_profile *mpi);

bool mpi_is_startup_call(const char *name);

/* A size class's bounds in bytes, and the name of an enum format_message_kind. */
uint64_t mpi_size_lowest(unsigned size_class);
uint64_t mpi_size_highest(unsigned size_class);
const char *mpi_message_kind_name(unsigned kind);

#endif
