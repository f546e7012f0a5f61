/* A preloaded library that interrupts a process after every 10 ms of its CPU time, and does nothing
 * else. No sampler with that interval can cost less. */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static void ignore(int number) {
    (void)number;
}

__attribute__((constructor)) static void start_timer(void) {
    const struct timeval interval = {.tv_usec = 10000};
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL);
}
