/* Allocates memory for the commands, never for the runtime. If memory runs out, the command ends
 * with a message. The caller owns each result and releases it with free(). */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#define MEMORY_RESULT __attribute__((returns_nonnull, warn_unused_result))

MEMORY_RESULT void *memory_zeroed(size_t count, size_t size);
MEMORY_RESULT void *memory_resize(void *block, size_t count, size_t size);
MEMORY_RESULT void *memory_copy(const void *data, size_t size);

/* Returns a copy of `size` bytes, with a zero byte after them. */
MEMORY_RESULT char *memory_text(const char *data, size_t size);
MEMORY_RESULT char *memory_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum { MEMORY_LINE_BYTES = 64 };

/* Starts to load some bytes into the cache. They need not exist. */
static inline void memory_prefetch(const void *data, size_t size) {
    for (size_t at = 0; at < size; at += MEMORY_LINE_BYTES)
        __builtin_prefetch((const void *)((uintptr_t)data + at));
    __builtin_prefetch((const void *)((uintptr_t)data + size - 1));
}

#endif
