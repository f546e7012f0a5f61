/* Derives MPI's share of the time, the efficiency and the load imbalance, and words the findings.
 */
#include "analysis/diagnostics/cores.h"
#include "analysis/experiments/mpi/mpi.h"
#include "format/mpi_calls.h"

#include <math.h>

/* An imbalance is worth a sentence from this share of the run, and from this many seconds. */
#define IMBALANCE_FRACTION 0.05
#define IMBALANCE_SECONDS 0.005

const struct times *mpi_times_of(const struct results *results, const struct process *process) {
    const struct time_row *row =
        table_find(&results->part->times, &(struct row_keys){.process = process});
    return &row->times;
}

/* Compares ranks that were recorded for unequal times. No site is named, since the sites' times
 * differ for that reason too. */
static void compare_shared(const struct results *results, struct mpi_summary *summary,
                           const struct time_row *ranks) {
    process_array compared = {0};
    summary->shared_seconds = fmin(ranks->shared_seconds, ranks->running.max);
    summary->skipped = ranks->skipped;
    summary->work = (struct spread){0};
    array_each (process, &results->members) {
        struct time_row row = time_row_of(*process, *mpi_times_of(results, *process));
        if (!row.compared)
            continue;
        spread_add(&summary->work, compared.count,
                   efficiency_extra_is_waiting(ranks) ? row.outside_seconds
                                                      : row.useful_sum * summary->shared_seconds);
        array_push(&compared, *process);
    }
    spread_finish_over(&summary->work, &compared);
    array_free(&compared);
    double lost = summary->work.max - summary->work.mean;
    if (lost >= IMBALANCE_SECONDS && lost >= IMBALANCE_FRACTION * summary->shared_seconds)
        summary->imbalance = (struct mpi_imbalance){lost / summary->shared_seconds, lost, NULL};
}

static void sum_ranks(const struct results *results, struct mpi_summary *summary) {
    struct table all = table_make(&time_shape, "");
    *summary = (struct mpi_summary){summary->several_threads, summary->other_threads_work,
                                    summary->under_way, .shared_seconds = NAN};
    const struct time_row *ranks = &(struct time_row){0};
    for (; all.member < results->members.count; all.member++) {
        const struct process *process = results->members.items[all.member];
        struct time_row row = time_row_of(process, *mpi_times_of(results, process));
        ranks = table_add(&all, &row);
        spread_add(&summary->communicating, all.member, times_communicating(&row.times));
        spread_add(&summary->startup, all.member, row.times.mpi_startup_seconds);
    }
    table_finish(&all, &results->members);
    spread_finish_over(&summary->communicating, &results->members);
    spread_finish_over(&summary->startup, &results->members);
    summary->times = ranks->times;
    summary->outside = summary->work = ranks->outside_mpi;
    summary->efficiency = efficiency_of_ranks(ranks);
    if (efficiency_is_partial(ranks))
        compare_shared(results, summary, ranks);
    table_free(&all);
}

/* The time outside MPI can differ for other reasons too, as when a rank was killed early. So an
 * imbalance needs ranks that spent the difference in MPI. Ranks that never communicate spend it in
 * MPI_Finalize. */
static void find_imbalance(const struct results *results, struct mpi_summary *summary) {
    const struct times *busiest = mpi_times_of(results, summary->outside.most);
    double in_calls = summary->communicating.mean - times_communicating(busiest);
    double at_the_end = fmax(summary->startup.mean - busiest->mpi_startup_seconds, 0);
    double lost = fmin(summary->outside.max - summary->outside.mean, in_calls + at_the_end);
    double fraction = lost / (summary->outside.max + times_communicating(busiest)), widest = 0;
    if (lost < IMBALANCE_SECONDS || fraction < IMBALANCE_FRACTION)
        return;
    summary->imbalance = (struct mpi_imbalance){fraction, lost, NULL};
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
    double all = summary->times.mpi_seconds - summary->times.mpi_startup_seconds;
    rows_each (struct mpi_row, row, &table->rows) {
        row->weight = row->startup ? 0 : by_calls ? (double)row->calls : row->seconds;
        row->share = row->startup ? NAN : show_percent(row->seconds, all) / 100;
        if (!row->calls)
            row->min_seconds = NAN;
        if (!row->calls && !(row->seconds > 0))
            row->max_seconds = NAN;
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
    struct mpi_summary *summary = results->summary;
    sum_ranks(results, summary);
    link_rows(results);
    if (results->members.count > 1 && isnan(summary->shared_seconds))
        find_imbalance(results, summary);
    struct table *peers = results_table(results, "peers");
    rows_each (struct mpi_peer_row, row, &peers->rows)
        row->rank = row->keys.process->rank;
    table_sort(peers, &peers->rows, "-bytes_sent -bytes_received rank peer");
}

static void add_imbalance(const struct results *results, struct findings *findings) {
    const struct mpi_summary *summary = results->summary;
    const struct spread *outside = &summary->work;
    const struct mpi_row *site = summary->imbalance.site;
    const char *where = site ? scratch_printf(" The waiting shows most in %s at %s.", site->call,
                                              show_site(site->keys.site))
                             : "";
    findings_add(findings, "load_imbalance",
                 scratch_printf("The load is uneven: %s works %s outside MPI, and %s only %s.%s An "
                                "even load could save up to %.0f%% of the time.%s",
                                show_process(outside->most), show_duration(outside->max),
                                show_process(outside->least), show_duration(outside->min), where,
                                100 * summary->imbalance.fraction, cores_caveat(results->part)),
                 .place = site ? site->keys.site : NULL, .process = outside->most,
                 .gain = summary->imbalance.fraction);
}

static void add_unequal_times(const struct mpi_summary *summary, size_t ranks,
                              struct findings *findings) {
    const char *skipped =
        scratch_printf(" Too little was recorded of %" PRIu64 " of the %zu ranks to compare %s.",
                       summary->skipped, ranks, summary->skipped > 1 ? "them" : "it");
    const char *how = scratch_printf(
        " They are compared over the %s that they share, as estimated from their totals.",
        show_duration(summary->shared_seconds));
    findings_add(findings, "unequal_times",
                 scratch_printf("The ranks were recorded for unequal times.%s%s",
                                summary->skipped ? skipped : "",
                                summary->skipped + 1 < ranks ? how : ""));
}

void mpi_find_balance(const struct results *results, struct findings *findings) {
    const struct mpi_summary *summary = results->summary;
    bool several = results->members.count > 1;
    double inside = summary->communicating.mean;
    const char *startup =
        scratch_printf(" Starting and ending MPI took %s%s.", inside > 0 ? "another " : "",
                       show_duration(summary->startup.mean));
    const char *amount = scratch_printf(": %s of %s%s", show_duration(inside),
                                        show_duration(inside + summary->outside.mean),
                                        several ? " on the mean rank" : "");
    findings_add(findings, "mpi_share",
                 scratch_printf("MPI takes %.1f%% of the time%s.%s",
                                100 * times_mpi_share(&summary->times), inside > 0 ? amount : "",
                                summary->startup.sum > 0 ? startup : ""));
    if (summary->under_way && results->part->kind == PART_WHOLE)
        findings_add(findings, "mpi_under_way",
                     scratch_printf("The time in MPI includes %" PRIu64
                                    " call%s that had not returned, which the counts leave out.",
                                    summary->under_way, show_plural(summary->under_way)));
    if (!isnan(summary->shared_seconds))
        add_unequal_times(summary, results->members.count, findings);
    if (summary->several_threads)
        findings_add(findings, "mpi_threads",
                     "Several threads called MPI. Their times are summed, so the share is too high "
                     "where they overlap; -threads splits them.");
    if (summary->imbalance.fraction > 0 && !cores_explain(results->part, &summary->work))
        add_imbalance(results, findings);
    const char *efficiency = efficiency_sentence(&summary->efficiency);
    if (several && efficiency)
        findings_add(findings, "efficiency",
                     scratch_printf("%s%s", efficiency, cores_caveat(results->part)));
    bool has_teams = profile_account(results->profile, ACCOUNT_THREADS);
    if (several && efficiency && summary->other_threads_work)
        findings_add(
            findings, "mpi_only",
            scratch_printf(
                "The ranks have several working threads, and this efficiency covers MPI only: "
                "time in which threads are idle or wait for each other counts as useful. %s",
                has_teams ? "The part on OpenMP has the hybrid efficiency."
                          : "For OpenMP's threads, ssrun -omp measures that."));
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
