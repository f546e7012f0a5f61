/* Detects that the program's error handler has run. MPICH 5 then returns MPI_SUCCESS from the
 * failed call, although the call's arguments cannot be trusted. So each handler is replaced by a
 * proxy, which calls it and notes that in the thread's state. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_HANDLERS_H
#define LIBSSRT_CAPTURE_MPI_PART_HANDLERS_H

#include "libssrt/capture/mpi/part/library.h"

static inline bool handlers_made_by(enum call_id id) {
    return LIBRARY_HIDES_HANDLED_ERRORS &&
           (id == CALL_Comm_create_errhandler || id == CALL_Win_create_errhandler ||
            id == CALL_File_create_errhandler || id == CALL_Session_create_errhandler ||
            id == CALL_Errhandler_create);
}

/* Returns the proxy for a handler written in any language, or the handler itself if all the proxies
 * are in use. */
uintptr_t handlers_proxy(uintptr_t handler);

#endif
