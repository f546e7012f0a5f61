/* Derives MPI's share of the time, the efficiency and the load imbalance, and words the findings.
 */
#include "analysis/experiments/mpi/mpi.h"
#include "format/mpi_calls.h"

#include <math.h>

/* An imbalance is worth a sentence from this share of the run, and from this many seconds. */
#define IMBALANCE_FRACTION 0.05
#define IMBALANCE_SECONDS 0.005

static const struct times *times_of(const struct results *results, const struct process *process) {
    const struct time_row *row =
        table_find(&results->part->times, &(struct row_keys){.process = process});
    return &row->times;
}

static void sum_ranks(const struct results *results, struct mpi_summary *summary) {
    struct spread running = {0};
    *summary = (struct mpi_summary){.several_threads = summary->several_threads};
    for (size_t i = 0; i < results->members.count; i++) {
        const struct times *times = times_of(results, results->members.items[i]);
        times_add(&summary->times, times);
        spread_add(&summary->communicating, i, times_communicating(times));
        spread_add(&summary->outside, i, times_outside_mpi(times));
        spread_add(&summary->startup, i, times->mpi_startup_seconds);
        spread_add(&running, i, times_communicating(times) + times_outside_mpi(times));
    }
    spread_finish_over(&summary->communicating, &results->members);
    spread_finish_over(&summary->outside, &results->members);
    spread_finish_over(&summary->startup, &results->members);
    spread_finish_over(&running, &results->members);
    summary->efficiency = efficiency_of(&summary->outside, &running);
}

/* The time outside MPI can differ for other reasons too, as when a rank was killed early. So an
 * imbalance needs ranks that spent the difference in MPI. Ranks that never communicate spend it in
 * MPI_Finalize. */
static void find_imbalance(const struct results *results, struct mpi_summary *summary) {
    const struct times *busiest = times_of(results, summary->outside.most);
    double in_calls = summary->communicating.mean - times_communicating(busiest);
    double at_the_end = fmax(summary->startup.mean - busiest->mpi_startup_seconds, 0);
    double lost = fmin(summary->outside.max - summary->outside.mean, in_calls + at_the_end);
    double fraction = lost / (summary->outside.max + times_communicating(busiest)), widest = 0;
    if (lost < IMBALANCE_SECONDS || fraction < IMBALANCE_FRACTION)
        return;
    summary->imbalance.fraction = fraction;
    rows_each (const struct mpi_row, site, &results_table(results, "sites")->rows) {
        double width = site->per_rank.max - site->per_rank.min;
        bool fits = in_calls < lost / 2 ? site->classes & CLASS_FINALIZES : !site->startup;
        if (fits && site->per_rank.most != summary->outside.most && width > widest) {
            widest = width;
            summary->imbalance.site = site;
        }
    }
}

static struct table *derive_columns(const struct results *results, const char *name) {
    const struct mpi_summary *summary = results->summary;
    struct table *table = results_table(results, name);
    bool by_calls = results->profile->options.by_calls;
    rows_each (struct mpi_row, row, &table->rows) {
        row->weight = row->startup ? 0 : by_calls ? (double)row->calls : row->seconds;
        row->share =
            row->startup ? NAN : show_percent(row->seconds, summary->communicating.sum) / 100;
        if (!row->calls)
            row->min_seconds = row->max_seconds = NAN;
    }
    table_sort(table, &table->rows, by_calls ? "startup -calls -seconds" : "startup -seconds");
    return table;
}

/* Gives each call its sites, and each site its stacks, heaviest first. */
static void link_rows(const struct results *results) {
    const struct stack_node *nodes = results->profile->stacks.nodes.items;
    struct table *calls = derive_columns(results, "calls"),
                 *sites = derive_columns(results, "sites");
    struct table *stacks = derive_columns(results, "stacks");
    for (size_t i = 0; i < sites->rows.count; i++) {
        struct mpi_row *site = sites->rows.items[i];
        site->position = i;
        array_push(&((struct mpi_row *)table_find(calls, site))->parts, site);
    }
    rows_each (struct mpi_row, row, &stacks->rows) {
        row->position = ((const struct mpi_row *)table_find(sites, row))->position;
        row->callers = nodes[nodes[row->keys.stack].caller].caller;
    }
    table_sort(stacks, &stacks->rows, "position -seconds callers");
    rows_each (struct mpi_row, row, &stacks->rows)
        array_push(&((struct mpi_row *)sites->rows.items[row->position])->parts, row);
    /* A site whose one stack has no callers has nothing to add. */
    rows_each (struct mpi_row, site, &sites->rows)
        if (site->parts.count == 1 && !((const struct mpi_row *)site->parts.items[0])->callers)
            site->parts.count = 0;
}

void mpi_finish(struct results *results) {
    sum_ranks(results, results->summary);
    link_rows(results);
    if (results->members.count > 1)
        find_imbalance(results, results->summary);
    struct table *peers = results_table(results, "peers");
    rows_each (struct mpi_peer_row, row, &peers->rows)
        row->rank = row->keys.process->rank;
    table_sort(peers, &peers->rows, "-bytes_sent -bytes_received rank peer");
}

static void add_imbalance(const struct mpi_summary *summary, struct findings *findings) {
    const struct spread *outside = &summary->outside;
    const struct mpi_row *site = summary->imbalance.site;
    const char *where = site ? scratch_printf(" The waiting shows most in %s at %s.", site->call,
                                              show_site(site->keys.site))
                             : "";
    findings_add(findings, "load_imbalance",
                 scratch_printf("The load is uneven: %s works %s outside MPI, and %s only %s.%s An "
                                "even load could save up to %.0f%% of the time.",
                                show_process(outside->most), show_duration(outside->max),
                                show_process(outside->least), show_duration(outside->min), where,
                                100 * summary->imbalance.fraction),
                 .place = site ? site->keys.site : NULL, .process = outside->most,
                 .gain = summary->imbalance.fraction);
}

void mpi_find_balance(const struct results *results, struct findings *findings) {
    const struct mpi_summary *summary = results->summary;
    bool several = results->members.count > 1;
    const char *startup = scratch_printf(" Starting and ending MPI took another %s.",
                                         show_duration(summary->startup.mean));
    findings_add(findings, "mpi_share",
                 scratch_printf("MPI takes %.1f%% of the time: %s of %s%s.%s",
                                100 * times_mpi_share(&summary->times),
                                show_duration(summary->communicating.mean),
                                show_duration(summary->communicating.mean + summary->outside.mean),
                                several ? " on the mean rank" : "",
                                summary->startup.sum > 0 ? startup : ""));
    if (summary->several_threads)
        findings_add(findings, "mpi_threads",
                     "Several threads called MPI. Their times are summed, so the share is too high "
                     "where they overlap; -threads splits them.");
    if (summary->imbalance.fraction > 0)
        add_imbalance(summary, findings);
    const char *efficiency = efficiency_sentence(&summary->efficiency);
    if (several && efficiency)
        findings_add(findings, "efficiency", efficiency);
}

void mpi_findings(const struct results *results, struct findings *findings) {
    if (!results->members.count) {
        findings_add(findings, "no_mpi", "No process called MPI.");
        return;
    }
    mpi_find_balance(results, findings);
    const struct mpi_row *top = NULL;
    rows_each (const struct mpi_row, site, &results_table(results, "sites")->rows)
        if (site->share > (top ? top->share : 0))
            top = site;
    if (top)
        findings_add(
            findings, "mpi_site",
            scratch_printf("The costliest MPI call is %s at %s, with %.1f%% of the time in "
                           "MPI.",
                           top->call, show_site(top->keys.site), 100 * top->share),
            .place = top->keys.site);
}
