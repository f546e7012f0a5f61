/* usage: crowd FOLDER RANKS STEPS PEERS
 * Writes the files of a job that never ran. Each step has a caliper point of its own, and in it
 * every rank exchanges a message with as many peers. Times and sizes are random, so that they
 * compress badly, and rank 7 works longest. */
#include "tests/forge/forge.h"

#include <stdio.h>
#include <stdlib.h>

enum { INIT_NS = 1000000, TURN_NS = 1000000, SLOW_RANK = 7 };

static int64_t scatter(int rank, int64_t turn, int64_t below) {
    uint64_t hash = ((uint64_t)rank << 32 ^ (uint64_t)turn) * 0x9e3779b97f4a7c15u;
    return (int64_t)(((hash ^ hash >> 29) * 0xd6e8feb86659fd93u >> 32) % (uint64_t)below);
}

static int64_t sent_at(int rank, int64_t turn) {
    return INIT_NS + turn * TURN_NS + scatter(rank, turn, 300000) +
           (rank == SLOW_RANK ? 500000 : 0);
}

static uint64_t count_message(struct forge *forge, enum format_message_kind kind, int peer,
                              int64_t size) {
    uint64_t bytes = (uint64_t)size;
    forge_row(forge, FORMAT_TABLE_MPI_MESSAGES,
              (uint64_t[]){(uint64_t)peer + 1, format_message_key(kind, bytes), 1, bytes});
    return bytes;
}

static void exchange(struct forge *forge, int rank, int ranks, int distance, int64_t turn) {
    int to = (rank + distance) % ranks, from = (rank + ranks - distance) % ranks;
    int64_t start = sent_at(rank, turn), posted = start + 500 + scatter(to, turn, 3000);
    uint32_t site = (uint32_t)(turn % FORGE_SITES);
    forge_one(forge, ((struct forge_call){FORGE_Send, start, posted - 100, .site = site}),
              FORMAT_TRACE_SEND, .comm = FORGE_WORLD, .peer = to,
              .bytes = count_message(forge, FORMAT_MESSAGE_SENT, to,
                                     scatter(rank, turn, 1000000 / distance)));
    int64_t end = INIT_NS + turn * TURN_NS + 900000 + scatter(from, turn, 9000);
    forge_one(forge, ((struct forge_call){FORGE_Recv, posted, end, .site = site}),
              FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD, .peer = from,
              .bytes = count_message(forge, FORMAT_MESSAGE_RECEIVED, from,
                                     scatter(from, turn, 1000000 / distance)));
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    int ranks = (int)strtol(argv[2], NULL, 10), peers = (int)strtol(argv[4], NULL, 10);
    int64_t steps = strtol(argv[3], NULL, 10);
    for (int rank = 0; rank < ranks; rank++) {
        char path[4096], label[32];
        snprintf(path, sizeof path, "%s/app.mpi_trace.R%d.m%d", argv[1], rank, rank + 100);
        struct forge *forge = forge_open((struct forge_plan){path, rank, .ranks = ranks});
        forge_call(forge, (struct forge_call){FORGE_Init, 1000, .end = INIT_NS - 1000}, NULL, 0);
        for (int64_t step = 0; step < steps; step++) {
            snprintf(label, sizeof label, "step %d", (int)step);
            forge_point(forge, label, INIT_NS + step * peers * TURN_NS - 100);
            for (int peer = 0; peer < peers; peer++) {
                int64_t turn = step * peers + peer;
                exchange(forge, rank, ranks, 1 + (int)(turn % (ranks - 1)), turn);
            }
        }
        forge_exit(forge, INIT_NS + steps * peers * TURN_NS);
    }
    return 0;
}
