#include "settings/launcher.h"

#include "settings/strbuf.h"
#include "settings/values.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ANCESTORS_MAX = 64, STAT_PARENT = 4, STAT_START_TIME = 22 };

/* Slurm numbers its batch, extern and interactive steps from here up. */
#define SLURM_SPECIAL_STEPS 0xfffffff0u

/* The innermost launcher comes first. mpirun may start its daemons through srun, and the ranks then
 * inherit srun's variables too. */
static const struct launcher {
    const char *rank, *ranks, *local_rank;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"PMI_ID", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"PMIX_RANK", "PMIX_SIZE", "SLURM_LOCALID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

static int number_in(char *const *environment, const char *name) {
    const char *text = values_lookup(environment, name);
    uint64_t number;
    return text && values_number(text, 0, INT_MAX, &number) ? (int)number : -1;
}

/* Whether srun launched this process as a task. A batch script and an interactive shell have a
 * task's variables too, but are not ranks. */
static bool in_slurm_step(char *const *environment) {
    const char *step = values_lookup(environment, "SLURM_STEP_ID");
    uint64_t number;
    return step && values_number(step, 0, SLURM_SPECIAL_STEPS - 1, &number) &&
           !values_lookup(environment, "SLURM_PTY_PORT");
}

static bool has_slurm_namespace(char *const *environment) {
    const char *name = values_lookup(environment, "PMIX_NAMESPACE");
    return name && strncmp(name, "slurm.", strlen("slurm.")) == 0;
}

static bool is_slurm(const struct launcher *launcher, char *const *environment) {
    return strcmp(launcher->rank, "SLURM_PROCID") == 0 ||
           (strcmp(launcher->rank, "PMIX_RANK") == 0 && has_slurm_namespace(environment));
}

static const struct launcher *find_launcher(char *const *environment) {
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (number_in(environment, launchers[i].rank) >= 0 &&
            (!is_slurm(&launchers[i], environment) || in_slurm_step(environment)))
            return &launchers[i];
    return NULL;
}

int launcher_rank(char *const *environment) {
    const struct launcher *launcher = find_launcher(environment);
    return launcher ? number_in(environment, launcher->rank) : -1;
}

int launcher_ranks(char *const *environment) {
    const struct launcher *launcher = find_launcher(environment);
    if (!launcher)
        return -1;
    int ranks = number_in(environment, is_slurm(launcher, environment) ? "SLURM_STEP_NUM_TASKS"
                                                                       : launcher->ranks);
    return ranks > 0 ? ranks : -1;
}

int launcher_local_rank(char *const *environment) {
    const struct launcher *launcher = find_launcher(environment);
    return launcher ? number_in(environment, launcher->local_rank) : -1;
}

/* Reads the start of /proc/PID/FILE and adds a zero byte. It uses raw system calls, to bypass the
 * I/O hooks and other tools' wrappers. */
static size_t read_process(uint64_t pid, const char *file, char *text, size_t capacity) {
    struct strbuf path = strbuf_in(text, capacity);
    strbuf_add(&path, "/proc/");
    strbuf_add_number(&path, pid, 10);
    strbuf_add(&path, "/", file);
    long descriptor = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC), size = 0;
    if (descriptor >= 0) {
        size = syscall(SYS_read, descriptor, text, capacity - 1);
        syscall(SYS_close, descriptor);
    }
    size = size < 0 ? 0 : size;
    text[size] = '\0';
    return (size_t)size;
}

/* Returns a numeric field of /proc/PID/stat, or 0 if it is unknown. */
static uint64_t stat_field(uint64_t pid, int field) {
    char text[1024];
    read_process(pid, "stat", text, sizeof text);
    const char *at = strrchr(text, ')'); /* field 2 is a name, which may hold anything */
    for (int i = 2; at && i < field; i++)
        at = strchr(at + 1, ' ');
    uint64_t number;
    return at && at++ && values_digits(&at, &number) ? number : 0;
}

static void add_variable(struct strbuf *id, char *const *environment, const char *name) {
    const char *value = values_lookup(environment, name);
    if (value)
        strbuf_add(id, ":", value);
}

static bool pmix_id(char *const *environment, struct strbuf *id) {
    if (!values_lookup(environment, "PMIX_NAMESPACE") || has_slurm_namespace(environment))
        return false;
    strbuf_add(id, "pmix");
    add_variable(id, environment, "PMIX_NAMESPACE");
    /* The namespace alone is not unique. Open MPI makes it from mpirun's host and pid, which repeat
     * in containers, and version 4 keeps only 16 bits of them. Its transport key is random but
     * secret, so only a hash of the key is added. */
    const char *key = values_lookup(environment, "OMPI_MCA_orte_precondition_transports");
    if (key) {
        uint32_t hash = 2166136261u;
        for (; *key; key++)
            hash = (hash ^ (uint8_t)*key) * 16777619u;
        strbuf_add(id, ":");
        strbuf_add_number(id, hash, 16);
    }
    return true;
}

static bool add_control_port(uint64_t pid, struct strbuf *id) {
    char words[2048];
    const char *end = words + read_process(pid, "cmdline", words, sizeof words);
    if (!strstr(words, "pmi_proxy"))
        return false;
    for (const char *word = words, *next; word < end; word = next) {
        next = word + strlen(word) + 1;
        if (next < end && strcmp(word, "--control-port") == 0) {
            strbuf_add(id, "hydra:", next);
            return true;
        }
    }
    return false;
}

static bool hydra_id(char *const *environment, struct strbuf *id) {
    if (launcher_rank(environment) < 0)
        return false;
    uint64_t pid = (uint64_t)syscall(SYS_getppid);
    for (int i = 0; pid && i < ANCESTORS_MAX; i++, pid = stat_field(pid, STAT_PARENT)) {
        if (!add_control_port(pid, id))
            continue;
        /* Ports are reused, so add whatever else all the ranks share. */
        add_variable(id, environment, "SLURM_JOB_ID");
        int local_ranks = number_in(environment, "MPI_LOCALNRANKS");
        if (local_ranks > 0 && local_ranks == launcher_ranks(environment)) {
            strbuf_add(id, ":");
            strbuf_add_number(id, stat_field(pid, STAT_START_TIME) << 22 | pid, 16);
        }
        return true;
    }
    return false;
}

/* A step with one task gets no id from Slurm. It has no other ranks to agree with, and it may be a
 * script that makes several runs. */
static bool slurm_id(char *const *environment, struct strbuf *id) {
    if (!in_slurm_step(environment) || number_in(environment, "SLURM_STEP_NUM_TASKS") == 1)
        return false;
    strbuf_add(id, "slurm");
    add_variable(id, environment, "SLURM_JOB_ID");
    add_variable(id, environment, "SLURM_STEP_ID");
    add_variable(id, environment, "SLURM_RESTART_COUNT");
    return true;
}

static void fresh_id(struct strbuf *id) {
    enum { NONBLOCKING = 1 };
    struct timespec now = {0};
    uint64_t random = 0; /* if getrandom fails, the time and the pid are enough */
    syscall(SYS_getrandom, &random, sizeof random, NONBLOCKING);
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    strbuf_add_number(id, (uint64_t)now.tv_sec * VALUES_SECOND + (uint64_t)now.tv_nsec, 16);
    strbuf_add(id, "-");
    strbuf_add_number(id, random ^ (uint64_t)syscall(SYS_getpid), 16);
}

void launcher_run_id(char *const *environment, char id[SETTINGS_RUN_ID_SIZE]) {
    int saved_errno = errno;
    struct strbuf out = strbuf_in(id, SETTINGS_RUN_ID_SIZE);
    if (!pmix_id(environment, &out) && !hydra_id(environment, &out) && !slurm_id(environment, &out))
        fresh_id(&out);
    errno = saved_errno;
}
