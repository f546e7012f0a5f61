/* Searches the dynamic loader's list of objects. The loader's lock is not taken, so the list may
 * change at any moment and every read is checked. For everything but loader_start(), the caller
 * holds the runtime's lock and may be a signal handler. */
#ifndef LIBSSRT_STACK_LOADER_H
#define LIBSSRT_STACK_LOADER_H

#include "libssrt/stack/object_info.h"

void loader_start(void);

/* Whether the program was linked with any shared library. It needs no lock. */
bool loader_program_needs_libraries(void);

/* Whether the object is known to have been loaded with the program, and so cannot be unloaded. */
bool loader_is_permanent(const struct image *image);

/* Whether the loader is known to have an object where this one was. Makes no system call. */
bool loader_still_has(const struct image *image);

/* Fills in `info->image` for the object that has code at `address`. */
bool loader_find(uintptr_t address, struct object_info *info);

/* Fills in the rest of `info` for the object just found, using the name that it was loaded under.
 * That name may be relative to a directory that the program has since left, so use this only when
 * /proc gives no answer. */
void loader_name(struct object_info *info);

/* loader_note_end() remembers the list's last entry, and loader_end_unchanged() tells whether the
 * list still ends with it. */
void loader_note_end(void);
bool loader_end_unchanged(void);

#endif
