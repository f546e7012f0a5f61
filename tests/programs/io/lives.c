/* Writes to the file "out" around caliper points, threads, signals, children or a kill, as its
 * argument says. */
#include <SpeedShop/api.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int out;
static volatile sig_atomic_t signals;

static void put(size_t size) {
    static const char data[1000];
    if (write(out, data, size) != (ssize_t)size)
        abort();
}

static void steer(void) {
    put(500);
    ssrt_buffer_clear();
    put(1);
    ssrt_caliper_point(0, "middle");
    put(20);
    ssrt_experiment_suspend();
    put(600);
    close(out);
    out = creat("next", 0600);
    ssrt_experiment_restart();
    ssrt_caliper_point(0, "last");
    put(300);
}

static void *work(void *unused) {
    for (int i = 0; i < 1000; i++)
        put(3);
    return unused;
}

static void threads(void) {
    pthread_t all[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

static void on_alarm(int signal) {
    (void)signal;
    put(2);
    signals++;
}

static void put_between_alarms(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (signals < 1000)
        put(1);
    signal(SIGALRM, SIG_IGN);
}

static void handlers(void) {
    signal(SIGALRM, on_alarm);
    put_between_alarms();
}

/* The handler's stack is a small one, and lies above the calls that it interrupts. */
static void handlers_above(void) {
    char stack[30000];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK}, NULL);
    put_between_alarms();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* The child of vfork shares our memory, and must not rename our descriptors. */
static void children(void) {
    put(1);
    if (fork() == 0) {
        put(20);
        _exit(0);
    }
    wait(NULL);
    if (vfork() == 0) { // NOLINT(clang-analyzer-security.insecureAPI.vfork): it is under test
        dup2(creat("other", 0600), out); // NOLINT(clang-analyzer-unix.Vfork)
        put(7);
        _exit(0);
    }
    wait(NULL);
    put(300);
}

static void killed(void) {
    put(777);
    raise(SIGKILL);
}

static void waits(void) {
    int ends[2];
    char byte;
    if (pipe(ends) == 0 && fork() == 0) {
        usleep(200000);
        _exit(write(ends[1], "x", 1) != 1);
    }
    if (read(ends[0], &byte, 1) != 1)
        abort();
    wait(NULL);
}

int main(int argc, char **argv) {
#define WAY(name)                                                                                  \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {WAY(steer),    WAY(threads), WAY(handlers), WAY(handlers_above),
                WAY(children), WAY(killed),  WAY(waits)};
    out = open("out", O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    return 0;
}
