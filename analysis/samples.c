#include "analysis/samples.h"

void samples_add(struct metric *samples, struct stacks *stacks, struct tally *tally) {
    double period = tally_period_value(tally);
    array_each (row, &tally->rows) {
        if (row->key.table != FORMAT_TABLE_SAMPLES)
            continue;
        uint64_t count = row->values[FORMAT_SAMPLES_COUNT];
        metric_add(samples, stacks_import(stacks, tally, row), row->key.thread,
                   weight_of(count, (double)row->values[FORMAT_SAMPLES_PERIODS] * period));
        if (row->key.words[1] != FORMAT_STACK_WHOLE)
            samples->incomplete += count;
    }
}

bool samples_are_stackless(const char *experiment) {
    const char *suffix = strrchr(experiment, '_');
    return strstr(experiment, "pcsamp") || names_compare(suffix, "_hwc") == 0;
}

bool samples_include_waiting(const char *experiment) {
    return names_compare(experiment, "totaltime") == 0;
}
