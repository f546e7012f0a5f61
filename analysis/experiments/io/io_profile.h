/* The I/O profile: by stack, by file and by site. Zeroed, it was not measured. */
#ifndef ANALYSIS_EXPERIMENTS_IO_IO_PROFILE_H
#define ANALYSIS_EXPERIMENTS_IO_IO_PROFILE_H

#include "analysis/model/metric.h"

struct io_counts {
    uint64_t calls, errors;
    double seconds, max_seconds;
    uint64_t bytes_read, bytes_written;
    uint64_t small_transfers;
    uint64_t calls_of[FORMAT_IO_KINDS];
    double seconds_of[FORMAT_IO_KINDS];
};

struct io_file {
    const char *path; /* no path unless it starts with a slash */
    struct io_counts counts;
};

struct io_site {
    const struct place *place;
    struct io_counts counts;
    uint32_t stack;   /* its slowest */
    const char *path; /* of the file of its slowest row */
    bool other_files;
    double path_seconds;
};

struct io_profile {
    size_t processes;
    struct io_counts total;
    struct metric time, calls, read, written;

    /* After io_profile_finish(), each slowest first. */
    ARRAY(struct io_file) files;
    ARRAY(struct io_site) sites;
    struct map file_index, site_index;
};

void io_profile_start(struct io_profile *io, bool by_thread, metric_list *metrics);
void io_profile_add(struct io_profile *io, struct file_data *data, struct stacks *stacks,
                    struct names *names);
void io_profile_finish(struct io_profile *io, const struct stacks *stacks);

/* The metrics are freed through their list. */
void io_profile_free(struct io_profile *io);

static inline uint64_t io_transfers(const struct io_counts *counts) {
    return counts->calls_of[FORMAT_IO_READ] + counts->calls_of[FORMAT_IO_WRITE];
}

/* Whether there are enough small transfers, and a large enough share, to point out. */
bool io_is_piecemeal(const struct io_counts *counts);

#endif
