/* usage: seasons STEPS LABEL...
 * Goes through the labels in each step, with a caliper point for each. In the first steps each
 * label's interval computes, allocates, writes and divides in amounts of its own, so that no two
 * ranges have the same figures. */
#include "tests/programs/prof/burn.h"

#include <SpeedShop/api.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUSY_TURNS = 12 };

static void *volatile held, *volatile lost, *volatile brief;
static volatile double zero, result;

KEPT static void sow(int turn) {
    BURN(0.012); /* the sowing <b>&amp; "more" </script> */
    free(held);
    held = malloc(1000 * (size_t)(1 + turn * 5 % 7));
}

KEPT static void reap(int turn) {
    BURN(0.02); /* the reaping */
    brief = malloc(10000 * (size_t)(1 + turn * 3 % 5));
    free(brief);
    result = zero / zero; /* the NaN */
}

KEPT static void store(const char *label, int turn) {
    int file = open(turn % 3 ? "barn" : "<i>loft\"", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i <= turn; i++)
        if (write(file, label, 1) != 1)
            exit(1);
    close(file);
    lost = malloc(100 + (size_t)turn);
    result = (turn + 1) / zero;
}

int main(int count, char **words) {
    long steps = strtol(words[1], NULL, 10);
    for (int step = 0, turn = 0; step < steps; step++) {
        for (int i = 2; i < count; i++, turn++) {
            ssrt_caliper_point(0, words[i]);
            brief = malloc(1 + (size_t)turn % 1000);
            free(brief);
            if (turn >= BUSY_TURNS)
                continue;
            (i % 2 ? reap : sow)(turn);
            store(words[i], turn);
        }
    }
    return 0;
}
