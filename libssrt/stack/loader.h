/* The dynamic loader's list of objects, read without its lock and so without trusting it. All but
 * loader_start() is async-signal-safe, and for holders of the runtime's lock. */
#ifndef LIBSSRT_STACK_LOADER_H
#define LIBSSRT_STACK_LOADER_H

#include "libssrt/stack/object_info.h"

void loader_start(void);

/* Whether the object is known to have come with the program, which means that it stays. */
bool loader_is_permanent(const struct image *image);

/* Fills in the image of the object that has code at `address`. */
bool loader_find(uintptr_t address, struct object_info *info);

/* Fills in the rest for the object just found, by the name it was loaded under. That may be
 * relative to a folder that the program has left, so it is for when /proc does not tell. */
void loader_name(struct object_info *info);

/* Notes where the list ends; the second tells whether it still ends so. */
void loader_note_end(void);
bool loader_end_unchanged(void);

#endif
