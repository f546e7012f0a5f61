/* The hardware-counter experiments take a sample at each overflow of a thread's counter. PAPI is
 * not loaded into the program: tools/counters used it to encode and test the event before the
 * program started. */
#include "libssrt/sdk/sampler.h"

static struct counter counter;

static bool start(const struct settings *settings) {
    if (!counter_parse(settings->counter_encoding, &counter)) {
        const char *name = settings->experiments[MODULE_HWC]->name;
        ssrt_warn("the ", name, " experiment needs ssrun to set up its counter: start the program ",
                  "with ssrun -exp ", name);
        return false;
    }
    sampler_start(settings, MODULE_HWC);
    return true;
}

static void thread_start(struct ssrt_recorder *recorder) {
    (void)recorder;
    const char *cause = ssrt_timer_count(MODULE_HWC, &counter, sampler_settings->overflow);
    if (cause)
        ssrt_warn("some threads are not sampled: cannot count ", sampler_settings->counter,
                  " (see ulimit -l): ", cause);
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_hwc = {.start = start,
                                                         .after_fork = sampler_describe,
                                                         .thread_start = thread_start,
                                                         .overflow = sampler_take_one};
