/* Allocates the entries of the file that explain a hang, which format/mpi_state.h defines. If the
 * file has no room, a function returns dummy memory that nobody reads, so no result is NULL. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_STATE_H
#define LIBSSRT_CAPTURE_MPI_PART_STATE_H

#include "libssrt/capture/mpi/part/library.h"
#include "libssrt/sdk/recorder.h"

/* Keeps the stores before it ahead of those after it, as a reader of the file sees them. */
#define STATE_FENCE() __atomic_thread_fence(__ATOMIC_RELEASE)

/* Sets the thread's `published`, at its first call. */
void state_thread_begin(struct ssrt_recorder *recorder);

/* Returns a new entry, which the caller keeps permanently. */
__attribute__((cold)) struct format_mpi_request *state_new_request(void);

/* Returns a new entry with room for at least `*members`, and sets that to the actual room. The room
 * is 0 if the file is full. */
struct format_mpi_comm *state_new_comm(size_t *members);

/* Call these before and after a call that starts MPI. */
void state_starting(void);
void state_started(void);

/* Sessions are numbered from 1. The number 0 stands for MPI_Init, and for a handle that is not
 * known. */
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
