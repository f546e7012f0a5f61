/* What an MPI launcher tells a process about its job. Not for signal handlers. */
#ifndef SETTINGS_LAUNCHER_H
#define SETTINGS_LAUNCHER_H

#include "settings/settings.h"

/* The process's rank and the job's size; -1 if no launcher says. */
int launcher_rank(char *const *environment);
int launcher_ranks(char *const *environment);

/* Its rank among those on this host; -1 if no launcher says. */
int launcher_local_rank(char *const *environment);

/* An id that all ranks of one launch arrive at alike, or a fresh one without a launcher. */
void launcher_run_id(char *const *environment, char id[SETTINGS_RUN_ID_SIZE]);

#endif
