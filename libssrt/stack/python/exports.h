/* Looks up the symbols that a loaded object exports, without the loader. It is async-signal-safe
 * and never faults. */
#ifndef LIBSSRT_STACK_PYTHON_EXPORTS_H
#define LIBSSRT_STACK_PYTHON_EXPORTS_H

#include "libssrt/stack/image.h"

struct exports {
    uintptr_t bias, hash, symbols, names;
};

/* `dynamic` is the address of the object's dynamic section. */
struct exports exports_of(uintptr_t bias, uintptr_t dynamic);

/* Returns the addresses that a symbol covers, or zeros if the object does not define it. */
struct span exports_find(const struct exports *exports, const char *name);

#endif
