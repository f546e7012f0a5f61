/* Checks that this machine allows what the numa experiment needs. */
#ifndef SSRUN_NUMA_H
#define SSRUN_NUMA_H

#include "common/error.h"

/* If it does not, the error says why, and what to ask for. */
bool numa_available(struct error *error);

#endif
