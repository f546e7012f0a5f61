#include "settings/experiments.h"

#include "settings/values.h"

#include <string.h>

const struct module_info module_infos[MODULE_COUNT] = {
    [MODULE_MPI] = {"mpi", .preloaded = true, .package = "libopenmpi-dev or libmpich-dev"},
    [MODULE_SAMPLE] = {"sample", .samples = true, .package = "libunwind-dev"},
    [MODULE_HEAP] = {"heap", .preloaded = true, .package = "libunwind-dev"},
    [MODULE_IO] = {"io", .preloaded = true, .package = "libunwind-dev"},
    [MODULE_FPE] = {"fpe", .preloaded = true, .package = "libunwind-dev"},
};

const struct experiment experiments[] = {
    {"usertime", MODULE_SAMPLE, 30 * VALUES_MILLISECOND, "ut:cu", "user + system time",
     "call stack every 30 ms of a thread's user + system time", 0},
    {"mpi", MODULE_MPI, 0, "", "time in MPI",
     "calls, time and bytes per MPI function and call site", 0},
    {"mpi_trace", MODULE_MPI, 0, "", "time in MPI",
     "the same, and every call and message as a dated event", EXPERIMENT_TRACES},
    {"io", MODULE_IO, 0, "", "time in I/O", "I/O calls with stacks, files, bytes and time", 0},
    {"heap", MODULE_HEAP, 0, "", "bytes allocated", "allocations with stacks; peak and leaks", 0},
    {"fpe", MODULE_FPE, 0, "", "exceptions", "floating-point exceptions by kind, with stacks", 0},
};

const size_t experiment_count = sizeof experiments / sizeof *experiments;

// clang-format off
#define COUNTER(name) {name "_hwc", "usertime"}, {"f" name "_hwc", "usertime"},                    \
                      {name "_hwctime", "usertime"}

/* SpeedShop's other experiments. */
static const struct {
    const char *name, *nearest;
} not_offered[] = {
    {"totaltime", "usertime"}, {"pcsamp", "usertime"}, {"fpcsamp", "usertime"},
    {"pcsampx", "usertime"}, {"fpcsampx", "usertime"},
    COUNTER("gi"), COUNTER("cy"), COUNTER("ic"), COUNTER("dc"), COUNTER("isc"), COUNTER("dsc"),
    COUNTER("tlb"), COUNTER("gfp"), COUNTER("fsc"),
    {"prof_hwc", "usertime"}, {"prof_hwctime", "usertime"},
    {"ideal", "usertime"}, {"bbcounts", "usertime"}, {"numa", "usertime"},
};
// clang-format on

static bool is_named(const char *known, const char *name, size_t length) {
    return strlen(known) == length && memcmp(known, name, length) == 0;
}

const struct experiment *experiment_find(const char *name, size_t length) {
    for (size_t i = 0; i < experiment_count; i++)
        if (is_named(experiments[i].name, name, length))
            return &experiments[i];
    return NULL;
}

const struct experiment *experiment_nearest(const char *name, size_t length) {
    for (size_t i = 0; i < sizeof not_offered / sizeof *not_offered; i++)
        if (is_named(not_offered[i].name, name, length))
            return experiment_find(not_offered[i].nearest, strlen(not_offered[i].nearest));
    return NULL;
}
