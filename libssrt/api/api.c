/* Implements the API of SpeedShop/api.h. Each routine first starts the experiment, since a
 * library's constructor may call it before libssrt's own has run. */
#include "libssrt/api/api.h"

#include "libssrt/api/public_names.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/caliper.h"
#include "libssrt/control/experiment.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/state.h"
#include "libssrt/control/termination.h"
#include "libssrt/store/disk.h"
#include "libssrt/store/file.h"

#include <errno.h>
#include <string.h>

enum { INTERFACE_VERSION = 1, LABEL_MAX = 4096 };

int ssrt_api_caliper_point(const char *label, size_t most) {
    ssrt_start();
    if (state_is_over())
        return -1;
    struct format_text text = {label, 0};
    if (label)
        text.size = strnlen(label, most <= LABEL_MAX ? most : LABEL_MAX + 1);
    if (text.size > LABEL_MAX) {
        ssrt_warn("a caliper label is longer than 4096 bytes, and was cut there");
        text.size = LABEL_MAX;
    }
    return experiment_point(FORMAT_CALIPER_USER, text);
}

void ssrt_api_buffer_clear(void) {
    ssrt_start();
    experiment_clear();
}

void ssrt_api_experiment_stop(void) {
    ssrt_start();
    experiment_stop();
}

void ssrt_api_experiment_init(void) {
    ssrt_start();
    experiment_init();
}

void ssrt_api_experiment_shutdown(void) {
    ssrt_start();
    termination_shutdown();
}

void ssrt_api_experiment_suspend(void) {
    ssrt_start();
    experiment_suspend(true);
}

void ssrt_api_experiment_restart(void) {
    ssrt_start();
    experiment_suspend(false);
}

static long fail(int error) {
    errno = error;
    return -1;
}

static long event_count(const char *name) {
    const struct experiment *experiment = name ? experiment_find(name, strlen(name)) : NULL;
    if (!experiment || !modules[experiment->module] ||
        experiment_settings.experiments[experiment->module] != experiment)
        return fail(EINVAL);
    return (long)experiment_events(experiment->module);
}

static long file_name(const char **name) {
    if (!name)
        return fail(EINVAL);
    if (!state_is_over())
        state_need_file();
    if (file_state() != FILE_OPEN && file_state() != FILE_CUT_SHORT)
        return fail(ENOENT);
    *name = disk_path();
    return 0;
}

long ssrt_api_interface_routine(int op, void *context) {
    ssrt_start();
    switch (op) {
    case SSRT_OP_VERSION:
        return INTERFACE_VERSION;
    case SSRT_OP_EVENT_COUNT:
        return event_count(context);
    case SSRT_OP_IS_RECORDING:
        return state_is_recording();
    case SSRT_OP_LAST_CALIPER:
        return state_is_over() || state_is_deferred() ? -1 : caliper_last();
    case SSRT_OP_FILE_NAME:
        return file_name(context);
    default:
        break;
    }
    long result = 0;
    for (int id = 0; id < MODULE_COUNT; id++)
        if (modules[id] && modules[id]->interface && modules[id]->interface(op, context, &result))
            return result;
    return fail(EINVAL);
}
