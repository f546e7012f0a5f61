/* The part of the MPI profile that comes from the message tables: peers and sizes. */
#ifndef ANALYSIS_MPI_TRAFFIC_H
#define ANALYSIS_MPI_TRAFFIC_H

#include "analysis/mpi_profile.h"

void mpi_traffic_add(struct mpi_profile *mpi, const struct process *process,
                     const struct tally *tally);
void mpi_traffic_finish(struct mpi_profile *mpi);

#endif
