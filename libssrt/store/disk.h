/* The experiment file as the file system sees it: its name and its space. No descriptor is kept;
 * each step opens the file in an errand. The caller holds the lock. Async-signal-safe.
 * Functions that can fail return 0 or an errno value. */
#ifndef LIBSSRT_STORE_DISK_H
#define LIBSSRT_STORE_DISK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Creates FOLDER/NAME, with a suffix if that is taken. Nothing is ever replaced or followed. */
int disk_create(const char *folder, const char *name);
int disk_rename(const char *folder, const char *name);
void disk_remove(void);

/* The last path tried or created. */
const char *disk_path(void);

/* Whether the folder has a file of that experiment type, changed since about that time. */
bool disk_has_newer(const char *folder, const char *type, uint64_t realtime_ns);

/* Reserves a range of the file and maps it. Where the file system refuses that, the memory is
 * private, disk_is_mapped() turns false, and the caller must disk_write() it. */
int disk_map(uint64_t offset, size_t size, char **memory);
bool disk_is_mapped(void);
int disk_write(uint64_t offset, const char *memory, size_t size);
int disk_truncate(uint64_t size);

#endif
