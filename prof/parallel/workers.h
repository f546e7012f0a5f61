/* prof -parallel: makes the ranks of the MPI job that launched prof the workers of the analysis. */
#ifndef PROF_PARALLEL_WORKERS_H
#define PROF_PARALLEL_WORKERS_H

#include "common/error.h"

enum workers_role {
    WORKERS_FAILED,
    WORKERS_LEADER, /* this process makes the report; a prof that runs alone is a leader too */
    WORKERS_DONE,   /* this process has worked for the leader, and has nothing more to do */
};

/* Starts MPI if a launcher started several ranks. Every rank but the leader stays in this call
 * until the leader calls workers_release(). */
enum workers_role workers_join(struct error *error);

/* Ends MPI on all ranks. Does nothing if this process leads none. */
void workers_release(void);

#endif
