/* Reads what an MPI launcher tells a process about its job. Not for signal handlers. */
#ifndef SETTINGS_LAUNCHER_H
#define SETTINGS_LAUNCHER_H

#include "settings/settings.h"

#include <sys/types.h>

/* Return the process's rank and the job's size, or -1 if no launcher gives them. */
int launcher_rank(char *const *environment);
int launcher_ranks(char *const *environment);

/* Returns the process's rank among those on this host, or -1 if no launcher gives it. */
int launcher_local_rank(char *const *environment);

/* Returns a process's parent, or 0. The launcher's daemon is among the ancestors of a rank. */
pid_t launcher_parent(pid_t pid);

/* Makes a run id. All ranks of one launch compute the same id; without a launcher it is a new
 * one. */
void launcher_run_id(char *const *environment, char id[SETTINGS_RUN_ID_SIZE]);

#endif
