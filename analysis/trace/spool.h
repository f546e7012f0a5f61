/* Bytes that may outgrow memory: the first megabytes stay in it, and the rest go to a nameless file
 * in $TMPDIR. A zeroed spool is empty. */
#ifndef ANALYSIS_TRACE_SPOOL_H
#define ANALYSIS_TRACE_SPOOL_H

#include "analysis/parallel/buffer.h"
#include "common/error.h"

#include <stdio.h>

struct spool {
    struct buffer head;
    FILE *tail;
    uint64_t size;
    int error; /* errno of the first failure; from then on, reads give zeros */
};

/* Gives the offset at which the bytes lie. */
uint64_t spool_write(struct spool *spool, const void *data, size_t size);
void spool_read(struct spool *spool, uint64_t offset, void *data, size_t size);
bool spool_check(const struct spool *spool, struct error *error);
void spool_free(struct spool *spool);

#endif
