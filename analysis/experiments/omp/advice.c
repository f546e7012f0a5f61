/* OpenMP's part of the summary: the time of idle and waiting threads, and what keeps them so. */
#include "analysis/diagnostics/cores.h"
#include "analysis/experiments/omp/omp.h"
#include "analysis/model/sites.h"
#include "common/text.h"

/* A process whose teams run for less than this share of its time is taken to have one thread. Many
 * programs link a library that opens a region now and then. */
#define LEAST_TEAM_SHARE 0.01

/* Loading a program takes about this long, and is not worth a finding. */
#define LEAST_SECONDS 0.02

/* Starting or stopping a team takes a notable part of a stretch that is shorter than this. */
#define SHORT_SECONDS 50e-6

/* A thread that does this share of a region's work does it alone. */
#define ALONE_SHARE 0.95

enum { FUNCTION_SAMPLES_MIN = 3 };

static bool has_team(const struct results *results, const struct process *process) {
    const struct omp_process_row *row = omp_process_of(results, process);
    return row && account_includes(process) && row->team_share >= LEAST_TEAM_SHARE;
}

double omp_thread_seconds(const struct results *results, const struct process *process) {
    if (!has_team(results, process))
        return 0;
    struct omp_times times = omp_times_of(results, process);
    return times.total + times.threads * (times.seconds - times.outside_mpi);
}

void omp_divide(const struct results *results, struct time_account *account) {
    array_each (process, &results->members) {
        if (!has_team(results, *process))
            continue;
        struct omp_times times = omp_times_of(results, *process);
        account_add(account, TIME_OMP_WAIT, times.wait + times.lock);
        account_add(account, TIME_OMP_SERIAL, times.idle);
        account->idle[TIME_MPI] += (times.threads - 1) * (times.running - times.outside_mpi);
        account->idle[TIME_MPI_STARTUP] += (times.threads - 1) * (times.seconds - times.running);
    }
}

/* The gain if each process loses `factor` times one of its omp_times, which its threads share.
 * Ranks wait for each other, so only the one that then works longest counts. Returns 0 if the gain
 * is a small part of the time after MPI has started. */
#define GAIN(results, advice, member, factor)                                                      \
    gain_without(results, &(advice)->account, offsetof(struct omp_times, member), factor)

static double gain_without(const struct results *results, const struct time_account *account,
                           size_t member, double factor) {
    double before = 0, after = 0, lost = 0, running = 0;
    rows_each (const struct time_row, row, &results->part->times.rows) {
        const struct process *process = row->keys.process;
        if (!has_team(results, process) && process->rank < 0)
            continue;
        struct omp_times times = omp_times_of(results, process);
        double own = has_team(results, process) ? factor * *(double *)((char *)&times + member) : 0;
        lost += own;
        running = fmax(running, times.running);
        before = fmax(before, times.outside_mpi);
        after = fmax(after, times.outside_mpi - own / times.threads);
    }
    double saved = results->members.items[0]->rank >= 0
                       ? before - after
                       : account->elapsed * account_share(account, lost);
    return saved >= fmax(ADVICE_LEAST_GAIN * running, LEAST_SECONDS) ? account_gain(account, saved)
                                                                     : 0;
}

static const char *site_of(const struct row_keys *row) {
    return show_briefly(show_site(row->site));
}

/* A region in a stripped library has no name, but the function that opens it often has. */
static const struct place *place_of(const struct results *results,
                                    const struct omp_region_row *region) {
    const struct place *opener = results->profile->stacks.nodes.items[region->opener].place;
    bool is_better = region->keys.site->function->unnamed && opener && !opener->function->unnamed &&
                     opener->function->dso == region->keys.site->function->dso;
    return is_better ? opener : region->keys.site;
}

static const char *region_at(const struct results *results, const struct omp_region_row *region) {
    const struct place *place = place_of(results, region);
    return scratch_printf("%s %s", place == region->keys.site ? "the region at" : "a region of",
                          show_briefly(show_site(place)));
}

/* Names the region beside which most threads were left out of the team. */
static void find_small_team(const struct results *results, struct advice *advice) {
    const struct omp_summary *summary = results->summary;
    const struct omp_region_row *small = NULL;
    double gain = GAIN(results, advice, beside_teams, 1), most = 0;
    rows_each (const struct omp_region_row, region, &results_table(results, "regions")->rows) {
        double idle =
            (double)(summary->threads - 1) * region->outer_seconds - region->extra_seconds;
        small = idle > most ? region : small;
        most = fmax(most, idle);
    }
    if (small && gain > 0)
        findings_add(&advice->findings, "serial_code",
                     scratch_printf("Threads are left idle: %s runs on only %.3g of the %" PRIu64
                                    " threads.",
                                    region_at(results, small),
                                    round(10 + 10 * small->extra_seconds / small->seconds) / 10,
                                    summary->threads),
                     .place = place_of(results, small), .gain = gain,
                     .advice = "Give it all the threads: check its if and num_threads clauses.");
}

static const char *serial_functions(const struct results *results, const struct place **place) {
    const struct omp_summary *summary = results->summary;
    const struct stack_node *nodes = results->profile->stacks.nodes.items;
    const row_list *rows = &results_table(results, "serial")->rows;
    double sampled = 0;
    rows_each (const struct omp_serial_row, row, rows)
        sampled += row->seconds;
    const struct omp_serial_row *top = rows->count ? rows->items[0] : NULL;
    const struct metric *metric = profile_sampled(results->profile);
    if (metric && metric_is_seconds(metric) && sampled < summary->sum.serial / 3 &&
        !cores_lacked(results->part))
        return " That thread is mostly blocked; ssrun -omp -totaltime shows where.";
    if (!top || top->samples < FUNCTION_SAMPLES_MIN)
        return "";
    const struct place *caller = nodes[nodes[top->stack].caller].place;
    *place = nodes[top->stack].place;
    return scratch_printf(" %.0f%% of that is in %s%s.", show_percent(top->seconds, sampled),
                          show_briefly(show_site(*place)),
                          caller && !sites_is_library(caller->function)
                              ? scratch_printf(", from %s", show_briefly(show_frame(caller)))
                              : "");
}

static void find_serial_code(const struct results *results, struct advice *advice) {
    const struct omp_summary *summary = results->summary;
    double gain = GAIN(results, advice, in_serial_code, 1);
    const struct place *place = NULL;
    if (!(gain > 0))
        return;
    const char *where = serial_functions(results, &place);
    findings_add(
        &advice->findings, "serial_code",
        scratch_printf("Serial code: for %.0f%% of the time%s, only one of %" PRIu64
                       " threads works.%s",
                       show_percent(summary->sum.serial, summary->sum.outside_mpi),
                       summary->sum.outside_mpi < summary->sum.seconds ? " outside MPI" : "",
                       summary->threads, where),
        .place = place, .gain = gain,
        .advice = results->members.items[0]->rank >= 0
                      ? "Parallelise that code, or run more ranks with fewer threads each."
                      : "Parallelise that code, or make it cheaper.");
}

/* The part of a region's waiting that the threads' total work explains. */
static double wait_for_busiest(const struct omp_region_row *region) {
    double even = (region->most_work - region->mean_work) * (double)region->by_thread.count;
    return fmin(even, region->wait_seconds);
}

/* The most that the others can have waited for threads in MPI calls. */
static double wait_for_mpi(const struct omp_region_row *region) {
    return region->mpi_seconds * ((double)region->by_thread.count - 1);
}

/* Threads that take turns at a lock also reach the next barrier in turn. */
static double wait_behind_locks(const struct omp_region_row *region) {
    return fmin(region->wait_seconds - wait_for_busiest(region), region->lock_seconds);
}

static void explain_waiting(const struct omp_region_row *region, struct finding *finding,
                            struct text *text) {
    double stretch = region->seconds / (double)(region->calls + region->barriers ?: 1);
    if (wait_for_mpi(region) > region->wait_seconds / 2) {
        text_add(text, " They wait while one of them spends %s in MPI.",
                 show_duration(region->mpi_seconds));
        finding->advice = "Let the other threads work meanwhile, as with nowait and a dynamic "
                          "schedule, or communicate less.";
    } else if (stretch < SHORT_SECONDS) {
        text_add(text, " They meet every %s, which is too often to be worth it.",
                 show_duration(stretch));
        finding->advice = "Give each region more work: merge regions, parallelise an outer loop, "
                          "or add nowait.";
    } else if (wait_for_busiest(region) > region->wait_seconds / 2) {
        text_add(text,
                 " Thread %" PRIu64 " works there for %s, and thread %" PRIu64 " only for %s.",
                 region->most->number, show_duration(region->most_work), region->least->number,
                 show_duration(region->least_work));
        finding->advice =
            region->most_work > ALONE_SHARE * region->work_seconds
                ? "Share that work among the threads: look for single, master or too few "
                  "iterations."
                : "Spread that work evenly over the threads, as with schedule(dynamic).";
    } else {
        text_add(text, " Their total work is even, but the slowest one differs from step to step.");
        finding->advice = "Even out each step, as with schedule(dynamic), or add nowait.";
    }
}

static void find_imbalance(const struct results *results, double behind_locks,
                           struct advice *advice) {
    const struct omp_summary *summary = results->summary;
    const struct omp_region_row *top = NULL;
    rows_each (const struct omp_region_row, region, &results_table(results, "regions")->rows)
        if (!top || region->wait_seconds - wait_behind_locks(region) >
                        top->wait_seconds - wait_behind_locks(top))
            top = region;
    if (!top || !(summary->sum.wait > 0))
        return;
    /* A thread that has no core makes the others wait, even if the work is even. */
    double uneven = 0, core_wait = 0;
    rows_each (const struct omp_region_row, region, &results_table(results, "regions")->rows)
        uneven += fmin(region->wait_seconds, wait_for_busiest(region) + wait_for_mpi(region));
    rows_each (const struct time_row, row, &results->part->times.rows)
        core_wait += has_team(results, row->keys.process) ? row->times.core_wait_seconds : 0;
    double lost = fmax(summary->sum.wait - behind_locks - core_wait, uneven);
    struct finding finding = {"omp_imbalance", .place = place_of(results, top),
                              .gain = GAIN(results, advice, wait, lost / summary->sum.wait)};
    if (!(finding.gain > 0))
        return;
    struct text text = {0};
    double percent = show_percent(top->wait_seconds, summary->sum.wait);
    text_add(&text, "Threads wait for each other%s in %s.",
             percent < 90 ? scratch_printf(", most of all (%.0f%%)", percent) : "",
             region_at(results, top));
    explain_waiting(top, &finding, &text);
    finding.text = scratch_keep(text_take(&text));
    array_push(&advice->findings.list, finding);
}

static void find_contention(const struct results *results, double behind_locks,
                            struct advice *advice) {
    const struct omp_summary *summary = results->summary;
    const struct omp_wait_row *top = NULL;
    rows_each (const struct omp_wait_row, row, &results_table(results, "waits")->rows)
        top = top ?: row->is_lock ? row : NULL;
    double gain = top && summary->sum.lock > 0
                      ? GAIN(results, advice, lock, 1 + behind_locks / summary->sum.lock)
                      : 0;
    if (!top || !(gain > 0))
        return;
    bool elsewhere = top->holder && top->holder != top->keys.site;
    findings_add(
        &advice->findings, "lock_contention",
        scratch_printf("Threads take turns: they wait %s in all for the %s at %s%s%s.",
                       show_duration(top->wait_seconds),
                       top->code == FORMAT_OMP_LOCK      ? "lock"
                       : top->code == FORMAT_OMP_ORDERED ? "ordered section"
                                                         : "critical section",
                       site_of(&top->keys), elsewhere ? ", mostly while it is held from " : "",
                       elsewhere ? show_briefly(show_site(top->holder)) : ""),
        .place = top->keys.site, .gain = gain,
        .advice =
            "Move the work out of it, or give each thread its own data, as a reduction does.");
}

/* Makes the general finding about a lack of cores name the binding. Returns whether there is such a
 * binding, which makes the threads wait for each other whatever their work. */
static bool find_crowding(const struct results *results, struct advice *advice) {
    const struct omp_process_row *row = NULL;
    array_each (process, &results->members)
        if (!row && has_team(results, *process) && omp_process_of(results, *process)->crowded)
            row = omp_process_of(results, *process);
    if (!row)
        return false;
    const struct process *process = row->keys.process;
    const char *text = scratch_printf(
        "%" PRIu64 " OpenMP threads of %s %s, and must take turns.", row->crowded,
        process->rank >= 0 ? show_process(process) : show_briefly(process->program),
        row->cpus == 1 ? scratch_printf("are bound to the same core, CPU %" PRIu64, row->first_cpu)
                       : scratch_printf("share only %" PRIu64 " CPUs", row->cpus));
    array_each (finding, &advice->findings.list) {
        if (strcmp(finding->kind, "oversubscribed") != 0)
            continue;
        finding->text = scratch_printf("The run lacked cores: %s", text);
        finding->process = process;
        finding->advice =
            process->rank >= 0
                ? "Give each rank a core per thread (mpirun --map-by slot:PE=N, srun -c N), and "
                  "check OMP_PLACES; or lower OMP_NUM_THREADS."
                : "Check OMP_PLACES, OMP_PROC_BIND and taskset, or lower OMP_NUM_THREADS.";
        return row->cpus == 1;
    }
    array_push(&advice->notes, text);
    return false;
}

static void add_hot_spots(const struct results *results, struct advice *advice) {
    const struct time_account *account = &advice->account;
    rows_each (const struct omp_region_row, row, &results_table(results, "regions")->rows)
        array_push(&advice->hot_spots,
                   {place_of(results, row), "OpenMP wait",
                    account_share(account, account->kept[TIME_OMP_WAIT] *
                                               (row->wait_seconds + row->lock_seconds)),
                    .source = "omp", .advice = "Spread its work evenly over the threads."});
}

void omp_advise(const struct results *results, struct advice *advice) {
    const struct omp_summary *summary = results->summary;
    if (!advice->account.measured[TIME_OMP_WAIT]) {
        if (summary->threads > 1)
            array_push(&advice->notes,
                       scratch_printf("Teams of up to %" PRIu64
                                      " OpenMP threads ran for under 1%% of "
                                      "the time. Their idle time is left out above.",
                                      summary->threads));
        return;
    }
    add_hot_spots(results, advice);
    if (find_crowding(results, advice))
        return;
    double behind_locks = 0;
    rows_each (const struct omp_region_row, region, &results_table(results, "regions")->rows)
        behind_locks += wait_behind_locks(region);
    find_serial_code(results, advice);
    find_small_team(results, advice);
    find_imbalance(results, behind_locks, advice);
    find_contention(results, behind_locks, advice);
}
