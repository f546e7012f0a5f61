/* MPICH 5 returns MPI_SUCCESS from a failed call once the program's error handler has run, and the
 * arguments of such a call must not be trusted. So a relay stands in for each handler, and notes in
 * the thread's state that it ran. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_HANDLERS_H
#define LIBSSRT_CAPTURE_MPI_PART_HANDLERS_H

#include "libssrt/capture/mpi/part/library.h"

static inline bool handlers_made_by(enum call_id id) {
    return LIBRARY_HIDES_HANDLED_ERRORS &&
           (id == CALL_Comm_create_errhandler || id == CALL_Win_create_errhandler ||
            id == CALL_File_create_errhandler || id == CALL_Session_create_errhandler ||
            id == CALL_Errhandler_create);
}

/* For a handler of any language. Gives the handler itself if no relay is left. */
uintptr_t handlers_proxy(uintptr_t handler);

#endif
