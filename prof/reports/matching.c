/* What the timeline rests on: the operations that found no partner, and the clocks. */
#include "prof/reports/trace_reports.h"

static const char *const kinds[] = {[HALF_SEND] = "send",
                                    [HALF_RECEIVE] = "receive",
                                    [HALF_PROBE] = "probe",
                                    [HALF_COLLECTIVE] = "collective"};

static const struct {
    const char *key, *words;
} reasons[] = {[UNMATCHED_NO_PARTNER] = {"no_partner", "no partner"},
               [UNMATCHED_NO_FILE] = {"no_trace", "peer has no trace"},
               [UNMATCHED_PEER_CUT] = {"trace_cut", "peer's trace is cut"},
               [UNMATCHED_UNFINISHED] = {"unfinished", "still under way"}};

/* A rank or a tag. */
static void add_number(struct grid *grid, int number) {
    if (number >= 0)
        grid_cell(grid, "%d", number);
    else
        grid_cell(grid, "%s", number == FORMAT_TRACE_ANY ? "any" : "-");
}

/* A number of rows is the only cut that means something here. */
static size_t rows_kept(const struct view *view, size_t rows) {
    const struct quit *quit = &view->filter->quit;
    return quit->kind == QUIT_ROWS && quit->amount < (double)rows ? (size_t)quit->amount : rows;
}

static void print_unmatched(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    size_t count = filter_screenful(view->filter, rows_kept(view, trace->unmatched.count));
    show_title(out, "Unmatched operations, in descending order by count");
    struct grid grid = {0};
    grid_columns(&grid, "count|<kind|rank|peer|tag|bytes|<why|<where");
    for (size_t i = 0; i < count; i++) {
        const struct trace_unmatched *row = &trace->unmatched.items[i];
        grid_cell(&grid, "%" PRIu64, row->count);
        grid_cell(&grid, "%s", kinds[row->kind]);
        grid_cell(&grid, "%d", row->process->rank);
        add_number(&grid, row->peer);
        add_number(&grid, row->kind == HALF_COLLECTIVE ? -1 : row->tag);
        grid_text(&grid, show_bytes(row->bytes));
        grid_cell(&grid, "%s", reasons[row->reason].words);
        grid_text(&grid, trace_words_site(row->site));
    }
    grid_print(&grid, out);
    show_omitted(out, count, trace->unmatched.count);
}

static void print_clocks(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    size_t count = filter_screenful(view->filter, rows_kept(view, trace->clocks.count));
    show_title(out, "Clocks, each against the first");
    struct grid grid = {0};
    grid_columns(&grid, "first rank|ranks|wall clock ahead (s)|drift (ppm)|error bound|<host");
    for (size_t i = 0; i < count; i++) {
        const struct trace_clock *clock = &trace->clocks.items[i];
        grid_cell(&grid, "%d", clock->process->rank);
        grid_cell(&grid, "%zu", clock->ranks);
        grid_cell(&grid, "%.6f", clock->offset);
        grid_cell(&grid, "%.2f", round(clock->drift * 1e8) / 100 + 0.0);
        grid_text(&grid, !i                    ? scratch_printf("-")
                         : isinf(clock->error) ? scratch_printf("unknown")
                                               : show_duration(clock->error));
        grid_cell(&grid, "%s", clock->process->host);
    }
    grid_print(&grid, out);
    show_omitted(out, count, trace->clocks.count);
}

void matching_text(const struct view *view, FILE *out) {
    if (view->profile->trace->unmatched.count)
        print_unmatched(view, out);
    if (view->profile->trace->clocks.count > 1)
        print_clocks(view, out);
}

static void json_unmatched(struct json *json, const struct trace_unmatched *row) {
    json_object(json, NULL);
    json_text(json, "kind", kinds[row->kind]);
    json_rank(json, "rank", row->process->rank);
    json_text(json, "call", row->site->call);
    json_place(json, row->site->place);
    json_rank(json, "peer", row->peer);
    json_count_if(json, "tag", row->kind != HALF_COLLECTIVE && row->tag >= 0, (uint64_t)row->tag);
    json_count(json, "count", row->count);
    json_count(json, "bytes", row->bytes);
    json_text(json, "reason", reasons[row->reason].key);
    json_end(json);
}

static void json_clocks(struct json *json, const struct trace *trace) {
    json_object(json, "clocks");
    json_real(json, "error_seconds", trace->clock_error);
    json_count(json, "repaired", trace->repaired);
    json_real(json, "max_repair_seconds", trace->largest_repair);
    json_count(json, "backwards", trace->counts.backwards);
    json_array(json, "list");
    array_each (clock, &trace->clocks) {
        json_object(json, NULL);
        json_text(json, "host", clock->process->host);
        json_rank(json, "first_rank", clock->process->rank);
        json_count(json, "ranks", clock->ranks);
        json_real(json, "offset_seconds", clock->offset);
        json_real(json, "drift", clock->drift);
        json_real(json, "error_seconds", clock->error);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void matching_json(const struct view *view, struct json *json) {
    const struct trace *trace = view->profile->trace;
    const struct match_counts *counts = &trace->counts;
    json_object(json, "messages");
    json_count(json, "matched", counts->matched);
    json_count(json, "unmatched_sends", counts->unmatched_sends);
    json_count(json, "unmatched_receives", counts->unmatched_receives);
    json_end(json);
    json_object(json, "matching");
    json_count(json, "cancelled", counts->cancelled);
    json_count(json, "collectives", counts->collectives);
    json_count(json, "incomplete_collectives", counts->incomplete_collectives);
    json_array(json, "unmatched");
    for (size_t i = 0; i < rows_kept(view, trace->unmatched.count); i++)
        json_unmatched(json, &trace->unmatched.items[i]);
    json_end(json);
    json_end(json);
    json_clocks(json, trace);
}
