// Children die from a bad store, a read past a file's end, abort, a broken pipe and raised signals.
// The parent must see each killed by that very signal, not an exit code or another signal.
#include "tests/hazards/hazard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void die_by(int sig) {
    int ends[2], empty_file = memfd_create("empty", 0);
    volatile char *view = mmap(NULL, 1, PROT_READ, MAP_SHARED, empty_file, 0);
    volatile char *locked = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    burn(0.04);
    if (sig == SIGSEGV)
        *locked = 1;
    else if (sig == SIGBUS)
        _exit(*view);
    else if (sig == SIGABRT)
        abort();
    else if (sig == SIGPIPE && !pipe(ends) && !close(ends[0]))
        _exit(write(ends[1], "x", 1) < 0);
    else
        raise(sig);
}

int main(void) {
    int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGPIPE, SIGFPE, SIGILL, SIGTERM, SIGINT, SIGPROF};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGPIPE, SIG_DFL); // These two are often inherited as ignored.
    signal(SIGINT, SIG_DFL);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            die_by(fatal[i]);
            _exit(0);
        }
        require(child > 0 && waitpid(child, &status, 0) == child, "fork or waitpid failed");
        if (!WIFSIGNALED(status) || WTERMSIG(status) != fatal[i]) {
            printf("expected death by \"%s\", got wait status %#x\n", strsignal(fatal[i]), status);
            return 1;
        }
    }
    pass();
    return 0;
}
