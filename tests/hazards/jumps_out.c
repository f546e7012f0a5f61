// A timer's handler jumps out of a loop of writes, each from a call stack of its own.
// The program must run on, and so must the writes that it later makes from deeper frames.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static sigjmp_buf escape;
static volatile unsigned next_route, turns;
static int sink;

static void jump(int signal) {
    siglongjmp(escape, signal);
}

__attribute__((noinline)) static void descend(unsigned route, int depth) {
    if (!depth) {
        require(write(sink, "x", 1) == 1, "write failed");
    } else if (route & 1) {
        descend(route >> 1, depth - 1);
        turns += 1;
    } else {
        descend(route >> 1, depth - 1);
        turns += 2;
    }
}

static void write_and_jump(void) {
    static double end;
    end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.02;
    signal(SIGALRM, jump);
    if (!sigsetjmp(escape, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 70}, {0, 70}}, NULL);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
        descend(next_route++ * 2654435761u, 12);
    signal(SIGALRM, SIG_IGN);
    for (int i = 0; i < 100; i++)
        descend(0, 40);
}

int main(void) {
    sink = open("/dev/null", O_WRONLY);
    for (int round = 0; round < 12; round++)
        require(status_of(write_and_jump) == 0, "a child died");
    pass();
    return 0;
}
