/* What the numa experiment's files share: the rows of its sources. */
#ifndef ANALYSIS_EXPERIMENTS_NUMA_NUMA_H
#define ANALYSIS_EXPERIMENTS_NUMA_NUMA_H

#include "analysis/model/profile.h"

enum { NUMA_TOUCHES, NUMA_BY_NODE, NUMA_EVIDENCE, NUMA_HOST };

/* An error is this many standard deviations, and so holds with 95% confidence. */
#define NUMA_ERROR_DEVIATIONS 1.96

/* The selected first touches. */
struct numa_row {
    struct row_keys keys;
    uint64_t toucher; /* the thread's number, even if threads are not kept apart */
    uint64_t bytes, huge_bytes, samples, incomplete;
    double variance; /* of the bytes */

    /* numa_admit() sets these, from the whole run of the row's site in its process. */
    uint64_t remote_bytes, remote_faults;
    double remote_variance;
    uint64_t threads, users; /* how many threads touched the pages first, and worked on them */
    const char *page_nodes, *user_nodes; /* as in "0-1,3"; NULL if the processes differ */
    uint64_t costly_bytes;   /* the remote bytes, if the process worked on such for long */
    uint64_t shared_bytes;   /* the bytes, if one thread filled a large site that several use */
    uint64_t is_serial;      /* one thread touched them, and threads on several nodes use them */
    uint64_t remote_samples; /* the process's samples at the site that are from other nodes */
    const struct process *worst; /* the process with the most of those, */
    const struct place *user;    /* where most of its samples were, */
    double remote_time;          /* and the share of its CPU time in such samples, at any site */

    /* Derived from the merged rows. */
    uint64_t bytes_error, remote_bytes_error, main_stack;
};

struct numa_node_row {
    struct row_keys keys;
    uint64_t node, bytes, cpu_samples;
};

/* What a file tells of the memory that one stack first touched, whatever is selected. The stacks
 * are the file's own, as decoder_stack() gives them. */
struct numa_evidence {
    struct row_keys keys;
    uint64_t origin, user, node, thread_number;
    uint64_t bytes, samples, checks, moved;
};

struct numa_host_row {
    struct row_keys keys;
    uint64_t nodes, balancing;
};

struct numa_summary {
    uint64_t nodes, balancing; /* the highest of any host */
    uint64_t checks, moved;
};

extern const struct shape numa_shape, numa_node_shape, numa_evidence_shape, numa_host_shape;

void numa_record(struct decoder *decoder, const struct format_record *record);
void numa_decode(struct decoder *decoder, const struct format_counts *row);
bool numa_admit(struct results *results, const struct process *process,
                const struct file_data *data, const struct decoded *decoded);

#endif
