// Resets every signal to its default action, as a daemon does at start, and then computes.
// It must survive, and must never be shown a handler that it did not install.
#include "tests/hazards/hazard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int foreign = 0;
    burn(0.05);
    for (int sig = 1; sig < NSIG; sig++) {
        struct sigaction plain = {.sa_handler = SIG_DFL}, old;
        if (!sigaction(sig, &plain, &old) && old.sa_handler != SIG_DFL && old.sa_handler != SIG_IGN)
            foreign = 1;
    }
    burn(0.2);
    for (int sig = 1; sig < NSIG; sig++) {
        void (*old)(int) = signal(sig, SIG_DFL);
        if (old != SIG_DFL && old != SIG_ERR)
            foreign = 1;
    }
    burn(0.2);
    require(!foreign, "a signal had a handler that the program did not install");
    pass();
    return 0;
}
