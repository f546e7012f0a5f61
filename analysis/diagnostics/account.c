#include "analysis/diagnostics/account.h"

#define X(NAME, name, title) name,
const char *const time_kind_names[] = {TIME_KINDS(X)};
#undef X
#define X(NAME, name, title) title,
const char *const time_kind_titles[] = {TIME_KINDS(X)};
#undef X

#define WHOLLY_RECORDED 0.95

/* An I/O call that runs is in the kernel for at least this fraction of its time. */
#define IO_SYSTEM_SHARE 0.6

static double between(double least, double value, double most) {
    return fmax(least, fmin(value, most));
}

void account_add(struct time_account *account, enum time_kind kind, double seconds) {
    account->seconds[kind] += seconds;
    account->measured[kind] = true;
}

/* Usage also grows while nothing is recorded. Returns the fraction of it that belongs to the
 * recorded time, which only samples of CPU time can tell. */
static double recorded_usage(struct time_account *account, const struct times *times) {
    const struct metric *sampled = profile_sampled(account->profile);
    double recorded = times->recorded_seconds / times->seconds;
    if (recorded > WHOLLY_RECORDED)
        return recorded;
    if (sampled && metric_is_seconds(sampled) && !sampled->wall_time && times->cpu_seconds > 0)
        return fmin(times->sampled / times->cpu_seconds, 1);
    account->prorated = true;
    return recorded;
}

/* A process has at least one working thread. It has more if its threads were ready to run for
 * longer than its elapsed time, or if an experiment knows of them. */
static void add_process(struct time_account *account, const struct process *process,
                        const struct times *times) {
    /* A script that only waits still tells how long its commands took together. */
    if (account_includes(process) || account->profile->processes.items[0]->rank < 0)
        account->elapsed = fmax(account->elapsed, times->recorded_seconds);
    if (!account_includes(process) || !(times->recorded_seconds > 0))
        return;
    double recorded = recorded_usage(account, times);
    bool known = process->usage.known && (process->usage.measured || times->cpu_seconds > 0);
    double cpu = known ? recorded * times->cpu_seconds : times->recorded_seconds;
    double core_wait = recorded * times->core_wait_seconds;
    double total = fmax(times->recorded_seconds, cpu + core_wait);
    array_each (results, &account->part->results)
        if (results->measured && results->descriptor->thread_seconds)
            total = fmax(total, results->descriptor->thread_seconds(results, process));
    double overhead = process->usage.measured & FORMAT_MEASURED_OVERHEAD
                          ? times->overhead_seconds
                          : process->overhead_seconds * times->seconds / process->times.seconds;
    account->processes++;
    account->total += total;
    account->cpu_seconds += cpu;
    account->system_seconds += recorded * times->system_seconds;
    account_add(account, TIME_MEASURING, fmin(overhead, cpu));
    if (known)
        account_add(account, TIME_BLOCKED, fmax(total - cpu - core_wait, 0));
    if (process->usage.measured & FORMAT_MEASURED_CORE_WAIT)
        account_add(account, TIME_CORE_WAIT, core_wait);
}

/* A timed call includes its thread's waits for a core, which have a row of their own. A thread that
 * waits in an I/O call while another computes is no working thread, so I/O gets no more than the
 * usage leaves room for. The calls of several threads can also add up to more than the total.
 * Returns the time that is left. */
static double fit_calls(struct time_account *account) {
    static const enum time_kind timed[] = {TIME_MPI, TIME_MPI_STARTUP, TIME_IO, TIME_OMP_WAIT,
                                           TIME_OMP_SERIAL};
    double *seconds = account->seconds, *kept = account->kept, sum = 0;
    double room = fmax(account->total - seconds[TIME_CORE_WAIT] - seconds[TIME_MEASURING], 0);
    double most_io = seconds[TIME_BLOCKED] + account->system_seconds / IO_SYSTEM_SHARE;
    for (size_t i = 0; i < sizeof timed / sizeof *timed; i++)
        kept[timed[i]] =
            account_on_core(account) *
            (seconds[timed[i]] > 0 ? 1 + account->idle[timed[i]] / seconds[timed[i]] : 1);
    /* OpenMP's threads are taken to sleep when they wait, as far as the usage allows. */
    double idle = seconds[TIME_OMP_WAIT] + seconds[TIME_OMP_SERIAL];
    double asleep = idle > 0 ? fmin(seconds[TIME_BLOCKED] / idle, 1) : 0;
    kept[TIME_OMP_WAIT] = kept[TIME_OMP_SERIAL] = asleep + (1 - asleep) * account_on_core(account);
    if (account->measured[TIME_BLOCKED] && kept[TIME_IO] * seconds[TIME_IO] > most_io)
        kept[TIME_IO] = most_io / seconds[TIME_IO];
    for (size_t i = 0; i < sizeof timed / sizeof *timed; i++)
        sum += kept[timed[i]] * seconds[timed[i]];
    for (size_t i = 0; i < sizeof timed / sizeof *timed; i++) {
        kept[timed[i]] *= sum > room ? room / sum : 1;
        seconds[timed[i]] *= kept[timed[i]];
    }
    return fmax(room - sum, 0);
}

/* The usage tells how long the threads were blocked, but not where. MPI is taken to sleep while it
 * starts and to spin afterwards, I/O to be blocked beyond the system time, and OpenMP's threads to
 * sleep when they wait. Samples correct that where they contradict it. */
static void divide_rest(struct time_account *account, double rest) {
    double *seconds = account->seconds;
    double io_cpu = fmin(seconds[TIME_IO], account->system_seconds);
    double blocked = seconds[TIME_BLOCKED] - seconds[TIME_MPI_STARTUP] -
                     (seconds[TIME_IO] - io_cpu) - seconds[TIME_OMP_WAIT] -
                     seconds[TIME_OMP_SERIAL] - account->idle[TIME_MPI];
    double compute =
        between(account->least_own_cpu - io_cpu, rest - fmax(blocked, 0), account->most_own_cpu);
    seconds[TIME_BLOCKED] = between(0, rest - compute, fmin(seconds[TIME_BLOCKED], rest));
    account_add(account, TIME_COMPUTE, rest - seconds[TIME_BLOCKED]);
}

const struct time_row *account_busiest_rank(const struct part *part) {
    const struct time_row *busiest = NULL;
    rows_each (const struct time_row, row, &part->times.rows)
        if (row->keys.process->rank >= 0 &&
            (!busiest || row->outside_seconds > busiest->outside_seconds))
            busiest = row;
    return busiest;
}

/* Ranks wait for each other, so the run is held up by what measuring costs the busiest one. A file
 * of release 0.1.0 does not tell that. */
static double added_seconds(const struct time_account *account) {
    const struct time_row *busiest = account_busiest_rank(account->part);
    double share = account_share(account, account->seconds[TIME_MEASURING]);
    if (busiest && busiest->times.overhead_seconds > 0)
        share = busiest->times.overhead_seconds /
                fmax(busiest->times.seconds, busiest->times.cpu_seconds);
    return fmin(share, 1) * account->elapsed;
}

struct time_account account_make(const struct profile *profile, const struct part *part,
                                 double waiting) {
    struct time_account account = {profile, part, .most_own_cpu = INFINITY};
    rows_each (const struct time_row, row, &part->times.rows)
        add_process(&account, row->keys.process, &row->times);
    if (!(account.total > 0))
        return account;
    account.added_seconds = added_seconds(&account);
    array_each (results, &part->results)
        if (results->measured && results->descriptor->divide)
            results->descriptor->divide(results, &account);
    divide_rest(&account, fit_calls(&account));
    if (account.python_startup > 0) {
        account_add(&account, TIME_PYTHON_STARTUP,
                    fmin(account.python_startup, account.seconds[TIME_COMPUTE]));
        account.seconds[TIME_COMPUTE] -= account.seconds[TIME_PYTHON_STARTUP];
    }
    if (!isnan(waiting)) {
        account_add(&account, TIME_MPI_WAIT, between(0, waiting, 1) * account.seconds[TIME_MPI]);
        account.seconds[TIME_MPI] -= account.seconds[TIME_MPI_WAIT];
    }
    return account;
}

double account_gain(const struct time_account *account, double saved_seconds) {
    double unmeasured = account->elapsed - account->added_seconds;
    return unmeasured > 0 ? between(0, saved_seconds / unmeasured, 1) : 0;
}

double account_gain_without(const struct time_account *account, const struct spread *cost) {
    if (!cost->most || cost->most->rank < 0 || account->processes < 2)
        return account_gain(account, account->elapsed * account_share(account, cost->sum));
    double own = 0, others = 0, threads = account->total / (double)account->processes;
    rows_each (const struct time_row, row, &account->part->times.rows) {
        if (row->keys.process == cost->most)
            own = row->outside_seconds;
        else if (account_includes(row->keys.process))
            others = fmax(others, row->outside_seconds);
    }
    threads = fmax(threads / account->elapsed, 1);
    double others_cost = (cost->sum - cost->max) / (double)(account->processes - 1);
    return account_gain(account, fmax(own, others) - fmax(own - cost->max / threads,
                                                          others - others_cost / threads));
}
