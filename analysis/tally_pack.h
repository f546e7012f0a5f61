/* Reads many files' tallies at once: on this process's threads, or on the crew if there is one. */
#ifndef ANALYSIS_TALLY_PACK_H
#define ANALYSIS_TALLY_PACK_H

#include "analysis/inputs.h"
#include "analysis/parcel.h"
#include "analysis/tally.h"

/* Hands each process's tally to `merge`, in order and on the caller's thread. `merge` frees it. */
void tally_read_all(const process_array *processes, const struct tally_options *options,
                    void (*merge)(void *context, size_t index, void *tally), void *context);

/* One file to read. It owns its texts only once it has been unpacked. */
struct tally_job {
    char *file;
    struct tally_options options;
};

void tally_pack_job(struct parcel *parcel, struct tally_job *job);
void tally_free_job(struct tally_job *job);

/* Unpacking fills a tally that tally_free() can release. */
void tally_pack(struct parcel *parcel, struct tally *tally);

/* For the crew: turns a job into a tally. */
void tally_work(struct parcel *job, struct parcel *result);

#endif
