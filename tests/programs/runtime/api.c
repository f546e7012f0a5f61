/* Calls the whole API. It is valid as C89 and as C++. */
#include <SpeedShop/api.h>
#include <stdio.h>

int main(void) {
    char old_style_label[] = "one";
    ssrt_experiment_init();
    printf("%d\n", ssrt_caliper_point(0, old_style_label));
    ssrt_experiment_suspend();
    ssrt_experiment_restart();
    ssrt_buffer_clear();
    printf("%d\n", ssrt_caliper_point(0, "two words"));
    ssrt_experiment_shutdown();
    printf("%d\n", ssrt_caliper_point(0, NULL));
    ssrt_experiment_stop();
    return ssrt_interface_routine(SSRT_OP_VERSION, NULL) != 1;
}
