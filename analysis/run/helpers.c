#include "analysis/run/helpers.h"

#include "settings/experiments.h"

#include <fnmatch.h>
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

static bool is_parent(const process_array *all, const struct process *process) {
    array_each (other, all)
        if ((*other)->parent_pid == process->pid && strcmp((*other)->host, process->host) == 0)
            return true;
    return false;
}

/* Whether other programs ran for at least half of the process's life. */
static bool accompanies_program(const process_array *all, const struct process *process) {
    uint64_t shared_ns = 0;
    array_each (item, all) {
        const struct process *other = *item;
        uint64_t from = MAX(other->started_ns, process->started_ns);
        uint64_t to = MIN(other->seen_ns, process->seen_ns);
        if (from >= to || strcmp(other->path, process->path) == 0 || is_one_of(TOOLS, other))
            continue;
        shared_ns += to - from;
        if (shared_ns >= (process->seen_ns - process->started_ns) / 2)
            return true;
    }
    return false;
}

/* Whether its children ran for at least half of the process's life. */
static bool waits_for_children(const process_array *all, const struct process *process) {
    uint64_t children_ns = 0;
    array_each (other, all)
        if ((*other)->parent_pid == process->pid && strcmp((*other)->host, process->host) == 0)
            children_ns += (*other)->seen_ns - (*other)->started_ns;
    return children_ns && children_ns >= (process->seen_ns - process->started_ns) / 2;
}

static double excess_cpu_seconds(const struct process *process, const struct usage *usage) {
    double seconds = (double)(process->seen_ns - process->started_ns) / 1e9;
    return ((double)usage->user_us + (double)usage->system_us) / 1e6 - BUSY_SHARE * seconds;
}

static bool is_waiting_tool(const process_array *all, const struct process *process,
                            const struct usage *usage) {
    return !process_started_mpi(process) && excess_cpu_seconds(process, usage) < START_SECONDS &&
           (is_one_of(TOOLS, process) ||
            (is_one_of(INTERPRETERS, process) && is_parent(all, process))) &&
           accompanies_program(all, process);
}

bool helpers_include(const process_array *all, const struct process *process,
                     const struct usage *usage) {
    return process_modules(process->experiments, &(unsigned){0}) & 1u << MODULE_WALL &&
           is_waiting_tool(all, process, usage);
}

bool helpers_is_idle(const process_array *all, const struct process *process,
                     const struct usage *usage) {
    return is_waiting_tool(all, process, usage) ||
           (!process_started_mpi(process) && excess_cpu_seconds(process, usage) < 0 &&
            waits_for_children(all, process));
}
