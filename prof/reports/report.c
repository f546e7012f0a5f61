#include "prof/reports/reports.h"

static bool keeps_dso(const struct filter *filter, const void *row) {
    return filter_keeps_dso(filter, ((const struct metric_row *)row)->path);
}

static void add_details(struct metric_lists *lists) {
    array_extend(&lists->details, symbols_function_count(lists->report->profile->symbols));
    rows_each (struct metric_row, call, &lists->tables.calls.rows) {
        array_push(&function_detail(lists, call->callee)->callers, call);
        array_push(&function_detail(lists, call->keys.site)->callees, call);
    }
    rows_each (struct metric_row, line, &lists->tables.lines.rows)
        array_push(&function_detail(lists, line->keys.site)->lines, line);
}

/* Inclusive weights overlap, so -quit Ncum% adds up the exclusive ones. */
static bool keeps_inclusive(struct cut *cut, const struct metric_row *row) {
    return cut_keeps(cut, cut->quit->kind == QUIT_CUMULATIVE ? row->exclusive : row->inclusive);
}

static struct listing by_inclusive(const struct metric_lists *lists) {
    static const struct list list = {0};
    const struct view *view = &lists->report->view;
    struct listing listing = listing_of(view, &list, &lists->tables.functions);
    struct cut cut = {&view->filter->quit, .total = lists->metric->total.value};
    array_keep(&listing.rows, row, keeps_inclusive(&cut, *row));
    return listing;
}

static void make_lists(struct metric_lists *lists) {
    static const struct list functions = {.weight = "exclusive", .order = "-exclusive -inclusive"};
    static const struct list lines = {.weight = "exclusive"};
    static const struct list dsos = {
        .weight = "exclusive", .order = "-exclusive", .keeps = keeps_dso};
    const struct view *view = &lists->report->view;
    struct metric_tables *tables = &lists->tables;
    *tables = metric_tables_make(false);
    metric_tables_add(tables, lists->metric,
                      &results_table(lists->metric->results, "stacks")->rows);
    table_sort(&tables->functions, &tables->functions.rows, "-inclusive exclusive");
    table_sort(&tables->lines, &tables->lines.rows, "-exclusive");
    table_sort(&tables->calls, &tables->calls.rows, "-inclusive");
    metric_tables_add_errors(tables, lists->metric);
    add_details(lists);
    size_t index = 0;
    rows_each (const struct metric_row, row, &tables->functions.rows)
        function_detail(lists, row->keys.site)->index = ++index;
    lists->butterfly = by_inclusive(lists);
    lists->functions = lists->report->request->inclusive
                           ? by_inclusive(lists)
                           : listing_of(view, &functions, &tables->functions);
    lists->lines = listing_of(view, &lines, &tables->lines);
    lists->dsos = listing_of(view, &dsos, &tables->dsos);
}

/* Whether a function or a call that is listed, or would be, passes a filter. */
static bool any_passes(const struct report *report, const struct filter *filter, bool only_chosen) {
    const struct stack_node *nodes = report->profile->stacks.nodes.items;
    array_each (lists, &report->metrics)
        rows_each (const struct row_keys, row, &lists->tables.functions.rows)
            if ((lists->chosen || !only_chosen) &&
                filter_keeps_function(filter, row->site->function, NULL))
                return true;
    array_each (metric, &report->profile->metrics)
        rows_each (const struct row_keys, row, &results_table((*metric)->results, "stacks")->rows)
            if ((*metric)->by_call &&
                filter_keeps_function(filter, row->site->function,
                                      nodes[row->stack].place->function->name))
                return true;
    return false;
}

static void check_names(const struct report *report, const char *option, const word_array *names,
                        struct warnings *warnings) {
    array_each (name, names)
        if (!any_passes(report, &(struct filter){.only = {name, 1, 1}}, false))
            warnings_add(warnings,
                         "%s %s: nothing of that name was recorded; write it as the lists do",
                         option, *name);
}

static void check_request(const struct report *report, struct warnings *warnings) {
    const struct request *request = report->request;
    const struct profile *profile = report->profile;
    const struct {
        bool asked;
        const char *name;
    } by_stack[] = {{request->butterfly, "-butterfly"}, {request->heavy, "-heavy"},
                    {request->lines, "-lines"},         {request->source, "-source"},
                    {request->dsolist, "-dsolist"},     {request->inclusive, "-inclusive"}};
    for (size_t i = 0; i < sizeof by_stack / sizeof *by_stack; i++)
        if (by_stack[i].asked && !report->metrics.count)
            warnings_add(warnings, "%s needs samples; add -usertime to ssrun's options",
                         by_stack[i].name);
    bool counts_calls = false;
    array_each (metric, &profile->metrics)
        counts_calls |= (*metric)->counts_calls;
    if (profile->options.by_calls && !profile_account(profile, ACCOUNT_MPI))
        warnings_add(warnings, "-calls changes nothing: %s",
                     counts_calls ? "it sorts MPI calls only" : "sampling does not count calls");
    const struct metric *sampled = profile_sampled(profile);
    if (request->butterfly && sampled && sampled->stackless)
        warnings_add(warnings,
                     "%s keeps no call stacks, so -butterfly shows inlined calls only; usertime "
                     "and the _hwctime experiments keep them",
                     sampled->experiment);
    array_each (name, &request->filter.metrics)
        if (strcmp(*name, "all") != 0 && !metrics_find(&profile->metrics, *name))
            warnings_add(warnings, "-metric %s: this run has no such metric; it has: %s", *name,
                         metrics_names(&profile->metrics));
    if (request->series)
        series_check(&profile->series, warnings);
    check_names(report, "-only", &request->filter.only, warnings);
    check_names(report, "-exclude", &request->filter.exclude, warnings);
    if (request->filter.dsos.count && !any_passes(report, &request->filter, true))
        warnings_add(warnings, "-dso selects nothing; -dsolist shows the names");
}

void report_make(struct report *report, const struct request *request, struct profile *profile) {
    *report =
        (struct report){request, profile, .view = {profile, &request->filter, request->summary}};
    array_each (metric, &profile->metrics)
        if (!(*metric)->by_call)
            array_push(&report->metrics,
                       {report, *metric,
                        .chosen = filter_keeps_metric(&request->filter, (*metric)->name,
                                                      (*metric)->primary)});
    array_each (lists, &report->metrics) {
        make_lists(lists);
        if (lists->chosen && !report->first)
            report->first = lists;
    }
    check_request(report, &profile->warnings);
}

void report_free(struct report *report) {
    array_each (lists, &report->metrics) {
        array_each (detail, &lists->details) {
            array_free(&detail->callers);
            array_free(&detail->callees);
            array_free(&detail->lines);
        }
        array_free(&lists->details);
        listing_free(&lists->functions);
        listing_free(&lists->butterfly);
        listing_free(&lists->lines);
        listing_free(&lists->dsos);
        metric_tables_free(&lists->tables);
    }
    array_free(&report->metrics);
}
