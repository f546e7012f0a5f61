/* Each metric by thread, with each thread's costliest functions. */
#include "prof/reports/reports.h"

enum { FUNCTIONS_SHOWN = 5 };

#define THREAD_COLUMNS "file process thread tid name"

static struct weight weight_in(const struct metric *metric, const struct thread_row *thread) {
    const void *row = table_find(results_table(metric->results, "threads"), thread);
    return row ? metric_weight(metric, row) : (struct weight){0};
}

/* Returns the rows of the metric's functions for each thread of the profile's table, heaviest
 * first, and at most `most` unless -quit gives a number. Free them with free_functions(). */
static row_list *functions_by_thread(const struct report *report, const struct metric *metric,
                                     size_t most) {
    const struct table *threads = &report->profile->threads;
    const struct quit *quit = &report->request->filter.quit;
    most = quit->kind == QUIT_ROWS && quit->amount < 1e9 ? (size_t)quit->amount : most;
    struct list list = {"thread_functions", .order = scratch_printf("-%s", metric->value)};
    struct listing all = listing_in(&report->view, &list, metric->results);
    row_list *functions = memory_zeroed(threads->rows.count, sizeof *functions);
    array_each (row, &all.rows) {
        if (weight_is_empty(metric_weight(metric, *row)))
            continue;
        row_list *own = &functions[((const struct thread_row *)table_find(threads, *row))->number];
        if (own->count < most)
            array_push(own, *row);
    }
    listing_free(&all);
    return functions;
}

static void free_functions(const struct report *report, row_list *functions) {
    for (size_t i = 0; functions && i < report->profile->threads.rows.count; i++)
        array_free(&functions[i]);
    free(functions);
}

/* The metric of the time in MPI, or NULL. */
static const struct metric *mpi_time(const struct report *report) {
    const struct results *results = profile_account(report->profile, ACCOUNT_MPI);
    return results ? results->metrics : NULL;
}

/* Either metric may be NULL. */
static void print_threads(const struct report *report, const struct metric *metric,
                          const struct metric *mpi, FILE *out) {
    bool named = metric && !metric->sampled;
    row_list *functions = metric ? functions_by_thread(report, metric, FUNCTIONS_SHOWN) : NULL;
    show_title(out, "Threads%s%s%s", metric ? ", each with its costliest functions" : "",
               named ? " by " : "", named ? metric->title : "");
    struct grid grid = {0};
    grid_columns(&grid, "<process|thread|tid%s%s|<name", mpi ? "|MPI.calls|MPI.secs" : "",
                 metric ? scratch_printf("|%s|%%", metric->heading) : "");
    bool folds = filter_folds_zeros(&report->request->filter);
    size_t zeros = 0;
    rows_each (const struct thread_row, thread, &report->profile->threads.rows) {
        if (folds && (!mpi || weight_is_empty(weight_in(mpi, thread))) &&
            (!metric || show_amount_is_zero(metric, weight_in(metric, thread).value))) {
            zeros++;
            continue;
        }
        grid_text(&grid, show_process(thread->keys.process));
        grid_cell(&grid, "%" PRIu64, thread->keys.thread);
        grid_cell(&grid, "%" PRId64, thread->tid < 0 ? 0 : thread->tid);
        if (mpi) {
            grid_cell(&grid, "%" PRIu64, weight_in(mpi, thread).count);
            grid_cell(&grid, "%.4f", weight_in(mpi, thread).value);
        }
        if (metric)
            show_share(&grid, metric, weight_in(metric, thread).value);
        grid_text(&grid, thread->name ?: "");
        for (size_t i = 0; metric && i < functions[thread->number].count; i++) {
            const struct row_keys *row = functions[thread->number].items[i];
            if (folds && show_amount_is_zero(metric, metric_weight(metric, row).value))
                break;
            grid_skip(&grid, grid.columns.count - 3);
            show_share(&grid, metric, metric_weight(metric, row).value);
            grid_cell(&grid, "    %s", show_function(row->site->function));
        }
    }
    grid_print(&grid, out);
    show_zeros(out, zeros, 0);
    free_functions(report, functions);
}

void threads_text(const struct report *report, FILE *out) {
    if (!report->first)
        print_threads(report, NULL, mpi_time(report), out);
    array_each (lists, &report->metrics)
        if (lists->chosen)
            print_threads(report, lists->metric, lists == report->first ? mpi_time(report) : NULL,
                          out);
}

static void json_metric(const struct metric *metric, const struct thread_row *thread,
                        const row_list *functions, struct json *json) {
    if (metric->sampled)
        json_count(json, "samples", weight_in(metric, thread).count);
    else
        json_object(json, metric->name);
    json_real(json, metric->sampled ? "sampled" : "total", weight_in(metric, thread).value);
    listing_json_as(&(struct listing){.table = results_table(metric->results, "threads"),
                                      .rows = functions[thread->number]},
                    "functions", scratch_printf("function exclusive=%s", metric->value), json);
    if (!metric->sampled)
        json_end(json);
}

/* The sampled metric, which is the first, has its keys in the thread itself. */
void threads_json(const struct report *report, struct json *json) {
    const struct listing threads = {.table = &report->profile->threads};
    const struct metric *mpi = mpi_time(report);
    size_t count = report->metrics.count, sampled = profile_sampled(report->profile) != NULL;
    ARRAY(row_list *) functions = {0};
    array_each (lists, &report->metrics)
        array_push(&functions, functions_by_thread(report, lists->metric, SIZE_MAX));
    json_array(json, "threads");
    rows_each (const struct thread_row, thread, &threads.table->rows) {
        json_object(json, NULL);
        listing_json_cells(&threads, thread, THREAD_COLUMNS, json);
        if (mpi) {
            json_count(json, "mpi_calls", weight_in(mpi, thread).count);
            json_real(json, "mpi_seconds", weight_in(mpi, thread).value);
        }
        for (size_t i = 0; i < functions.count; i++) {
            if (i == sampled)
                json_object(json, "metrics");
            json_metric(report->metrics.items[i].metric, thread, functions.items[i], json);
        }
        if (count > sampled)
            json_end(json);
        json_end(json);
    }
    json_end(json);
    array_each (own, &functions)
        free_functions(report, *own);
    array_free(&functions);
}

/* A metric that counts no events, such as MPI's bytes, has no rows here. */
void threads_csv(const struct report *report, const metric_list *metrics, FILE *out) {
    static const struct list list = {.columns = "metric unit " THREAD_COLUMNS " total count"};
    const struct table *threads = &report->profile->threads;
    listing_csv((struct listing){.list = &list, .table = threads}, true, out);
    array_each (metric, metrics) {
        rows_each (struct thread_row, thread, &threads->rows) {
            thread->metric = (*metric)->name;
            thread->unit = (*metric)->unit;
            thread->total = weight_in(*metric, thread).value;
            thread->count = weight_in(*metric, thread).count;
        }
        if ((*metric)->count)
            listing_csv(listing_of(&report->view, &list, threads), false, out);
    }
}
