/* Uses a little CPU time or, with an argument, sleeps. */
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        return usleep(500000);
    while (clock() < CLOCKS_PER_SEC / 4)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    return 0;
}
