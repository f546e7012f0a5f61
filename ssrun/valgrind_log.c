#include "ssrun/valgrind_log.h"

#include "ssrun/helper.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* What the filter reads. `program` becomes readable when the program ends. It is -1 before
 * Linux 5.3. */
struct inputs {
    int log, program;
};

/* A launcher waits until all who have a rank's pipes and sockets have closed them. */
static void close_all_but_stdin_stderr_and(int kept) {
    DIR *list = opendir("/proc/self/fd");
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor != STDIN_FILENO && descriptor != STDERR_FILENO && descriptor != kept &&
            descriptor != dirfd(list))
            close(descriptor);
    }
    if (list)
        closedir(list);
}

/* Valgrind's errors begin with "valgrind: ", "Valgrind: " or "Callgrind: ". */
static bool is_fatal(const char *line) {
    return strstr(line, "grind: ") || strstr(line, "impossible") || strstr(line, "out of memory");
}

/* Reads the lines that the log holds now, and prints those from the first error on. */
static void pass_on_failure(void) {
    static bool failed;
    clearerr(stdin);
    for (char line[BUFSIZ]; fgets(line, sizeof line, stdin);) {
        if (!failed && (failed = is_fatal(line)))
            fputs("ssrun: Valgrind cannot go on with the program:\n", stderr);
        if (failed)
            fputs(line, stderr);
        if (strstr(line, "Giving up"))
            fputs("ssrun: Valgrind cannot read that file's debug information; " VALGRIND_DWARF_CURE
                  "\n",
                  stderr);
    }
}

/* Whoever reads stderr must not have to wait for the program's daemons. But their Valgrinds would
 * get SIGPIPE if nobody read the log, so this goes on without stderr. */
static void filter(const void *argument) {
    const struct inputs *inputs = argument;
    dup2(inputs->log, STDIN_FILENO);
    close_all_but_stdin_stderr_and(inputs->program);
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    signal(SIGPIPE, SIG_IGN);
    struct pollfd awaited[] = {{STDIN_FILENO, POLLIN, 0}, {inputs->program, POLLIN, 0}};
    while (!feof(stdin)) {
        poll(awaited, sizeof awaited / sizeof *awaited, -1);
        pass_on_failure();
        if (awaited[1].revents) {
            close(STDERR_FILENO);
            awaited[1].fd = -1;
        }
    }
}

bool valgrind_log_open(int descriptor) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    struct inputs inputs = {ends[0], (int)syscall(SYS_pidfd_open, getpid(), 0)};
    bool opened = helper_detach(filter, &inputs) && dup2(ends[1], descriptor) >= 0;
    if (inputs.program >= 0)
        close(inputs.program);
    close(ends[0]);
    close(ends[1]);
    return opened;
}
