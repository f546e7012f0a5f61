// flags: -fopenmp -latomic
/* Every kind of construct gives its right result: their arguments differ, and libgomp reads and
 * writes the data of some. */
#include "tests/hazards/hazard.h"

#include <omp.h>

enum { COUNT = 1000, SUM = COUNT * (COUNT - 1) / 2 };

/* gcc before 4.9 made these calls. */
void GOMP_parallel_start(void (*function)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

static void count_thread(void *total) {
    __atomic_fetch_add((int *)total, 1, __ATOMIC_RELAXED);
}

static void old_calls(void) {
    int total = 0;
    GOMP_parallel_start(count_thread, &total, 3);
    count_thread(&total);
    GOMP_parallel_end();
    require(total == 3, "a wrong result");
}

static void loops(void) {
    static int cells[COUNT];
    long double wide = 0;
    int narrow = 0, last = -1, grid[20][20] = {{1}};
#pragma omp parallel for schedule(dynamic, 7)
    for (int i = 0; i < COUNT; i++)
        cells[i] = i;
#pragma omp parallel for schedule(guided) reduction(+ : wide, narrow)
    for (int i = 0; i < COUNT; i++) {
        wide += cells[i];
        narrow += cells[i];
    }
    require(wide == SUM && narrow == SUM, "a wrong result");
#pragma omp parallel for schedule(runtime) ordered
    for (int i = 0; i < COUNT; i += 10) {
#pragma omp ordered
        last = last < i ? i : COUNT;
    }
    require(last == COUNT - 10, "a wrong result");
#pragma omp parallel for ordered(2)
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 20; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            grid[i][j] += (i ? grid[i - 1][j] : 0) % 7 + (j ? grid[i][j - 1] : 0) % 7;
#pragma omp ordered depend(source)
        }
    require(grid[3][3] % 7 == 20 % 7, "a wrong result");
}

static int fibonacci(int n) {
    int first = n, second = 0;
    if (n > 1) {
#pragma omp task shared(first)
        first = fibonacci(n - 1);
#pragma omp task shared(second)
        second = fibonacci(n - 2);
#pragma omp taskwait
    }
    return first + second;
}

static void tasks(int size) {
    int result = 0, looped = 0, reduced = 0, copied[8];
    copied[size - 1] = 5;
#pragma omp parallel reduction(task, + : reduced)
#pragma omp single
    {
        result = fibonacci(14);
#pragma omp taskloop reduction(+ : looped) grainsize(50)
        for (int i = 0; i < COUNT; i++)
            looped += i;
        for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : reduced) firstprivate(copied) depend(inout : result)
            reduced += copied[size - 1]++;
        }
    }
    require(result == 377 && looped == SUM && reduced == 50, "a wrong result");
}

static void teams(void) {
    int parts = 0, shared = 0, held = 0, own = 0;
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel sections reduction(+ : parts)
    {
        parts += 1;
#pragma omp section
        parts += 2;
    }
#pragma omp parallel num_threads(3) private(own)
    {
#pragma omp single copyprivate(own)
        own = 7;
#pragma omp critical
        shared += own;
        omp_set_nest_lock(&lock);
        held += omp_test_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
    }
    require(parts == 3 && shared == 21 && held == 6, "a wrong result");
#pragma omp teams num_teams(2) reduction(+ : parts)
#pragma omp parallel num_threads(2)
#pragma omp master
    parts++;
    require(parts > 3, "a wrong result");
}

int main(void) {
    omp_set_num_threads(3);
    for (int round = 0; round < 5; round++) {
        old_calls();
        loops();
        tasks(round + 2);
        teams();
    }
    pass();
}
