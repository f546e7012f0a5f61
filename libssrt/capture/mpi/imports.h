/* Catches the C calls of MPI 4, whose stubs we must not export: programs such as mpi4py use any
 * such name that resolves, and the library may lack it. So the objects' own import slots are
 * changed. */
#ifndef LIBSSRT_CAPTURE_MPI_IMPORTS_H
#define LIBSSRT_CAPTURE_MPI_IMPORTS_H

#include "libssrt/capture/mpi/objects.h"

/* Leads every loaded object's imports of those functions that `library` has to our stubs. `self` is
 * this module's position. One thread at a time. */
void imports_redirect(const struct object *library, unsigned self);

/* The same for one object. */
void imports_redirect_in(const struct object *object, const struct object *library, unsigned self);

/* Whether the library has any such call. */
bool imports_needed(const struct object *library);

#endif
