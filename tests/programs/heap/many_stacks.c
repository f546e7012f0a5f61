/* many_stacks ROUNDS [points]: in each round, allocates 10 bytes from each of 8,192 stacks, frees
 * them all, and may record a caliper point. */
#include <SpeedShop/api.h>
#include <stdlib.h>

enum { DEPTH = 13 };

static void *volatile blocks[1 << DEPTH];
static int count;

__attribute__((noinline)) static void branch(int depth) {
    if (depth) {
        branch(depth - 1);
        branch(depth - 1);
    } else {
        blocks[count++] = malloc(10);
    }
}

int main(int argc, char **argv) {
    for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--) {
        branch(DEPTH);
        while (count)
            free(blocks[--count]);
        if (argc > 2)
            ssrt_caliper_point(1, "round");
    }
    return 0;
}
