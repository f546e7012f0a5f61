/* Searches the kernel's list of this process's mappings, in /proc. The caller holds the runtime's
 * lock. Async-signal-safe. */
#ifndef LIBSSRT_STACK_MAPS_H
#define LIBSSRT_STACK_MAPS_H

#include "libssrt/stack/object_info.h"

/* Reads the list, and finds the object that has code at `address`. */
bool maps_find(uintptr_t address, struct object_info *info);

/* Whether the last maps_find() saw executable code from a file at `address`, and did not find that
 * it belongs to no object. */
bool maps_had_code_at(uintptr_t address);

/* Fills in the rest of `info` from its image, without reading the list. It fails unless the
 * object's code is a single mapping. */
bool maps_name(struct object_info *info);

/* Writes the name of the file behind the mapping that has exactly this range, without reading the
 * list. Returns the name's length, or 0 if the kernel does not give it. */
size_t maps_file_of(struct span mapping, char name[PATH_MAX]);

#endif
