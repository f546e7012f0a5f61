/* usage: thicket DEPTH
 * Allocates on 2^DEPTH different stacks in each of four phases, and then on one in a short phase.
 */
#include "tests/programs/prof/burn.h"

#include <SpeedShop/api.h>
#include <stdlib.h>

static void *volatile block;
static volatile int lefts, rights;

static void branch(int depth);

KEPT static void left(int depth) {
    branch(depth);
    lefts = lefts + 1;
}

KEPT static void right(int depth) {
    branch(depth);
    rights = rights + 1;
}

KEPT static void branch(int depth) {
    if (depth) {
        left(depth - 1);
        right(depth - 1);
    }
    block = malloc(1 + (size_t)lefts * 7919 % 1000);
    free(block);
}

KEPT static void sprig(void) {
    block = malloc(1);
}

int main(int count, char **words) {
    for (int phase = 0; phase < 4; phase++) {
        ssrt_caliper_point(0, "grow");
        branch((int)strtol(words[count - 1], NULL, 10) - 1);
    }
    ssrt_caliper_point(0, "rest");
    sprig();
    return 0;
}
