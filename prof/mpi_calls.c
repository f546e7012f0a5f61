/* MPI's time and bytes by call, and by call site. */
#include "common/text.h"
#include "prof/render/show.h"

#include <math.h>

enum { PATHS_MAX = 5 };

/* Starting and ending MPI are no part of the time that the percentages divide. */
static void add_totals(struct grid *grid, const struct mpi_profile *mpi, bool startup,
                       const struct mpi_counts *counts) {
    grid_cell(grid, "%.4f", counts->seconds);
    if (startup)
        grid_cell(grid, "-");
    else
        grid_cell(grid, "%.1f%%", show_percent(counts->seconds, mpi->communicating.sum));
    grid_cell(grid, "%" PRIu64, counts->calls);
}

static void add_bytes(struct grid *grid, const struct mpi_counts *counts) {
    grid_take(grid, show_bytes(counts->bytes_sent));
    grid_take(grid, show_bytes(counts->bytes_received));
}

static void add_extremes(struct grid *grid, const struct mpi_counts *counts) {
    if (!counts->calls) {
        grid_skip(grid, 2);
        return;
    }
    grid_take(grid, show_duration(counts->min_seconds));
    grid_take(grid, show_duration(counts->max_seconds));
}

static const char *order_name(const struct view *view) {
    return view->request->calls ? "number of calls" : "time";
}

static void print_calls(const struct view *view, FILE *out) {
    const struct mpi_profile *mpi = &view->profile->mpi;
    show_title(out, "MPI calls, in descending order by %s (min, mean and max are seconds per rank)",
               order_name(view));
    struct grid grid = {0};
    grid_columns(&grid, "secs|MPI%%|calls|" SHOW_SPREAD_COLUMNS "|sent|received|<call");
    array_each (item, &view->calls) {
        const struct mpi_call *call = *item;
        add_totals(&grid, mpi, call->startup, &call->counts);
        show_spread(&grid, &call->spread, &mpi->members);
        add_bytes(&grid, &call->counts);
        grid_cell(&grid, "%s", call->name);
    }
    add_totals(&grid, mpi, true, &mpi->total);
    grid_skip(&grid, 5);
    add_bytes(&grid, &mpi->total);
    grid_cell(&grid, "TOTAL");
    grid_print(&grid, out);
    show_omitted(out, view->calls.count, mpi->calls.count);
}

static bool has_callers(const struct mpi_site *site) {
    return site->paths.count > 1 || site->paths.items[0].caller;
}

static void add_site_figures(struct grid *grid, const struct view *view, bool startup,
                             const struct mpi_counts *counts) {
    add_totals(grid, &view->profile->mpi, startup, counts);
    add_extremes(grid, counts);
    add_bytes(grid, counts);
}

/* A path that is the site's only one needs no figures of its own. */
static void add_paths(struct grid *grid, const struct view *view, const struct mpi_site *site) {
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    for (size_t i = 0; i < site->paths.count && i < PATHS_MAX; i++) {
        const struct mpi_path *path = &site->paths.items[i];
        if (site->paths.count > 1)
            add_site_figures(grid, view, site->startup, &path->counts);
        grid_skip(grid, site->paths.count > 1 ? 1 : grid->columns.count - 1);
        struct text text = {0};
        text_add(&text, "%s", path->caller ? "" : "  from callers that were not kept");
        for (uint32_t node = path->caller; node; node = nodes[node].caller) {
            char *caller = show_site(nodes[node].place);
            text_add(&text, "%s %s", node == path->caller ? "  from" : ", from", caller);
            free(caller);
        }
        grid_take(grid, text_take(&text));
    }
    if (site->paths.count > PATHS_MAX) {
        grid_skip(grid, grid->columns.count - 1);
        grid_cell(grid, "  and in %zu more ways, which -json lists", site->paths.count - PATHS_MAX);
    }
}

static void print_sites(const struct view *view, FILE *out) {
    show_title(out, "MPI call sites, in descending order by %s", order_name(view));
    struct grid grid = {0};
    grid_columns(&grid, "secs|MPI%%|calls|shortest|longest|sent|received|<call|<site");
    array_each (item, &view->sites) {
        const struct mpi_site *site = *item;
        add_site_figures(&grid, view, site->startup, &site->counts);
        grid_cell(&grid, "%s", site->call);
        grid_take(&grid, show_site(site->place));
        if (has_callers(site))
            add_paths(&grid, view, site);
    }
    grid_print(&grid, out);
    show_omitted(out, view->sites.count, view->profile->mpi.sites.count);
}

void mpi_calls_text(const struct view *view, FILE *out) {
    if (!view->profile->mpi.calls.count)
        return;
    print_calls(view, out);
    print_sites(view, out);
}

static void json_counts(struct json *json, const struct mpi_counts *counts) {
    json_count(json, "calls", counts->calls);
    json_real(json, "seconds", counts->seconds);
    json_real(json, "min_seconds", counts->calls ? counts->min_seconds : NAN);
    json_real(json, "max_seconds", counts->calls ? counts->max_seconds : NAN);
    json_count(json, "bytes_sent", counts->bytes_sent);
    json_count(json, "bytes_received", counts->bytes_received);
}

static void json_path(const struct view *view, struct json *json, const struct mpi_path *path) {
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    json_object(json, NULL);
    json_counts(json, &path->counts);
    json_array(json, "stack");
    for (uint32_t node = path->caller; node; node = nodes[node].caller) {
        json_object(json, NULL);
        show_json_place(json, nodes[node].place);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static void json_site(const struct view *view, struct json *json, const struct mpi_site *site) {
    json_object(json, NULL);
    show_json_place(json, site->place);
    json_counts(json, &site->counts);
    show_json_spread(json, "per_rank", &site->spread, &view->profile->mpi.members);
    json_array(json, "callers");
    if (has_callers(site))
        array_each (path, &site->paths)
            json_path(view, json, path);
    json_end(json);
    json_end(json);
}

void mpi_calls_json(const struct view *view, struct json *json) {
    json_array(json, "mpi");
    array_each (item, &view->calls) {
        const struct mpi_call *call = *item;
        json_object(json, NULL);
        json_text(json, "call", call->name);
        json_counts(json, &call->counts);
        show_json_spread(json, "per_rank", &call->spread, &view->profile->mpi.members);
        json_array(json, "sites");
        array_each (site, &view->sites)
            if ((*site)->call == call->name)
                json_site(view, json, *site);
        json_end(json);
        json_end(json);
    }
    json_end(json);
}
