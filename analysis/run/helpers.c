#include "analysis/run/helpers.h"

#include "common/order.h"
#include "settings/experiments.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/param.h>

/* A helper uses at most this share of a CPU, beyond the time that it takes to start. */
#define BUSY_SHARE 0.1
#define START_SECONDS 0.1

#define SHELLS "sh|bash|dash|zsh|*ksh|csh|tcsh|fish|busybox"
#define STARTERS                                                                                   \
    "env|time|timeout|xargs|make|script|flock|sudo|ssusage|unbuffer|mpirun*|mpiexec*|orterun|"     \
    "orted|prte*|hydra_*|srun|ssh"
#define FILTERS                                                                                    \
    "tee|cat|*grep|sed|awk|[gmn]awk|head|tail|tr|cut|sort|uniq|wc|less|more|ts|pv|logger|gzip|"    \
    "pigz|bzip2|xz|zstd"
#define TOOLS "@(" SHELLS "|" STARTERS "|" FILTERS ")"

/* These are helpers only when they start the program. */
#define INTERPRETERS "@(python*|perl*|ruby*|node|tclsh*)"

static bool is_one_of(const char *pattern, const struct process *process) {
    return fnmatch(pattern, names_base(process->path), FNM_EXTMATCH) == 0;
}

static char *key_of(const struct process *process, uint64_t pid) {
    return memory_printf("%" PRIu64 " %s", pid, process->host);
}

static int compare_starts(const void *left, const void *right) {
    const struct helped *a = left, *b = right;
    return ORDER(a->process->started_ns, b->process->started_ns);
}

struct helpers helpers_make(const process_array *all) {
    struct helpers helpers = {0};
    bool needed = false;
    array_each (process, all)
        needed |= !process_started_mpi(*process);
    if (!needed)
        return helpers;
    const char *program = NULL; /* the last one's path; matching the pattern is slow */
    array_each (item, all) {
        const struct process *process = *item;
        char *key = key_of(process, process->parent_pid);
        *array_entry(&helpers.children_ns, map_add(&helpers.parents, key, strlen(key), NULL)) +=
            process->seen_ns - process->started_ns;
        free(key);
        if ((program && strcmp(program, process->path) == 0) || !is_one_of(TOOLS, process)) {
            program = process->path;
            array_push(&helpers.programs, {.process = process});
        }
    }
    array_sort(&helpers.programs, compare_starts);
    uint64_t seen_ns = 0;
    array_each (item, &helpers.programs)
        item->seen_ns = seen_ns = MAX(seen_ns, item->process->seen_ns);
    return helpers;
}

void helpers_free(struct helpers *helpers) {
    map_free(&helpers->parents);
    array_free(&helpers->children_ns);
    array_free(&helpers->programs);
}

/* Returns the sum of the lives of the process's children, or NULL if it has none. */
static const uint64_t *children_of(const struct helpers *helpers, const struct process *process) {
    char *key = key_of(process, process->pid);
    size_t found = map_find(&helpers->parents, key, strlen(key));
    free(key);
    return found == MAP_MISSING ? NULL : &helpers->children_ns.items[found];
}

/* Whether other programs ran for at least half of the process's life. */
static bool accompanies_program(const struct helpers *helpers, const struct process *process) {
    const struct helped *programs = helpers->programs.items;
    size_t count = helpers->programs.count;
    uint64_t shared_ns = 0;
    for (size_t at = order_first_after(count, i, programs[i].seen_ns <= process->started_ns);
         at < count && programs[at].process->started_ns < process->seen_ns; at++) {
        const struct process *other = programs[at].process;
        uint64_t from = MAX(other->started_ns, process->started_ns);
        uint64_t to = MIN(other->seen_ns, process->seen_ns);
        if (from >= to || strcmp(other->path, process->path) == 0)
            continue;
        shared_ns += to - from;
        if (shared_ns >= (process->seen_ns - process->started_ns) / 2)
            return true;
    }
    return false;
}

/* Whether its children ran for at least half of the process's life. */
static bool waits_for_children(const struct helpers *helpers, const struct process *process) {
    const uint64_t *ns = children_of(helpers, process);
    return ns && *ns && *ns >= (process->seen_ns - process->started_ns) / 2;
}

static double excess_cpu_seconds(const struct process *process, const struct usage *usage) {
    double seconds = (double)(process->seen_ns - process->started_ns) / 1e9;
    return ((double)usage->user_us + (double)usage->system_us) / 1e6 - BUSY_SHARE * seconds;
}

static bool is_waiting_tool(const struct helpers *helpers, const struct process *process,
                            const struct usage *usage) {
    return !process_started_mpi(process) && excess_cpu_seconds(process, usage) < START_SECONDS &&
           (is_one_of(TOOLS, process) ||
            (is_one_of(INTERPRETERS, process) && children_of(helpers, process))) &&
           accompanies_program(helpers, process);
}

bool helpers_include(const struct helpers *helpers, const struct process *process,
                     const struct usage *usage) {
    return process_modules(process->experiments, &(unsigned){0}) & 1u << MODULE_WALL &&
           is_waiting_tool(helpers, process, usage);
}

bool helpers_is_idle(const struct helpers *helpers, const struct process *process,
                     const struct usage *usage) {
    return is_waiting_tool(helpers, process, usage) ||
           (!process_started_mpi(process) && excess_cpu_seconds(process, usage) < 0 &&
            waits_for_children(helpers, process));
}
