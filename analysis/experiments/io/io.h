/* The io experiment. io.c reads a file and lays out the lists, and advice.c makes its part of the
 * summary. */
#ifndef ANALYSIS_EXPERIMENTS_IO_IO_H
#define ANALYSIS_EXPERIMENTS_IO_IO_H

#include "analysis/diagnostics/advice.h"

struct io_row {
    struct row_keys keys;
    uint64_t use; /* the file's own key: which file, which kind of call, and the stack's end */
    uint64_t kind;
    const char *path; /* it is no path unless it starts with a slash */
    uint64_t calls, errors, incomplete;
    double seconds, max_seconds;
    uint64_t bytes_read, bytes_written, bytes, transfers, small_transfers;
    uint64_t reads, writes, opens, closes, seeks, syncs;
    double slowest;           /* the seconds of the slowest row that was merged into this one */
    const char *slowest_path; /* that row's file */
    const char *only_path;    /* NULL if there are several files */
    uint64_t slowest_stack;

    /* Set by io_inspect(): the seconds unless the MPI library or a helper made the calls, and those
     * unless the calls mostly waited for another process. */
    double own_seconds, file_seconds;
    struct spread per_process; /* of `file_seconds` */
};

void io_inspect(struct stacks *stacks, uint32_t node, void *row);
void io_divide(const struct results *results, struct time_account *account);
void io_advise(const struct results *results, struct advice *advice);

#endif
