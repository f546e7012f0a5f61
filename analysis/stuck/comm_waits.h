/* Finds the members of a communicator that hold up a collective, a finalizing call, or a receive
 * from any source. */
#ifndef ANALYSIS_STUCK_COMM_WAITS_H
#define ANALYSIS_STUCK_COMM_WAITS_H

#include "analysis/stuck/world.h"

/* Returns the wait that the operation takes part in, and adds it to the world if it is new. A new
 * wait's `node` is 0. The pointer is valid until the next call. */
struct comm_wait *comm_wait_of(struct world *world, const struct operation *operation);

/* Whether finalizing the session, or with 0 MPI_Finalize, may act on the communicator. */
bool comm_is_attached(const struct world_comm *comm, uint64_t session);

#endif
