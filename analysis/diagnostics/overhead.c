#include "analysis/diagnostics/overhead.h"

#include "analysis/experiments/samples/samples.h"

/* Nanoseconds for one of each, on the machine of docs/reference/performance.md.
 * bench/bench_estimate.py holds the estimate to what a run really adds. Timing the events
 * themselves would double their cost. */
enum {
    START_NS = 3000000,
    CALIPER_POINT_NS = 2800,
    MPI_CALL_NS = 60,
    MPI_POLL_NS = 10,
    MPI_TRACED_CALL_NS = 80,
    STACK_SAMPLE_NS = 17000,
    PC_SAMPLE_NS = 15000,
    ALLOCATION_NS = 60,
    FREE_NS = 30,
    IO_CALL_NS = 100,
    EXCEPTION_NS = 17000,
};

static bool is_poll(const struct file_call *call) {
    static const char *const prefixes[] = {"MPI_Test", "MPI_Iprobe", "MPI_Improbe", NULL};
    return call && call->name && names_start_with_any(call->name, prefixes);
}

static double row_ns(const struct file_data *data, const struct file_row *row, bool traced) {
    switch (row->key.table) {
    case FORMAT_TABLE_SAMPLES:
        return (double)row->values[FORMAT_SAMPLES_COUNT] *
               (data->sampler && samples_are_stackless(data->sampler) ? PC_SAMPLE_NS
                                                                      : STACK_SAMPLE_NS);
    case FORMAT_TABLE_MPI_CALLS:
        return (double)row->values[FORMAT_CALLS_COUNT] *
               (is_poll(file_data_call(data, row->key.words[1])) ? MPI_POLL_NS
                : traced                                         ? MPI_TRACED_CALL_NS
                                                                 : MPI_CALL_NS);
    case FORMAT_TABLE_IO:
        return (double)row->values[FORMAT_IO_COUNT] * IO_CALL_NS;
    case FORMAT_TABLE_FPE:
        return (double)row->values[FORMAT_FPE_COUNT] * EXCEPTION_NS;
    default:
        return 0;
    }
}

double overhead_seconds(const struct process *process, const struct file_data *data) {
    bool traced = process_keeps_trace(process);
    double ns = 0;
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        if (selection_holds(&data->selection, &data->timeline, i))
            ns += i ? CALIPER_POINT_NS : START_NS;
    array_each (row, &data->rows)
        ns += row_ns(data, row, traced);
    array_each (stack, &data->heap.stacks)
        ns += (double)stack->counts.allocated.blocks * ALLOCATION_NS +
              (double)stack->counts.freed.blocks * FREE_NS;
    return ns / 1e9;
}

double overhead_share(const process_array *processes) {
    double overhead = 0, seconds = 0;
    array_each (process, processes) {
        overhead += (*process)->overhead_seconds;
        seconds += (*process)->times.seconds;
    }
    return overhead < seconds ? overhead / seconds : overhead > 0;
}
