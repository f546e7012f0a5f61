/* usage: fuzz_NAME [ROUNDS [SEED]] */
#include "tests/fuzz/fuzz.h"

#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_ROUNDS = 20000, HANG_SECONDS = 60 };

size_t fuzz_below(size_t limit) {
    return (size_t)random() % limit;
}

void fuzz_mutate(void *bytes, size_t size) {
    static const uint8_t edges[] = {0, 1, 2, 3, 0x40, 0x7f, 0x80, 0xff};
    uint8_t *data = bytes;
    for (size_t changes = 1 + fuzz_below(12); changes; changes--) {
        size_t at = fuzz_below(size), from = fuzz_below(size), kind = fuzz_below(4);
        for (size_t run = fuzz_below(4) ? 1 : 1 + fuzz_below(10); run && at < size; run--, at++)
            data[at] = kind == 0   ? data[from++ % size]
                       : kind == 1 ? (uint8_t)random()
                                   : edges[from % sizeof edges];
    }
}

int main(int argc, char **argv) {
    srandom(argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 1);
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_ROUNDS; left > 0; left--) {
        alarm(HANG_SECONDS);
        fuzz_round();
    }
    return 0;
}
