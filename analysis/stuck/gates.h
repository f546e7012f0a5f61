/* The waits that involve a whole communicator: collectives, finalizing calls, and receives from any
 * source. The threads that wait for the same thing share a gate. Start with only `job` set. */
#ifndef ANALYSIS_STUCK_GATES_H
#define ANALYSIS_STUCK_GATES_H

#include "analysis/stuck/job.h"

struct gates {
    struct job *job;
    struct map index;
    uint64_t members_visited;
};

/* The gate is in the job's list, and valid until the next call. A new one has no `node`. For a
 * receive, `missing` are the possible senders. */
struct job_gate *gates_find(struct gates *gates, const struct job_operation *need);
void gates_free(struct gates *gates);

/* Whether the call cannot return before every one of its members has entered it. */
bool gate_needs_everyone(const struct job_gate *gate);

/* Whether the communicator is one that the finalizing call may act on. */
bool gate_is_attached(const struct job_comm *comm, uint64_t session);

#endif
