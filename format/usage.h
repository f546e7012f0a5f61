/* Defines a process's resource usage. Each caliper record ends with it, and a state chunk keeps it
 * current between the points, for a process that is killed or still running. */
#ifndef FORMAT_USAGE_H
#define FORMAT_USAGE_H

#include <stdint.h>

enum { FORMAT_STATE_USAGE = 1 }; /* stream 0: two struct format_live_usage, written in turn */

/* The bits of `measured`. A file of release 0.1.0 has none. */
enum { FORMAT_MEASURED_OVERHEAD = 1, FORMAT_MEASURED_CORE_WAIT = 2 };

/* The fields before `measured` are getrusage's totals for the whole process, not counted from
 * point 0. `overhead_ns` is the CPU time that measuring took, and `core_wait_ns` the time for which
 * threads were ready to run and had no core. */
// clang-format off
#define FORMAT_USAGE_FIELDS(X)                                                                     \
    X(user_us) X(system_us) X(max_rss_kib) X(minor_faults) X(major_faults) X(blocks_read)          \
    X(blocks_written) X(voluntary_switches) X(involuntary_switches)                                \
    X(measured) X(overhead_ns) X(core_wait_ns)
// clang-format on

struct format_usage {
#define FORMAT_USAGE_MEMBER(name) uint64_t name;
    FORMAT_USAGE_FIELDS(FORMAT_USAGE_MEMBER)
};

struct format_live_usage {
    uint64_t sequence; /* the valid copy with the higher sequence is current */
    struct format_usage usage;
    uint32_t point;    /* the number of the last caliper point before it */
    uint32_t checksum; /* CRC-32 of the fields above */
};

_Static_assert(sizeof(struct format_live_usage) == 112, "its size is part of the format");

#endif
