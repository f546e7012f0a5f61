/* MPI's part of the summary: its time, an uneven load, ranks that take turns, and tiny messages.
 *
 * A profile has only the total time at each site. What its calls would take if no rank were late is
 * therefore estimated, generously, from their number and their bytes. The rest is waiting. */
#include "analysis/diagnostics/advice.h"
#include "analysis/diagnostics/cores.h"
#include "analysis/experiments/mpi/mpi.h"
#include "format/mpi_calls.h"

/* The most that a message is taken to cost, within one host and between hosts. */
static const struct network {
    double latency, bytes_per_second;
} shared_memory = {5e-6, 1e9}, between_hosts = {30e-6, 2e8};

#define SLOWEST_NETWORK 10 /* times that latency */

/* Waiting that only this estimate shows is reported from this share of the run. */
#define LEAST_ESTIMATED_GAIN 0.2

/* From this share, the wait in MPI_Finalize for a late rank is no longer part of ending MPI. */
#define LATE_END_SHARE 0.05

/* A host is slow if its fastest rank works this much longer than the slowest one elsewhere. */
#define SLOW_HOST_RATIO 1.1

enum { TINY_BYTES = 1024, MANY_CALLS = 1000 };

/* Sites with tiny calls. Times are summed over the ranks. */
struct tiny_calls {
    double seconds;
    uint64_t calls, bytes;
    const struct mpi_row *costliest;
};

struct costs {
    double transfer; /* the estimate for all communicating calls, summed over the ranks */
    double files;    /* the time in MPI-IO, likewise */
    struct tiny_calls messages, file_calls;
    const struct mpi_row *longest_wait;
};

void mpi_divide(const struct results *results, struct time_account *account) {
    const struct mpi_summary *summary = results->summary;
    double files = 0, late = 0;
    if (!results->members.count)
        return;
    rows_each (const struct mpi_row, call, &results_table(results, "calls")->rows) {
        files += call->classes & CLASS_FILE ? call->seconds : 0;
        if (call->classes & CLASS_FINALIZES)
            late += call->seconds - call->per_rank.min * (double)results->members.count;
    }
    files = fmin(files, summary->communicating.sum);
    late = late > LATE_END_SHARE * account->total ? fmin(late, summary->startup.sum) : 0;
    account_add(account, TIME_MPI, summary->communicating.sum - files + late);
    account_add(account, TIME_MPI_STARTUP, summary->startup.sum - late);
    if (files > 0)
        account_add(account, TIME_IO, files);
}

static bool spans_hosts(const process_array *ranks) {
    array_each (rank, ranks)
        if (strcmp((*rank)->host, ranks->items[0]->host) != 0)
            return true;
    return false;
}

static void add_tiny(struct tiny_calls *tiny, const struct mpi_row *site, uint64_t bytes) {
    tiny->seconds += site->seconds;
    tiny->calls += site->calls;
    tiny->bytes += bytes;
    if (!tiny->costliest || site->seconds > tiny->costliest->seconds)
        tiny->costliest = site;
}

/* A call that only completes a request has no bytes of its own, so its transfer is allowed for at
 * the call that started it. Polls cost time only because a rank waits. */
static struct costs estimate_costs(const struct results *results) {
    struct costs costs = {0};
    const struct network *network =
        spans_hosts(&results->members) ? &between_hosts : &shared_memory;
    double steps = fmax(log2((double)results->members.count), 1), longest = 0;
    rows_each (const struct mpi_row, site, &results_table(results, "sites")->rows) {
        uint64_t bytes =
            site->bytes_sent > site->bytes_received ? site->bytes_sent : site->bytes_received;
        bool tiny = bytes <= TINY_BYTES * site->calls && site->classes & CLASSES_OF_RUNTIME &&
                    !(site->classes & CLASS_POLLS);
        if (site->classes & CLASS_FILE) {
            costs.files += site->seconds;
            if (tiny && bytes)
                add_tiny(&costs.file_calls, site, bytes);
        } else if (!site->startup) {
            double latency = network->latency * (site->classes & CLASS_COLLECTIVE ? steps : 1);
            /* A slower network shows in the shortest call. But only where all ranks synchronise
             * is there sure to be a call that did not wait. */
            bool all_meet = site->classes & CLASS_COLLECTIVE && site->classes & CLASS_SYNCHRONIZES;
            double slowest = all_meet ? INFINITY : SLOWEST_NETWORK * latency;
            latency = fmax(latency, site->calls ? fmin(2 * site->min_seconds, slowest) : 0);
            double fixed = site->classes & CLASS_POLLS ? 0 : latency * (double)site->calls;
            double transfer = (double)bytes / network->bytes_per_second;
            costs.transfer += fmin(fixed, site->seconds) + transfer;
            if (tiny && site->seconds <= fixed)
                add_tiny(&costs.messages, site, bytes);
            if (site->seconds - fixed - transfer > longest) {
                longest = site->seconds - fixed - transfer;
                costs.longest_wait = site;
            }
        }
    }
    return costs;
}

static const char *call_at(const struct mpi_row *site) {
    return scratch_printf("%s at %s", site->call, show_briefly(show_site(site->keys.site)));
}

/* The rank that communicates least bounds the gain: any more is the others' wait for it. */
static void find_tiny_calls(const struct results *results, const struct tiny_calls *tiny,
                            bool are_files, struct advice *advice) {
    const struct mpi_summary *summary = results->summary;
    double ranks = (double)results->members.count;
    double gain =
        account_gain(&advice->account, fmin(tiny->seconds / ranks, summary->communicating.min));
    if (gain < ADVICE_LEAST_GAIN || tiny->calls <= MANY_CALLS * results->members.count)
        return;
    findings_add(
        &advice->findings, are_files ? "small_io" : "small_messages",
        scratch_printf(
            "%s: each rank makes %.0f MPI calls that move only %s on average. "
            "The costliest is %s.",
            are_files ? "Tiny file accesses" : "Tiny messages", (double)tiny->calls / ranks,
            tiny->bytes < tiny->calls ? "a byte or less" : show_bytes(tiny->bytes / tiny->calls),
            call_at(tiny->costliest)),
        .place = tiny->costliest->keys.site, .gain = gain,
        .advice = are_files ? "Collect the data in memory, and move it in a few large calls."
                            : "Pack the values into fewer, larger messages or collectives.");
}

/* The ranks on the busiest rank's host, if it is as if the whole host ran slower; else none. Extra
 * time that falls into one minor function is extra work. */
static process_array slow_host_ranks(const struct results *results,
                                     const struct time_account *account, double *others_mean) {
    const struct spread *work = &((const struct mpi_summary *)results->summary)->work;
    process_array ranks = {0};
    double least = INFINITY, others_most = 0, others_sum = 0;
    array_each (rank, &results->members) {
        double seconds = times_outside_mpi(mpi_times_of(results, *rank));
        if (strcmp((*rank)->host, work->most->host) == 0) {
            array_push(&ranks, *rank);
            least = fmin(least, seconds);
        } else {
            others_most = fmax(others_most, seconds);
            others_sum += seconds;
        }
    }
    size_t others = results->members.count - ranks.count;
    bool extra_work = account->uneven && account->uneven_seconds / account->uneven_mean >
                                             2 * (work->max - work->mean) / work->mean;
    if (ranks.count < 2 || !others || least < SLOW_HOST_RATIO * others_most || extra_work)
        array_free(&ranks);
    *others_mean = others ? others_sum / (double)others : 0;
    return ranks;
}

static bool find_slow_host(const struct results *results, struct advice *advice) {
    const struct spread *work = &((const struct mpi_summary *)results->summary)->work;
    double others;
    process_array ranks = slow_host_ranks(results, &advice->account, &others);
    double gain = account_gain(&advice->account, work->max - others);
    bool found = ranks.count && gain >= ADVICE_LEAST_GAIN;
    if (found)
        findings_add(&advice->findings, "slow_host",
                     scratch_printf("The host %s is slow: all its %zu ranks work longer than any "
                                    "other, up to %s against %s on average elsewhere.",
                                    show_briefly(work->most->host), ranks.count,
                                    show_duration(work->max), show_duration(others)),
                     .process = work->most, .ranks = findings_ranks(&ranks), .gain = gain,
                     .advice = "If these ranks have no more work than the others, run without that "
                               "host, and report it.");
    array_free(&ranks);
    return found;
}

/* The busy ranks are those nearer to the maximum than to the mean. */
static const int *busy_ranks(const struct results *results, const struct spread *work) {
    process_array busy = {0};
    array_each (rank, &results->members)
        if (*rank == work->most ||
            times_outside_mpi(mpi_times_of(results, *rank)) > (work->max + work->mean) / 2)
            array_push(&busy, *rank);
    const int *ranks = findings_ranks(&busy);
    array_free(&busy);
    return ranks;
}

static void find_uneven_load(const struct results *results, struct advice *advice) {
    const struct mpi_summary *summary = results->summary;
    const struct time_account *account = &advice->account;
    const struct spread *work = &summary->work;
    const struct mpi_row *site = summary->imbalance.site;
    /* Measuring may well cost the busiest rank most, and so add to the imbalance. */
    double mean_overhead = account->seconds[TIME_MEASURING] * account->elapsed / account->total;
    double gain = account_gain(account, summary->imbalance.seconds -
                                            fmax(account->added_seconds - mean_overhead, 0));
    if (!(summary->imbalance.seconds > 0) || cores_explain(results->part, work) ||
        find_slow_host(results, advice) || gain < ADVICE_LEAST_GAIN)
        return;
    const struct place *extra =
        account->uneven_seconds > summary->imbalance.seconds / 4 ? account->uneven : NULL;
    const char *where =
        extra  ? scratch_printf(" The extra time is in %s.", show_briefly(show_site(extra)))
        : site ? scratch_printf(" The waiting shows in %s.", call_at(site))
               : "";
    findings_add(&advice->findings, "load_imbalance",
                 scratch_printf("The load is uneven: %s works for %s, and %s only for %s.%s",
                                show_process(work->most), show_duration(work->max),
                                show_process(work->least), show_duration(work->min), where),
                 .place = extra
                              ?: site ? site->keys.site
                                      : NULL,
                 .process = work->most, .ranks = busy_ranks(results, work), .gain = gain,
                 .advice = "Spread that work evenly over the ranks.");
}

/* Even the busiest rank waits only if the ranks depend on each other in turn. */
static void find_turns(const struct results *results, const struct costs *costs,
                       struct advice *advice) {
    const struct mpi_summary *summary = results->summary;
    const struct time_account *account = &advice->account;
    double ranks = (double)results->members.count;
    bool replayed = !isnan(advice->transfer);
    double running = summary->communicating.mean + summary->outside.mean;
    double transfer = replayed ? (1 - advice->transfer) * running : costs->transfer / ranks;
    double waited = summary->communicating.min - costs->files / ranks - transfer;
    double gain = account_gain(account, waited);
    if (gain < (replayed ? ADVICE_LEAST_GAIN : LEAST_ESTIMATED_GAIN) || !costs->longest_wait)
        return;
    findings_add(&advice->findings, "serialised",
                 scratch_printf("The ranks take turns: even the busiest waits about %s for others. "
                                "The longest wait is in %s.",
                                show_duration(waited), call_at(costs->longest_wait)),
                 .place = costs->longest_wait->keys.site, .gain = gain,
                 .gain_error = replayed ? 0 : fmin(account_gain(account, transfer), 1 - gain),
                 .advice = costs->longest_wait->classes & CLASS_COLLECTIVE
                               ? "Even out the work of each step, or synchronise less often."
                               : "Let the ranks work at the same time: send before computing, or "
                                 "pipeline smaller pieces.");
}

static void add_hot_spots(const struct results *results, const struct costs *costs,
                          struct advice *advice) {
    const struct time_account *account = &advice->account;
    rows_each (const struct mpi_row, site, &results_table(results, "sites")->rows) {
        bool is_file = site->classes & CLASS_FILE;
        bool waits = site == costs->longest_wait && costs->transfer < site->seconds / 2;
        double seconds = account->kept[is_file ? TIME_IO : TIME_MPI] * site->seconds;
        if (!site->startup)
            array_push(
                &advice->hot_spots,
                {site->keys.site, site->call, account_share(account, seconds), .source = "mpi",
                 .advice = is_file ? "Move less data, or use a faster file system."
                           : waits ? "It mostly waits; ssrun -mpi_trace and prof -waits tell "
                                     "for whom."
                                   : "Send less data, or overlap the transfer with computing."});
    }
}

void mpi_advise(const struct results *results, struct advice *advice) {
    const struct mpi_summary *summary = results->summary;
    if (!results->members.count)
        return;
    struct costs costs = estimate_costs(results);
    add_hot_spots(results, &costs, advice);
    find_tiny_calls(results, &costs.file_calls, true, advice);
    int ranks = results->members.items[0]->status.ranks;
    bool has_all = (int)results->members.count >= ranks;
    advice->has_gap |= !has_all;
    if (!has_all)
        array_push(
            &advice->notes,
            scratch_printf("This covers %zu of the %d ranks, and the others may hold them up.",
                           results->members.count, ranks));
    if (results->members.count < 2)
        return;
    find_uneven_load(results, advice);
    if (!cores_lacked(results->part) && isnan(summary->shared_seconds)) {
        find_tiny_calls(results, &costs.messages, false, advice);
        /* A thread that waits in MPI while others compute loses nothing. */
        if (!summary->several_threads && has_all)
            find_turns(results, &costs, advice);
    }
}
