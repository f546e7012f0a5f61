/* Allocates space in the file. The file grows by extents. Each is one mapping, which is removed
 * once no chunk in it is in use. The caller holds the lock. Async-signal-safe. Functions that can
 * fail return 0 or an errno value. */
#ifndef LIBSSRT_STORE_EXTENT_H
#define LIBSSRT_STORE_EXTENT_H

#include <stddef.h>
#include <stdint.h>

/* Allocates the next `size` bytes of the file. They are zeroed, and stay mapped until
 * extent_release(). */
int extent_take(size_t size, void **memory);
int extent_release(void *memory, size_t size);

/* Returns the offset at which the allocated space ends. */
uint64_t extent_file_size(void);

/* Writes out the extents in use, if the file has no shared mapping. */
int extent_sync(void);

/* Truncates the file to the allocated space. More can still be allocated afterwards. */
int extent_trim(void);

/* Starts afresh in a forked child. It maps private memory over the parent's extents, so that a
 * write that the fork interrupted cannot reach the parent's file. */
void extent_after_fork(void);

#endif
