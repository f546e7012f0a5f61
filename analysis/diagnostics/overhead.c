#include "analysis/diagnostics/overhead.h"

#define WARNING_SHARE 0.05
#define WARNING_SECONDS                                                                            \
    0.03 /* in one process; less is the price of starting, and hard to measure */

/* Nanoseconds, on the machine that the performance page describes. */
enum { START_NS = 3000000, CALIPER_POINT_NS = 2800 };

double overhead_seconds(const struct file_data *data) {
    if (data->usage.measured & FORMAT_MEASURED_OVERHEAD)
        return (double)(uint64_t)data->usage.overhead_ns / 1e9;
    double ns = data->overhead_ns;
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        if (selection_holds(&data->selection, &data->timeline, i))
            ns += i ? CALIPER_POINT_NS : START_NS;
    return ns / 1e9;
}

/* The time that the overhead is a part of. Busy threads make it longer than the elapsed time, and
 * waiting for a core must not make measuring look cheap. */
static double whole_seconds(const struct process *process) {
    const struct times *times = &process->times;
    double seconds = times->seconds - times->core_wait_seconds;
    bool measured = process->usage.measured & FORMAT_MEASURED_OVERHEAD;
    return measured && times->cpu_seconds > seconds ? times->cpu_seconds : seconds;
}

double overhead_share(const process_array *processes) {
    double overhead = 0, seconds = 0;
    array_each (process, processes) {
        /* A launcher's idle time would dilute the ranks' share. An old estimate stays as it was. */
        if ((*process)->bystander && !processes->items[0]->bystander && (*process)->usage.measured)
            continue;
        overhead += (*process)->overhead_seconds;
        seconds += whole_seconds(*process);
    }
    return overhead < seconds ? overhead / seconds : overhead > 0;
}

const char *overhead_basis(const process_array *processes) {
    array_each (process, processes)
        if (!((*process)->usage.measured & FORMAT_MEASURED_OVERHEAD))
            return "from typical costs, not measured in this run";
    return "measured in this run";
}

void overhead_check(struct profile *profile) {
    double share = overhead_share(&profile->processes);
    bool matters = false;
    array_each (process, &profile->processes)
        matters |= (*process)->overhead_seconds > WARNING_SECONDS;
    if (matters && share > WARNING_SHARE && !part_is_emulated(&profile->whole))
        warnings_add(
            &profile->warnings,
            "measuring took %.0f%% of the time (%s), so code with many measured calls looks "
            "slower than it is; for truer times, run fewer experiments at once, or use a "
            "longer -interval",
            100 * share, overhead_basis(&profile->processes));
}
