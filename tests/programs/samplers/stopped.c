/* Sleeps after the experiment has stopped. */
#include <SpeedShop/api.h>
#include <unistd.h>

int main(void) {
    ssrt_experiment_stop();
    return usleep(100000) != 0;
}
