/* Finds out which object has code at an address, and writes its object record. For everything but
 * discover_start(), the caller holds the runtime's lock and may be a signal handler. */
#ifndef LIBSSRT_STACK_DISCOVER_H
#define LIBSSRT_STACK_DISCOVER_H

#include "libssrt/stack/objects.h"

void discover_start(void);
void discover_after_fork(void);

/* Fills in every field of `object` except `load_id` and `checked`. Returns false if the address is
 * in no object. `unloads` is the current loadmap_unloads(). It must run on the work stack. */
bool discover_object(uintptr_t address, uint64_t unloads, struct object *object);

/* Whether the object is still loaded at its address. Costs two or three system calls. */
bool discover_confirm(const struct object *object);

/* Writes an unload record, but only the first time that this object is unloaded. */
void discover_unloaded(const struct object *object);

#endif
