/* What an MPI rank of `prof -parallel` does when it is not the leader. */
#ifndef ANALYSIS_SERVE_H
#define ANALYSIS_SERVE_H

#include "analysis/parallel/team.h"

/* Takes part in every task that the leader starts, and returns when it releases the ranks. */
void analysis_serve(struct team *ranks);

#endif
