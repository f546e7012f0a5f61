/* Plants waiting of each kind on two threads, and prints what it measured itself: for each region,
 * its elapsed time, the work of both threads, and their wait for locks. */
#include <omp.h>
#include <stdio.h>
#include <time.h>

#define UNIT 0.005
#define APART __attribute__((noinline))

enum { SERIAL, LOPSIDED, INNER, CRITICAL, LOCK, ORDERED, TASKS, PARTS };
enum { STEPS = 4 };

static struct { double seconds, work[2], lock[2]; } parts[PARTS];
static omp_lock_t lock;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Waking another thread can cost this one its core, so that time is work too. */
static void worked(int part, double since) {
    parts[part].work[omp_get_thread_num()] += now() - since;
}

APART static void work(int part, int units) {
    double start = now();
    while (now() < start + UNIT * units)
        for (volatile int i = 0; i < 5000; i++)
            continue;
    worked(part, start);
}

static void waited(int part, double since) {
    parts[part].lock[omp_get_thread_num()] += now() - since;
}

APART static void set_up(void) {
    work(SERIAL, 6);
    __asm__ volatile("");
}

/* Nothing is shared and nothing follows, so the compiler may jump to the runtime. */
APART static void lopsided(void) {
#pragma omp parallel /* @lopsided */
    work(LOPSIDED, omp_get_thread_num() == 1 ? 5 : 1);
}

APART static void inner(void) {
#pragma omp parallel /* @inner */
    {
        work(INNER, omp_get_thread_num() ? 0 : 2);
#pragma omp barrier /* @barrier */
        work(INNER, omp_get_thread_num() ? 2 : 0);
    }
}

APART static void critical(void) {
#pragma omp parallel /* @critical */
    {
        double start = now();
#pragma omp critical(planted) /* @section */
        {
            waited(CRITICAL, start);
            work(CRITICAL, 2);
            start = now();
        }
        worked(CRITICAL, start);
    }
}

APART static void locked(void) {
#pragma omp parallel /* @lock */
    {
        if (omp_get_thread_num() == 0)
            omp_set_lock(&lock); /* @holder */
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            work(LOCK, 3);
        } else {
            double start = now();
            omp_set_lock(&lock); /* @waiter */
            waited(LOCK, start);
        }
        double held = now();
        omp_unset_lock(&lock);
        worked(LOCK, held);
    }
}

APART static void ordered(void) {
#pragma omp parallel for ordered schedule(static, 1) /* @ordered */
    for (int i = 0; i < 2; i++) {
        double start = now();
#pragma omp ordered
        {
            waited(ORDERED, start);
            work(ORDERED, 1);
            start = now();
        }
        worked(ORDERED, start);
    }
}

/* The first tasks run in a taskwait or at the inner barrier, and the others at the closing one. */
APART static void tasks(void) {
#pragma omp parallel /* @tasks */
    {
#pragma omp single
        {
#pragma omp taskloop num_tasks(4)
            for (int i = 0; i < 4; i++)
                work(TASKS, 1);
        }
#pragma omp master
        for (int i = 0; i < 4; i++) {
            double start = now();
#pragma omp task
            work(TASKS, 1);
            worked(TASKS, start);
        }
    }
}

int main(void) {
    static void (*const run[PARTS])(void) = {set_up, lopsided, inner, critical,
                                             locked, ordered,  tasks};
    static const char *const names[PARTS] = {"serial", "lopsided", "inner", "critical",
                                             "lock",   "ordered",  "tasks"};
    omp_set_num_threads(2);
    omp_init_lock(&lock);
    for (int step = 0; step < STEPS; step++)
        for (int part = 0; part < PARTS; part++) {
            double start = now();
            run[part]();
            parts[part].seconds += now() - start;
        }
    for (int part = 0; part < PARTS; part++)
        printf("%s %f %f %f %f\n", names[part], parts[part].seconds, parts[part].work[0],
               parts[part].work[1], parts[part].lock[0] + parts[part].lock[1]);
    return 0;
}
