#include "analysis/experiments/samples/samples.h"

#include "settings/experiments.h"

void samples_add(struct metric *samples, struct stacks *stacks, struct file_data *data) {
    double period = tally_period_value(data);
    array_each (row, &data->rows) {
        if (row->key.table != FORMAT_TABLE_SAMPLES)
            continue;
        uint64_t count = row->values[FORMAT_SAMPLES_COUNT];
        metric_add(samples, stacks_import(stacks, data, row), row->key.thread,
                   weight_of(count, (double)row->values[FORMAT_SAMPLES_PERIODS] * period));
        if (row->key.words[1] != FORMAT_STACK_WHOLE)
            samples->incomplete += count;
    }
}

bool samples_are_stackless(const char *name) {
    const struct experiment *experiment = experiment_find(name, strlen(name));
    return experiment && experiment->traits & EXPERIMENT_PC_ONLY;
}

bool samples_are_of_cpu_time(const struct file_data *data) {
    const struct experiment *experiment =
        data->unit ? experiment_find(data->sampler, strlen(data->sampler)) : NULL;
    return experiment && experiment->module == MODULE_SAMPLE;
}
