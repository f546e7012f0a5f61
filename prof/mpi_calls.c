/* MPI's time and bytes by call, and by call site. */
#include "common/text.h"
#include "prof/show.h"

#include <math.h>

enum { PATHS_MAX = 5 };

/* Starting and ending MPI are no part of the time that the percentages divide. */
static void add_totals(struct table *table, const struct mpi_profile *mpi, bool startup,
                       const struct mpi_counts *counts) {
    table_cell(table, "%.4f", counts->seconds);
    if (startup)
        table_cell(table, "-");
    else
        table_cell(table, "%.1f%%", show_percent(counts->seconds, mpi->communicating.sum));
    table_cell(table, "%" PRIu64, counts->calls);
}

static void add_bytes(struct table *table, const struct mpi_counts *counts) {
    table_take(table, show_bytes(counts->bytes_sent));
    table_take(table, show_bytes(counts->bytes_received));
}

static void add_extremes(struct table *table, const struct mpi_counts *counts) {
    if (!counts->calls) {
        table_skip(table, 2);
        return;
    }
    table_take(table, show_duration(counts->min_seconds));
    table_take(table, show_duration(counts->max_seconds));
}

static const char *order_name(const struct view *view) {
    return view->request->calls ? "number of calls" : "time";
}

static void print_calls(const struct view *view, FILE *out) {
    const struct mpi_profile *mpi = &view->profile->mpi;
    show_title(out, "MPI calls, in descending order by %s (min, mean and max are seconds per rank)",
               order_name(view));
    struct table table = {0};
    table_columns(&table, "secs|MPI%%|calls|" SHOW_SPREAD_COLUMNS "|sent|received|<call");
    array_each (item, &view->calls) {
        const struct mpi_call *call = *item;
        add_totals(&table, mpi, call->startup, &call->counts);
        show_spread(&table, &call->spread, &mpi->members);
        add_bytes(&table, &call->counts);
        table_cell(&table, "%s", call->name);
    }
    add_totals(&table, mpi, true, &mpi->total);
    table_skip(&table, 5);
    add_bytes(&table, &mpi->total);
    table_cell(&table, "TOTAL");
    table_print(&table, out);
    show_omitted(out, view->calls.count, mpi->calls.count);
}

static bool has_callers(const struct mpi_site *site) {
    return site->paths.count > 1 || site->paths.items[0].caller;
}

static void add_site_figures(struct table *table, const struct view *view, bool startup,
                             const struct mpi_counts *counts) {
    add_totals(table, &view->profile->mpi, startup, counts);
    add_extremes(table, counts);
    add_bytes(table, counts);
}

/* A path that is the site's only one needs no figures of its own. */
static void add_paths(struct table *table, const struct view *view, const struct mpi_site *site) {
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    for (size_t i = 0; i < site->paths.count && i < PATHS_MAX; i++) {
        const struct mpi_path *path = &site->paths.items[i];
        if (site->paths.count > 1)
            add_site_figures(table, view, site->startup, &path->counts);
        table_skip(table, site->paths.count > 1 ? 1 : table->columns.count - 1);
        struct text text = {0};
        text_add(&text, "%s", path->caller ? "" : "  from callers that were not kept");
        for (uint32_t node = path->caller; node; node = nodes[node].caller) {
            char *caller = show_site(nodes[node].place);
            text_add(&text, "%s %s", node == path->caller ? "  from" : ", from", caller);
            free(caller);
        }
        table_take(table, text_take(&text));
    }
    if (site->paths.count > PATHS_MAX) {
        table_skip(table, table->columns.count - 1);
        table_cell(table, "  and in %zu more ways, which -json lists",
                   site->paths.count - PATHS_MAX);
    }
}

static void print_sites(const struct view *view, FILE *out) {
    show_title(out, "MPI call sites, in descending order by %s", order_name(view));
    struct table table = {0};
    table_columns(&table, "secs|MPI%%|calls|shortest|longest|sent|received|<call|<site");
    array_each (item, &view->sites) {
        const struct mpi_site *site = *item;
        add_site_figures(&table, view, site->startup, &site->counts);
        table_cell(&table, "%s", site->call);
        table_take(&table, show_site(site->place));
        if (has_callers(site))
            add_paths(&table, view, site);
    }
    table_print(&table, out);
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
