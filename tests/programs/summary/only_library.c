/* A static function that spends all its time in the C library. */
#include <string.h>
#include <time.h>

static char buffer[64 << 20];

static void clear(void) {
    while (clock() < CLOCKS_PER_SEC / 2)
        memset(buffer, 1, sizeof buffer);
}

int main(void) {
    clear();
    return 0;
}
