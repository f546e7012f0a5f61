/* Uses OpenMP in the way that its argument names. Threads sleep where they are to take time, so the
 * ways need no core for each thread. */
#include <SpeedShop/api.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static void nap(int milliseconds) {
    usleep(1000 * (useconds_t)milliseconds);
}

APART static void spin(int milliseconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
             milliseconds);
}

APART static void nested(void) {
    omp_set_max_active_levels(2);
    for (int step = 0; step < 2; step++) {
#pragma omp parallel num_threads(2) /* @outer */
        {
#pragma omp parallel num_threads(3) /* @nested */
            nap(omp_get_thread_num() == 2 ? 100 : 0);
        }
    }
}

APART static void sizes(void) {
    for (int size = 1; size <= 4; size++) {
#pragma omp parallel num_threads(size) /* @sizes */
        nap(100);
    }
}

APART static void recurse(int depth) {
#pragma omp parallel num_threads(2) /* @recursive */
    {
#pragma omp barrier
#pragma omp master
        if (depth > 1)
            recurse(depth - 1);
    }
}

static void recursive(void) {
    recurse(40);
}

APART static void few(int threads) {
    omp_set_num_threads(threads);
#pragma omp parallel /* @few */
    nap(1);
}

/* libgomp cannot start a team in the child of a process that has had one. */
static void forks(void) {
    few(1);
    pid_t child = fork();
    for (int i = 0; i < (child ? 2 : 5); i++)
        few(2);
    if (child)
        waitpid(child, NULL, 0);
}

/* One region lasts through both phases. */
APART static void phases(void) {
#pragma omp parallel num_threads(2) /* @phases */
    if (omp_get_thread_num() == 0) {
        ssrt_caliper_point(0, "short");
        nap(100);
        ssrt_caliper_point(0, "long");
        nap(300);
        ssrt_caliper_point(0, "end");
    }
}

APART static void killed(void) {
    few(2);
#pragma omp parallel num_threads(2) /* @killed */
    {
        if (omp_get_thread_num() == 0) {
            spin(300);
            raise(SIGKILL);
        }
#pragma omp barrier /* @never */
        nap(1);
    }
}

APART static void on_worker(void) {
    static void *volatile block;
    block = malloc(54321);
    if (write(STDOUT_FILENO, "ok\n", 3) != 3)
        abort();
    spin(100);
    free(block);
}

APART static void opener(void) {
#pragma omp parallel num_threads(2) /* @opener */
    if (omp_get_thread_num() == 1) {
        on_worker();
        nap(1);
    }
    nap(1);
}

APART static void stacks(void) {
    opener();
    spin(100);
    nap(1);
}

APART static void uneven(void) {
    for (int step = 0; step < 5; step++) {
#pragma omp parallel num_threads(4) /* @uneven */
        {
            nap(omp_get_thread_num() == 3 ? 100 : 20);
            __asm__ volatile("");
        }
    }
}

APART static void contended(void) {
#pragma omp parallel num_threads(4)
    for (int step = 0; step < 5; step++) {
#pragma omp critical /* @contended */
        nap(25);
    }
}

APART static void prepare(void) {
    spin(300);
    nap(1);
}

static void serial(void) {
    prepare();
#pragma omp parallel num_threads(4)
    nap(100);
}

static void busy(void) {
    for (int step = 0; step < 5; step++) {
#pragma omp parallel num_threads(2)
        spin(40);
    }
}

/* The worker discards a task while it waits at the closing barrier. */
static void cancelled(void) {
#pragma omp parallel num_threads(2) /* @cancelled */
#pragma omp master
    {
        nap(20);
#pragma omp taskgroup
        {
#pragma omp task if (0)
            {
#pragma omp cancel taskgroup
            }
#pragma omp task
            nap(100);
            nap(20);
        }
        nap(200);
    }
}

static void incidental(void) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
    nap(3000);
}

int main(int argc, char **argv) {
#define WAY(name)                                                                                  \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {WAY(nested), WAY(sizes),      WAY(recursive), WAY(forks),  WAY(phases),
                WAY(killed), WAY(stacks),     WAY(uneven),    WAY(serial), WAY(contended),
                WAY(busy),   WAY(incidental), WAY(cancelled)};
    for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    return 0;
}
