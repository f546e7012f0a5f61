#include "analysis/threads.h"

#include "analysis/order.h"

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

static void merge_functions(struct thread *thread) {
    array_sort(&thread->functions, compare_identity);
    size_t count = 0;
    array_each (row, &thread->functions) {
        if (count && thread->functions.items[count - 1].function == row->function)
            thread->functions.items[count - 1].exclusive += row->exclusive;
        else
            thread->functions.items[count++] = *row;
    }
    thread->functions.count = count;
    array_sort(&thread->functions, compare_weight);
}

static void add_row(struct thread *thread, struct tally *tally, const struct tally_row *row,
                    struct stacks *stacks) {
    if (row->key.table == FORMAT_TABLE_MPI_CALLS) {
        thread->mpi_calls += row->values[FORMAT_CALLS_COUNT];
        thread->mpi_seconds +=
            (double)row->values[FORMAT_CALLS_TICKS] * tally->timeline.tick_seconds;
    } else if (row->key.table == FORMAT_TABLE_SAMPLES) {
        double value = (double)row->values[FORMAT_SAMPLES_PERIODS] * tally_period_value(tally);
        uint32_t node = stacks_import(stacks, tally, row);
        thread->weight.samples += row->values[FORMAT_SAMPLES_COUNT];
        thread->weight.value += value;
        array_push(&thread->functions, {stacks->nodes.items[node].place->function, value});
    }
}

void threads_add(thread_array *threads, const struct process *process, struct tally *tally,
                 struct stacks *stacks, struct names *names) {
    thread_array own = {0};
    struct map index = {0};
    array_each (row, &tally->rows) {
        bool added;
        size_t at = map_add(&index, &row->key.thread, sizeof row->key.thread, &added);
        struct thread *thread = added ? array_extend(&own, 1) : &own.items[at];
        thread->number = row->key.thread;
        add_row(thread, tally, row, stacks);
    }
    array_sort(&own, compare_threads);
    array_each (thread, &own) {
        const struct tally_thread *known = tally_thread(tally, thread->number);
        thread->process = process;
        thread->tid = known ? known->tid : 0;
        thread->name = known ? names_intern(names, known->name) : NULL;
        merge_functions(thread);
        array_push(threads, *thread);
    }
    array_free(&own);
    map_free(&index);
}

void threads_free(thread_array *threads) {
    array_each (thread, threads)
        array_free(&thread->functions);
    array_free(threads);
}
