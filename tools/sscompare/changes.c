#include "tools/sscompare/changes.h"

#include "analysis/layout/json_cells.h"
#include "common/order.h"

#include <math.h>

#define ROUNDING 1e-12
#define NOISE_DEVIATIONS 2

/* The 95% quantile of Student's t distribution. Beyond the table, the formula is within 1%. */
static double student(size_t freedom) {
    static const double first[] = {6.314, 2.920, 2.353, 2.132, 2.015};
    return freedom <= sizeof first / sizeof *first ? first[freedom - 1]
                                                   : 1.645 + 1.53 / ((double)freedom - 0.9);
}

/* The noise is the growth of the mean that chance exceeds once in twenty times. The sides share one
 * variance, so that the repeats of either are enough to tell it. */
struct change change_of(const double *values, const size_t runs[SIDES]) {
    struct change change = {0};
    double squares = 0, weight = 0;
    for (int side = 0; side < SIDES; values += runs[side++]) {
        double sum = 0;
        for (size_t i = 0; i < runs[side]; i++)
            sum += values[i];
        change.values[side] = sum / (double)runs[side];
        for (size_t i = 0; i < runs[side]; i++)
            squares += pow(values[i] - change.values[side], 2);
        weight += 1 / (double)runs[side];
    }
    size_t freedom = runs[SIDE_A] + runs[SIDE_B] - SIDES;
    if (freedom && sqrt(squares) > ROUNDING * change.values[SIDE_A])
        change.noise = student(freedom) * sqrt(squares / (double)freedom * weight);
    return change;
}

/* Without repeats, a count of samples is taken to follow a Poisson distribution, whose variance is
 * the count. Repeats include that noise, but may agree by chance: they cannot tell one sample.
 * For the same reason, the `variances` of each run's estimate count even with repeats. They may be
 * NULL. */
static struct change compare(const struct changes *changes, const double *values,
                             const double *variances) {
    struct change change = change_of(values, changes->runs);
    const struct metric *const *metrics = changes->matching.metrics.items;
    double variance = 0;
    for (int side = 0; side < SIDES; metrics += changes->runs[side++]) {
        struct weight total = (*metrics)->total;
        double sample = (*metrics)->sampled && total.count ? total.value / (double)total.count : 0;
        variance += change.values[side] * sample;
        change.noise = fmax(change.noise, sample);
    }
    if (!changes_have_repeats(changes->runs))
        change.noise = NOISE_DEVIATIONS * sqrt(variance);
    double of_means = 0;
    for (int side = 0; variances && side < SIDES; side++)
        for (size_t i = 0; i < changes->runs[side]; i++)
            of_means += *variances++ / pow((double)changes->runs[side], 2);
    change.noise = fmax(change.noise, NOISE_DEVIATIONS * sqrt(of_means));
    return change;
}

double change_amount(const struct change *change) {
    double amount = change->values[SIDE_B] - change->values[SIDE_A];
    return fabs(amount) > ROUNDING * change->values[SIDE_A] ? amount : 0;
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    return ORDER(a->waiting, b->waiting)
               ?: ORDER((float)fabs(change_amount(b)), (float)fabs(change_amount(a)))
                  ?: ORDER((float)b->values[SIDE_B], (float)a->values[SIDE_B])
                     ?: place_compare(a->place, b->place) ?: names_compare(a->call, b->call);
}

void changes_find(struct changes *changes) {
    struct matching *matching = &changes->matching;
    size_t runs = matching->metrics.count;
    matching_fill(matching);
    changes->metric = matching->metrics.items[runs - 1];
    changes->total = compare(changes, matching->totals, matching->variances);
    changes->work = compare(changes, matching->work, matching->variances);
    double *waiting = memory_zeroed(runs, sizeof *waiting);
    array_each (row, &matching->rows) {
        struct change change = compare(changes, row->values, row->variances);
        change.call = row->call;
        change.place = row->place;
        change.waiting = row->activity != ACTIVITY_WORK;
        array_push(&changes->rows, change);
        for (size_t run = 0; change.waiting && run < runs; run++)
            waiting[run] += row->values[run];
    }
    changes->waiting = compare(changes, waiting, NULL);
    free(waiting);
    array_sort(&changes->rows, compare_changes);
}

void changes_free(struct changes *changes) {
    matching_free(&changes->matching);
    array_free(&changes->rows);
}

void change_json(struct json *json, const struct change *change) {
    json_real(json, "a", change->values[SIDE_A]);
    json_real(json, "b", change->values[SIDE_B]);
    json_real(json, "change", change_amount(change));
    json_real(json, "noise", change->noise > 0 ? change->noise : NAN);
}

void changes_row_json(struct json *json, const struct changes *changes, const struct change *row) {
    json_object(json, NULL);
    json_text(json, "call", row->call);
    if (changes->matching.by == BY_FUNCTION)
        json_function(json, row->place->function);
    else
        json_place(json, row->place);
    json_bool(json, "waiting", row->waiting);
    change_json(json, row);
    json_end(json);
}
