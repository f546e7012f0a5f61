/* The MPI experiment's descriptor, and the limits that keep its tables on the page small. */
#include "analysis/experiments/mpi/mpi.h"
#include "settings/experiments.h"

enum { PAGE_ROWS_MAX = 160000 };

static bool admit(struct results *results, const struct process *process,
                  const struct file_data *data, const struct decoded *decoded) {
    (void)data;
    const struct mpi_library_row *library = decoded->sources[MPI_LIBRARY].rows.items[0];
    results->measured |= decoded->ran; /* so that the report can say that MPI was never called */
    if (!library->has_calls && !(decoded->ran && process_started_mpi(process)))
        return false;
    struct mpi_summary *summary = results->summary;
    summary->several_threads |= library->several_threads;
    summary->other_threads_work |= library->other_threads_work;
    summary->under_way += library->under_way;
    results->detail = results->detail ?: names_intern(&results->profile->names, library->name);
    return true;
}

static void check(const struct results *results) {
    struct profile *profile = results->profile;
    const struct mpi_row *total = results_total(results);
    if (total->calls || total->seconds > 0)
        return;
    bool started = false;
    array_each (process, &profile->processes)
        started |= process_started_mpi(*process);
    if (!started && profile_sampled(profile))
        return; /* as when ssrun -overview measures a serial program */
    if (!started)
        warnings_add(&profile->warnings,
                     "no MPI call was made; try ssrun -usertime to see where the time goes, or if "
                     "the program does use MPI, link it to a shared MPI library");
    else
        warnings_add(
            &profile->warnings, "no MPI call %s",
            read_options_select(&profile->options.read)
                ? "was made in the selected part of the run; -phases shows which parts have some"
                : "was recorded: all were cleared, or made while recording was suspended");
}

static void add_in_groups(struct table *table, struct mpi_peer_row row, unsigned shift) {
    row.group = UINT64_C(1) << shift;
    row.rank = row.rank >> shift << shift;
    row.partner = row.partner < 0 ? -1 : row.partner >> shift << shift;
    table_add(table, &row);
}

/* Whenever the page's traffic has too many rows, it takes ranks together in groups twice as large.
 */
static void add_traffic(struct results *results, struct table *table, const void *item) {
    struct mpi_summary *summary = results->summary;
    struct mpi_peer_row row = *(const struct mpi_peer_row *)item;
    if ((row.rank = row.keys.process->rank) >= 0)
        add_in_groups(table, row, summary->peer_shift);
    if (table->rows.count <= PAGE_ROWS_MAX || summary->peer_shift >= 31)
        return;
    struct table coarse = table_like(table);
    summary->peer_shift++;
    rows_each (const struct mpi_peer_row, fine, &table->rows)
        add_in_groups(&coarse, *fine, summary->peer_shift);
    table_free(table);
    *table = coarse;
}

static struct mpi_row *whole_site(const struct results *results, const void *row) {
    return table_find(results_table(results->whole, "sites"), row);
}

/* Once the page's table by site and rank has too many rows, it keeps only the sites that are the
 * costliest so far: as many as will fit when all ranks have been added. */
static void add_site_rank(struct results *results, struct table *table, const void *row) {
    struct mpi_summary *summary = results->summary;
    if (!summary->sites_chosen || whole_site(results, row)->kept_by_rank)
        table_add(table, row);
    if (summary->sites_chosen || table->rows.count <= PAGE_ROWS_MAX)
        return;
    const struct read_options *read = &results->profile->options.read;
    size_t most = PAGE_ROWS_MAX / (read->processes * read->segments.count);
    struct table *sites = results_table(results->whole, "sites"), kept = table_like(table);
    table_sort(sites, &sites->rows, "startup -seconds");
    for (size_t i = 0; i < most && i < sites->rows.count; i++)
        ((struct mpi_row *)sites->rows.items[i])->kept_by_rank = true;
    array_each (old, &table->rows)
        if (whole_site(results, *old)->kept_by_rank)
            table_add(&kept, *old);
    table_free(table);
    *table = kept;
    summary->sites_chosen = true;
}

#define PAGE_COLUMNS "seconds calls max_seconds bytes_sent bytes_received startup"

// clang-format off
const struct descriptor mpi_descriptor = {
    .name = "mpi",
    .title = "MPI",
    .modules = 1u << MODULE_MPI,
    .file_tables = 1u << FORMAT_TABLE_MPI_CALLS | 1u << FORMAT_TABLE_MPI_MESSAGES,
    .account = ACCOUNT_MPI,
    .metric_order = 5,
    .listing_order = 1,
    .sources = {[MPI_CALLS] = {&mpi_shape, .by_stack = true, .call = "call",
                               .call_object = "[MPI]"},
                [MPI_PEERS] = {.shape = &mpi_peer_shape},
                [MPI_SIZES] = {.shape = &mpi_size_shape},
                [MPI_LIBRARY] = {.shape = &mpi_library_shape}},
    .tables = {
        {.name = "calls", .source = MPI_CALLS, .by = "call", .complete = true,
         .page_columns = PAGE_COLUMNS},
        {.name = "sites", .source = MPI_CALLS, .by = "call site", .page_columns = PAGE_COLUMNS},
        {.name = "site_ranks", .source = MPI_CALLS, .by = "call site process", .use = USE_PAGE,
         .complete = true, .add = add_site_rank, .page_columns = "seconds"},
        {.name = "peers", .source = MPI_PEERS, .by = "process peer", .use = USE_REPORTS},
        {.name = "traffic", .source = MPI_PEERS, .by = "rank partner", .use = USE_PAGE,
         .complete = true, .add = add_traffic},
        {.name = "sizes", .source = MPI_SIZES, .by = "kind min_bytes", .order = "code",
         .complete = true},
    },
    .metrics = {
        {.name = "mpi_time", .unit = "seconds", .title = "time in MPI", .heading = "secs",
         .events = "calls", .value = "seconds", .count = "calls", .primary = true},
        {.name = "mpi_calls", .unit = "calls", .title = "MPI calls", .heading = "calls",
         .events = "calls", .value = "calls", .count = "calls", .counts_calls = true},
        {.name = "mpi_sent", .unit = "bytes", .title = "bytes sent", .heading = "bytes",
         .value = "bytes_sent"},
        {.name = "mpi_received", .unit = "bytes", .title = "bytes received", .heading = "bytes",
         .value = "bytes_received"},
    },
    .state_size = sizeof(struct mpi_library_row),
    .record = mpi_record,
    .decode = mpi_decode,
    .state = mpi_state,
    .end = mpi_end,
    .summary_size = sizeof(struct mpi_summary),
    .admit = admit,
    .finish = mpi_finish,
    .check = check,
    .divide = mpi_divide,
    .advise = mpi_advise,
    .findings = mpi_findings,
    .lists = mpi_lists,
    .text = mpi_text,
    .json = mpi_json,
};
// clang-format on
