/* Finds out which object has code at an address, and names it in the file. All but
 * discover_start() is async-signal-safe, and for holders of the runtime's lock. */
#ifndef LIBSSRT_STACK_DISCOVER_H
#define LIBSSRT_STACK_DISCOVER_H

#include "libssrt/stack/objects.h"

void discover_start(void);
void discover_after_fork(void);

/* Fills in all but the object's `ticket` and `checked`; false if the address is in no object.
 * Needs the work stack. */
bool discover_object(uintptr_t address, uint64_t unloads, struct object *object);

/* Whether the object is still the one at its address. Two or three system calls. */
bool discover_confirm(const struct object *object);

/* Records the object's first unload. */
void discover_unloaded(const struct object *object);

#endif
