/* Lists the experiments and the capture modules that implement them. ssrun, libssrt, prof and the
 * test of the docs all read these tables. */
#ifndef SETTINGS_EXPERIMENTS_H
#define SETTINGS_EXPERIMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A module is the shared object ssrt/ssrt_NAME.so beside libssrt. */
enum module_id {
    MODULE_MPI,
    MODULE_SAMPLE,
    MODULE_HWC,
    MODULE_HEAP,
    MODULE_IO,
    MODULE_WALL, /* preloaded after io, so io's hooks call this module's */
    MODULE_FPE,
    MODULE_OMP,
    MODULE_IDEAL,
    MODULE_NUMA,
    MODULE_COUNT
};

struct module_info {
    const char *name;
    bool preloaded;      /* it replaces functions, so it works only through LD_PRELOAD */
    bool samples;        /* a run has at most one experiment that samples */
    const char *package; /* what to install if the build left it out */
};

struct experiment {
    const char *name;
    const char *help;
    enum module_id module;
    unsigned traits;
    const char *metric;
    const char *marching_orders; /* the default marching orders, or NULL */
    uint64_t interval_ns;        /* the default time between samples */
    const char *counter;         /* a preset of counter_choices.h; NULL where the user names it */
    uint64_t overflow;           /* the default number of events between samples */
};

enum {
    EXPERIMENT_TRACES = 1,  /* it keeps dated events as well as a profile */
    EXPERIMENT_PC_ONLY = 2, /* its samples have no callers */
};

/* This name stands for all the experiments that the summary uses and that cost little. */
#define OVERVIEW "overview"
#define OVERVIEW_HELP "start here: mpi, omp, io, and usertime every 10 ms, for prof -summary"
#define OVERVIEW_EXPERIMENTS "mpi", "usertime", "io", "omp"
enum { OVERVIEW_INTERVAL_NS = 10000000 };

extern const struct module_info module_infos[MODULE_COUNT];
extern const struct experiment experiments[];
extern const size_t experiment_count;

/* Returns the experiment of that name, or NULL. The name may be in any letter case, and have a
 * hyphen for an underscore. Async-signal-safe. */
const struct experiment *experiment_find(const char *name, size_t length);

/* Returns the sampler that comes with a set of modules, one bit for each, or NULL. The omp
 * experiment needs samples to tell what ran in the serial parts. */
const struct experiment *experiment_implied(unsigned modules);

bool experiment_is_overview(const char *name, size_t length);

/* Returns an overflow value that gives some hundreds of samples a second for that event. */
uint64_t experiment_usual_overflow(const char *counter);

#endif
