/* Finds the functions and the MPI call sites of a scaling study, and what each of them loses. */
#include "analysis/layout/show.h"
#include "common/order.h"
#include "format/mpi_calls.h"
#include "tools/sscompare/scaling.h"

static const struct profile *profile_at(const struct scaling *scaling, size_t run) {
    return &scaling->runs.items[run]->profile;
}

static const struct metric *sampled_time(const struct profile *profile) {
    const struct metric *metric = profile_sampled(profile);
    return metric && metric_is_seconds(metric) ? metric : NULL;
}

/* How many ranks a run's sums are over. Files may be missing, or left out by -ranks. */
static double ranks_in(const struct profile *profile) {
    double ranks = 0;
    array_each (process, &profile->processes)
        ranks += (*process)->rank >= 0;
    return fmax(ranks, 1);
}

/* The mean over a size's runs of a sum that is given by run, for one rank. */
static double per_rank(const struct scaling *scaling, const struct size *size, const double *sums) {
    double mean = 0;
    for (size_t run = size->first; run < size->first + size->runs; run++)
        mean += sums[run] / ranks_in(profile_at(scaling, run)) / (double)size->runs;
    return mean;
}

/* The highest of many counts of samples lies above their mean by chance alone. The bound is
 * Bernstein's for Poisson counts, such that chance exceeds it about once in twenty times. */
static double peak_of(const struct scaling *scaling, const struct size *size,
                      const struct matched_row *row, double mean) {
    double peak = 0, period = 0, tail = log(20 * size_cores(size));
    for (size_t run = size->first; run < size->first + size->runs; run++) {
        const struct metric *metric = sampled_time(profile_at(scaling, run));
        peak += row->peaks[run] / (double)size->runs;
        if (metric && metric->total.count)
            period = fmax(period, metric->total.value / (double)metric->total.count);
    }
    period *= 1 - 1 / size_cores(size); /* the highest count is itself a part of the mean */
    return peak - mean > sqrt(2 * tail * mean * period) + 2 * tail * period / 3 ? peak : mean;
}

static struct scaling_row *add_row(struct scaling *scaling, const char *call,
                                   const struct place *place) {
    double *seconds = memory_zeroed(2 * scaling->sizes.count, sizeof *seconds);
    struct scaling_row *row = array_extend(&scaling->rows, 1);
    *row = (struct scaling_row){call, place, seconds, .peaks = seconds + scaling->sizes.count};
    return row;
}

/* Without samples in every run, all that is outside MPI is one row. */
static void add_outside_mpi(struct scaling *scaling) {
    struct scaling_row *row =
        add_row(scaling, NULL,
                symbols_named(profile_at(scaling, 0)->symbols, "[outside MPI]", NULL, NULL, 0));
    for (size_t i = 0; i < scaling->sizes.count; i++)
        row->seconds[i] = scaling->sizes.items[i].useful_seconds;
}

static void add_functions(struct scaling *scaling) {
    const struct plan *plan = scaling->plan;
    struct matching matching = {.by = plan->by == BY_LINE ? BY_LINE : BY_FUNCTION,
                                .inclusive = plan->inclusive};
    const struct run *unsampled = NULL;
    array_each (run, &scaling->runs) {
        array_push(&matching.metrics, sampled_time(&(*run)->profile));
        unsampled = unsampled ?: sampled_time(&(*run)->profile) ? NULL : *run;
    }
    if (!unsampled)
        matching_fill(&matching);
    array_each (size, &scaling->sizes)
        size->work_seconds =
            unsampled ? NAN : per_rank(scaling, size, matching.work) / (double)size->threads;
    if (unsampled && plan->by != BY_SITE) {
        warnings_add(&scaling->warnings,
                     "%s has no samples of time, so no functions are listed; add ssrun -usertime",
                     unsampled->operand);
        add_outside_mpi(scaling);
    }
    array_each (own, &matching.rows) {
        if (own->activity == ACTIVITY_MPI || plan->by == BY_SITE)
            continue;
        struct scaling_row *row = add_row(scaling, NULL, own->place);
        for (size_t i = 0; i < scaling->sizes.count; i++) {
            const struct size *size = &scaling->sizes.items[i];
            row->seconds[i] = per_rank(scaling, size, own->values) / (double)size->threads;
            row->peaks[i] = peak_of(scaling, size, own, row->seconds[i]);
        }
    }
    matching_free(&matching);
}

/* A run without an MPI experiment gives its samples inside MPI in place of the calls' times. */
static void add_calls(struct scaling *scaling) {
    struct matching matching = {.by = scaling->plan->by == BY_FUNCTION ? BY_FUNCTION : BY_SITE,
                                .calls = true};
    array_each (run, &scaling->runs)
        array_push(&matching.metrics, metrics_find(&(*run)->profile.metrics, "mpi_time")
                                          ?: sampled_time(&(*run)->profile));
    matching_fill(&matching);
    array_each (own, &matching.rows) {
        if (mpi_call_classes(own->call) & (CLASS_INITIALIZES | CLASS_FINALIZES))
            continue;
        struct scaling_row *row = add_row(scaling, own->call, own->place);
        for (size_t i = 0; i < scaling->sizes.count; i++)
            row->seconds[i] = per_rank(scaling, &scaling->sizes.items[i], own->values);
    }
    matching_free(&matching);
}

static int compare_rows(const void *left, const void *right) {
    const struct scaling_row *a = left, *b = right;
    return ORDER((float)b->loss, (float)a->loss)
               ?: place_compare(a->place, b->place) ?: names_compare(a->call, b->call);
}

/* A function that some threads run for longer than others takes as long as the slowest needs. */
void scaling_find_rows(struct scaling *scaling) {
    add_functions(scaling);
    add_calls(scaling);
    const struct size *largest = scaling_largest(scaling);
    size_t last = scaling->sizes.count - 1;
    array_each (row, &scaling->rows) {
        double sum = 0;
        for (size_t i = 0; i <= last; i++) {
            scaling->sizes.items[i].listed_seconds += row->seconds[i];
            row->peaks[i] = fmax(row->peaks[i], row->seconds[i]);
            sum += row->seconds[i];
        }
        double ideal = row->peaks[0] * scaling_ideal(scaling, largest);
        row->loss = (row->peaks[last] - ideal) / largest->seconds;
        if (!(sum > 0)) {
            free(row->seconds);
            row->seconds = NULL;
        }
    }
    array_keep(&scaling->rows, row, row->seconds);
    array_sort(&scaling->rows, compare_rows);
}
