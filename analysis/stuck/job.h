/* A job's ranks with names and on one time axis, and the steps from there to the verdict:
 *
 *     job_load, job_judge_fates, job_match, job_solve, job_find, job_fold
 *
 * Times are seconds on the wall clock, from an arbitrary moment. */
#ifndef ANALYSIS_STUCK_JOB_H
#define ANALYSIS_STUCK_JOB_H

#include "analysis/model/profile.h"
#include "analysis/stuck/snapshot.h"
#include "analysis/stuck/stuck.h"

/* A shorter wait proves nothing: a message may be on its way. */
#define JOB_SETTLED_SECONDS 0.5

/* A call, a request, or a message that was lately sent or received. */
struct job_operation {
    struct stuck_operation shown;
    int rank;
    double at;        /* when it began; for a receive that is over, when it ended */
    uint64_t awaited; /* a request's mark */
    bool over;        /* on this side */
    bool needed;      /* a thread waits for it */
    bool hopeless;    /* and always will */
    const struct job_operation *partner; /* if that is not over */
};

typedef ARRAY(struct job_operation *) operation_list;

/* A communicator as one member has it. */
struct job_comm {
    const struct format_mpi_comm *state;
    const char *name;
    struct stuck_operation origin, recent[FORMAT_MPI_COLLECTIVES];
};

struct job_thread {
    const struct snapshot_thread *stored;
    struct stuck_thread shown;
    struct job_operation call, poll;
    operation_list probes;
    operation_list needs; /* what it waits for */
    double ended, last_poll;
    double ran;     /* when it last used a processor */
    bool needs_all; /* rather than any one */
    bool opaque;    /* it waits for something that we cannot see */
    bool moved;     /* while the files were read */
    bool blocked;   /* it has waited for JOB_SETTLED_SECONDS */
    size_t node;
};

struct job_rank {
    const struct process *process;
    struct snapshot *snapshot;
    int rank;
    size_t clock; /* equal where times can be compared exactly */
    double seen;  /* when it ended, or was last known to live */
    enum stuck_rank_state fate;
    bool aborted;  /* it called MPI_Abort, which some libraries return from before the end comes */
    bool presumed; /* it fell silent before the others ended, which is all that says it died */
    ARRAY(struct job_thread) threads;
    bool has_bystanders;          /* threads of the program that have not called MPI */
    operation_list operations;    /* owned; all but the threads' `call` and `poll` */
    double horizon;               /* every receive that ended later is among them */
    ARRAY(struct job_comm) comms; /* by id */
    struct backlog *backlog;      /* NULL if some of its messages were not counted */
};

/* A collective, or a finalizing call, that some thread waits in. */
struct job_gate {
    const struct job_operation *call;
    rank_list waiting, missing;
    rank_list different; /* they entered another, as `other` of rank `other_rank` is */
    const struct stuck_operation *other;
    int other_rank;
    bool incomplete; /* some members are not known */
    size_t node;
};

/* A send and a receive that would match but for one thing. */
struct job_near_miss {
    const struct job_operation *receive, *send;
    bool guessed; /* some send was not received, and this one is the last */
};

struct job_cycle {
    bool certain; /* rather than for want of help from threads outside MPI */
    rank_list ranks;
    ARRAY(const struct job_thread *) path; /* each waits for the next one's rank */
    rank_list behind; /* on the first: those that wait in vain outside a cycle */
};

struct job {
    struct profile *profile;
    ARRAY(struct job_rank) ranks; /* ascending */
    ARRAY(struct job_gate) gates;
    ARRAY(struct job_cycle) cycles;
    ARRAY(struct job_near_miss) near_misses;
};

/* Reads the files. */
void job_load(struct job *job);

/* Tells how each rank ended, and what each thread is doing and waiting for. */
void job_judge_fates(struct job *job);

/* Pairs sends with receives. */
void job_match(struct job *job);

/* Finds whom each thread waits for, and the cycles; then the near misses among hopeless waits. */
void job_solve(struct job *job);
void job_find_near_misses(struct job *job);

void job_find(struct job *job, struct stuck *stuck);
void job_fold(struct job *job, struct stuck *stuck);

/* NULL if there is none. */
struct job_rank *job_rank(const struct job *job, int64_t rank);
const struct job_comm *job_comm(const struct job_rank *rank, uint64_t id);

/* Members count from 0 through the local group, then the remote one. -1 if it is of another world.
 */
int job_member(const struct job_comm *comm, size_t index);

/* Whether it has started MPI, or a session, and not begun to finalize it. */
bool job_left_mpi_open(const struct job_rank *rank);

/* Sorts, and drops repeats. */
void rank_list_tidy(rank_list *list);

#endif
