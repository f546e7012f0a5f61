/* Time by caliper interval. */
#include "prof/efficiency_words.h"

static char *name_of(const struct phase *phase) {
    if (phase->first.label)
        return memory_printf("%s", phase->first.label);
    return memory_printf("(from point %u, %s)", phase->first.number,
                         point_kind_name(phase->first.kind));
}

static void print_efficiencies(const struct view *view, FILE *out) {
    show_title(out, "Efficiency by phase: parallel is load balance times communication");
    struct grid grid = {0};
    grid_columns(&grid, "point|" EFFICIENCY_COLUMNS "|<label");
    array_each (phase, &view->phases) {
        grid_cell(&grid, "%u", (*phase)->first.number);
        efficiency_cells(&grid, &(*phase)->efficiency);
        grid_take(&grid, name_of(*phase));
    }
    grid_print(&grid, out);
}

void phase_list_text(const struct view *view, FILE *out) {
    const struct profile *profile = view->profile;
    const process_array *members = &profile->phases.members;
    bool mpi = profile->mpi.members.count, spread = mpi && members->count > 1;
    double total = 0;
    array_each (phase, &profile->phases.rows)
        total += phase->times.seconds;

    show_title(out, "Phases, %s",
               view->request->quit.kind == QUIT_NEVER ? "in the order of their first caliper points"
                                                      : "in descending order by time");
    if (members->count > 1)
        show_prose(out, "Intervals and seconds are summed over %zu processes.%s", members->count,
                   spread ? " Min, mean and max are each rank's seconds outside MPI." : "");
    struct grid grid = {0};
    grid_columns(&grid, "point|intervals|secs|%%%s%s%s|<label", mpi ? "|MPI.secs|MPI%" : "",
                 spread ? "|" SHOW_SPREAD_COLUMNS : "", profile->samples.unit ? "|sampled" : "");
    array_each (item, &view->phases) {
        const struct phase *phase = *item;
        grid_cell(&grid, "%u", phase->first.number);
        grid_cell(&grid, "%" PRIu64, phase->intervals);
        grid_cell(&grid, "%.4f", phase->times.seconds);
        grid_cell(&grid, "%.1f%%", show_percent(phase->times.seconds, total));
        if (mpi) {
            grid_cell(&grid, "%.4f", phase->times.mpi_seconds);
            grid_cell(&grid, "%.1f%%",
                      show_percent(phase->times.mpi_seconds, phase->times.recorded_seconds));
        }
        if (spread)
            show_spread(&grid, &phase->outside, members);
        if (profile->samples.unit)
            grid_take(&grid, show_value(view, phase->times.sampled));
        grid_take(&grid, name_of(phase));
    }
    grid_print(&grid, out);
    show_omitted(out, view->phases.count, profile->phases.rows.count);
    if (spread)
        print_efficiencies(view, out);
}

void phase_list_json(const struct view *view, struct json *json) {
    json_array(json, "phases");
    array_each (item, &view->phases) {
        const struct phase *phase = *item;
        json_object(json, NULL);
        json_text(json, "label", phase->first.label);
        json_count(json, "point", phase->first.number);
        json_count(json, "intervals", phase->intervals);
        show_json_times(json, view, &phase->times);
        if (view->profile->mpi.measured) {
            show_json_spread(json, "outside_mpi", &phase->outside, &view->profile->phases.members);
            efficiency_json(json, &phase->efficiency);
        }
        json_end(json);
    }
    json_end(json);
}
