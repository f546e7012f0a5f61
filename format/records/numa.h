/* Defines the numa experiment's records, types 88 to 95, in the notation of records.h, and the rows
 * of its two tables. */
#ifndef FORMAT_RECORDS_NUMA_H
#define FORMAT_RECORDS_NUMA_H

#include "format/tables.h"

// clang-format off

/* Stream 0: how many of the host's NUMA nodes have memory. `balancing` is 1 if the kernel moves
 * pages between them by itself. */
#define FORMAT_FIELDS_numa(N, V, T, U, B) V(nodes) V(balancing)

#define FORMAT_RECORDS_NUMA(X) X(88, NUMA, numa)

// clang-format on

enum { FORMAT_NUMA_NODE_BITS = 10, FORMAT_NUMA_NODES = 1 << FORMAT_NUMA_NODE_BITS };

/* The table of first touches. The bytes are estimates. Their variance is in square KiB. */
enum {
    FORMAT_TOUCHES_SAMPLES,
    FORMAT_TOUCHES_BYTES,
    FORMAT_TOUCHES_HUGE_BYTES,
    FORMAT_TOUCHES_VARIANCE,
};

/* `node` is where the pages were put. */
static inline uint64_t format_touches_key(uint64_t node, enum format_stack_end end) {
    return node << FORMAT_END_BITS | end;
}

/* The table of uses has two kinds of row. One counts samples of a thread's CPU time, and its node
 * is the one that the thread ran on. The other, with stack 0, counts checks of where a page lies
 * now, and how many of those found that it had moved. */
enum { FORMAT_USES_SAMPLES, FORMAT_USES_CHECKS, FORMAT_USES_MOVED };

/* `origin` is the stack that first touched the memory: its stream, shifted left by 32, and its id.
 * It is 0 for a sample that found the thread working on no known memory. */
static inline uint64_t format_uses_key(uint64_t origin, uint64_t node) {
    return origin << FORMAT_NUMA_NODE_BITS | node;
}

#endif
