/* Tells the samples in which a thread worked from those in which it waited. A thread that waits for
 * another often spins, and so uses CPU time that differs from one run to the next. */
#ifndef TOOLS_SSCOMPARE_WAITING_H
#define TOOLS_SSCOMPARE_WAITING_H

#include "analysis/model/profile.h"

enum activity { ACTIVITY_WORK, ACTIVITY_MPI, ACTIVITY_OPENMP };

/* Says what a sampled stack shows, in a profile that was read with `fold_mpi`. Unless that is work,
 * sets `place` to the one function that stands for it. */
enum activity waiting_classify(const struct metric *metric, uint32_t node,
                               const struct place **place);

#endif
