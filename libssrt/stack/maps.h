/* The kernel's list of this process's mappings, in /proc. Callers hold the runtime's lock; all of
 * it is async-signal-safe. */
#ifndef LIBSSRT_STACK_MAPS_H
#define LIBSSRT_STACK_MAPS_H

#include "libssrt/stack/object_info.h"

/* Reads the list, and finds the object that has code at `address`. */
bool maps_find(uintptr_t address, struct object_info *info);

/* Whether the last maps_find() saw code from a file at `address`, and did not rule it out. */
bool maps_had_code_at(uintptr_t address);

/* Fills in the rest of a sighting from its image, without reading the list. Fails unless the
 * object's code is one mapping. */
bool maps_name(struct object_info *info);

/* Writes the name of the file behind exactly this mapping, without reading the list. Gives its
 * length, or 0 if the kernel does not tell. */
size_t maps_file_of(struct span mapping, char name[PATH_MAX]);

#endif
