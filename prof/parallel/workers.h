/* prof -parallel: the ranks of the MPI job that prof was launched in become the analysis's crew. */
#ifndef PROF_PARALLEL_WORKERS_H
#define PROF_PARALLEL_WORKERS_H

#include "common/error.h"

enum crew_role {
    CREW_FAILED,
    CREW_LEADER, /* it makes the report, and then dismisses the crew; also a prof that is alone */
    CREW_SERVED, /* its part is done */
};

enum crew_role crew_join(struct error *error);

/* Does nothing without a crew. */
void crew_dismiss(void);

#endif
