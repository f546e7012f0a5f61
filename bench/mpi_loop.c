/* A one-rank loop of Irecv, Send and Wait.
 *
 *     mpi_loop          runs it, and prints the number of calls
 *     mpi_loop added    prints the nanoseconds that a tool adds to a call
 *     mpi_loop clocks   prints what it adds to read the clock before and after each call
 *
 * For the last two, short batches take turns with batches that go straight to the library, so a
 * machine whose speed drifts treats both alike. The times are the thread's CPU time, which includes
 * the kernel's work for the tool. */
#include "libssrt/sdk/arch/cpu.h"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifndef ROUNDS
#define ROUNDS 300000
#endif

enum { WARM_UP = 10000, BATCH = 2000 };

struct functions {
    __typeof__(&MPI_Irecv) irecv;
    __typeof__(&MPI_Send) send;
    __typeof__(&MPI_Wait) wait;
};

static volatile uint64_t ticks;
#define CLOCKED(call)                                                                              \
    (clocked ? ticks -= arch_cycles(), call, ticks += arch_cycles() : (uint64_t)call)

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Returns the nanoseconds that the loop took. */
static inline __attribute__((always_inline)) double loop(const struct functions *mpi, bool clocked,
                                                         int rounds) {
    int out = 0, in;
    double start = cpu_ns();
    for (int i = 0; i < rounds; i++) {
        MPI_Request request;
        CLOCKED(mpi->irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request));
        CLOCKED(mpi->send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD));
        CLOCKED(mpi->wait(&request, MPI_STATUS_IGNORE));
    }
    return cpu_ns() - start;
}

static __attribute__((noinline)) double batch(const struct functions *mpi, bool clocked,
                                              int rounds) {
    return clocked ? loop(mpi, true, rounds) : loop(mpi, false, rounds);
}

static int find_library(struct dl_phdr_info *object, size_t size, void *path) {
    (void)size;
    *(const char **)path = object->dlpi_name;
    return strstr(object->dlpi_name, "/libmpi.") || strstr(object->dlpi_name, "/libmpich.");
}

/* The library's own functions, which no tool wraps. */
static struct functions unwrapped(void) {
    const char *path = NULL;
    dl_iterate_phdr(find_library, &path);
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    return (struct functions){dlsym(library, "PMPI_Irecv"), dlsym(library, "PMPI_Send"),
                              dlsym(library, "PMPI_Wait")};
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    struct functions usual = {MPI_Irecv, MPI_Send, MPI_Wait}, bare = unwrapped();
    bool compares = argc > 1, clocked = compares && strcmp(argv[1], "clocks") == 0;
    batch(&usual, clocked, WARM_UP);
    double added = 0;
    for (int done = 0; done < ROUNDS; done += BATCH)
        added += batch(&usual, clocked, BATCH) - (compares ? batch(&bare, false, BATCH) : 0);
    if (compares)
        printf("figure %.2f\n", added / (3.0 * ROUNDS));
    printf("calls %d\n", 3 * (WARM_UP + ROUNDS));
    return MPI_Finalize();
}
