/* Turns a frame of the interpreter into a function and a line, and records each function's name
 * and file once. Async-signal-safe.
 *
 * Python reuses the address of a freed code object at once, and often those of its strings too. So
 * what is cached is found by a hash of the contents, never by an address alone. */
#ifndef LIBSSRT_STACK_PYTHON_CODE_H
#define LIBSSRT_STACK_PYTHON_CODE_H

#include "libssrt/sdk/id_table.h"
#include "libssrt/stack/python/reader.h"

#include <limits.h>

enum { CODE_CACHE_BITS = 10, CODE_NAME_MAX = 1024 };

struct code_line {
    uint64_t hash;
    uint64_t frame;  /* as objects.h packs it; 0 for a frame that tracebacks leave out too */
    uint32_t used;   /* as in struct line */
    bool is_library; /* see format/python/paths.h */
};

/* One recorder's functions. It starts zeroed. */
struct code_cache {
    struct id_table functions;
    uint32_t last_function;
    struct code_line lines[1 << CODE_CACHE_BITS];
    char name[CODE_NAME_MAX], file[PATH_MAX];
};

/* Takes a result of reader_frame(). Returns NULL if the frame is not valid. The result is good
 * until the next call. */
const struct code_line *code_line_of(struct code_cache *cache, struct ssrt_recorder *recorder,
                                     struct reader *reader, uintptr_t frame);

#endif
