/* Allocates memory for the commands, never for the runtime. If memory runs out, the command ends
 * with a message. The caller owns each result and releases it with free(). */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stddef.h>

#define MEMORY_RESULT __attribute__((returns_nonnull, warn_unused_result))

MEMORY_RESULT void *memory_zeroed(size_t count, size_t size);
MEMORY_RESULT void *memory_resize(void *block, size_t count, size_t size);
MEMORY_RESULT void *memory_copy(const void *data, size_t size);

/* Returns a copy of `size` bytes, with a zero byte after them. */
MEMORY_RESULT char *memory_text(const char *data, size_t size);
MEMORY_RESULT char *memory_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
