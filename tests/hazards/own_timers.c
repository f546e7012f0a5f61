// Runs its own SIGPROF, SIGVTALRM and SIGALRM handlers from its own interval timers.
// Each timer must start unarmed, tick at the program's rate, and fall silent when stopped.
#include "tests/hazards/hazard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t ticks;

static void count_tick(int sig) {
    (void)sig;
    ticks++;
}

static void use_timer(int which, int sig, const char *name) {
    struct itimerval every_20ms = {{0, 20000}, {0, 20000}}, off = {{0, 0}, {0, 0}}, old_timer;
    struct sigaction action = {.sa_handler = count_tick}, old_action;
    const char *why = NULL;
    ticks = 0;
    require(!sigaction(sig, &action, &old_action), "sigaction failed");
    double start = now();
    require(!setitimer(which, &every_20ms, &old_timer), "setitimer failed");
    while (ticks < 6 && now() < start + 5)
        burn(0.001);
    double elapsed = now() - start;
    setitimer(which, &off, NULL);
    int seen = ticks;
    burn(0.04);
    if (old_action.sa_handler != SIG_DFL || timerisset(&old_timer.it_interval))
        why = "the handler or the timer was already in use";
    else if (seen < 6 || elapsed < 0.06)
        why = "ticks came at the wrong rate";
    else if (ticks > seen + 1)
        why = "ticks kept coming after the timer was stopped";
    if (why) {
        printf("%s: %s\n", name, why);
        exit(1);
    }
    sigaction(sig, &old_action, NULL);
    burn(0.02);
}

int main(void) {
    use_timer(ITIMER_PROF, SIGPROF, "SIGPROF");
    use_timer(ITIMER_VIRTUAL, SIGVTALRM, "SIGVTALRM");
    use_timer(ITIMER_REAL, SIGALRM, "SIGALRM");
    pass();
    return 0;
}
