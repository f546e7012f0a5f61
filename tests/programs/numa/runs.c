/* Prints the variance of a row of samples. A letter is a stack, and weighs 1, or 4 if it is a
 * capital. A dot is a fault that was no first touch. */
#include "libssrt/capture/numa/runs.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    struct runs runs = {0};
    uint64_t variance = 0;
    for (const char *sample = argv[argc - 1]; *sample; sample++) {
        if (*sample == '.') {
            runs_skip(&runs);
            continue;
        }
        uint64_t doubt = runs_add(&runs, (uint32_t)tolower(*sample), isupper(*sample) ? 4 : 1);
        variance += doubt * doubt;
    }
    printf("%" PRIu64 "\n", variance);
    return 0;
}
