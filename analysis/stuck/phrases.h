/* The phrases with which the hang analysis describes ranks and their calls. Each is a scratch
 * string, so a text that goes into the result must pass through phrase_keep(). */
#ifndef ANALYSIS_STUCK_PHRASES_H
#define ANALYSIS_STUCK_PHRASES_H

#include "analysis/stuck/world.h"
#include "common/scratch.h"

/* Returns a copy that the profile owns. Equal texts give the same pointer. */
static inline const char *phrase_keep(const struct world *world, const char *text) {
    return names_intern(&world->profile->names, text);
}

/* "rank 3", or "ranks 0-510,512-1023". */
const char *phrase_ranks(const rank_list *ranks);

/* A rank, or else the name of the process's file without its folder. */
static inline struct subject phrase_subject(const struct process *process) {
    return (struct subject){process->rank, names_base(process->file)};
}

/* "threads 1-3 are waiting at the barrier at ...". Unless it is brief, it also names the region and
 * the threads that have not arrived. It is defined in team_rows.c. */
const char *phrase_team_row(const struct team_row *row, bool brief);

/* The communicator's name, or else the call that made it. */
const char *phrase_comm(const struct world_comm *comm);

/* "MPI_Recv at halo.c:61". */
const char *phrase_site(const struct stuck_operation *operation);

/* "called from solve.c:12, from main.c:80", or NULL if no caller is known. */
const char *phrase_callers(const struct world *world, const struct stuck_operation *operation);

/* The site, with the peer, tag and communicator. Unless it is NULL, `peer` names the peer. */
const char *phrase_operation(const struct stuck_operation *operation, const char *peer);

/* "in MPI_Recv at ...", or "outside MPI, after ...". */
const char *phrase_activity(const struct stuck_thread *thread, const char *peer);

/* "died of signal 11 (Segmentation fault)", or "has finished". It is "" for a rank that is running,
 * or was killed together with the others. */
const char *phrase_ending(const struct world_rank *rank);

/* What follows "rank 3 ": how the rank ended, or what its most recently active thread is doing. */
const char *phrase_whereabouts(const struct world_rank *rank);

#endif
