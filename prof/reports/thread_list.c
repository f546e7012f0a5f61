/* Each metric by thread, with each thread's costliest functions. */
#include "prof/render/show.h"

enum { FUNCTIONS_SHOWN = 5 };

static size_t most_functions(const struct view *view, size_t otherwise) {
    const struct quit *quit = &view->request->quit;
    return quit->kind == QUIT_ROWS && quit->amount < 1e9 ? (size_t)quit->amount : otherwise;
}

static void add_functions(struct grid *grid, const struct view *view, const struct metric *metric,
                          const struct thread *thread) {
    size_t left = most_functions(view, FUNCTIONS_SHOWN);
    array_each (row, &thread->shares[metric->id].functions) {
        if (!left || !view_shows(view, row->function))
            continue;
        left--;
        grid_skip(grid, grid->columns.count - 3);
        show_share(grid, metric, row->exclusive);
        char *function = show_function(row->function);
        grid_cell(grid, "    %s", function);
        free(function);
    }
}

/* `metric` may be NULL. */
static void print_threads(const struct view *view, const struct metric *metric, bool mpi,
                          FILE *out) {
    bool named = metric && metric->id != METRIC_SAMPLES;
    show_title(out, "Threads%s%s%s", metric ? ", each with its costliest functions" : "",
               named ? " by " : "", named ? metric->title : "");
    struct grid grid = {0};
    grid_columns(&grid, "<process|thread|tid%s", mpi ? "|MPI.calls|MPI.secs" : "");
    if (metric)
        grid_columns(&grid, "%s|%%", metric->heading);
    grid_columns(&grid, "<name");
    array_each (thread, &view->profile->threads) {
        grid_take(&grid, show_process(thread->process));
        grid_cell(&grid, "%" PRIu64, thread->number);
        grid_cell(&grid, "%" PRIu64, thread->tid);
        if (mpi) {
            grid_cell(&grid, "%" PRIu64, thread->mpi_calls);
            grid_cell(&grid, "%.4f", thread->mpi_seconds);
        }
        if (metric)
            show_share(&grid, metric, thread->shares[metric->id].weight.value);
        grid_cell(&grid, "%s", thread->name ? thread->name : "");
        if (metric)
            add_functions(&grid, view, metric, thread);
    }
    grid_print(&grid, out);
}

void thread_list_text(const struct view *view, FILE *out) {
    bool mpi = view->profile->mpi.measured;
    if (!view->metrics.count)
        print_threads(view, NULL, mpi, out);
    array_each (item, &view->metrics)
        print_threads(view, (*item)->metric, mpi && item == view->metrics.items, out);
}

static void json_functions(const struct view *view, struct json *json,
                           const struct thread_share *share) {
    size_t left = most_functions(view, SIZE_MAX);
    json_array(json, "functions");
    array_each (row, &share->functions) {
        if (!left || !view_shows(view, row->function))
            continue;
        left--;
        json_object(json, NULL);
        show_json_function(json, row->function);
        json_real(json, "exclusive", row->exclusive);
        json_end(json);
    }
    json_end(json);
}

static void json_shares(const struct view *view, struct json *json, const struct thread *thread) {
    bool sampled = view->profile->samples.unit;
    if (sampled) {
        const struct thread_share *share = &thread->shares[METRIC_SAMPLES];
        json_count(json, "samples", share->weight.count);
        json_real(json, "sampled", share->weight.value);
        json_functions(view, json, share);
    }
    if (view->profile->metrics.count == sampled)
        return;
    json_object(json, "metrics");
    array_each (metric, &view->profile->metrics) {
        if ((*metric)->id == METRIC_SAMPLES)
            continue;
        json_object(json, (*metric)->name);
        json_real(json, "total", thread->shares[(*metric)->id].weight.value);
        json_functions(view, json, &thread->shares[(*metric)->id]);
        json_end(json);
    }
    json_end(json);
}

void thread_list_json(const struct view *view, struct json *json) {
    json_array(json, "threads");
    array_each (thread, &view->profile->threads) {
        json_object(json, NULL);
        json_text(json, "file", thread->process->file);
        show_json_rank(json, "rank", thread->process->rank);
        json_count(json, "thread", thread->number);
        json_count_if(json, "tid", thread->tid, thread->tid);
        json_text(json, "name", thread->name);
        if (view->profile->mpi.measured) {
            json_count(json, "mpi_calls", thread->mpi_calls);
            json_real(json, "mpi_seconds", thread->mpi_seconds);
        }
        json_shares(view, json, thread);
        json_end(json);
    }
    json_end(json);
}
