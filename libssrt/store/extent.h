/* Hands out the file's space. The file grows by extents, each one mapping, which is dropped when
 * nothing in it is in use. The caller holds the lock. Async-signal-safe. Functions that can fail
 * return 0 or an errno value. */
#ifndef LIBSSRT_STORE_EXTENT_H
#define LIBSSRT_STORE_EXTENT_H

#include <stddef.h>
#include <stdint.h>

/* The next `size` zeroed bytes of the file, mapped until extent_release(). */
int extent_take(size_t size, void **memory);
int extent_release(void *memory, size_t size);

/* The end of what was taken. */
uint64_t extent_file_size(void);

/* Writes out what is in use, if the file is not mapped. */
int extent_sync(void);

/* Gives the unused end of the file back. More can still be taken. */
int extent_trim(void);

/* In a forked child: puts private memory over the parent's file, in case the fork interrupted a
 * write, and starts anew. */
void extent_after_fork(void);

#endif
