/* Does the file-system operations on the experiment file: creating, renaming, extending and mapping
 * it. No descriptor is kept: each operation opens the file again in a helper thread. The caller
 * holds the lock. Async-signal-safe. Functions that can fail return 0 or an errno value. */
#ifndef LIBSSRT_STORE_DISK_H
#define LIBSSRT_STORE_DISK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sets the path of a new file, which the first disk_map() creates; the strings must last until
 * then. It gets a numeric suffix if the name is taken, and never replaces a file or follows a link.
 */
void disk_name(const char *folder, const char *name);
int disk_rename(const char *folder, const char *name);
void disk_remove(void);

/* Returns the path that was last created or tried. */
const char *disk_path(void);

/* Whether the folder holds a file of that experiment type that was modified at about that time or
 * later. */
bool disk_has_newer(const char *folder, const char *type, uint64_t realtime_ns);

/* Reserves a range of the file and maps it. If the file system refuses shared mappings, the memory
 * is private, disk_is_mapped() returns false, and the caller must write it out with
 * disk_write(). */
int disk_map(uint64_t offset, size_t size, char **memory);
bool disk_is_mapped(void);
int disk_write(uint64_t offset, const char *memory, size_t size);
int disk_truncate(uint64_t size);

#endif
