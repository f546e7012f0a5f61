/* Burns a little CPU time between labelled caliper points. */
#include <SpeedShop/api.h>
#include <time.h>

int main(void) {
    for (int step = 1; step <= 3; step++) {
        ssrt_caliper_point(0, "say \"é\"\033");
        while (clock() < step * CLOCKS_PER_SEC / 50)
            continue;
    }
    return 0;
}
