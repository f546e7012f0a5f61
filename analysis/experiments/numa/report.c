/* The numa experiment's descriptor: its tables, metrics, findings and layouts. */
#include "analysis/diagnostics/advice.h"
#include "analysis/experiments/numa/numa.h"
#include "analysis/layout/list.h"
#include "settings/experiments.h"

enum { TOUCHED, REMOTE };
enum { SITES, BY_NODE };

#define NOT_ACCESSES "This is where pages lie, not a count of remote accesses."

static void set_errors(struct numa_row *row) {
    row->bytes_error = (uint64_t)fmin(NUMA_ERROR_DEVIATIONS * sqrt(row->variance), 0x1p63);
    row->remote_bytes_error =
        (uint64_t)fmin(NUMA_ERROR_DEVIATIONS * sqrt(row->remote_variance), 0x1p63);
}

static void finish(struct results *results) {
    results_find_stacks(results, "sites", &results->metrics[TOUCHED], "main_stack");
    rows_each (struct numa_row, site, &results_table(results, "sites")->rows) {
        set_errors(site);
        site->user_nodes = site->users ? site->user_nodes : "";
    }
    set_errors(results_total(results));
}

static const char *estimate(uint64_t bytes, uint64_t error) {
    return error ? scratch_printf("%s (+/- %s)", show_bytes(bytes), show_bytes(error))
                 : show_bytes(bytes);
}

static const char *error_text(const void *item) {
    const struct numa_row *row = item;
    return row->bytes_error ? show_bytes(row->bytes_error) : "0";
}

static const char *remote_text(const void *item) {
    const struct numa_row *row = item;
    return row->remote_bytes ? estimate(row->remote_bytes, row->remote_bytes_error) : "-";
}

static const char *huge_text(const void *item) {
    const struct numa_row *row = item;
    return row->huge_bytes ? show_part((double)row->huge_bytes, (double)row->bytes) : "-";
}

static const char *nodes_text(const char *nodes) {
    return !nodes ? "varies" : *nodes ? nodes : "-";
}

static const char *page_nodes_text(const void *item) {
    return nodes_text(((const struct numa_row *)item)->page_nodes);
}

static const char *user_nodes_text(const void *item) {
    return nodes_text(((const struct numa_row *)item)->user_nodes);
}

// clang-format off
static const struct list lists[] = {
    [SITES] = {"sites", "sites", "Sites of first touch, in descending order by bytes", "bytes",
        .columns = "site * threads page_nodes users user_nodes stack=main_stack",
        .callers = "main_stack",
        .fields = {{"bytes|%", "bytes", .share = true},
                   {"+/-", "bytes_error", .text = error_text},
                   {"huge", "huge_bytes", .text = huge_text},
                   {"threads", .column = "threads"},
                   {"on.nodes", "page_nodes", .text = page_nodes_text},
                   {"users", .column = "users"},
                   {"from.nodes", "user_nodes", .text = user_nodes_text},
                   {"remote", "remote_bytes", .text = remote_text},
                   {"<site", .column = "site"}}},
    [BY_NODE] = {"by_node", "by_node", "Nodes: the bytes put on each, and the threads' samples there",
        .unabridged = true,
        .fields = {{"node", .column = "node"},
                   {"bytes", .column = "bytes"},
                   {"cpu.samples", .column = "cpu_samples"}}},
    {0}};

static const struct list page_lists[] = {
    {"sites", "sites", "Sites of first touch", "bytes",
     .fields = {{"Site", .column = "site"},
                {"Touched", "bytes", .share = true, .hint = "estimated from samples of page faults"},
                {"In huge pages", .column = "huge_bytes"},
                {"Remote", "remote_bytes",
                 .hint = "on other nodes than the threads that work on them"},
                {"Threads", "threads", .hint = "that touched the pages first, in one process"},
                {"Users", "users", .hint = "threads seen working on the pages, in one process"}}},
    {"by_node", "by_node", "Nodes", "bytes",
     .fields = {{"Node", .column = "node"},
                {"Touched", "bytes", .share = true},
                {"CPU samples", "cpu_samples", .hint = "of threads that ran on the node"}}},
    {0}};
// clang-format on

static const char *more_sites(size_t count) {
    return count > 1
               ? scratch_printf(" (and so at %zu more site%s)", count - 1, show_plural(count - 1))
               : "";
}

/* On one node, names the largest site that would be partly remote on several. Or returns NULL. */
static const char *shared_text(const struct results *results) {
    const struct numa_row *top = NULL;
    size_t count = 0;
    rows_each (const struct numa_row, site, &results_table(results, "sites")->rows) {
        count += site->shared_bytes > 0;
        if (site->shared_bytes > (top ? top->shared_bytes : 0))
            top = site;
    }
    if (!top || ((const struct numa_summary *)results->summary)->nodes != 1)
        return NULL;
    return scratch_printf("One thread%s fills %s at %s, and %" PRIu64
                          " threads use it%s; on several nodes, part of it would be remote.",
                          results->members.count == 1 ? "" : " per process",
                          show_bytes(top->shared_bytes), show_briefly(show_site(top->keys.site)),
                          top->users, more_sites(count));
}

static const char *placement_text(const struct results *results) {
    const struct numa_summary *summary = results->summary;
    const struct numa_row *total = results_total(results);
    if (summary->nodes == 1)
        return "The machine has one NUMA node, so no memory is remote. " NOT_ACCESSES;
    if (!total->remote_bytes)
        return "No site was seen in use from a node that lacks its pages. " NOT_ACCESSES;
    return scratch_printf("At least %s lies on other nodes than the threads that work on it. %s",
                          estimate(total->remote_bytes, total->remote_bytes_error), NOT_ACCESSES);
}

static const char *touched_text(const struct results *results) {
    const struct numa_row *total = results_total(results);
    const row_list *sites = &results_table(results, "sites")->rows;
    if (!sites->count)
        return "No first touch of a page was sampled.";
    const struct numa_row *top = sites->items[0];
    return scratch_printf("%s of new memory was touched, %s of it at %s.",
                          estimate(total->bytes, total->bytes_error),
                          show_part((double)top->bytes, (double)total->bytes),
                          show_briefly(show_site(top->keys.site)));
}

static const char *of_nodes(const char *list) {
    return list && *list ? scratch_printf("node%s %s", strpbrk(list, ",-") ? "s" : "", list) : NULL;
}

/* The sites are taken together, since one loop often fills an array on each of its lines. */
static void find_remote_memory(const struct results *results, struct findings *findings) {
    const struct numa_row *top = NULL;
    size_t count = 0;
    rows_each (const struct numa_row, site, &results_table(results, "sites")->rows) {
        count += site->costly_bytes > 0;
        if (site->costly_bytes && (!top || site->remote_samples > top->remote_samples))
            top = site;
    }
    if (!top)
        return;
    const char *site = show_briefly(show_site(top->keys.site));
    const char *pages = of_nodes(top->page_nodes), *users = of_nodes(top->user_nodes);
    bool is_one = results->members.count == 1;
    const char *brief =
        scratch_printf("Remote memory: %s fills %s at %s%s%s, and %s on %s%s.",
                       top->is_serial && is_one ? "one thread"
                       : top->is_serial         ? "one thread of a process"
                                                : "the program",
                       show_bytes(top->bytes), site, pages ? " on " : "", pages ?: "",
                       top->users > 1 ? "threads work on it" : "it is used",
                       users
                           ?: top->is_serial ? "several nodes"
                                             : "other nodes",
                       more_sites(count));
    const char *advice =
        top->is_serial
            ? scratch_printf("Parallelise %s with the schedule of the loop that uses the data, and "
                             "bind the threads (OMP_PROC_BIND=true).",
                             site)
            : "Bind each rank and thread to its cores from its start, and let the thread that will "
              "use the data touch it first.";
    findings_add(findings, "remote_memory",
                 scratch_printf("%s It is used most at %s. For at least %.0f%% of %s CPU time, a "
                                "thread works on memory that lies elsewhere. %s",
                                brief, show_briefly(show_site(top->user)), 100 * top->remote_time,
                                is_one ? "the" : scratch_printf("%s's", show_process(top->worst)),
                                advice),
                 .place = top->keys.site, .process = is_one ? NULL : top->worst, .brief = brief,
                 .advice = advice);
}

static void find_troubles(const struct results *results, struct findings *findings) {
    const struct numa_summary *summary = results->summary;
    find_remote_memory(results, findings);
    if (summary->moved)
        findings_add(findings, "moved_pages",
                     scratch_printf("Of %" PRIu64 " pages that were checked later in the run, %s "
                                    "had moved to another node%s. The nodes that are shown are "
                                    "those of the first touch.",
                                    summary->checks,
                                    show_part((double)summary->moved, (double)summary->checks),
                                    summary->balancing ? ", as NUMA balancing is on" : ""));
}

static void findings(const struct results *results, struct findings *findings) {
    const char *shared = shared_text(results);
    findings_add(findings, "first_touch",
                 scratch_printf("%s %s%s%s", touched_text(results), placement_text(results),
                                shared ? " " : "", shared ?: ""));
    find_troubles(results, findings);
}

static void advise(const struct results *results, struct advice *advice) {
    const char *shared = shared_text(results);
    array_push(&advice->notes, touched_text(results));
    array_push(&advice->notes, placement_text(results));
    if (shared)
        array_push(&advice->notes, shared);
}

static void text(const struct results *results, const struct view *view, FILE *out) {
    const struct numa_summary *summary = results->summary;
    const struct numa_row *total = results_total(results);
    show_summary(out, "memory placement", "numa");
    show_row(out, "NUMA nodes", "%" PRIu64, summary->nodes);
    show_row(out, "Samples of first touches", "%" PRIu64, total->samples);
    show_row(out, "Bytes first touched", "%" PRIu64, total->bytes);
    show_row(out, "Of those, in huge pages", "%" PRIu64, total->huge_bytes);
    show_row(out, "Of those, remote", "%" PRIu64, total->remote_bytes);
    struct findings own = {0};
    (view->has_summary ? find_troubles : findings)(results, &own);
    findings_print(&own, out);
    if (total->bytes)
        show_prose(out, "Below, `threads` touched a site's pages first, and `users` were seen "
                        "working on them; both are the most in one process. Memory that is freed "
                        "and touched again counts again, and a site under 4 MB, or under seven "
                        "huge pages, may be missing.");
    listing_print(listing_in(view, &lists[SITES], results), NULL, out);
    if (summary->nodes > 1)
        listing_print(listing_in(view, &lists[BY_NODE], results), NULL, out);
}

static void json(const struct results *results, const struct view *view, struct json *json) {
    json_object(json, "numa");
    json_count(json, "nodes", ((const struct numa_summary *)results->summary)->nodes);
    results_json_members(results, view, json);
    json_end(json);
}

// clang-format off
const struct descriptor numa_descriptor = {
    .name = "numa",
    .title = "Memory placement",
    .modules = 1u << MODULE_NUMA,
    .file_tables = 1u << FORMAT_TABLE_NUMA_TOUCHES | 1u << FORMAT_TABLE_NUMA_USES,
    .sources = {[NUMA_TOUCHES] = {&numa_shape, .by_stack = true, .own_sites = true},
                [NUMA_BY_NODE] = {.shape = &numa_node_shape},
                [NUMA_EVIDENCE] = {.shape = &numa_evidence_shape},
                [NUMA_HOST] = {.shape = &numa_host_shape}},
    .tables = {
        {.name = "sites", .source = NUMA_TOUCHES, .by = "site", .order = "-bytes",
         .page_columns = "bytes huge_bytes remote_bytes threads users"},
        {.name = "by_node", .source = NUMA_BY_NODE, .by = "node", .order = "", .complete = true},
    },
    .metrics = {
        [TOUCHED] = {.name = "touched", .unit = "bytes", .title = "bytes first touched",
         .heading = "bytes", .events = "faults", .value = "bytes", .count = "samples",
         .incomplete = "incomplete", .variance = "variance", .primary = true},
        [REMOTE] = {.name = "remote", .unit = "bytes", .title = "remote bytes", .heading = "bytes",
         .events = "faults", .value = "remote_bytes", .count = "remote_faults",
         .variance = "remote_variance"},
    },
    .decodes_all = true,
    .record = numa_record,
    .decode = numa_decode,
    .summary_size = sizeof(struct numa_summary),
    .admit = numa_admit,
    .finish = finish,
    .advise = advise,
    .findings = findings,
    .lists = lists,
    .page_lists = page_lists,
    .text = text,
    .json = json,
};
// clang-format on
