/* The profile split by thread. */
#ifndef ANALYSIS_MODEL_THREADS_H
#define ANALYSIS_MODEL_THREADS_H

#include "analysis/model/metric.h"

struct thread_function {
    const struct function *function;
    double exclusive;
};

/* A thread's part of one metric. */
struct thread_share {
    struct weight weight;
    ARRAY(struct thread_function) functions; /* heaviest first */
};

struct thread {
    const struct process *process;
    uint64_t number, tid; /* the tid is 0 if unknown */
    const char *name;     /* or NULL */
    uint64_t mpi_calls;
    double mpi_seconds;
    struct thread_share shares[METRIC_COUNT];
};

typedef ARRAY(struct thread) thread_array;

/* Appends the threads that recorded anything, by number. The tally was read `by_thread`, and the
 * metrics' charges, which this takes, are its own. */
void threads_add(thread_array *threads, const struct process *process, const struct file_data *data,
                 const metric_list *metrics, const struct stacks *stacks, struct names *names);
void threads_free(thread_array *threads);

#endif
