/* Uses CPU time in user mode, then in the kernel, and prints how much of each. */
#include "tests/programs/runtime/work.h"

#include <fcntl.h>

WORKER(in_user_mode)

__attribute__((noinline)) static double in_the_kernel(double seconds) {
    static char block[1 << 20];
    int zero = open("/dev/zero", O_RDONLY);
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), used;
    while ((used = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) < seconds)
        for (int i = 0; i < 16; i++)
            require(read(zero, block, sizeof block) == sizeof block, "a read came back short");
    return used;
}

int main(void) {
    double user = in_user_mode(0.6);
    printf("%f %f\n", user, in_the_kernel(0.6));
    return 0;
}
