/* The part of the MPI profile that comes from the message tables: peers and sizes. */
#ifndef ANALYSIS_EXPERIMENTS_MPI_MPI_TRAFFIC_H
#define ANALYSIS_EXPERIMENTS_MPI_MPI_TRAFFIC_H

#include "analysis/experiments/mpi/mpi_profile.h"

void mpi_traffic_add(struct mpi_profile *mpi, const struct process *process,
                     const struct file_data *data);
void mpi_traffic_finish(struct mpi_profile *mpi);

#endif
