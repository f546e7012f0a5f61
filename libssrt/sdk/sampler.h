/* Records samples, for the modules that take them. Everything but sampler_start() is
 * async-signal-safe. */
#ifndef LIBSSRT_SDK_SAMPLER_H
#define LIBSSRT_SDK_SAMPLER_H

#include "libssrt/sdk/module.h"
#include "libssrt/sdk/stack.h"

/* These are static, so a module includes this header in only one source file. */
static const struct settings *sampler_settings;
static const struct experiment *sampler_experiment;

static inline void sampler_describe(void) {
    bool counts = sampler_experiment->module == MODULE_HWC;
    ssrt_record_for_process(
        FORMAT_RECORD_SAMPLER,
        &(struct format_sampler_record){
            .experiment = format_text_of(sampler_experiment->name),
            .unit = format_text_of(counts ? sampler_settings->counter : "seconds"),
            .period = counts ? sampler_settings->overflow : sampler_settings->interval_ns});
}

static inline void sampler_start(const struct settings *settings, enum module_id module) {
    sampler_settings = settings;
    sampler_experiment = settings->experiments[module];
    if (!(sampler_experiment->traits & EXPERIMENT_PC_ONLY))
        ssrt_stacks_prepare();
    sampler_describe();
}

/* Records a sample at `context`. ssrt_ready() must have returned true. `values` is a row of
 * FORMAT_TABLE_SAMPLES. */
static inline void sampler_record(struct ssrt_recorder *recorder, const ucontext_t *context,
                                  uint64_t ticks, const uint64_t *values) {
    struct ssrt_stack stack = {.end = FORMAT_STACK_WHOLE};
    if (sampler_experiment->traits & EXPERIMENT_PC_ONLY)
        stack.id = ssrt_stack_of_pc(recorder, arch_context_pc(context));
    else
        stack = ssrt_stack_of_context(recorder, context);
    ssrt_count(recorder, FORMAT_TABLE_SAMPLES, stack.id, stack.end, values);
    recorder->events += values[FORMAT_SAMPLES_COUNT];
    const struct experiment *mpi = sampler_settings->experiments[MODULE_MPI];
    if (mpi && mpi->traits & EXPERIMENT_TRACES)
        ssrt_record(recorder, FORMAT_RECORD_SAMPLE,
                    &(struct format_sample_record){recorder->thread, ssrt_ticks_since_start(ticks),
                                                   stack.id, values[FORMAT_SAMPLES_PERIODS]});
}

static inline void sampler_take(struct ssrt_recorder *recorder, const ucontext_t *context,
                                uint64_t periods) {
    uint64_t now = ssrt_ticks();
    if (periods && ssrt_ready(recorder, now))
        sampler_record(recorder, context, now, (const uint64_t[FORMAT_VALUES_MAX]){1, periods});
}

static inline void sampler_take_one(struct ssrt_recorder *recorder, const ucontext_t *context) {
    sampler_take(recorder, context, 1);
}

#endif
