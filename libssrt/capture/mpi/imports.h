/* Intercepts the C calls that are new in MPI 4, by rewriting the import slots (GOT entries) of the
 * loaded objects. Their stubs cannot be exported: programs such as mpi4py call any such name that
 * resolves, and the library in use may lack it. */
#ifndef LIBSSRT_CAPTURE_MPI_IMPORTS_H
#define LIBSSRT_CAPTURE_MPI_IMPORTS_H

#include "libssrt/sdk/objects.h"

/* Points every loaded object's imports at our stubs, for the functions that `library` defines.
 * `self` is this module's position in the load order. Only one thread at a time may call it. */
void imports_redirect(const struct object *library, unsigned self);

/* Does the same for one object. */
void imports_redirect_in(const struct object *object, const struct object *library, unsigned self);

/* Whether the library has any of those calls. */
bool imports_needed(const struct object *library);

#endif
