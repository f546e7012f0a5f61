/* Looks at memory that may be unmapped at any moment, by letting the kernel do the reading.
 * Async-signal-safe. */
#ifndef LIBSSRT_STACK_PEEK_H
#define LIBSSRT_STACK_PEEK_H

#include "libssrt/sdk/system.h"

/* No processor has smaller pages, so a readable byte proves this much around it readable. */
enum { PEEK_PAGE = 4096 };

static inline uintptr_t peek_page_of(uintptr_t address) {
    return address & -(uintptr_t)PEEK_PAGE;
}

/* Copies all `size` bytes, or gives false. */
bool peek(uintptr_t address, void *out, size_t size);

/* Whether the aligned word at `address` is there and holds `value`; far cheaper than peek(). */
bool peek_equals(uintptr_t address, uint32_t value);

#endif
