// Starts shell commands with vfork, posix_spawn, system and popen between spells of computing.
// Exit statuses and output must be exactly the commands' own, and no extra child may exist.
#include "tests/hazards/hazard.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int exited_with(int status, int code) {
    return WIFEXITED(status) && WEXITSTATUS(status) == code;
}

static int reap(pid_t child) {
    int status = 0;
    require(child > 0 && wait(&status) == child, "wait did not return the child just started");
    return status;
}

static int run_with_vfork(const char *path, char **args) {
    pid_t child = vfork();
    if (child == 0) {
        execv(path, args);
        _exit(127);
    }
    return reap(child);
}

int main(void) {
    char *args[] = {"sh", "-c", "i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done; exit 3", NULL};
    for (double end = now() + 0.6; now() < end;) {
        pid_t child;
        char text[64] = "";
        require(exited_with(run_with_vfork("/bin/sh", args), 3), "vfork: wrong status");
        require(exited_with(run_with_vfork("/no/such/file", args), 127), "bad exec: wrong status");
        burn(0.005);
        require(!posix_spawn(&child, "/bin/sh", NULL, NULL, args, environ), "posix_spawn failed");
        require(exited_with(reap(child), 3), "posix_spawn: wrong status");
        require(exited_with(system(args[2]), 3), "system: wrong status");
        FILE *output = popen("exec 2>&1; exec /bin/echo hello", "r");
        require(output != NULL, "popen failed");
        text[fread(text, 1, sizeof text - 1, output)] = '\0';
        int status = pclose(output);
        require(!WIFSIGNALED(status), "popen: the command was killed by a signal");
        require(exited_with(status, 0), "popen: wrong status");
        require(!strcmp(text, "hello\n"), "popen: the output is not just the command's");
    }
    require(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD, "there is an unknown child");
    pass();
    return 0;
}
