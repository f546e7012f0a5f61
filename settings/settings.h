/* Reads the _SPEEDSHOP_ variables, which say what to measure, for both ssrun and libssrt. The code
 * in settings/ runs inside the measured program, so none of it allocates, depends on the locale or
 * does floating-point arithmetic. */
#ifndef SETTINGS_SETTINGS_H
#define SETTINGS_SETTINGS_H

#include "settings/experiments.h"
#include "settings/marching_orders.h"

#include <limits.h>

#define SETTINGS_PREFIX "_SPEEDSHOP_"

/* The runtime's own variable, which tells a new program how it was started (see
 * libssrt/base/origin.h). ssrun sets it to SETTINGS_LINEAGE_FIRST. Each program rewrites it in
 * place, so its width never changes. */
#define SETTINGS_LINEAGE SETTINGS_PREFIX "LINEAGE"
#define SETTINGS_LINEAGE_FIRST "--0000000000"

/* With ssrun -spread, a host's files are in a folder that has this and the host's name as its own.
 */
#define SETTINGS_HOST_FOLDER "host."

enum { SETTINGS_RUN_ID_SIZE = 256, SETTINGS_DEPTH_MAX = 64 };
enum { SETTINGS_MESSAGE_SIZE = 512 };
enum poll_clock { POLL_WALL, POLL_USER, POLL_USER_AND_SYSTEM };

struct settings {
    const struct experiment *experiments[MODULE_COUNT]; /* by module; NULL if not asked for */
    char type[128];            /* as in file names, in module order: "mpi+usertime"; "" for none */
    char marching_orders[256]; /* those in effect, such as "ut:cu" */
    uint64_t interval_ns;      /* between samples, with the default applied */
    char counter[MARCHING_ORDERS_COUNTER_SIZE]; /* a PAPI event, with the default applied */
    bool counter_is_default;                    /* ssrun may choose another event for it */
    uint64_t overflow;
    char counter_encoding[512];        /* from ssrun; see settings/counter.h */
    unsigned depth;                    /* frames kept for an MPI call site, from 1 */
    uint64_t max_size;                 /* bytes of trace per process; 0 for no limit */
    char output_directory[PATH_MAX];   /* "" for the current one */
    char output_filename[NAME_MAX];    /* replaces the program's name in file names, or "" */
    char run_id[SETTINGS_RUN_ID_SIZE]; /* "" if not set */
    char ranks[4096];                  /* a valid rank list, or "" for all */
    bool overview;                     /* `experiments` includes those that the name stands for */
    bool verbose, silent, deferred;
    bool hang;                                        /* the first process stops before main */
    int caliper_signal, init_signal, shutdown_signal; /* 0 for none; init_signal sets `deferred` */
    enum poll_clock poll_clock;
    uint64_t poll_ns; /* 0 for no periodic points */
    bool trace_fork, trace_exec, trace_system, trace_fork_to_exec;
};

/* Fills `settings` from an environment. A bad value or an unknown name is ignored. If `complain` is
 * not NULL, it is called for each with a sentence that names the variable. */
void settings_read(struct settings *settings, char *const *environment,
                   void (*complain)(const char *message));

/* Checks one value on its own. `name` has no prefix. If the value is bad, `problem` says why
 * without naming the variable, so that ssrun can name its option instead. */
bool settings_check(const char *name, const char *value, char problem[SETTINGS_MESSAGE_SIZE]);

/* Returns the run's sampling experiment, or NULL. */
const struct experiment *settings_sampler(const struct settings *settings);

/* Returns the name of a known variable without the prefix, or NULL if `index` is past the last. */
const char *settings_variable(size_t index);

#endif
