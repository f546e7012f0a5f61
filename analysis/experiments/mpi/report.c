/* The MPI experiment's lists, and its sections of the text listing and the JSON. */
#include "analysis/experiments/mpi/mpi.h"
#include "analysis/layout/json_cells.h"
#include "common/text.h"

#include <math.h>

enum { TOP_SITES = 8, STACKS_SHOWN = 5, SITE_FIGURES = 7 };
enum { CALLS, SITES, PEERS, SIZES };

static bool keeps_site(const struct filter *filter, const void *item) {
    const struct mpi_row *row = item;
    return filter_keeps_function(filter, row->keys.site->function, row->call);
}

static bool keeps_call(const struct filter *filter, const void *row) {
    array_each (site, &((const struct mpi_row *)row)->parts)
        if (keeps_site(filter, *site))
            return true;
    return false;
}

static const char *callers_text(const struct stack_node *nodes, uint64_t node) {
    struct text text = {0};
    for (; node; node = nodes[node].caller)
        text_add(&text, "%s from %s", text.bytes.count ? "," : " ", show_frame(nodes[node].place));
    return text.bytes.count ? scratch_keep(text_take(&text)) : "  from callers that were not kept";
}

/* The ways in which a site was reached. If there is only one, it needs no figures of its own. */
static void add_stacks(const struct listing *listing, const void *site, struct grid *grid) {
    const row_list *stacks = &((const struct mpi_row *)site)->parts;
    size_t shown = 0;
    rows_each (const struct mpi_row, row, stacks) {
        if (shown == STACKS_SHOWN || (shown && listing_is_zero(listing, row)))
            continue;
        shown++;
        size_t figures = stacks->count > 1 ? SITE_FIGURES : 0;
        listing_add_fields(listing, row, figures, grid);
        grid_skip(grid, grid->columns.count - 1 - figures);
        grid_text(grid, callers_text(listing->view->profile->stacks.nodes.items, row->callers));
    }
    if (stacks->count > shown)
        show_below(grid, "  and in %zu more way%s, which -json lists", stacks->count - shown,
                   show_plural(stacks->count - shown));
}

static const char *peer_text(const void *item) {
    const struct mpi_peer_row *row = item;
    return row->peer < 0 ? "other" : scratch_printf("%" PRId64, row->peer);
}

// clang-format off
#define SHARE {"MPI%", "share", .format = FIELD_PERCENT}
#define TOTALS {"secs", .column = "seconds"}, SHARE, {"calls", .column = "calls"}
#define BYTES {"sent", .column = "bytes_sent"}, {"received", .column = "bytes_received"}
#define PER_RANK {SHOW_SPREAD_COLUMNS, .column = "per_rank"}
#define CALL {"<call", .column = "call"}
#define SITE {"<site", .column = "site"}
#define AMOUNTS .amounts = "seconds bytes_sent bytes_received"

static const struct list stack_list = {"stacks", .columns = "* stack=callers"};

static const struct list top_site_list = {"sites", .weight = "weight", .keeps = keeps_site,
                                          .fields = {SHARE, PER_RANK, CALL, SITE}};

/* In JSON, a site is nested in its call, and so does not name it. */
static const struct list nested_site_list = {"sites", .weight = "weight", .keeps = keeps_site,
    .columns = "site * per_rank callers=parts", .nested = &stack_list};

const struct list mpi_lists[] = {
    [CALLS] = {"calls", "calls", .weight = "weight", .keeps = keeps_call, .unabridged = true,
        .columns = "call * per_rank sites=parts", .nested = &nested_site_list, AMOUNTS,
        .fields = {TOTALS, PER_RANK, BYTES, CALL}},
    [SITES] = {"sites", "sites", .weight = "weight", .keeps = keeps_site, .unabridged = true,
        .columns = "call site * per_rank", .below = add_stacks, AMOUNTS,
        .fields = {TOTALS, {"shortest", "min_seconds", .format = FIELD_DURATION},
                   {"longest", "max_seconds", .format = FIELD_DURATION}, BYTES, CALL, SITE}},
    [PEERS] = {"peers", "peers",
        "MPI peers (point-to-point and one-sided), in descending order by bytes sent", "bytes_sent",
        .fields = {{"rank", "process", .format = FIELD_BARE}, {"peer", "peer", .text = peer_text},
                   {"sent", .column = "bytes_sent"}, {"messages", .column = "messages_sent"},
                   {"received", .column = "bytes_received"},
                   {"messages", .column = "messages_received"}}},
    [SIZES] = {"sizes", "sizes", .needs = "messages"},
    {0}};
// clang-format on

/* Adapts a list to the run. One rank has no spread over the ranks, and a list in the order of the
 * number of calls has no rows of zeros. */
static struct list list_for(const struct results *results, const struct list *usual) {
    struct list list = *usual;
    list.amounts = results->profile->options.by_calls ? NULL : list.amounts;
    for (size_t i = 0; results->members.count == 1 && list.fields[i].heading; i++)
        if (strcmp(list.fields[i].column, "per_rank") == 0)
            memmove(&list.fields[i], &list.fields[i + 1],
                    (FIELDS_MAX - i - 1) * sizeof *list.fields);
    return list;
}

/* The lists' shares leave out starting and ending MPI, so a share of 0.0% must too. */
static struct listing text_listing(const struct view *view, const struct list *list,
                                   const struct results *results) {
    struct listing listing = listing_in(view, list, results);
    listing.amounts[0] = listing.total;
    return listing;
}

static void print_ranks(const struct mpi_summary *summary, FILE *out) {
    const char *const names[] = {"in MPI", "outside MPI", "starting and ending MPI"};
    const struct spread *spreads[] = {&summary->communicating, &summary->outside,
                                      &summary->startup};
    struct grid grid = {0};
    grid_columns(&grid, "<seconds per rank|" SHOW_SPREAD_COLUMNS);
    for (size_t i = 0; i < (summary->startup.sum > 0 ? 3 : 2); i++) {
        grid_text(&grid, names[i]);
        show_spread(&grid, spreads[i]);
    }
    fputc('\n', out);
    grid_print(&grid, out);
}

static bool is_top_site(const struct mpi_row *site, const struct view *view) {
    bool is_zero = show_is_zero(site->per_rank.max, 4, 0) && show_is_zero(100 * site->share, 1, 0);
    return !site->startup &&
           (!is_zero || view->profile->options.by_calls || !filter_folds_zeros(view->filter));
}

static void print_top_sites(const struct results *results, const struct view *view, FILE *out) {
    struct list list = list_for(results, &top_site_list);
    struct listing top = listing_in(view, &list, results);
    array_keep(&top.rows, row, is_top_site(*row, view));
    top.all = top.rows.count = top.rows.count < TOP_SITES ? top.rows.count : TOP_SITES;
    if (top.all)
        fprintf(out, "\n  The %s call sites%s:\n",
                view->profile->options.by_calls ? "most frequent" : "costliest",
                results->members.count > 1 ? ", in seconds per rank" : "");
    listing_print(top, NULL, out);
}

static void print_summary(const struct results *results, const struct view *view, FILE *out) {
    uint64_t calls = ((const struct mpi_row *)results_total(results))->calls;
    size_t ranks = results->members.count;
    show_title(out, "Summary of MPI time: %" PRIu64 " call%s on %zu rank%s%s%s", calls,
               show_plural(calls), ranks, show_plural(ranks), results->detail ? ", " : "",
               results->detail ?: "");
    struct findings findings = {0};
    mpi_find_balance(results, &findings);
    findings_print(&findings, out);
    bool traced = false;
    array_each (process, &view->profile->processes)
        traced |= (*process)->rank >= 0 && process_keeps_trace(*process);
    if (traced)
        show_prose(out, "The run has a trace: -waits shows who waited for whom.");
    if (ranks > 1)
        print_ranks(results->summary, out);
    print_top_sites(results, view, out);
}

static void print_calls(const struct results *results, const struct view *view, FILE *out) {
    const char *order = view->profile->options.by_calls ? "number of calls" : "time";
    struct mpi_row total = *(const struct mpi_row *)results_total(results);
    total.call = "TOTAL";
    total.share = NAN;
    total.per_rank = (struct spread){0};
    struct list calls = list_for(results, &mpi_lists[CALLS]);
    struct list sites = list_for(results, &mpi_lists[SITES]);
    show_title(out, "MPI calls, in descending order by %s%s", order,
               results->members.count > 1 ? " (min, mean and max are seconds per rank)" : "");
    listing_print(text_listing(view, &calls, results), &total, out);
    show_title(out, "MPI call sites, in descending order by %s", order);
    listing_print(text_listing(view, &sites, results), NULL, out);
}

/* A row for each size class, and two columns for each kind of message. */
static void print_sizes(const struct results *results, const struct view *view, FILE *out) {
    struct listing sizes = listing_in(view, &mpi_lists[SIZES], results);
    if (!sizes.all)
        return;
    struct table kinds = table_make(&mpi_size_shape, "kind");
    struct table classes = table_make(&mpi_size_shape, "min_bytes");
    array_each (row, &sizes.rows) {
        table_add(&kinds, *row);
        table_add(&classes, *row);
    }
    table_sort(&classes, &classes.rows, "");
    show_title(out, "MPI message sizes: how many of each kind, and their volume");
    struct grid grid = {0};
    grid_columns(&grid, "bytes");
    rows_each (const struct mpi_size_row, kind, &kinds.rows)
        grid_columns(&grid, "%s|volume", kind->kind);
    rows_each (const struct mpi_size_row, size, &classes.rows) {
        grid_cell(&grid, "%" PRIu64 "%s", size->min_bytes,
                  size->max_bytes > size->min_bytes ? scratch_printf("-%" PRIu64, size->max_bytes)
                                                    : "");
        rows_each (const struct mpi_size_row, kind, &kinds.rows) {
            const struct mpi_size_row none = {.kind = kind->kind, .min_bytes = size->min_bytes};
            const struct mpi_size_row *cell = table_find(sizes.table, &none) ?: &none;
            grid_cell(&grid, "%" PRIu64, cell->messages);
            grid_text(&grid, show_bytes(cell->bytes));
        }
    }
    grid_print(&grid, out);
    table_free(&kinds);
    table_free(&classes);
    array_free(&sizes.rows);
}

void mpi_text(const struct results *results, const struct view *view, FILE *out) {
    if (results_table(results, "calls")->rows.count) {
        print_summary(results, view, out);
        print_calls(results, view, out);
    }
    struct listing peers = listing_in(view, &mpi_lists[PEERS], results);
    peers.all = peers.rows.count ? peers.all : 0;
    listing_print(peers, NULL, out);
    print_sizes(results, view, out);
}

static void json_imbalance(const struct mpi_summary *summary, struct json *json) {
    const struct mpi_row *site = summary->imbalance.site;
    if (!(summary->imbalance.fraction > 0)) {
        json_null(json, "imbalance");
        return;
    }
    json_object(json, "imbalance");
    json_rank(json, "busiest_rank", summary->work.most->rank);
    json_rank(json, "waiting_rank", summary->work.least->rank);
    json_real(json, "fraction", summary->imbalance.fraction);
    json_text(json, "call", site ? site->call : NULL);
    if (site)
        json_place(json, site->keys.site);
    json_end(json);
}

void mpi_json(const struct results *results, const struct view *view, struct json *json) {
    const struct mpi_summary *summary = results->summary;
    json_object(json, "mpi_summary");
    json_text(json, "library", results->detail);
    json_count(json, "ranks", results->members.count);
    json_count(json, "calls", ((const struct mpi_row *)results_total(results))->calls);
    json_real(json, "share", results->members.count ? times_mpi_share(&summary->times) : NAN);
    json_spread(json, "in_mpi", &summary->communicating);
    json_spread(json, "outside_mpi", &summary->outside);
    json_spread(json, "startup", &summary->startup);
    json_real(json, "shared_seconds", summary->shared_seconds);
    json_imbalance(summary, json);
    efficiency_json(json, &summary->efficiency);
    json_end(json);
    listing_json(listing_in(view, &mpi_lists[CALLS], results), "mpi", json);
    listing_json(listing_in(view, &mpi_lists[PEERS], results), "mpi_peers", json);
    listing_json(listing_in(view, &mpi_lists[SIZES], results), "mpi_sizes", json);
}
