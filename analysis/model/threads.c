#include "analysis/model/threads.h"

#include "common/order.h"

static int compare_threads(const void *left, const void *right) {
    return ORDER(((const struct thread *)left)->number, ((const struct thread *)right)->number);
}

static int compare_identity(const void *left, const void *right) {
    const struct thread_function *a = left, *b = right;
    return function_compare(a->function, b->function);
}

static int compare_weight(const void *left, const void *right) {
    const struct thread_function *a = left, *b = right;
    return ORDER((float)b->exclusive, (float)a->exclusive) ?: compare_identity(a, b);
}

static void merge_functions(struct thread_share *share) {
    array_sort(&share->functions, compare_identity);
    size_t count = 0;
    array_each (row, &share->functions) {
        if (count && share->functions.items[count - 1].function == row->function)
            share->functions.items[count - 1].exclusive += row->exclusive;
        else
            share->functions.items[count++] = *row;
    }
    share->functions.count = count;
    array_sort(&share->functions, compare_weight);
}

struct gathering {
    struct map index;
    thread_array threads;
};

static struct thread *thread_numbered(struct gathering *own, uint64_t number) {
    size_t at = map_add(&own->index, &number, sizeof number, NULL);
    struct thread *thread = array_entry(&own->threads, at);
    thread->number = number;
    return thread;
}

static void take_charges(struct gathering *own, struct metric *metric,
                         const struct stacks *stacks) {
    array_each (charge, &metric->charges) {
        struct thread_share *share = &thread_numbered(own, charge->thread)->shares[metric->id];
        weight_add(&share->weight, charge->weight);
        array_push(&share->functions,
                   {stacks->nodes.items[charge->node].place->function, charge->weight.value});
    }
    metric->charges.count = 0;
}

void threads_add(thread_array *threads, const struct process *process, const struct file_data *data,
                 const metric_list *metrics, const struct stacks *stacks, struct names *names) {
    struct gathering own = {0};
    array_each (row, &data->rows) {
        struct thread *thread = thread_numbered(&own, row->key.thread);
        if (row->key.table != FORMAT_TABLE_MPI_CALLS)
            continue;
        thread->mpi_calls += row->values[FORMAT_CALLS_COUNT];
        thread->mpi_seconds +=
            (double)row->values[FORMAT_CALLS_TICKS] * data->timeline.tick_seconds;
    }
    array_each (metric, metrics)
        take_charges(&own, *metric, stacks);
    array_sort(&own.threads, compare_threads);
    array_each (thread, &own.threads) {
        const struct file_thread *known = file_data_thread(data, thread->number);
        thread->process = process;
        thread->tid = known ? known->tid : 0;
        thread->name = known ? names_intern(names, known->name) : NULL;
        for (int id = 0; id < METRIC_COUNT; id++)
            merge_functions(&thread->shares[id]);
        array_push(threads, *thread);
    }
    array_free(&own.threads);
    map_free(&own.index);
}

void threads_free(thread_array *threads) {
    array_each (thread, threads)
        for (int id = 0; id < METRIC_COUNT; id++)
            array_free(&thread->shares[id].functions);
    array_free(threads);
}
