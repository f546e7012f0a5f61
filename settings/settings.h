/* What to measure, read from the _SPEEDSHOP_ variables by both ssrun and libssrt. Nothing under
 * settings/ allocates, depends on the locale or does floating-point arithmetic, because it runs
 * inside the measured program. */
#ifndef SETTINGS_SETTINGS_H
#define SETTINGS_SETTINGS_H

#include "settings/experiments.h"
#include "settings/marching_orders.h"

#include <limits.h>

#define SETTINGS_PREFIX "_SPEEDSHOP_"

/* The runtime's own variable, from which a new program learns how it came to be. Its value has
 * SETTINGS_LINEAGE_FIRST's width, because each program rewrites it in place. ssrun sets this one.
 */
#define SETTINGS_LINEAGE SETTINGS_PREFIX "LINEAGE"
#define SETTINGS_LINEAGE_FIRST "--0000000000"

enum { SETTINGS_RUN_ID_SIZE = 256, SETTINGS_DEPTH_MAX = 64 };
enum { SETTINGS_MESSAGE_SIZE = 512 };
enum poll_clock { POLL_WALL, POLL_USER, POLL_USER_AND_SYSTEM };

struct settings {
    const struct experiment *experiments[MODULE_COUNT]; /* by module; NULL if not asked for */
    char type[128];            /* as in file names, in module order: "mpi+usertime"; "" for none */
    char marching_orders[256]; /* in effect: "ut:cu" */
    uint64_t interval_ns;      /* a timer's, default applied */
    char counter[MARCHING_ORDERS_COUNTER_SIZE]; /* a counter experiment's event, default applied */
    uint64_t overflow;
    char counter_encoding[512];        /* from ssrun; see settings/counter.h */
    unsigned depth;                    /* frames kept for an MPI call site, from 1 */
    uint64_t max_size;                 /* bytes of trace per process; 0 for no limit */
    char output_directory[PATH_MAX];   /* "" for the current one */
    char output_filename[NAME_MAX];    /* stands for the program's name in file names, or "" */
    char run_id[SETTINGS_RUN_ID_SIZE]; /* "" if not set */
    char ranks[4096];                  /* a valid rank list, or "" for all */
    bool verbose, silent, deferred;
    bool hang;                                        /* the first process stops before main */
    int caliper_signal, init_signal, shutdown_signal; /* 0 for none; init_signal sets `deferred` */
    enum poll_clock poll_clock;
    uint64_t poll_ns; /* 0 for no periodic points */
    bool trace_fork, trace_exec, trace_system, trace_fork_to_exec;
};

/* Fills `settings` from an environment. Each bad value or unknown name is passed to `complain`, if
 * that is not NULL, as one sentence that names it; the default is then used. */
void settings_read(struct settings *settings, char *const *environment,
                   void (*complain)(const char *message));

/* Checks one value on its own. `name` lacks the prefix. If it is bad, `problem` says why, without
 * naming the variable, so that ssrun can name its option instead. */
bool settings_check(const char *name, const char *value, char problem[SETTINGS_MESSAGE_SIZE]);

/* The experiment that samples, or NULL. */
const struct experiment *settings_sampler(const struct settings *settings);

/* The known variables' names, without the prefix; NULL past the last. */
const char *settings_variable(size_t index);

#endif
