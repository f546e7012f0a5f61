/* Two phases of known work, for every experiment but MPI's. The first argument labels the second
 * phase, and -DBLOCKS changes how much that allocates. With another argument it waits at the end.
 */
#include "tests/programs/prof/burn.h"

#include <SpeedShop/api.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef BLOCKS
#define BLOCKS 30
#endif

static void *volatile block;
static volatile double zero, result;

INLINED void take(size_t size) {
    block = malloc(size); /* taken */
}

KEPT void keep(int count) {
    for (int i = 0; i < count; i++)
        take(1000);
}

KEPT void churn(int depth) {
    block = malloc(100); /* churned */
    free(block);
    if (depth > 1)
        churn(depth - 1);
    block = NULL;
}

KEPT void save(int file, int count) {
    static const char data[512];
    for (int i = 0; i < count; i++)
        if (write(file, data, sizeof data) < 0)
            abort();
}

KEPT void divide(int count) {
    for (int i = 0; i < count; i++)
        result = 1 / zero;
}

KEPT void spin(double seconds) {
    BURN(seconds);
}

int main(int count, char **words) {
    int file = open("/dev/null", O_WRONLY);
    ssrt_caliper_point(0, "first");
    keep(10);
    churn(5);
    save(file, 3);
    spin(0.02);
    ssrt_caliper_point(0, count > 1 ? words[1] : "second");
    keep(BLOCKS);
    churn(7);
    save(file, 4);
    divide(6);
    spin(0.06);
    ssrt_caliper_point(0, "last");
    if (count > 2) {
        puts("waiting");
        fflush(stdout);
        pause();
    }
    return 0;
}
