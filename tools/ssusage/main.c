/* ssusage: runs a command, and prints the resources that it used. */
#include "common/array.h"
#include "common/options.h"
#include "settings/launcher.h"
#include "ssrun/program.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_SIGNAL = 128 };

static const struct options_command command = {
    .name = "ssusage",
    .usage = "COMMAND [ARGUMENT]...",
    .about = "Runs a command, then prints its time, page faults, blocks, context switches and\n"
             "peak memory as one line on stderr. The exit status is the command's.",
    .stop_at_operand = true,
};

static int fail(int status, const struct error *error) {
    options_complain(&command, "%s", error->text);
    return status;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* The line is one write, so that the lines of several ranks do not mix. The rank comes last,
 * which leaves the other fields where scripts expect them. */
static void print_usage(double real, const struct rusage *used) {
    char suffix[32] = "";
    if (launcher_rank(environ) >= 0)
        snprintf(suffix, sizeof suffix, ", rank %d", launcher_rank(environ));
    dprintf(STDERR_FILENO,
            "%.2f real, %.2f user, %.2f sys, %ld majf, %ld minf, %ld sw, %ld rb, %ld wb, "
            "%ld vcx, %ld icx, %ld mxrss%s\n",
            real, seconds_of(used->ru_utime), seconds_of(used->ru_stime), used->ru_majflt,
            used->ru_minflt, used->ru_nswap, used->ru_inblock, used->ru_oublock, used->ru_nvcsw,
            used->ru_nivcsw, used->ru_maxrss, suffix);
}

/* All signals are blocked and passed on to the child, except those of job control. Those must stop
 * this process too, or the shell would go on waiting for it. */
static void choose_awaited(sigset_t *signals) {
    static const int own[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigfillset(signals);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        sigdelset(signals, own[i]);
}

/* Whether a signal must be passed on. The terminal's signals reach the child directly, because they
 * go to the whole process group. A hangup is the exception: only the session's leader gets it. */
static bool is_for_child(const siginfo_t *info, pid_t child) {
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_code <= 0 && info->si_pid != child;
}

static bool wait_for(pid_t child, const sigset_t *awaited, int *status, struct rusage *used) {
    pid_t ended;
    while (!(ended = wait4(child, status, WNOHANG, used))) {
        siginfo_t info;
        if (sigwaitinfo(awaited, &info) > 0 && is_for_child(&info, child))
            kill(child, info.si_signo);
    }
    return ended == child;
}

/* Dies of the signal that ended the command. It writes no core dump, which would replace the
 * command's. */
static int die_of(int number) {
    sigset_t only;
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return STATUS_SIGNAL + number;
}

static int measure(const char *path, char *const *words) {
    struct error error;
    sigset_t awaited, mask;
    choose_awaited(&awaited);
    sigprocmask(SIG_BLOCK, &awaited, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL); /* SIG_IGN would discard the status */
    bool *exec_failed =
        mmap(NULL, sizeof *exec_failed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    double start = now();
    pid_t child = exec_failed == MAP_FAILED ? -1 : fork();
    if (!child) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        int status = program_exec(path, NULL, words, &error);
        *exec_failed = true;
        _exit(fail(status, &error));
    }
    int status;
    struct rusage used;
    if (child < 0 || !wait_for(child, &awaited, &status, &used)) {
        error_set(&error, "cannot %s %s: %s", child < 0 ? "start" : "wait for", path,
                  strerror(errno));
        return fail(STATUS_OWN_ERROR, &error);
    }
    if (!*exec_failed)
        print_usage(now() - start, &used);
    return WIFSIGNALED(status) ? die_of(WTERMSIG(status)) : WEXITSTATUS(status);
}

int main(int argc, char **argv) {
    (void)argc;
    struct error error;
    struct options options = options_start(&command, argv);
    int id = options_next(&options, &error), status = STATUS_OWN_ERROR;
    if (id == OPTIONS_HELP || id == OPTIONS_VERSION)
        return options_answer(&command, id) ? 0 : status;
    if (id != OPTIONS_END)
        return fail(status, &error);
    if (!options.rest[0]) {
        error_set(&error, "name a command to run: ssusage %s", command.usage);
        return fail(status, &error);
    }
    char *path = program_find(options.rest[0], &status, &error);
    status = path ? measure(path, options.rest) : fail(status, &error);
    free(path);
    return status;
}
