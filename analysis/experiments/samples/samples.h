/* A sampler's rows as a metric. */
#ifndef ANALYSIS_EXPERIMENTS_SAMPLES_SAMPLES_H
#define ANALYSIS_EXPERIMENTS_SAMPLES_SAMPLES_H

#include "analysis/model/metric.h"

/* The tally's sampler must have the same unit as those before it. */
void samples_add(struct metric *samples, struct stacks *stacks, struct file_data *data);

/* Whether that experiment keeps the interrupted address alone. */
bool samples_are_stackless(const char *name);
bool samples_are_of_cpu_time(const struct file_data *data);

#endif
