#include "settings/experiments.h"

#include "settings/counter_choices.h"
#include "settings/values.h"

#include <string.h>

const struct module_info module_infos[MODULE_COUNT] = {
    [MODULE_MPI] = {"mpi", .preloaded = true, .package = "libopenmpi-dev or libmpich-dev"},
    [MODULE_SAMPLE] = {"sample", .samples = true, .package = "libunwind-dev"},
    [MODULE_HWC] = {"hwc", .samples = true, .package = "libpapi-dev"},
    [MODULE_HEAP] = {"heap", .preloaded = true, .package = "libunwind-dev"},
    [MODULE_IO] = {"io", .preloaded = true, .package = "libunwind-dev"},
    [MODULE_WALL] = {"wall", .preloaded = true, .samples = true, .package = "libunwind-dev"},
    [MODULE_FPE] = {"fpe", .preloaded = true, .package = "libunwind-dev"},
    [MODULE_OMP] = {"omp", .preloaded = true, .package = "libunwind-dev"},
    [MODULE_IDEAL] = {"ideal", .package = "libunwind-dev"},
    [MODULE_NUMA] = {"numa", .package = "libunwind-dev"},
};

// clang-format off
#define CPU_TIME "user + system time"
#define PCSAMP(name, help, orders, ms)                                                             \
    {name, help, MODULE_SAMPLE, EXPERIMENT_PC_ONLY, CPU_TIME, orders,                              \
     .interval_ns = ms * VALUES_MILLISECOND}

/* The overflow values are prime, so that samples do not fall in step with a loop. */
#define COUNTER(x, what, event, usual, fast)                                                       \
    {x "_hwc", "PC, by " what, MODULE_HWC, EXPERIMENT_PC_ONLY, what, "hwc",                        \
     .counter = event, .overflow = usual},                                                         \
    {"f" x "_hwc", "the same, more often", MODULE_HWC, EXPERIMENT_PC_ONLY, what, "hwc",            \
     .counter = event, .overflow = fast},                                                          \
    {x "_hwctime", "call stack, by " what, MODULE_HWC, 0, what, "hwct",                            \
     .counter = event, .overflow = usual}

const struct experiment experiments[] = {
    {"usertime", "call stack every 30 ms of a thread's user + system time", MODULE_SAMPLE, 0,
     CPU_TIME, "ut:cu", .interval_ns = 30 * VALUES_MILLISECOND},
    {"totaltime", "call stack every 30 ms of wall time, waiting included", MODULE_WALL, 0,
     "wall time", "ut,30000,2:cu", .interval_ns = 30 * VALUES_MILLISECOND},
    PCSAMP("pcsamp", "PC every 10 ms of a thread's user + system time", "pc,2,10000,0:cu", 10),
    PCSAMP("fpcsamp", "PC every 1 ms", "pc,2,1000,0:cu", 1),
    PCSAMP("pcsampx", "the same as pcsamp", "pc,4,10000,0:cu", 10),
    PCSAMP("fpcsampx", "the same as fpcsamp", "pc,4,1000,0:cu", 1),
    {"mpi", "calls, time and bytes per MPI function and call site", MODULE_MPI,
     .metric = "time in MPI"},
    {"mpi_trace", "the same, and every call and message as a dated event", MODULE_MPI,
     EXPERIMENT_TRACES, .metric = "time in MPI"},
    {"omp", "OpenMP's regions, barriers, locks and serial time, with samples", MODULE_OMP,
     .metric = "time in OpenMP"},
    {"io", "I/O calls with stacks, files, bytes and time", MODULE_IO, .metric = "time in I/O"},
    {"heap", "allocations with stacks; peak and leaks", MODULE_HEAP, .metric = "bytes allocated"},
    {"numa", "which line first touched each page, its node, and who works on it", MODULE_NUMA,
     .metric = "bytes first touched"},
    {"fpe", "floating-point exceptions by kind, with stacks", MODULE_FPE, .metric = "exceptions"},
    {"ideal", "exact counts of instructions and calls; slow, and needs Valgrind", MODULE_IDEAL,
     .metric = "instructions"},
    {"bbcounts", "the same as ideal", MODULE_IDEAL, .metric = "instructions"},
    {"prof_hwc", "PC, by the PAPI event in _SPEEDSHOP_HWC_COUNTER_NUMBER", MODULE_HWC,
     EXPERIMENT_PC_ONLY, "counts", .marching_orders = "hwc"},
    {"prof_hwctime", "call stack, by that event", MODULE_HWC, 0, "counts",
     .marching_orders = "hwct"},
    COUNTER("gi", "instructions", "PAPI_TOT_INS", 20000003, 4000037),
    COUNTER("cy", "cycles", "PAPI_TOT_CYC", 10000019, 2000003),
    COUNTER("ic", "L1 instruction misses", "PAPI_L1_ICM", 20011, 4001),
    COUNTER("dc", "L1 data misses", "PAPI_L1_DCM", 200003, 50021),
    COUNTER("isc", "L2 instruction misses", "PAPI_L2_ICM", 5003, 1009),
    COUNTER("dsc", "L2 data misses", "PAPI_L2_DCM", 50021, 10007),
    COUNTER("tlb", "data TLB misses", "PAPI_TLB_DM", 10007, 2003),
    COUNTER("gfp", "floating-point instructions", "PAPI_FP_INS", 5000011, 1000003),
    COUNTER("fsc", "failed store-conditionals", "PAPI_CSR_FAL", 2003, 401),
};
// clang-format on

const size_t experiment_count = sizeof experiments / sizeof *experiments;

static bool is_named(const char *known, const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!known[i] ||
            values_capital(known[i]) != (name[i] == '-' ? '_' : values_capital(name[i])))
            return false;
    return !known[length];
}

const struct experiment *experiment_find(const char *name, size_t length) {
    for (size_t i = 0; i < experiment_count; i++)
        if (is_named(experiments[i].name, name, length))
            return &experiments[i];
    return NULL;
}

const struct experiment *experiment_implied(unsigned modules) {
    for (size_t module = 0; module < MODULE_COUNT; module++)
        if (modules & 1u << module && module_infos[module].samples)
            return NULL;
    return modules & 1u << MODULE_OMP ? experiment_find("usertime", strlen("usertime")) : NULL;
}

bool experiment_is_overview(const char *name, size_t length) {
    return is_named(OVERVIEW, name, length);
}

uint64_t experiment_usual_overflow(const char *counter) {
    const char *preset = counter_choice_of(counter)->preset;
    for (size_t i = 0; i < experiment_count; i++)
        if (experiments[i].counter && strcmp(experiments[i].counter, preset) == 0)
            return experiments[i].overflow;
    /* The kernel's clocks count nanoseconds. */
    return strstr(counter, "FAULTS") ? 101 : strstr(counter, "CLOCK") ? 4000037 : 1000003;
}
