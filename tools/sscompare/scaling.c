#include "tools/sscompare/scaling.h"

#include "analysis/diagnostics/cores.h"
#include "analysis/layout/show.h"
#include "analysis/trace/trace.h"
#include "common/order.h"
#include "tools/sscompare/team.h"

#define X(NAME, key, depth, title) {key, depth, title},
const struct factor_name scaling_factors[] = {SCALING_FACTORS(X)};
#undef X

struct sized_run {
    struct run *run;
    size_t position;
    struct size size; /* of this run alone */
};

static uint64_t threads_of(const struct plan *plan, const struct run *run) {
    for (size_t i = 0; i < plan->threads.count; i++)
        if (plan->operands[SIDE_A].items[i] == run->operand)
            return plan->threads.items[i];
    return team_size(&run->profile);
}

/* The times and the factors of the ranks are prof's. One rank alone is perfectly efficient. */
static void measure(struct size *size, const struct profile *profile) {
    const struct results *mpi = profile_account(profile, ACCOUNT_MPI);
    bool timed = mpi && mpi->members.count;
    process_array members = {0};
    struct table all = table_make(&time_shape, "");
    const struct time_row *sum = &(struct time_row){0};
    array_each (process, timed ? &mpi->members : &profile->processes) {
        struct times times = (*process)->times;
        if ((*process)->bystander || (size->ranks > 1 && (*process)->rank < 0))
            continue;
        if (!mpi)
            times.mpi_seconds = times.mpi_startup_seconds = 0;
        struct time_row row = time_row_of(*process, times);
        all.member = members.count;
        array_push(&members, *process);
        sum = table_add(&all, &row);
    }
    table_finish(&all, &members);
    size->seconds = size->shortest = size->longest = sum->running.max;
    size->startup_seconds = timed ? sum->times.mpi_startup_seconds / (double)members.count : NAN;
    struct efficiency ranks = efficiency_of_ranks(sum);
    const struct efficiency *of = profile->trace ? &profile->trace->efficiency
                                  : timed        ? &ranks
                                                 : NULL;
    double *factors = size->factors, alone = size->ranks > 1 ? NAN : 1;
    factors[FACTOR_PARALLEL] = of ? of->parallel : alone;
    factors[FACTOR_LOAD_BALANCE] = of ? of->load_balance : alone;
    factors[FACTOR_COMMUNICATION] = of ? of->communication : alone;
    factors[FACTOR_SERIALISATION] = of ? of->serialisation : NAN;
    factors[FACTOR_TRANSFER] = of ? of->transfer : NAN;
    size->useful_seconds = factors[FACTOR_PARALLEL] * size->seconds;
    table_free(&all);
    array_free(&members);
}

static struct size size_of(struct scaling *scaling, const struct run *run) {
    const struct profile *profile = &run->profile;
    const struct process *leader = run_leader(run);
    struct size size = {.runs = 1,
                        .threads = threads_of(scaling->plan, run),
                        .serial = !process_started_mpi(leader)};
    array_each (process, &profile->processes)
        size.ranks += (*process)->rank >= 0;
    size.ranks = leader->rank >= 0 && leader->status.ranks > 0 ? (uint64_t)leader->status.ranks
                                                               : size.ranks ?: 1;
    measure(&size, profile);
    if (size.ranks > 1 && !profile_account(profile, ACCOUNT_MPI))
        warnings_add(&scaling->warnings,
                     "a run without ssrun -mpi has no factors of efficiency, and its time includes "
                     "starting and ending MPI");
    if (*cores_caveat(&profile->whole))
        warnings_about(&scaling->warnings, (struct subject){-1, run->operand},
                       "had to wait for cores, which looks like poor scaling; prof tells more");
    return size;
}

static int compare_sizes(const struct size *a, const struct size *b) {
    return ORDER(size_cores(a), size_cores(b))
               ?: ORDER(a->ranks, b->ranks) ?: ORDER(b->serial, a->serial);
}

static int compare_runs(const void *left, const void *right) {
    const struct sized_run *a = left, *b = right;
    return compare_sizes(&a->size, &b->size)
               ?: ORDER(a->run->profile.started_ns, b->run->profile.started_ns)
                  ?: ORDER(a->position, b->position);
}

/* The factors are those of the mean times, so that their products still hold. */
static void add_repeat(struct size *size, const struct size *repeat) {
    double weight = 1 / (double)++size->runs;
    size->seconds += weight * (repeat->seconds - size->seconds);
    size->startup_seconds += weight * (repeat->startup_seconds - size->startup_seconds);
    size->useful_seconds += weight * (repeat->useful_seconds - size->useful_seconds);
    size->shortest = fmin(size->shortest, repeat->seconds);
    size->longest = fmax(size->longest, repeat->seconds);
    double *factors = size->factors;
    for (int i = 0; i < FACTORS; i++)
        factors[i] += weight * repeat->seconds / size->seconds * (repeat->factors[i] - factors[i]);
    factors[FACTOR_LOAD_BALANCE] = factors[FACTOR_PARALLEL] / factors[FACTOR_COMMUNICATION];
    factors[FACTOR_SERIALISATION] = factors[FACTOR_COMMUNICATION] / factors[FACTOR_TRANSFER];
}

static void find_sizes(struct scaling *scaling) {
    ARRAY(struct sized_run) sorted = {0};
    array_each (run, &scaling->runs)
        array_push(&sorted, {*run, sorted.count, size_of(scaling, *run)});
    array_sort(&sorted, compare_runs);
    struct size *size = NULL;
    for (size_t i = 0; i < sorted.count; i++) {
        const struct sized_run *own = &sorted.items[i];
        scaling->runs.items[i] = own->run;
        if (!size || compare_sizes(size, &own->size)) {
            size = array_extend(&scaling->sizes, 1);
            *size = own->size;
            size->first = i;
            continue;
        }
        add_repeat(size, &own->size);
        const char *first = run_leader(scaling->runs.items[size->first])->program;
        if (strcmp(first, run_leader(own->run)->program) != 0)
            warnings_add(&scaling->warnings,
                         "runs of %s and of %s have the same size, and are taken for repeats",
                         first, run_leader(own->run)->program);
    }
    array_free(&sorted);
}

/* In a study with threads, useful time is the sampled work of the mean thread. Thread efficiency is
 * its share of the time outside MPI, as in POP's multiplicative model for hybrid programs. */
static void find_factors(struct scaling *scaling) {
    bool threaded = false;
    array_each (size, &scaling->sizes)
        threaded |= size->threads > 1;
    const struct size *base = scaling->sizes.items;
    array_each (size, &scaling->sizes) {
        double *factors = size->factors;
        factors[FACTOR_THREADS] = NAN;
        if (threaded && !isnan(size->work_seconds)) {
            double useful = fmin(size->work_seconds, size->useful_seconds);
            factors[FACTOR_THREADS] = useful / size->useful_seconds;
            factors[FACTOR_PARALLEL] *= factors[FACTOR_THREADS];
            size->useful_seconds = useful;
        }
        factors[FACTOR_COMPUTATION] =
            base->useful_seconds * scaling_ideal(scaling, size) / size->useful_seconds;
        factors[FACTOR_GLOBAL] = factors[FACTOR_PARALLEL] * factors[FACTOR_COMPUTATION];
    }
}

bool scaling_make(struct scaling *scaling, const struct plan *plan, struct error *error) {
    *scaling = (struct scaling){.plan = plan};
    if (!operands_load(plan, SIDE_A, NULL, &scaling->runs, &scaling->warnings, error))
        return false;
    array_each (path, &plan->programs)
        if (!operands_use_program(&scaling->runs, *path))
            symbols_refuse_offer(&scaling->warnings, *path);
    find_sizes(scaling);
    const struct size *base = scaling->sizes.items;
    if (scaling->sizes.count < 2)
        return error_set(
            error,
            "-scaling needs runs of two sizes or more, but %s %" PRIu64 " rank%s with %" PRIu64
            " thread%s; if the threads differ, give their numbers, as in -threads 1,2,4",
            base->runs > 1 ? "all these have" : "there is one run, which has", base->ranks,
            show_plural(base->ranks), base->threads, show_plural(base->threads));
    array_each (size, &scaling->sizes) {
        if (!(size->shortest > 0))
            return error_set(error, "%s: no time was recorded in what is selected",
                             scaling->runs.items[size->first]->operand);
        size->ideal_speedup = size_cores(size) / size_cores(base);
        size->efficiency = base->seconds * scaling_ideal(scaling, size) / size->seconds;
        size->speedup = size->efficiency * size->ideal_speedup;
    }
    scaling_find_rows(scaling);
    find_factors(scaling);
    return true;
}

void scaling_free(struct scaling *scaling) {
    array_each (row, &scaling->rows)
        free(row->seconds);
    array_free(&scaling->rows);
    array_free(&scaling->sizes);
    operands_free(&scaling->runs);
    warnings_free(&scaling->warnings);
}
