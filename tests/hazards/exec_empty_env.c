// Replaces itself ten times with its environment, then once with an empty one.
// No image may be hit by a left-over timer, and the last must see no variables and a clean mask.
#include "tests/hazards/hazard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int stage = argc > 1 ? atoi(argv[1]) : 0;
    char self[4096] = "", next[16];
    char *args[] = {self, next, NULL}, *empty[] = {NULL};
    sigset_t mask;
    sigemptyset(&mask);
    if (stage == 0)
        sigprocmask(SIG_SETMASK, &mask, NULL);
    burn(stage <= 10 ? 0.02 : 0.2);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int sig = 1; sig < NSIG; sig++)
        require(sigismember(&mask, sig) != 1, "a signal is blocked that the program never blocked");
    if (stage <= 10) {
        require(readlink("/proc/self/exe", self, sizeof self - 1) > 0, "readlink failed");
        snprintf(next, sizeof next, "%d", stage + 1);
        if (stage == 10)
            clearenv();
        execve(self, args, stage == 10 ? empty : environ);
        require(0, "execve failed");
    }
    require(argc == 2, "the arguments changed");
    require(environ[0] == NULL, "the emptied environment has variables in it");
    pass();
    return 0;
}
