/* What measuring costs a process apart from its events.
 *
 *     process_loop start COMMAND...   the median microseconds that the command takes
 *     process_loop points             the nanoseconds of a caliper point
 *     process_loop kernel             those of the three system calls that one makes
 *     process_loop memory THREADS     the peak KiB resident, after all have computed and allocated
 *     process_loop run SECONDS        computes that long */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern int ssrt_caliper_point(int flags, const char *label) __attribute__((weak));

enum { STARTS = 31, POINTS = 200000, THREADS_MAX = 1024, THREAD_WORK_NS = 20000000 };

static double now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double start(char **command) {
    double times[STARTS];
    for (int i = 0; i < STARTS; i++) {
        double before = now_ns(CLOCK_MONOTONIC);
        pid_t child;
        int status;
        if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) ||
            waitpid(child, &status, 0) < 0 || status)
            exit(1);
        times[i] = now_ns(CLOCK_MONOTONIC) - before;
    }
    qsort(times, STARTS, sizeof *times, compare);
    return times[STARTS / 2] / 1000;
}

static double points(void) {
    double before = now_ns(CLOCK_MONOTONIC);
    for (int i = 0; ssrt_caliper_point && i < POINTS; i++)
        ssrt_caliper_point(0, "step");
    return (now_ns(CLOCK_MONOTONIC) - before) / POINTS;
}

static double kernel(void) {
    sigset_t all, mask;
    struct rusage usage;
    sigfillset(&all);
    double before = now_ns(CLOCK_MONOTONIC);
    for (int i = 0; i < POINTS; i++) {
        sigprocmask(SIG_SETMASK, &all, &mask);
        getrusage(RUSAGE_SELF, &usage);
        sigprocmask(SIG_SETMASK, &mask, NULL);
    }
    return (now_ns(CLOCK_MONOTONIC) - before) / POINTS;
}

static void compute(double ns) {
    for (volatile unsigned sum = 0; now_ns(CLOCK_THREAD_CPUTIME_ID) < ns;) {
        void *volatile block = malloc(100);
        for (unsigned i = 0; i < 10000; i++)
            sum += i;
        free(block);
    }
}

static pthread_barrier_t all_have_worked;

static void *work(void *unused) {
    compute(THREAD_WORK_NS);
    pthread_barrier_wait(&all_have_worked);
    return unused;
}

/* Not getrusage's figure, which counts what ssrun had before its exec. */
static double memory(unsigned count) {
    static pthread_t threads[THREADS_MAX];
    if (count < 1 || count > THREADS_MAX)
        exit(1);
    pthread_barrier_init(&all_have_worked, NULL, count);
    for (unsigned i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    char line[256];
    for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            return strtod(line + 6, NULL);
    exit(1);
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "start") == 0)
        printf("figure %f\n", start(argv + 2));
    else if (argc > 2 && strcmp(argv[1], "memory") == 0)
        printf("figure %f\n", memory((unsigned)strtoul(argv[2], NULL, 10)));
    else if (argc > 2 && strcmp(argv[1], "run") == 0)
        compute(strtod(argv[2], NULL) * 1e9);
    else if (argc > 1 && strcmp(argv[1], "kernel") == 0)
        printf("figure %f\n", kernel());
    else
        printf("figure %f\n", points());
    return 0;
}
