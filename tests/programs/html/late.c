/* usage: late RANKS STEPS
 * Writes the files of a job that never ran, with a sample each millisecond. Its steps take 20 ms,
 * and start at 10 ms. In each, rank 0 waits 10 ms for rank 1, which has 7 samples in relax and 3 in
 * react meanwhile. Then all wait 2 ms at a barrier for rank 0; its site changes every four steps.
 * The last rank has a second thread from 30 to 50 ms. */
#include "tests/forge/forge.h"

#include <stdio.h>
#include <stdlib.h>

#define US INT64_C(1000)
#define MS (1000 * US)

static volatile int sink;

__attribute__((noinline)) static void relax(void) {
    sink = 1;
}

__attribute__((noinline)) static void react(void) {
    sink = 2;
}

static void write_step(struct forge *forge, int rank, int64_t step) {
    int64_t start = (10 + 20 * step) * MS;
    forge_point(forge, "solve", start);
    if (rank == 0)
        forge_one(
            forge,
            ((struct forge_call){FORGE_Recv, start + 2500 * US, start + 12700 * US, .site = 1}),
            FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD, .peer = 1, .tag = 7, .bytes = 64);
    if (rank == 1) {
        forge_samples(forge, 0, start, start + 9 * MS, (forge_function *[]){relax, NULL});
        forge_samples(forge, 0, start + 9 * MS, start + 12 * MS, (forge_function *[]){react, NULL});
        forge_one(
            forge,
            ((struct forge_call){FORGE_Send, start + 12500 * US, start + 12600 * US, .site = 2}),
            FORMAT_TRACE_SEND, .comm = FORGE_WORLD, .peer = 0, .tag = 7, .bytes = 64);
    }
    forge_point(forge, "output", start + 15 * MS);
    forge_one(forge,
              ((struct forge_call){FORGE_Barrier, start + (rank ? 16 : 18) * MS + 123,
                                   start + 18500 * US, .site = (uint32_t)(3 + step / 4 % 12)}),
              FORMAT_TRACE_COLLECTIVE, .comm = FORGE_WORLD, .peer = FORMAT_TRACE_NOBODY,
              .tag = (int32_t)step);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    int ranks = (int)strtol(argv[1], NULL, 10);
    int64_t steps = strtol(argv[2], NULL, 10), end = (10 + 20 * steps) * MS;
    for (int rank = 0; rank < ranks; rank++) {
        char path[64];
        snprintf(path, sizeof path, "app.mpi_trace.R%d.m%d", rank, rank + 100);
        struct forge *forge = forge_open(
            (struct forge_plan){path, rank, ranks, .program = forge_this_program(), .period = MS});
        forge_call(forge, (struct forge_call){FORGE_Init, MS, .end = 9 * MS}, NULL, 0);
        for (int64_t step = 0; step < steps; step++) {
            write_step(forge, rank, step);
            if (step != 1 || rank < ranks - 1)
                continue;
            forge_thread(forge, 1, 30 * MS, 50 * MS);
            forge_call(forge, (struct forge_call){FORGE_Test, 49 * MS, 49100 * US, .thread = 1},
                       NULL, 0);
        }
        forge_exit(forge, end + (rank == 0) * MS);
    }
    return 0;
}
