/* Derives the serial time and the efficiencies, and words the findings of the listing. The factors
 * are those of the POP project's hybrid model, which multiply. */
#include "analysis/diagnostics/cores.h"
#include "analysis/experiments/omp/omp.h"
#include "common/text.h"

const struct omp_process_row *omp_process_of(const struct results *results,
                                             const struct process *process) {
    return table_find(results_table(results->whole, "processes"),
                      &(struct omp_process_row){.keys.process = process});
}

struct omp_times omp_times_of(const struct results *results, const struct process *process) {
    struct omp_region_row no_regions = {.keys.process = process};
    struct omp_serial_row no_samples = {.keys.process = process};
    const struct time_row *row = table_find(&results->part->times, &no_regions.keys);
    const struct omp_region_row *regions =
        table_find(results_table(results, "regions_by_process"), &no_regions) ?: &no_regions;
    const struct omp_serial_row *sampled =
        table_find(results_table(results, "serial_by_process"), &no_samples) ?: &no_samples;
    const struct times *all = row ? &row->times : &(struct times){0};

    const struct omp_process_row *whole = omp_process_of(results, process);
    bool times_mpi = process_measures_mpi(process);
    double between = fmax(all->recorded_seconds - regions->outer_seconds, 0);
    double mpi = times_mpi ? all->mpi_seconds - regions->mpi_seconds : sampled->mpi_seconds;
    double startup = times_mpi ? all->mpi_startup_seconds : sampled->mpi_startup_seconds;
    mpi = fmin(fmax(mpi, 0), between);
    struct omp_times times = {.threads = whole ? fmax((double)whole->threads, 1) : 1,
                              .seconds = all->recorded_seconds,
                              .running = all->recorded_seconds - fmin(startup, mpi),
                              .outside_mpi = all->recorded_seconds - mpi,
                              .serial = between - mpi,
                              .wait = regions->wait_seconds,
                              .lock = regions->lock_seconds,
                              .mpi_inside = regions->mpi_seconds};
    /* Several threads may each open regions at the same time. */
    double used = times.serial + regions->outer_seconds + regions->extra_seconds;
    times.total = fmax(times.threads * times.outside_mpi, used);
    times.idle = times.total - used;
    times.in_serial_code = fmin((times.threads - 1) * times.serial, times.idle);
    times.beside_teams = times.idle - times.in_serial_code;
    return times;
}

static double fraction_left(double lost, double whole) {
    return whole > 0 ? fmax(1 - lost / whole, 0) : NAN;
}

/* The share of all threads' time that is work outside MPI. A rank that opened no region has one
 * thread. The run lasts as long as its longest rank. */
static double hybrid_efficiency(const struct results *results) {
    double useful = 0, threads = 0, longest = 0;
    rows_each (const struct time_row, row, &results->part->times.rows) {
        const struct process *process = row->keys.process;
        if (process->rank < 0 || !process_measures_mpi(process))
            continue;
        struct omp_times own = omp_times_of(results, process);
        useful += fmax(own.total - own.idle - own.wait - own.lock - own.mpi_inside, 0);
        threads += own.threads;
        longest = fmax(longest, own.running);
    }
    return longest > 0 ? useful / (threads * longest) : NAN;
}

static void sum_processes(const struct results *results, struct omp_summary *summary) {
    struct omp_times *sum = &summary->sum;
    *summary = (struct omp_summary){0};
    array_each (process, &results->members) {
        const struct omp_process_row *row = omp_process_of(results, *process);
        struct omp_times own = omp_times_of(results, *process);
        if (!row->runtime)
            continue;
        summary->runtime = summary->runtime ?: row->runtime;
        summary->threads = row->threads > summary->threads ? row->threads : summary->threads;
        sum->threads += own.threads;
        sum->seconds += own.seconds;
        sum->running += own.running;
        sum->in_serial_code += own.in_serial_code;
        sum->beside_teams += own.beside_teams;
        sum->outside_mpi += own.outside_mpi;
        sum->serial += own.serial;
        sum->total += own.total;
        sum->idle += own.idle;
        sum->wait += own.wait;
        sum->lock += own.lock;
        sum->mpi_inside += own.mpi_inside;
    }
    double lost = sum->idle + sum->wait + sum->lock;
    summary->efficiency.serial = fraction_left(sum->idle, sum->total);
    summary->efficiency.load_balance = fraction_left(sum->wait, sum->total - sum->idle);
    summary->efficiency.locks = fraction_left(sum->lock, sum->total - sum->idle - sum->wait);
    summary->efficiency.parallel = fraction_left(lost, sum->total);
    summary->efficiency.hybrid = summary->runtime ? hybrid_efficiency(results) : NAN;
}

static void link_threads(const struct results *results) {
    struct table *regions = results_table(results, "regions");
    rows_each (struct omp_region_row, thread, &results_table(results, "work")->rows) {
        struct omp_region_row *region = table_find(regions, thread);
        array_push(&region->by_thread, thread);
        if (!region->least || thread->work_seconds < region->least->work_seconds)
            region->least = thread;
        if (!region->most || thread->work_seconds > region->most->work_seconds)
            region->most = thread;
        region->least_work = region->least->work_seconds;
        region->most_work = region->most->work_seconds;
        region->mean_work = region->work_seconds / (double)region->by_thread.count;
    }
}

/* Each lock gets the holder that it waited for longest. */
static void choose_holders(const struct results *results) {
    struct table *waits = results_table(results, "waits");
    const row_list *holders = &results_table(results, "holders")->rows;
    for (size_t i = holders->count; i--;) {
        const struct omp_wait_row *row = holders->items[i];
        ((struct omp_wait_row *)table_find(waits, row))->holder =
            row->holder->function->dso ? row->holder : NULL;
    }
}

void omp_finish(struct results *results) {
    struct omp_summary *summary = results->summary;
    sum_processes(results, summary);
    link_threads(results);
    choose_holders(results);
    if (summary->runtime)
        results->detail =
            names_intern(&results->profile->names,
                         scratch_printf("%s, up to %" PRIu64 " thread%s", summary->runtime,
                                        summary->threads, show_plural(summary->threads)));
}

static const char *efficiency_text(const struct results *results) {
    const struct omp_summary *summary = results->summary;
    struct text text = {0};
    double parallel = summary->efficiency.parallel, hybrid = summary->efficiency.hybrid;
    if (!isnan(hybrid) && parallel > 0)
        text_add(&text,
                 "Hybrid parallel efficiency is %.1f%%: MPI's %.1f%% times OpenMP's %.1f%%. ",
                 100 * hybrid, 100 * fmin(hybrid / parallel, 1), 100 * parallel);
    text_add(
        &text,
        "OpenMP's parallel efficiency is %.1f%%: %.1f%% for serial code, times %.1f%% for load "
        "balance",
        100 * parallel, 100 * summary->efficiency.serial, 100 * summary->efficiency.load_balance);
    if (summary->efficiency.locks < 0.9995)
        text_add(&text, ", times %.1f%% for locks", 100 * summary->efficiency.locks);
    text_add(&text, ".%s", cores_caveat(results->part));
    return scratch_keep(text_take(&text));
}

void omp_findings(const struct results *results, struct findings *findings) {
    const struct omp_summary *summary = results->summary;
    const struct omp_times *sum = &summary->sum;
    if (!summary->runtime) {
        findings_add(findings, "no_omp", "No OpenMP region was seen.");
        return;
    }
    findings_add(findings, "omp_share",
                 scratch_printf("Regions take %.1f%% of the time%s, on %s; the rest is serial.",
                                100 - show_percent(sum->serial, sum->outside_mpi),
                                sum->outside_mpi < sum->seconds ? " outside MPI" : "",
                                summary->threads > 1
                                    ? scratch_printf("up to %" PRIu64 " threads", summary->threads)
                                    : "one thread"));
    if (summary->threads > 1 && !isnan(summary->efficiency.load_balance))
        findings_add(findings, "omp_efficiency", efficiency_text(results));
}
