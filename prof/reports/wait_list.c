/* Waits by call site and by rank, and the functions that late ranks were in. */
#include "common/order.h"
#include "prof/reports/trace_reports.h"

#include <math.h>

static double all_waits(const struct trace *trace) {
    double time = 0;
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        time += (double)trace->waited[kind];
    return time;
}

static bool is_wanted(const struct view *view, const struct trace_site *site) {
    return filter_keeps_function(view->filter, site->place->function, site->call);
}

static void add_wait_site(struct grid *grid, const struct trace *trace,
                          const struct trace_wait_site *wait) {
    static const char *const kinds[WAIT_KINDS] = {"late sender", "late receiver", "collective"};
    grid_cell(grid, "%.4f", trace_seconds(wait->time));
    grid_cell(grid, "%.1f%%", show_percent((double)wait->time, all_waits(trace)));
    grid_cell(grid, "%" PRIu64, wait->count);
    grid_cell(grid, "%s", kinds[wait->kind]);
    if (wait->ranks == 1)
        grid_cell(grid, "rank %d", wait->process->rank);
    else
        grid_cell(grid, "%zu ranks", wait->ranks);
    grid_text(grid, trace_words_site(wait->site));
    if (!wait->cause)
        return;
    const char *site = trace_words_site(wait->cause_site);
    grid_skip(grid, grid->columns.count - 1);
    grid_cell(grid, "  %.0f%% for rank %d, late to %s",
              show_percent((double)wait->caused, (double)wait->time), wait->cause->rank, site);
    if (!trace_words_is_indirect(wait))
        return;
    site = trace_words_site(wait->indirect.site);
    grid_skip(grid, grid->columns.count - 1);
    grid_cell(grid, "  which was held up in %s", site);
}

static void print_sites(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    ARRAY(const struct trace_wait_site *) rows = {0};
    PICK(view->filter, &rows, &trace->wait_sites, is_wanted(view, row->site), row->time,
         all_waits(trace));
    rows.count = filter_screenful(view->filter, rows.count);
    show_title(out, "Waits by call site, in descending order by time, each with its main cause");
    struct grid grid = {0};
    grid_columns(&grid, "secs|%%|waits|<kind|<who waited|<where");
    array_each (row, &rows)
        add_wait_site(&grid, trace, *row);
    grid_print(&grid, out);
    show_omitted(out, rows.count, trace->wait_sites.count);
    array_free(&rows);
}

static int compare_ranks(const void *left, const void *right) {
    const struct trace_rank *a = left, *b = right;
    return ORDER(b->caused, a->caused) ?: ORDER(a->process->rank, b->process->rank);
}

static void print_ranks(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    ARRAY(struct trace_rank) ranks = {0};
    array_each (rank, &trace->ranks)
        if (rank->shown || rank->caused)
            array_push(&ranks, *rank);
    array_sort(&ranks, compare_ranks);
    size_t all = ranks.count;
    struct cut cut = {&view->filter->quit, all_waits(trace), 0, 0};
    array_keep(&ranks, rank, cut_keeps(&cut, (double)rank->caused));
    ranks.count = filter_screenful(view->filter, ranks.count);
    show_title(out, "Ranks, in descending order by the waiting that they caused (seconds)");
    struct grid grid = {0};
    grid_columns(&grid, "rank|caused|%%|waited|on critical path|<host");
    array_each (rank, &ranks) {
        grid_cell(&grid, "%d", rank->process->rank);
        grid_cell(&grid, "%.4f", trace_seconds(rank->caused));
        grid_cell(&grid, "%.1f%%", show_percent((double)rank->caused, all_waits(trace)));
        grid_text(&grid, rank->shown ? scratch_printf("%.4f", trace_seconds(rank->waited))
                                     : scratch_printf("-"));
        grid_cell(&grid, "%.4f", trace_seconds(rank->on_path));
        grid_cell(&grid, "%s", rank->process->host);
    }
    grid_print(&grid, out);
    show_omitted(out, ranks.count, all);
    array_free(&ranks);
}

typedef ARRAY(const struct trace_late_function *) late_list;

static late_list pick_functions(const struct view *view) {
    const struct trace *trace = view->profile->trace;
    late_list rows = {0};
    uint64_t periods = 0;
    array_each (late, &trace->late_functions)
        periods += late->periods;
    PICK(view->filter, &rows, &trace->late_functions,
         filter_keeps_function(view->filter, row->function, NULL), row->periods, periods);
    return rows;
}

static void print_functions(const struct view *view, FILE *out) {
    const struct metric *samples = profile_sampled(view->profile);
    late_list rows = pick_functions(view);
    rows.count = filter_screenful(view->filter, rows.count);
    show_title(out, "What late ranks were doing while others waited for them, by their samples");
    struct grid grid = {0};
    grid_columns(&grid, "%s|share|rank|<on the way to|<function",
                 metric_is_seconds(samples) ? "secs" : "counts");
    array_each (row, &rows) {
        grid_text(&grid, show_amount(samples, (double)(*row)->periods * samples->period));
        grid_cell(&grid, "%.1f%%", 100 * (*row)->share);
        grid_cell(&grid, "%d", (*row)->process->rank);
        grid_text(&grid, trace_words_site((*row)->site));
        grid_text(&grid, show_function((*row)->function));
    }
    grid_print(&grid, out);
    show_omitted(out, rows.count, view->profile->trace->late_functions.count);
    array_free(&rows);
}

void wait_list_text(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    if (!trace->wait_sites.count)
        return;
    print_sites(view, out);
    print_ranks(view, out);
    if (!profile_sampled(view->profile))
        fputs("  `ssrun -mpi_trace -usertime` also shows the functions that late ranks were in.\n",
              out);
    else if (trace->late_functions.count)
        print_functions(view, out);
}

static void json_wait(struct json *json, const struct trace_wait_sum *wait) {
    json_object(json, NULL);
    json_text(json, "kind", wait_kind_name(wait->kind));
    json_rank(json, "rank", wait->process->rank);
    json_text(json, "call", wait->site->call);
    json_place(json, wait->site->place);
    json_real(json, "seconds", trace_seconds(wait->time));
    json_count(json, "count", wait->count);
    json_real(json, "max_seconds", trace_seconds(wait->longest));
    json_rank(json, "cause_rank", wait->cause ? wait->cause->rank : -1);
    trace_json_site(json, "cause", wait->cause_site);
    json_real(json, "indirect_seconds", trace_seconds(wait->indirect.time));
    trace_json_site(json, "cause_held_in", wait->indirect.site);
    json_end(json);
}

static void json_functions(const struct view *view, struct json *json) {
    late_list rows = pick_functions(view);
    json_array(json, "late_functions");
    array_each (row, &rows) {
        json_object(json, NULL);
        json_rank(json, "rank", (*row)->process->rank);
        json_function(json, (*row)->function);
        json_real(json, "sampled",
                  (double)(*row)->periods * profile_sampled(view->profile)->period);
        json_real(json, "share", (*row)->share);
        trace_json_site(json, "late_to", (*row)->site);
        json_end(json);
    }
    json_end(json);
    array_free(&rows);
}

void wait_list_json(const struct view *view, struct json *json) {
    const struct trace *trace = view->profile->trace;
    struct cut cut = {&view->filter->quit, all_waits(trace), 0, 0};
    json_array(json, "waits");
    array_each (wait, &trace->waits)
        if (is_wanted(view, wait->site) && cut_keeps(&cut, (double)wait->time))
            json_wait(json, wait);
    json_end(json);
    if (profile_sampled(view->profile))
        json_functions(view, json);
}
