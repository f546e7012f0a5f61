/* Spends its time in the vDSO, and in the PLT on the way to a very short function. */
#include <time.h>
#include <wchar.h>

static volatile int initial;

int main(void) {
    struct timespec now;
    while (clock() < CLOCKS_PER_SEC / 2) {
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
        for (int i = 0; i < 500000; i++)
            initial = mbsinit(NULL);
    }
    return 0;
}
