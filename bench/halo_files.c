/* usage: halo_files FOLDER RANKS STEPS [HOSTS [NEIGHBOURS [shells]]]
 * Writes the files of a job that never ran. In each step a rank works for a random time, and swaps
 * messages with its neighbours: 2 in a ring, unless there are 4 or 6 in a grid. Every eighth step
 * ends in a reduction; with 0 neighbours, every step. The sites lie in this program, so that prof
 * has names to look up. With "shells", a shell started each rank, and has a file too. Prints the
 * number of calls. */
#include "common/array.h"
#include "tests/forge/forge.h"

#include <stdio.h>

enum { INIT_NS = 1000000, STEP_NS = 100000, WORK_NS = 50000, CALL_NS = 300, LATENCY_NS = 2000 };
enum { SITES = 8, STEPS_PER_REDUCTION = 8, PHASES = 4, NEIGHBOURS_MAX = 6, GRID_SIDE = 8 };

static int ranks, neighbours = 2;

static int64_t arrival(int rank, int64_t step) {
    uint64_t hash =
        ((uint64_t)(rank + ranks) % (uint64_t)ranks << 32 ^ (uint64_t)step) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 29) * 0xd6e8feb86659fd93u;
    return INIT_NS + step * STEP_NS + (int64_t)((hash >> 32) % WORK_NS);
}

static struct forge_call next_call(enum forge_call_name name, int64_t *time, int64_t step,
                                   int64_t end) {
    struct forge_call call = {name, *time, end > *time + CALL_NS ? end : *time + CALL_NS,
                              .site = (uint32_t)(step % SITES)};
    *time = call.end + CALL_NS;
    return call;
}

/* Pairs lie on either side, in one dimension after the other. */
static int neighbour(int rank, int index) {
    int distance = 1;
    for (int dimension = 0; dimension < index / 2; dimension++)
        distance = distance * GRID_SIDE % ranks;
    return (rank + ranks + (index % 2 ? distance : -distance)) % ranks;
}

static uint64_t write_swaps(struct forge *forge, int rank, int64_t step, int64_t *time) {
    struct format_trace_operation ends[2 * NEIGHBOURS_MAX];
    int64_t ready = 0;
    for (int i = 0; i < 2 * neighbours; i++) {
        bool sends = i >= neighbours;
        int peer = neighbour(rank, i % neighbours), tag = (i + sends) % 2;
        uint64_t request =
            forge_one(forge, next_call(sends ? FORGE_Isend : FORGE_Irecv, time, step, 0),
                      sends ? FORMAT_TRACE_START_SEND : FORMAT_TRACE_START_RECEIVE,
                      .comm = FORGE_WORLD, .peer = peer, .tag = tag, .bytes = sends ? 4096 : 0);
        ends[i] = (struct format_trace_operation){FORMAT_TRACE_COMPLETE, .peer = sends ? 0 : peer,
                                                  .tag = sends ? 0 : tag, .bytes = sends ? 0 : 4096,
                                                  .request = request};
        int64_t came = arrival(peer, step) + 4 * neighbours * CALL_NS + LATENCY_NS;
        ready = came > ready ? came : ready;
    }
    forge_call(forge, next_call(FORGE_Waitall, time, step, ready), ends, 2 * (size_t)neighbours);
    return 2 * (uint64_t)neighbours + 1;
}

static uint64_t write_step(struct forge *forge, int rank, int64_t step) {
    int64_t time = arrival(rank, step), every = neighbours ? STEPS_PER_REDUCTION : 1;
    uint64_t calls = neighbours ? write_swaps(forge, rank, step, &time) : 0;
    if ((step + 1) % every)
        return calls;
    int64_t end = INIT_NS + step * STEP_NS + WORK_NS + (neighbours + 2) * 2500;
    forge_one(forge, next_call(FORGE_Allreduce, &time, step, end), FORMAT_TRACE_COLLECTIVE,
              .comm = FORGE_WORLD, .peer = FORMAT_TRACE_NOBODY, .tag = (int32_t)(step / every),
              .bytes = 8, .received = 8);
    return calls + 1;
}

static uint64_t write_rank(struct forge_plan plan, int64_t steps) {
    static const char *const labels[PHASES] = {"setup", "solve", "refine", "output"};
    struct forge *forge = forge_open(plan);
    uint64_t calls = 1;
    forge_call(forge, (struct forge_call){FORGE_Init, 1000, .end = INIT_NS - 1000}, NULL, 0);
    for (int64_t step = 0, phase = 0; step < steps; step++) {
        if (step * PHASES >= phase * steps)
            forge_point(forge, labels[phase++], INIT_NS + step * STEP_NS);
        calls += write_step(forge, plan.rank, step);
    }
    forge_exit(forge, INIT_NS + steps * STEP_NS);
    return calls;
}

/* It must be sampled, or prof would leave it out at once. */
static void write_shell(const char *folder, struct forge_plan plan) {
    char *path = memory_printf("%s/sh.usertime+mpi_trace.R%d.m1", folder, plan.rank);
    forge_exit(forge_open((struct forge_plan){path, plan.rank, ranks, plan.host, .period = STEP_NS,
                                              .is_shell = true}),
               INIT_NS);
    free(path);
}

int main(int argc, char **argv) {
    if (argc > 5)
        neighbours = (int)strtol(argv[5], NULL, 10);
    if (argc < 4 || neighbours < 0 || neighbours > NEIGHBOURS_MAX || neighbours % 2) {
        fputs("usage: halo_files FOLDER RANKS STEPS [HOSTS [NEIGHBOURS [shells]]]\n", stderr);
        return 2;
    }
    const struct format_object_record *program = forge_this_program();
    ranks = (int)strtol(argv[2], NULL, 10);
    long hosts = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
    uint64_t calls = 0;
    for (int rank = 0; rank < ranks; rank++) {
        int host = (int)(rank * hosts / ranks);
        char *path = memory_printf("%s/app.mpi_trace.R%d.m%d", argv[1], rank, rank + 100);
        struct forge_plan plan = {path, rank, ranks, .program = program,
                                  .host = {host, .uptime = 900.0 * host, .wall_error = host % 7,
                                           .drift = (host % 3 - 1) * 50e-6}};
        calls += write_rank(plan, strtol(argv[3], NULL, 10));
        if (argc > 6)
            write_shell(argv[1], plan);
        free(path);
    }
    printf("%llu\n", (unsigned long long)calls);
    return 0;
}
