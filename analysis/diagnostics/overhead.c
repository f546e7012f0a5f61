#include "analysis/diagnostics/overhead.h"

/* Nanoseconds, on the machine that the performance page describes. */
enum { START_NS = 3000000, CALIPER_POINT_NS = 2800 };

double overhead_seconds(const struct file_data *data) {
    double ns = data->overhead_ns;
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        if (selection_holds(&data->selection, &data->timeline, i))
            ns += i ? CALIPER_POINT_NS : START_NS;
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
