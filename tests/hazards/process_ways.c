// Forks past the C library, from a signal handler and as a daemon, and runs or fails to run
// programs by every call of the exec family. Statuses, arguments and errors must be the usual ones.
#include "tests/hazards/hazard.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>

#define SCRIPT "test \"$0$WORD\" = zeroword"

static char *arguments[] = {"sh", "-c", SCRIPT, "zero", NULL}, *variables[] = {"WORD=word", NULL};
static int way, ends[2];
static const char *shell;
static volatile pid_t forked = -1;

static void exec_by_way(void) {
    switch (way) {
    case 0:
        execl(shell, "sh", "-c", SCRIPT, "zero", NULL);
        break;
    case 1:
        execlp(shell, "sh", "-c", SCRIPT, "zero", NULL);
        break;
    case 2:
        execle(shell, "sh", "-c", SCRIPT, "zero", NULL, variables);
        break;
    case 3:
        execv(shell, arguments);
        break;
    case 4:
        execvp(shell, arguments);
        break;
    case 5:
        execvpe(shell, arguments, variables);
        break;
#if __GLIBC_PREREQ(2, 34)
    case 6:
        execveat(AT_FDCWD, shell, arguments, variables, 0);
        break;
#endif
    default:
        fexecve(open(shell, O_RDONLY), arguments, variables);
    }
}

static void exec_or_fail(void) {
    exec_by_way();
    exit(99);
}

static int work(void *unused) {
    burn(0.02);
    exit(unused ? 1 : 5);
}

static void expect_five(pid_t child) {
    int status = 0;
    if (child == 0)
        work(NULL);
    require(waitpid(child, &status, 0) == child && status == 5 << 8, "a child ended the wrong way");
}

static void fork_now(int signal) {
    (void)signal;
#if __GLIBC_PREREQ(2, 34)
    forked = _Fork();
#else
    forked = fork();
#endif
}

static void become_daemon(void) {
    require(!daemon(1, 1), "daemon failed");
    burn(0.02);
    require(write(ends[1], "d", 1) == 1, "write failed");
}

int main(void) {
    static _Alignas(16) char stack[1 << 16];
    char byte;
    setenv("WORD", "word", 1);
    for (way = 0; way < 8; way++) {
        shell = "/bin/sh";
        require(status_of(exec_or_fail) == 0, "a program got wrong arguments or variables");
        shell = "/dev/null";
        exec_by_way();
        require(errno == EACCES, "a failed exec gave the wrong error");
        burn(0.02);
    }
    expect_five((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    expect_five(clone(work, stack + sizeof stack, SIGCHLD, NULL));
    signal(SIGALRM, fork_now);
    for (int i = 0; i < 5; i++) {
        forked = -1;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
        while (forked < 0)
            burn(0.001);
        expect_five(forked);
    }
    require(!pipe(ends) && status_of(become_daemon) == 0 && !close(ends[1]), "no daemon");
    require(read(ends[0], &byte, 1) == 1, "the daemon did not run");
    require(read(ends[0], &byte, 1) == 0, "the daemon did not end");
    pass();
    return 0;
}
