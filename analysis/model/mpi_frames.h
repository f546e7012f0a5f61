/* Tells the frames inside the MPI library from the program's. A rank that waits spins in functions
 * such as sched_yield, which say nothing to a user, so those frames can be folded into the MPI call
 * that the program made. */
#ifndef ANALYSIS_MODEL_MPI_FRAMES_H
#define ANALYSIS_MODEL_MPI_FRAMES_H

#include "analysis/model/stacks.h"

/* Whether the function lies in one of the objects that make up an MPI library. */
bool mpi_frames_in_library(const struct function *function);

/* Returns the function's name if it starts with MPI_, or with PMPI_ and then without the P.
 * Otherwise returns NULL. Unlike the table of calls, this also knows functions such as MPI_Wtime.
 */
const char *mpi_frames_name(const struct function *function);

/* Returns the stack with one frame in place of all those from the outermost one in MPI inwards.
 * That frame lies in the object "[MPI]", and has the name of the call, or "[MPI]" if the stack does
 * not tell it. A stack without such frames is returned unchanged. */
uint32_t mpi_frames_fold(struct stacks *stacks, uint32_t node);

/* Whether the place is a frame that mpi_frames_fold() made. */
bool mpi_frames_is_folded(const struct place *place);

#endif
