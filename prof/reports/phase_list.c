/* The time account by phase. */
#include "analysis/diagnostics/efficiency.h"
#include "prof/reports/reports.h"

#include <math.h>

#define COLUMNS "label point intervals " TIME_COLUMNS " start_seconds"

/* Phases keep the order of their caliper points, unless -quit needs the longest first. */
static struct listing list_phases(const struct report *report) {
    static const struct list by_point = {.weight = "seconds", .columns = COLUMNS};
    static const struct list by_time = {.weight = "seconds", "-seconds point", .columns = COLUMNS};
    return listing_of(&report->view,
                      report->request->filter.quit.kind == QUIT_NEVER ? &by_point : &by_time,
                      &report->profile->phases);
}

static void print_efficiencies(const struct listing *phases, FILE *out) {
    show_title(out, "Efficiency by phase: parallel is load balance times communication");
    struct grid grid = {0};
    bool partial = false;
    grid_columns(&grid, "point|parallel|load balance|communication|<label");
    rows_each (const struct time_row, row, &phases->rows) {
        struct efficiency of = efficiency_of_ranks(row);
        partial |= efficiency_is_partial(row);
        const double values[] = {of.parallel, of.load_balance, of.communication};
        grid_cell(&grid, "%" PRIu64, row->phase.point);
        for (size_t i = 0; i < sizeof values / sizeof *values; i++)
            grid_text(&grid, isnan(values[i]) ? "-" : scratch_printf("%.1f%%", 100 * values[i]));
        grid_text(&grid, show_phase(&row->phase));
    }
    grid_print(&grid, out);
    if (partial)
        show_prose(out, "Where ranks were recorded for unequal times, they are compared over the "
                        "time that they share.");
}

/* Takes out the intervals that have no label and whose time prints as zero. Returns that time. */
static double fold_zeros(struct listing *phases) {
    double seconds = 0;
    size_t kept = 0;
    rows_each (struct time_row, row, &phases->rows) {
        if (filter_folds_zeros(phases->view->filter) && !row->phase.label &&
            show_is_zero(row->times.seconds, 4, phases->total))
            seconds += row->times.seconds;
        else
            phases->rows.items[kept++] = row;
    }
    phases->rows.count = kept;
    return seconds;
}

void phases_text(const struct report *report, FILE *out) {
    const struct results *account = profile_account(report->profile, ACCOUNT_MPI);
    const struct metric *sampled = profile_sampled(report->profile);
    size_t processes = report->profile->phase_members.count;
    bool mpi = account && account->members.count, spread = mpi && processes > 1;
    struct listing phases = list_phases(report);
    size_t chosen = phases.rows.count;
    double zero_seconds = fold_zeros(&phases);
    show_title(out, "Phases, %s",
               phases.list->order ? "in descending order by time"
                                  : "in the order of their first caliper points");
    if (processes > 1)
        show_prose(out, "Intervals and seconds are summed over %zu processes.%s", processes,
                   spread ? " Min, mean and max are each rank's seconds outside MPI." : "");
    struct grid grid = {0};
    grid_columns(&grid, "point|intervals|secs|%%%s%s%s|start|<label", mpi ? "|MPI.secs|MPI%" : "",
                 spread ? "|" SHOW_SPREAD_COLUMNS : "", sampled ? "|sampled" : "");
    rows_each (const struct time_row, row, &phases.rows) {
        const struct times *times = &row->times;
        grid_cell(&grid, "%" PRIu64, row->phase.point);
        grid_cell(&grid, "%" PRIu64, row->intervals);
        grid_cell(&grid, "%.4f", times->seconds);
        grid_cell(&grid, "%.1f%%", show_percent(times->seconds, phases.total));
        if (mpi) {
            grid_cell(&grid, "%.4f", times->mpi_seconds);
            double share = show_percent(times_in_mpi(times), times->recorded_seconds);
            grid_text(&grid, times->recorded_seconds > 0 ? scratch_printf("%.1f%%", share) : "-");
        }
        if (spread)
            show_spread(&grid, &row->outside_mpi);
        if (sampled)
            grid_text(&grid, show_amount(sampled, times->sampled));
        grid_cell(&grid, "%.3f", row->start_seconds);
        grid_text(&grid, show_phase(&row->phase));
    }
    grid_print(&grid, out);
    show_zeros(out, chosen - phases.rows.count, zero_seconds);
    show_omitted(out, chosen, phases.all);
    if (spread)
        print_efficiencies(&phases, out);
    listing_free(&phases);
}

void phases_json(const struct report *report, struct json *json) {
    struct listing phases = list_phases(report);
    bool mpi = profile_account(report->profile, ACCOUNT_MPI);
    json_array(json, "phases");
    rows_each (const struct time_row, row, &phases.rows) {
        json_object(json, NULL);
        listing_json_cells(&phases, row, mpi ? COLUMNS " outside_mpi" : COLUMNS, json);
        struct efficiency efficiency = efficiency_of_ranks(row);
        if (mpi)
            efficiency_json(json, &efficiency);
        json_end(json);
    }
    json_end(json);
    listing_free(&phases);
}

void phases_csv(const struct report *report, FILE *out) {
    listing_csv(list_phases(report), true, out);
}
