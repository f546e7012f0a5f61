/* usage: lockstep FOLDER RANKS LONG SHORT NETWORK
 * Forges a job that starts MPI for 100 ms. Rank 0 then works for LONG ms and the others for SHORT,
 * and their reduction ends NETWORK ms after the last has come. */
#include "tests/forge/forge.h"

#include <stdio.h>
#include <stdlib.h>

enum { MS = 1000000, INIT = 100 * MS };

int main(int argc, char **argv) {
    if (argc != 6)
        return 2;
    int ranks = (int)strtol(argv[2], NULL, 10);
    int64_t times[3];
    for (int i = 0; i < 3; i++)
        times[i] = MS * strtol(argv[3 + i], NULL, 10);
    int64_t end = INIT + times[0] + times[2];
    for (int rank = 0; rank < ranks; rank++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d", argv[1], rank);
        struct forge *forge = forge_open((struct forge_plan){path, rank, .ranks = ranks});
        forge_call(forge, (struct forge_call){FORGE_Init, 0, .end = INIT}, NULL, 0);
        forge_one(forge, ((struct forge_call){FORGE_Allreduce, INIT + times[rank > 0], .end = end}),
                  FORMAT_TRACE_COLLECTIVE, .comm = FORGE_WORLD, .peer = FORMAT_TRACE_NOBODY,
                  .bytes = 8, .received = 8);
        forge_exit(forge, end);
    }
    return 0;
}
