// Forges two ranks whose calls are too brief for the trace's clock, some with no time between them.
#include "tests/forge/forge.h"

enum { STEPS = 4, STEP_NS = 8000 };

#define INSTANT(name, time) ((struct forge_call){FORGE_##name, time, .end = (time)})

int main(void) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = forge_open((struct forge_plan){rank ? "1" : "0", rank, .ranks = 2});
        for (int64_t step = 1; step <= STEPS; step++) {
            int64_t time = step * STEP_NS, gap = step % 2 * 80;
            uint64_t receive = forge_one(forge, INSTANT(Irecv, time), FORMAT_TRACE_START_RECEIVE,
                                         .comm = FORGE_WORLD, .peer = !rank);
            uint64_t send = forge_one(forge, INSTANT(Isend, time + gap), FORMAT_TRACE_START_SEND,
                                      .comm = FORGE_WORLD, .peer = !rank, .bytes = 8);
            forge_one(forge, INSTANT(Wait, time + 4000), FORMAT_TRACE_COMPLETE, .peer = !rank,
                      .bytes = 8, .request = receive);
            forge_one(forge, INSTANT(Wait, time + 4000 + gap), FORMAT_TRACE_COMPLETE,
                      .request = send);
        }
        forge_exit(forge, (int64_t)(STEPS + 1) * STEP_NS);
    }
    return 0;
}
