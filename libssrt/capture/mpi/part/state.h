/* Gives out the parts of the file that explain a hang; format/mpi_state.h defines them. Where the
 * file has no room, what is written goes to memory that nobody reads, so no result is NULL. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_STATE_H
#define LIBSSRT_CAPTURE_MPI_PART_STATE_H

#include "libssrt/capture/mpi/part/library.h"
#include "libssrt/sdk/recorder.h"

/* Orders the stores around it, for a reader of the file. */
#define STATE_FENCE() __atomic_thread_fence(__ATOMIC_RELEASE)

/* At a thread's first call: sets its `shown`. */
void state_thread_begin(struct ssrt_recorder *recorder);

/* Each is the caller's for good. */
struct format_mpi_request *state_new_request(void);

/* `*members` is how many must fit, and becomes how many do: none if the file has no room. */
struct format_mpi_comm *state_new_comm(size_t *members);

/* These bracket a call that starts MPI. */
void state_starting(void);
void state_started(void);

/* A session's number counts from 1; 0 stands for MPI_Init, and for a handle that is not known. */
uint32_t state_session_opened(MPI_Session session);
uint32_t state_session_number(MPI_Session session);
void state_set_phase(uint32_t session, enum format_mpi_phase phase);

void state_after_fork(void);

SSRT_INLINE void state_remember(struct format_mpi_recent *recent, struct format_mpi_step step) {
    uint64_t count = recent->count;
    recent->steps[count % FORMAT_MPI_RECENT] = step;
    __atomic_store_n(&recent->count, count + 1, __ATOMIC_RELEASE);
}

#endif
