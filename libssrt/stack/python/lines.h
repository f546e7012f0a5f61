/* Decodes the line table of a code object, in the three formats that CPython has had since 3.9.
 * The table may hold any bytes. Async-signal-safe. */
#ifndef LIBSSRT_STACK_PYTHON_LINES_H
#define LIBSSRT_STACK_PYTHON_LINES_H

#include <stddef.h>
#include <stdint.h>

struct line {
    uint32_t delta; /* from the function's first line, in two's complement */
    size_t used;    /* how many bytes of the table decided it */
};

/* Finds the line of the instruction at `offset` bytes. An instruction without a line, such as a
 * jump that the compiler added, gets that of the one before. */
struct line lines_find(unsigned minor, const uint8_t *table, size_t size, size_t offset);

#endif
