/* Finds the file's object for one that callgrind names by its path. The caller holds the lock.
 * Async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_IDEAL_OBJECTS_H
#define LIBSSRT_CAPTURE_IDEAL_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

/* Notes the path of the object with that number in callgrind. The path ends at a newline, and must
 * stay valid until objects_end_dump(). */
void objects_name(uint64_t number, const char *path);

/* Returns the object's id in the file, or 0 for none. `*address` is one of its instructions, as the
 * dump has it, and is changed to what a frame would hold. */
uint32_t objects_id(uint64_t number, uint64_t *address);

void objects_end_dump(void);
void objects_after_fork(void);

#endif
