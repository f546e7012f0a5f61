/* Opens a phase of 0.05 s for each argument. A last argument of "exit", "abort" or "wait" is how
 * it ends instead. */
#include "burn.h"

#include <SpeedShop/api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        if (strcmp(words[i], "exit") == 0)
            return 3;
        if (strcmp(words[i], "abort") == 0)
            abort();
        if (strcmp(words[i], "wait") == 0) {
            puts("waiting");
            fflush(stdout);
            pause();
        }
        ssrt_caliper_point(0, words[i]);
        BURN(0.05);
    }
    return 0;
}
