#include "settings/launcher.h"

#include "settings/strbuf.h"
#include "settings/values.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ANCESTORS_MAX = 64, STAT_PARENT = 4, STAT_TERMINAL = 7, STAT_START_TIME = 22 };

/* Slurm numbers its batch, extern and interactive steps from here up. */
#define SLURM_SPECIAL_STEPS 0xfffffff0u

static int number_in(char *const *environment, const char *name) {
    const char *text = values_lookup(environment, name);
    uint64_t number;
    return text && values_number(text, 0, INT_MAX, &number) ? (int)number : -1;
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

/* Whether the process was started from the shell of `srun --pty`. That shell is the first task of a
 * step, but its commands are not ranks. The steps that it launches inherit SLURM_PTY_PORT too, but
 * their tasks have no terminal. */
static bool in_slurm_shell(char *const *environment) {
    long pid = syscall(SYS_getpid);
    return values_lookup(environment, "SLURM_PTY_PORT") &&
           number_in(environment, "SLURM_PROCID") <= 0 &&
           number_in(environment, "SLURM_TASK_PID") != pid &&
           (number_in(environment, "SLURM_STEP_NUM_TASKS") <= 1 ||
            stat_field((uint64_t)pid, STAT_TERMINAL));
}

/* Whether srun launched this process as a task. A batch script has a task's variables too. */
static bool in_slurm_step(char *const *environment) {
    const char *step = values_lookup(environment, "SLURM_STEP_ID");
    uint64_t number;
    return step && values_number(step, 0, SLURM_SPECIAL_STEPS - 1, &number) &&
           !in_slurm_shell(environment);
}

/* Slurm's MPI plugins set the variables of PMI, PMIx and PALS, even for an interactive shell, and
 * later steps inherit them. Such a job's name is Slurm's job id, or starts with "slurm.". */
static bool names_other_job(char *const *environment, const char *variable) {
    const char *name = values_lookup(environment, variable);
    const char *job = values_lookup(environment, "SLURM_JOB_ID");
    if (!name)
        return true;
    size_t length = strcspn(name, ".");
    return strncmp(name, "slurm.", strlen("slurm.")) != 0 &&
           !(job && strlen(job) == length && strncmp(name, job, length) == 0);
}

static bool is_other_pals(char *const *environment) {
    return names_other_job(environment, "PALS_APID");
}

static bool is_other_pmi(char *const *environment) {
    return names_other_job(environment, "PMI_JOBID");
}

static bool is_other_pmix(char *const *environment) {
    return names_other_job(environment, "PMIX_NAMESPACE");
}

static bool is_open_mpi(char *const *environment) {
    return values_lookup(environment, "OMPI_COMM_WORLD_RANK");
}

static bool is_hydra(char *const *environment) {
    return values_lookup(environment, "MPI_LOCALRANKID") ||
           values_lookup(environment, "I_MPI_HYDRA_UUID");
}

/* Starts the id with the launcher's name and the variable's value, if that is set. */
static bool start_id(struct strbuf *id, const char *launcher, char *const *environment,
                     const char *variable) {
    const char *value = values_lookup(environment, variable);
    if (value)
        strbuf_add(id, launcher, ":", value);
    return value;
}

static bool pmix_id(char *const *environment, struct strbuf *id) {
    if (!is_other_pmix(environment) || !start_id(id, "pmix", environment, "PMIX_NAMESPACE"))
        return false;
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

/* Intel MPI names the launch in a variable. With MPICH and MVAPICH, the proxy that started the rank
 * has mpirun's address on its command line. */
static bool hydra_id(char *const *environment, struct strbuf *id) {
    if (start_id(id, "impi", environment, "I_MPI_HYDRA_UUID"))
        return true;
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

/* A job id is unique only within one Flux instance. Newer versions also name the enclosing jobs. A
 * job with one task gets no id, for the same reason as in Slurm. */
static bool flux_id(char *const *environment, struct strbuf *id) {
    if (number_in(environment, "FLUX_JOB_SIZE") == 1 ||
        !start_id(id, "flux", environment, "FLUX_JOB_ID"))
        return false;
    add_variable(id, environment, "FLUX_JOB_ID_PATH");
    return true;
}

static bool pals_id(char *const *environment, struct strbuf *id) {
    return number_in(environment, "FLUX_JOB_SIZE") != 1 && /* Flux imitates PALS on a Cray */
           start_id(id, "pals", environment, "PALS_APID");
}

/* A step with one task gets no id from Slurm. It has no other ranks to agree with, and it may be a
 * script that makes several runs. */
static bool slurm_id(char *const *environment, struct strbuf *id) {
    if (number_in(environment, "SLURM_STEP_NUM_TASKS") == 1)
        return false;
    strbuf_add(id, "slurm");
    add_variable(id, environment, "SLURM_JOB_ID");
    add_variable(id, environment, "SLURM_STEP_ID");
    add_variable(id, environment, "SLURM_RESTART_COUNT");
    return true;
}

/* The innermost launcher comes first. One launcher may start the daemons of another, as srun does
 * for mpirun, and the ranks then inherit the variables of both. docs/guide/clusters.md has the
 * same table. */
static const struct launcher {
    const char *rank, *ranks, *local_rank;
    bool (*applies)(char *const *environment); /* NULL if the variables leave no doubt */
    bool (*add_id)(char *const *environment, struct strbuf *id); /* NULL if there is no sure id */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", is_open_mpi,
     pmix_id},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", is_hydra, hydra_id},
    {"PMI_ID", "PMI_SIZE", "MPI_LOCALRANKID", is_hydra, NULL}, /* mpirun -pmi-port; id as above */
    {"MPIRUN_RANK", "MPIRUN_NPROCS", "MV2_COMM_WORLD_LOCAL_RANK", NULL, NULL}, /* mpirun_rsh */
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", NULL, flux_id},
    {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", is_other_pals, pals_id},
    {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", is_other_pmi, NULL},
    {"PMI_ID", "PMI_SIZE", "PMI_LOCAL_RANK", is_other_pmi, NULL},
    {"PMIX_RANK", "PMIX_SIZE", "SLURM_LOCALID", is_other_pmix, pmix_id},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", in_slurm_step, slurm_id},
};

enum { LAUNCHER_COUNT = sizeof launchers / sizeof *launchers };

static bool applies(const struct launcher *launcher, char *const *environment) {
    return !launcher->applies || launcher->applies(environment);
}

static const struct launcher *find_launcher(char *const *environment) {
    const struct launcher *launcher = launchers;
    int saved_errno = errno;
    while (launcher < launchers + LAUNCHER_COUNT &&
           (number_in(environment, launcher->rank) < 0 || !applies(launcher, environment)))
        launcher++;
    errno = saved_errno;
    return launcher < launchers + LAUNCHER_COUNT ? launcher : NULL;
}

int launcher_rank(char *const *environment) {
    const struct launcher *launcher = find_launcher(environment);
    return launcher ? number_in(environment, launcher->rank) : -1;
}

int launcher_ranks(char *const *environment) {
    const struct launcher *launcher = find_launcher(environment);
    int ranks = launcher ? number_in(environment, launcher->ranks) : -1;
    return ranks > 0 ? ranks : -1;
}

int launcher_local_rank(char *const *environment) {
    const struct launcher *launcher = find_launcher(environment);
    return launcher ? number_in(environment, launcher->local_rank) : -1;
}

pid_t launcher_parent(pid_t pid) {
    return (pid_t)stat_field((uint64_t)pid, STAT_PARENT);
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

/* If the innermost launcher gives no id, one around it may. */
void launcher_run_id(char *const *environment, char id[SETTINGS_RUN_ID_SIZE]) {
    int saved_errno = errno;
    struct strbuf out = strbuf_in(id, SETTINGS_RUN_ID_SIZE);
    bool found = false;
    for (const struct launcher *each = launchers; !found && each < launchers + LAUNCHER_COUNT;
         each++)
        found = each->add_id && applies(each, environment) && each->add_id(environment, &out);
    if (!found)
        fresh_id(&out);
    errno = saved_errno;
}
