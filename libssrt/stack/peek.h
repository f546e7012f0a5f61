/* Reads memory that may be unmapped at any moment. The kernel does the reading, so a bad address
 * gives an error and not a fault. Async-signal-safe. */
#ifndef LIBSSRT_STACK_PEEK_H
#define LIBSSRT_STACK_PEEK_H

#include "libssrt/sdk/system.h"

/* No processor has smaller pages, so if one byte of such a block is readable, all of it is. */
enum { PEEK_PAGE = 4096 };

static inline uintptr_t peek_page_of(uintptr_t address) {
    return address & -(uintptr_t)PEEK_PAGE;
}

/* Copies all `size` bytes, or returns false. */
bool peek(uintptr_t address, void *out, size_t size);

/* Whether the aligned word at `address` is mapped and holds `value`. This is far cheaper than
 * peek(). */
bool peek_equals(uintptr_t address, uint32_t value);

#endif
