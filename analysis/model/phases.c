#include "analysis/model/phases.h"

#include "common/order.h"

void phases_add(struct phases *phases, struct process *process, const struct file_data *data,
                struct names *names) {
    size_t member = phases->members.count;
    array_push(&phases->members, process);
    for (size_t i = data->selection.first; i < data->selection.last; i++) {
        if (!selection_holds(&data->selection, &data->timeline, i))
            continue;
        struct point point = data->timeline.points.items[i];
        point.label = names_intern(names, point.label);
        uint64_t key[] = {(uintptr_t)point.label, point.label ? 0 : point.number};
        bool added;
        size_t index = map_add(&phases->index, key, sizeof key, &added);
        struct phase *phase = array_entry(&phases->rows, index);
        if (added || point.number < phase->first.number)
            phase->first = point;
        struct times times = tally_interval_times(data, i);
        phase->intervals++;
        times_add(&phase->times, &times);
        spread_add(&phase->outside, member, times_outside_mpi(&times));
        spread_add(&phase->running, member,
                   times_outside_mpi(&times) + times_communicating(&times));
    }
}

static int compare_phases(const void *left, const void *right) {
    const struct point *a = &((const struct phase *)left)->first;
    const struct point *b = &((const struct phase *)right)->first;
    return ORDER(a->number, b->number) ?: names_compare(a->label, b->label);
}

void phases_finish(struct phases *phases) {
    map_free(&phases->index);
    array_each (phase, &phases->rows) {
        spread_finish(&phase->outside, phases->members.count);
        spread_finish(&phase->running, phases->members.count);
        phase->efficiency = efficiency_of(&phase->outside, &phase->running);
    }
    array_sort(&phases->rows, compare_phases);
}

void phases_free(struct phases *phases) {
    array_free(&phases->members);
    array_free(&phases->rows);
    map_free(&phases->index);
}
