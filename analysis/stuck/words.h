/* Phrases about ranks and their calls. Each result belongs to the profile. */
#ifndef ANALYSIS_STUCK_WORDS_H
#define ANALYSIS_STUCK_WORDS_H

#include "analysis/stuck/job.h"

const char *words(const struct job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* "rank 3", "ranks 0-510,512-1023". */
const char *words_ranks(const struct job *job, const rank_list *ranks);

/* Its name, or else what made it and where. */
const char *words_comm(const struct job *job, const struct job_comm *comm);

/* "MPI_Recv at halo.c:61". */
const char *words_site(const struct job *job, const struct stuck_operation *operation);

/* "called from solve.c:12, from main.c:80"; NULL if none is known. */
const char *words_callers(const struct job *job, const struct stuck_operation *operation);

/* words_site() with peer, tag and communicator. `peer` replaces the peer's rank, unless it is NULL.
 */
const char *words_operation(const struct job *job, const struct stuck_operation *operation,
                            const char *peer);

/* "in MPI_Recv at ...", "outside MPI, after ...". */
const char *words_activity(const struct job *job, const struct stuck_thread *thread,
                           const char *peer);

/* "died of signal 11 (Segmentation fault)", "has finished"; "" for one that waits with the job. */
const char *words_fate(const struct job *job, const struct job_rank *rank);

/* What follows "rank 3 ": its fate, or what its first thread is doing. */
const char *words_whereabouts(const struct job *job, const struct job_rank *rank);

#endif
