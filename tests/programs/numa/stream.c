/* A STREAM-like loop over three arrays, for OpenMP. The argument says how they are filled:
 *
 *   serial    by one thread
 *   parallel  by all threads, with the loop's schedule
 *   reused    the same, in addresses that one thread has filled and freed
 *   private   the same, beside an array that only the first thread fills and reads
 *   moved     by one thread, which then moves half of each array to node 1
 *
 * Each thread runs the loop for the milliseconds of CPU time that the second argument gives. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { BYTES = 16 << 20, COUNT = BYTES / sizeof(double) };

static double *allocate(void) {
    return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static __attribute__((noinline)) void fill_alone(double *array) {
    for (long i = 0; i < COUNT; i++)
        array[i] = 1; /* serial fill */
}

static __attribute__((noinline)) void fill_together(double *array) {
#pragma omp parallel for schedule(static)
    for (long i = 0; i < COUNT; i++)
        array[i] = 2; /* parallel fill */
}

static void move_upper_half(double *array) {
    enum { BIND = 2, MOVE = 2 };
    unsigned long node_1 = 2;
    if (syscall(SYS_mbind, array + COUNT / 2, BYTES / 2, BIND, &node_1, 64, MOVE) != 0)
        abort();
}

static __attribute__((noinline)) void triad(double *a, const double *b, const double *c,
                                            double milliseconds) {
#pragma omp parallel
    {
        long part = COUNT / omp_get_num_threads(), first = part * omp_get_thread_num();
        for (double end = cpu_ms() + milliseconds; cpu_ms() < end;)
            for (long i = first; i < first + part; i++)
                a[i] = b[i] + 3 * c[i]; /* triad */
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    const char *way = argv[1];
    int is_serial = strcmp(way, "serial") == 0 || strcmp(way, "moved") == 0;
    double milliseconds = strtod(argv[2], NULL), sum = 0;
    double *own = strcmp(way, "private") == 0 ? allocate() : NULL;
    double *arrays[] = {allocate(), allocate(), allocate()};
    if (own)
        fill_alone(own);
    for (int i = 0; i < 3 && strcmp(way, "reused") == 0; i++) {
        fill_alone(arrays[i]);
        madvise(arrays[i], BYTES, MADV_DONTNEED);
    }
    for (int i = 0; i < 3; i++) {
        (is_serial ? fill_alone : fill_together)(arrays[i]);
        if (strcmp(way, "moved") == 0)
            move_upper_half(arrays[i]);
    }
    triad(arrays[0], arrays[1], arrays[2], milliseconds);
    for (double end = cpu_ms() + milliseconds / 2; own && cpu_ms() < end;)
        for (long i = 0; i < COUNT; i++)
            sum += own[i];
    printf("%g %d\n", arrays[0][COUNT - 1], sum > 0);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
