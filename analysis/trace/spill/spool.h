/* Stores bytes that may outgrow memory. The first 32 MB stay in memory, and the rest go to a
 * nameless file in $TMPDIR. A zeroed spool is empty. */
#ifndef ANALYSIS_TRACE_SPILL_SPOOL_H
#define ANALYSIS_TRACE_SPILL_SPOOL_H

#include "analysis/parallel/buffer.h"
#include "common/error.h"

#include <stdio.h>

struct spool {
    struct buffer head;
    FILE *tail;
    uint64_t size;
    int error; /* the errno of the first failure, after which reads return zeros */
};

/* Appends the bytes. A failure may not show until the next read. */
void spool_write(struct spool *spool, const void *data, size_t size);
void spool_read(struct spool *spool, uint64_t offset, void *data, size_t size);

/* Fails if any write or read has failed. */
bool spool_check(const struct spool *spool, struct error *error);
void spool_free(struct spool *spool);

#endif
