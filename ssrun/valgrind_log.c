#include "ssrun/valgrind_log.h"

#include "ssrun/helper.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

/* A launcher waits until all who have a rank's pipes and sockets have closed them. */
static void keep_only_stdin_and_stderr(void) {
    DIR *list = opendir("/proc/self/fd");
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor != STDIN_FILENO && descriptor != STDERR_FILENO && descriptor != dirfd(list))
            close(descriptor);
    }
    if (list)
        closedir(list);
}

/* Valgrind's errors begin with "valgrind: ", "Valgrind: " or "Callgrind: ". */
static bool is_fatal(const char *line) {
    return strstr(line, "grind: ") || strstr(line, "impossible") || strstr(line, "out of memory");
}

static void filter(int log) {
    dup2(log, STDIN_FILENO);
    keep_only_stdin_and_stderr();
    bool failed = false;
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

bool valgrind_log_open(int descriptor) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool opened = helper_detach(filter, ends[0]) && dup2(ends[1], descriptor) >= 0;
    close(ends[0]);
    close(ends[1]);
    return opened;
}
