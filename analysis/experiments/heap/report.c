/* The heap experiment's descriptor: its tables, metrics, findings and layouts. */
#include "analysis/diagnostics/advice.h"
#include "analysis/experiments/heap/heap.h"
#include "analysis/layout/list.h"
#include "settings/experiments.h"

enum { ALLOCATED, ALLOCATIONS, PEAK, LEAKED };

/* On the page, each peak of each process is one moment. Its number takes the place of the segment
 * in the peak metric's rows. */
static uint64_t page_moment(const struct results *results, const struct table *table,
                            uint64_t moment) {
    const struct segments *segments = &results->profile->options.read.segments;
    return segments->small ? table->member * (segments_aside(segments) + 1) + moment : 0;
}

static void add_peak(struct results *results, struct table *table, const void *item) {
    struct heap_interval_row row = *(const struct heap_interval_row *)item;
    row.moment = page_moment(results, table, row.moment);
    table_add(table, &row);
}

static void add_peak_stack(struct results *results, struct table *table, const void *item) {
    struct heap_row row = *(const struct heap_row *)item;
    row.keys.segment = page_moment(results, table, row.moment);
    table_add(table, &row);
}

static void finish(struct results *results) {
    results_find_stacks(results, "sites", &results->metrics[ALLOCATED], "allocated_stack");
    results_find_stacks(results, "sites", &results->metrics[PEAK], "peak_stack");
    results_find_stacks(results, "sites", &results->metrics[LEAKED], "leaked_stack");
    rows_each (struct heap_row, site, &results_table(results, "sites")->rows) {
        site->main_stack = site->allocated_stack ?: site->peak_stack;
        /* A site can gain bytes while it loses blocks. Then the blocks that it allocated count. */
        if (site->growth > 0)
            site->grown_blocks =
                site->allocations - (site->allocations > site->frees ? site->frees : 0);
    }
}

static const char *phase_name(const void *item) {
    const struct phase *phase = &((const struct heap_interval_row *)item)->phase;
    return phase->label ?: scratch_printf("(%s)", phase->kind);
}

// clang-format off
#define SITE_LIST(what, bytes, blocks, stack)                                                      \
    {"sites", NULL, what ", in descending order by bytes", bytes, "in_mpi -" bytes " -bytes",     \
     blocks, .callers = stack,                                                                     \
     .fields = {{"bytes|%", bytes, FIELD_BARE, .share = true}, {"blocks", .column = blocks},       \
                {"mean", bytes, FIELD_BYTES, .per = blocks}, {"<site", .column = "site"}}}

enum { ALL_SITES, PHASES, ALLOCATING, GROWING, AT_PEAK, LEAKING };

static const struct list lists[] = {
    [ALL_SITES] = {"sites", "sites", .weight = "bytes", .columns = "site * stack=main_stack in_mpi"},
    [PHASES] = {"phases", "phases", "Heap growth between caliper points, in bytes",
        .columns = "label point intervals allocations bytes frees freed_bytes peak_bytes",
        .fields = {{"point", .column = "point"},
                   {"intervals", .column = "intervals"},
                   {"allocations", .column = "allocations"},
                   {"allocated", "bytes", .format = FIELD_BARE},
                   {"freed", "freed_bytes", .format = FIELD_BARE},
                   {"growth", .column = "growth"},
                   {"peak", "peak_bytes", .format = FIELD_BARE},
                   {"<label", "label", .text = phase_name}}},
    [ALLOCATING] = SITE_LIST("Allocation sites", "bytes", "allocations", "allocated_stack"),
    [GROWING] = SITE_LIST("Sites whose memory grew", "growth", "grown_blocks", "allocated_stack"),
    [AT_PEAK] = SITE_LIST("Live at the peak", "peak_bytes", "peak_blocks", "peak_stack"),
    [LEAKING] = SITE_LIST("Leaks", "leaked_bytes", "leaked_blocks", "leaked_stack"),
    {0}};

static const struct list page_lists[] = {
    {"sites", "sites", "Allocation sites", "bytes",
     .fields = {{"Site", .column = "site"},
                {"Allocated", "bytes", .share = true},
                {"Allocations", .column = "allocations"},
                {"At the peak", "peak_bytes", .metric = "peak",
                 .hint = "live at each process's highest point"},
                {"Growth", "growth", .hint = "allocated less freed"},
                {"Leaked", "leaked_bytes", .hint = "allocated here, and never freed"}}},
    {0}};
// clang-format on

/* The process with the highest peak, and that peak. */
static struct heap_interval_row highest_peak(const struct results *results) {
    const row_list *rows = &results_table(results, "process_peaks")->rows;
    struct heap_interval_row highest = {
        .keys.process = results->members.count ? results->members.items[0] : NULL};
    rows_each (const struct heap_interval_row, row, rows)
        if (row->peak_bytes > highest.peak_bytes)
            highest = *row;
    return highest;
}

static void find_unended(const struct results *results, struct findings *findings) {
    size_t count = 0;
    rows_each (const struct heap_row, row, &results_table(results, "processes")->rows)
        count += row->keys.process->ending != ENDING_EXIT && row->leaked_blocks;
    if (count)
        findings_add(findings, "unended_leaks",
                     scratch_printf("%zu process%s did not exit, so what %s still held counts as "
                                    "leaked.",
                                    count, count > 1 ? "es" : "", count > 1 ? "they" : "it"));
}

static uint64_t own_leak(const struct heap_row *row) {
    return row->leaked_bytes - row->mpi_leaked_bytes;
}

/* Samples measure the time in the allocator. Without them it is estimated, since the time that a
 * measured call takes is mostly that of measuring. */
static void advise(const struct results *results, struct advice *advice) {
    const double block_seconds = 20e-9; /* to allocate and free a small block */
    const struct time_account *account = &advice->account;
    const struct heap_row *total = results_total(results), *top = NULL;
    array_push(&advice->notes, scratch_printf("The heap peaked at %s.",
                                              show_bytes(highest_peak(results).peak_bytes)));
    rows_each (const struct heap_row, site, &results_table(results, "sites")->rows)
        if (!site->in_mpi && site->frees > (top ? top->frees : 0))
            top = site;
    double share = account_share(account, block_seconds * (double)total->frees);
    double gain = account_gain(account, share * account->elapsed);
    if (top && gain >= ADVICE_LEAST_GAIN && !profile_sampled(results->profile))
        findings_add(&advice->findings, "allocation_churn",
                     scratch_printf("The program allocates and frees %" PRIu64
                                    " blocks, %.0f%% of them at %s.",
                                    total->frees,
                                    show_percent((double)top->frees, (double)total->frees),
                                    show_briefly(show_site(top->keys.site))),
                     .place = top->keys.site, .gain = gain, .gain_error = fmin(gain / 2, 1 - gain),
                     .advice = "Allocate once outside the loop, and reuse the memory.");
}

static void findings(const struct results *results, struct findings *findings) {
    const struct heap_row *total = results_total(results), *leakiest = NULL;
    struct heap_interval_row peak = highest_peak(results);
    const char *where =
        results->members.count > 1 ? scratch_printf(" in %s", show_process(peak.keys.process)) : "";
    const char *allocated = total->allocations
                                ? scratch_printf("In all, %s was allocated in %" PRIu64 " block%s.",
                                                 show_bytes(total->bytes), total->allocations,
                                                 show_plural(total->allocations))
                                : "Nothing was allocated.";
    findings_add(findings, "heap_peak",
                 peak.peak_bytes ? scratch_printf("The heap peaked at %s%s. %s",
                                                  show_bytes(peak.peak_bytes), where, allocated)
                                 : allocated,
                 .process = peak.keys.process);
    rows_each (const struct heap_row, site, &results_table(results, "sites")->rows)
        if (own_leak(site) > (leakiest ? own_leak(leakiest) : 0))
            leakiest = site;
    if (leakiest)
        findings_add(findings, "leak",
                     scratch_printf(
                         "%s was never freed%s, %.1f%% of it from %s.", show_bytes(own_leak(total)),
                         total->mpi_leaked_bytes ? " outside the MPI library" : "",
                         show_percent((double)own_leak(leakiest), (double)own_leak(total)),
                         show_site(leakiest->keys.site)),
                     .place = leakiest->keys.site);
    find_unended(results, findings);
}

static void print_bytes(FILE *out, const char *label, uint64_t bytes) {
    show_row(out, bytes < 1000 ? label : scratch_printf("%s (%s)", label, show_bytes(bytes)),
             "%" PRIu64, bytes);
}

static void text(const struct results *results, const struct view *view, FILE *out) {
    const struct heap_row *total = results_total(results);
    bool selects = read_options_select(&view->profile->options.read);
    show_summary(out, "heap", "heap");
    show_row(out, "Allocations", "%" PRIu64, total->allocations);
    show_row(out, "Frees", "%" PRIu64, total->frees);
    print_bytes(out, "Bytes allocated", total->bytes);
    print_bytes(out, "Bytes live at the peak", total->peak_bytes);
    if (selects)
        show_row(out, "Growth in bytes", "%+" PRId64, total->growth);
    print_bytes(out, "Bytes leaked", total->leaked_bytes);
    if (total->mpi_leaked_bytes)
        print_bytes(out, "Of those, by the MPI library", total->mpi_leaked_bytes);
    show_row(out, "Blocks leaked", "%" PRIu64, total->leaked_blocks);
    struct heap_interval_row peak = highest_peak(results);
    if (results->members.count > 1)
        show_prose(out, "The peak is the sum of each process's own. The highest is %s, in %s.",
                   show_bytes(peak.peak_bytes), show_process(peak.keys.process));
    const row_list *sites = &results_table(results, "sites")->rows;
    if (sites->count && ((const struct heap_row *)sites->items[sites->count - 1])->in_mpi)
        show_prose(out, "In each list of sites, the program's come before the MPI library's own.");
    struct findings unended = {0};
    find_unended(results, &unended);
    findings_print(&unended, out);

    struct list phases = lists[PHASES];
    phases.unabridged = view->profile->options.phases;
    if (results_table(results, "phases")->rows.count > 1)
        listing_print(listing_in(view, &phases, results), NULL, out);
    for (int list = ALLOCATING; list <= LEAKING; list++)
        if (selects || list != GROWING)
            listing_print(listing_in(view, &lists[list], results), NULL, out);
}

static void json(const struct results *results, const struct view *view, struct json *json) {
    json_object(json, "heap");
    json_count(json, "largest_peak_bytes", highest_peak(results).peak_bytes);
    results_json_members(results, view, json);
    json_end(json);
}

// clang-format off
const struct descriptor heap_descriptor = {
    .name = "heap",
    .title = "Heap",
    .modules = 1u << MODULE_HEAP,
    .file_tables = 1u << FORMAT_TABLE_HEAP,
    .metric_order = 2,
    .listing_order = 3,
    .sources = {[HEAP_STACKS] = {&heap_shape, .by_stack = true, .own_sites = true,
                                 .inspect = heap_inspect},
                [HEAP_INTERVALS] = {.shape = &heap_interval_shape},
                [HEAP_AT_PEAKS] = {&heap_shape, .by_stack = true, .own_sites = true}},
    .tables = {
        {.name = "sites", .source = HEAP_STACKS, .by = "site", .order = "in_mpi -bytes"},
        {.name = "processes", .source = HEAP_STACKS, .by = "process", .use = USE_REPORTS},
        {.name = "phases", .source = HEAP_INTERVALS, .by = "label unlabelled", .order = "point",
         .use = USE_REPORTS},
        {.name = "process_peaks", .source = HEAP_INTERVALS, .by = "process", .use = USE_REPORTS},
        {.name = "peaks", .source = HEAP_INTERVALS, .by = "process moment", .use = USE_PAGE,
         .complete = true, .add = add_peak},
        {.name = "peak_stacks", .source = HEAP_AT_PEAKS, .by = "stack", .use = USE_PAGE,
         .add = add_peak_stack},
    },
    .metrics = {
        [ALLOCATED] = {.name = "allocated", .unit = "bytes", .title = "bytes allocated",
         .heading = "bytes", .events = "blocks", .value = "bytes", .count = "allocations",
         .incomplete = "incomplete", .primary = true},
        [ALLOCATIONS] = {.name = "allocations", .unit = "allocations", .title = "allocations",
         .heading = "allocs", .events = "blocks", .value = "allocations", .count = "allocations",
         .counts_calls = true},
        [PEAK] = {.name = "peak", .unit = "bytes", .title = "bytes live at the peak",
         .heading = "bytes", .events = "blocks", .value = "peak_bytes", .count = "peak_blocks",
         .peaks = "peaks", .peak_stacks = "peak_stacks"},
        [LEAKED] = {.name = "leaked", .unit = "bytes", .title = "bytes leaked", .heading = "bytes",
         .events = "blocks", .value = "leaked_bytes", .count = "leaked_blocks"},
    },
    .state_size = sizeof(struct heap_state),
    .decodes_all = true,
    .scan = heap_scan,
    .start = heap_start,
    .decode = heap_decode,
    .end = heap_end,
    .finish = finish,
    .advise = advise,
    .findings = findings,
    .lists = lists,
    .page_lists = page_lists,
    .text = text,
    .json = json,
};
// clang-format on
