/* The sampling module: a call stack for every interval of each thread's CPU time. */
#include "libssrt/module.h"
#include "libssrt/stack/stack.h"

static const struct settings *settings;

static void describe(void) {
    ssrt_record_for_process(
        FORMAT_RECORD_SAMPLER,
        &(struct format_sampler_record){format_text_of(settings->experiments[MODULE_SAMPLE]->name),
                                        format_text_of("seconds"), settings->interval_ns});
}

static bool start(const struct settings *run_settings) {
    settings = run_settings;
    ssrt_stacks_prepare();
    describe();
    return true;
}

static void thread_start(struct ssrt_recorder *recorder) {
    (void)recorder;
    ssrt_timer_start(MODULE_SAMPLE, settings->interval_ns);
}

static void tick(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods) {
    uint64_t now = ssrt_ticks();
    if (!ssrt_ready(recorder, now))
        return;
    struct ssrt_stack stack = ssrt_stack_of_context(recorder, context);
    const uint64_t values[] = {[FORMAT_SAMPLES_COUNT] = 1, [FORMAT_SAMPLES_PERIODS] = periods};
    ssrt_count(recorder, FORMAT_TABLE_SAMPLES, stack.id, stack.end, values);
    recorder->events++;
    const struct experiment *mpi = settings->experiments[MODULE_MPI];
    if (mpi && mpi->traits & EXPERIMENT_TRACES)
        ssrt_record(recorder, FORMAT_RECORD_SAMPLE,
                    &(struct format_sample_record){recorder->thread, ssrt_ticks_since_start(now),
                                                   stack.id, periods});
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_sample = {
    .start = start, .after_fork = describe, .thread_start = thread_start, .tick = tick};
