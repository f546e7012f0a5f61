/* Forges the files of a job of two ranks with two threads each, on a host with two NUMA nodes. Each
 * rank fills an array of 64 MiB in the phase "fill", and works on it in the phase "solve":
 *
 *   serial    the first thread fills it on node 0; the threads work on nodes 0 and 1
 *   parallel  each thread fills its half, on the node on which it works
 *   by_rank   the first thread fills it, and each rank stays on a node of its own
 *   moved     as serial, but half of the pages are later found on node 1
 *   brief     as serial, but the threads spend most of their time on other things
 *   small     as serial, but the array has 1 MiB
 *   more      as serial, but the estimate is 1 MiB higher
 *   drifted   the first thread fills it on node 0, and then works on it alone, on node 1
 *
 * With a second argument, the host has only one node. */
#include "tests/forge/forge.h"

#include <stdio.h>
#include <string.h>

enum { MIB = 1 << 20, SECOND = 1000000000, SAMPLES = 200 };

static const char *way;
static uint64_t nodes;

static __attribute__((noinline)) void fill(void) {
    puts("fill");
}

static __attribute__((noinline)) void solve(void) {
    puts("solve");
}

static __attribute__((noinline)) void outer(void) {
    puts("outer");
}

static bool is(const char *name) {
    return strcmp(way, name) == 0;
}

static uint64_t touch(struct forge *forge, uint32_t thread, uint64_t node, uint64_t bytes) {
    uint64_t stack = forge_stack(forge, thread, (forge_function *[]){outer, fill, NULL});
    forge_thread_row(forge, thread, FORMAT_TABLE_NUMA_TOUCHES,
                     (uint64_t[]){stack, format_touches_key(node % nodes, FORMAT_STACK_WHOLE), 64,
                                  bytes, 0, 1024 * 1024});
    return (uint64_t)(1 + thread) << 32 | stack;
}

static void use(struct forge *forge, uint32_t thread, uint64_t node, uint64_t origin) {
    node %= nodes;
    uint64_t stack = forge_stack(forge, thread, (forge_function *[]){solve, NULL});
    forge_thread_row(forge, thread, FORMAT_TABLE_NUMA_USES,
                     (uint64_t[]){stack, format_uses_key(origin, node), SAMPLES, 0, 0});
    forge_thread_row(
        forge, thread, FORMAT_TABLE_NUMA_USES,
        (uint64_t[]){0, format_uses_key(0, node), is("brief") ? 9 * SAMPLES : 0, 0, 0});
    if (is("moved"))
        forge_thread_row(forge, thread, FORMAT_TABLE_NUMA_USES,
                         (uint64_t[]){0, format_uses_key(origin, node), 0, 50, 50 * node});
}

static void forge_rank(int rank) {
    char path[32];
    snprintf(path, sizeof path, "app.numa.R%d.m%d", rank, 100 + rank);
    struct forge *forge = forge_open(
        (struct forge_plan){path, rank, 2, .program = forge_this_program(), .experiments = "numa"});
    forge_record(forge, FORMAT_RECORD_NUMA, &(struct format_numa_record){.nodes = nodes});
    uint64_t home = is("by_rank") ? (uint64_t)rank : 0;
    uint64_t bytes = is("small") ? MIB : is("parallel") ? 32 * MIB : 64 * MIB;
    bytes += is("more") ? MIB : 0;
    forge_point(forge, "fill", 1);
    uint64_t origin = touch(forge, 0, home, bytes);
    if (is("parallel"))
        touch(forge, 1, 1, bytes);
    forge_point(forge, "solve", SECOND);
    use(forge, 0, is("drifted") ? 1 : home, origin);
    if (!is("drifted"))
        use(forge, 1, is("by_rank") ? home : 1, origin);
    forge_exit(forge, 2 * (int64_t)SECOND);
}

int main(int argc, char **argv) {
    way = argc > 1 ? argv[1] : "serial";
    nodes = argc > 2 ? 1 : 2;
    forge_rank(0);
    forge_rank(1);
    return 0;
}
