/* Waits in several ways, each from a function of its own, and prints the wall time of each. With an
 * argument it does only that one thing. */
#include "tests/programs/runtime/work.h"

#include <SpeedShop/api.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

#define WAY __attribute__((noinline)) static void
#define NO_TAIL_CALL __asm__ volatile("")

WORKER(work)

static sigjmp_buf escape;

static void alarm_in(long microseconds, void (*handler)(int)) {
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

WAY sleeping(void) {
    require(!usleep(300000), "a sleep was cut short");
}

WAY polling(void) {
    for (int i = 0; i < 150; i++)
        require(!poll(NULL, 0, 2), "a poll was cut short");
}

WAY computing(void) {
    work(0.3);
    NO_TAIL_CALL;
}

static void *idle(void *unused) {
    sleeping();
    return unused;
}

WAY joining(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    NO_TAIL_CALL;
}

WAY streaming(void) {
    int pair[2];
    require(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair), "socketpair failed");
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = 300000},
               sizeof(struct timeval));
    double start = now();
    require(fgetc(fdopen(pair[0], "r")) == EOF && now() - start > 0.29, "a stream was cut short");
}

static void jump(int signal) {
    siglongjmp(escape, signal);
}

WAY jumping(void) {
    if (sigsetjmp(escape, 1))
        return;
    alarm_in(300000, jump);
    pause();
}

WAY handler(int signal) {
    (void)signal;
    work(0.3); // NOLINT(bugprone-signal-handler): it only reads a clock
    NO_TAIL_CALL;
}

WAY handling(void) {
    alarm_in(1000, handler);
    pause();
    NO_TAIL_CALL;
}

static void *mark_phases(void *unused) {
    const char *labels[] = {"one", "two", "rest"};
    for (int i = 0; i < 3; i++) {
        ssrt_caliper_point(0, labels[i]);
        usleep(300000);
    }
    kill(getpid(), SIGTERM);
    return unused;
}

/* The main thread's one wait spans the other's caliper points, and never ends. */
WAY hanging(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, mark_phases, NULL);
    pause();
    NO_TAIL_CALL;
}

#define NAMED(way)                                                                                 \
    { #way, way }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {NAMED(sleeping), NAMED(polling),   NAMED(jumping), NAMED(computing),
                NAMED(joining),  NAMED(streaming), NAMED(handling)};
    if (argc > 1 && strcmp(argv[1], "hanging") == 0)
        hanging();
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (argc > 1 && strcmp(argv[1], ways[i].name) != 0)
            continue;
        double start = now();
        ways[i].run();
        printf("%s %f\n", ways[i].name, now() - start);
    }
    return 0;
}
