/* The profile split by thread. */
#ifndef ANALYSIS_THREADS_H
#define ANALYSIS_THREADS_H

#include "analysis/samples.h"

struct thread_function {
    const struct function *function;
    double exclusive;
};

struct thread {
    const struct process *process;
    uint64_t number, tid; /* the tid is 0 if unknown */
    const char *name;     /* or NULL */
    struct weight weight;
    uint64_t mpi_calls;
    double mpi_seconds;
    ARRAY(struct thread_function) functions; /* heaviest first */
};

typedef ARRAY(struct thread) thread_array;

/* Appends the threads that recorded anything, by number. The tally was read `by_thread`. */
void threads_add(thread_array *threads, const struct process *process, struct tally *tally,
                 struct stacks *stacks, struct names *names);
void threads_free(thread_array *threads);

#endif
