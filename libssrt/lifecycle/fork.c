/* Sets the runtime up again in a forked child, which gets a file of its own. */
#include "libssrt/base/clock.h"
#include "libssrt/base/origin.h"
#include "libssrt/base/overhead.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/experiment.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/state.h"
#include "libssrt/control/termination.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/lifecycle/threads.h"
#include "libssrt/signals/relay.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/store/file.h"
#include "libssrt/store/log.h"

void ssrt_after_fork(void) {
    if (!clock_origin.monotonic_ns)
        return;
    process_after_fork();
    ssrt_lock();
    struct ssrt_timing timing = overhead_begin();
    file_after_fork();
    log_process_after_fork();
    origin_after_fork();
    clock_after_fork();
    termination_start();
    if (!origin_is_followed(&experiment_settings))
        experiment_finish();
    if (state_is_over()) {
        file_remove();
    } else {
        loadmap_after_fork();
        experiment_begin();
        modules_call(after_fork);
    }
    threads_after_fork();
    relay_after_fork();
    overhead_end(timing);
    ssrt_unlock();
}
