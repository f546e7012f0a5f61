#include "analysis/diagnostics/efficiency.h"

#include "common/json.h"
#include "common/scratch.h"

#include <math.h>

/* Run times count as unequal below this ratio. */
#define EQUAL_RATIO 0.95

struct efficiency efficiency_of(const struct spread *useful, const struct spread *running) {
    return (struct efficiency){useful->max > 0 ? useful->mean / useful->max : NAN,
                               running->max > 0 ? useful->max / running->max : NAN,
                               running->max > 0 ? useful->mean / running->max : NAN, NAN, NAN};
}

bool efficiency_is_partial(const struct time_row *ranks) {
    return ranks->compared &&
           (ranks->skipped || ranks->shared_seconds < EQUAL_RATIO * ranks->running.max);
}

bool efficiency_extra_is_waiting(const struct time_row *ranks) {
    const struct spread *work = &ranks->outside_mpi;
    return !ranks->cut && !ranks->skipped && EQUAL_RATIO * work->max <= ranks->shared_seconds &&
           work->mean / work->max > ranks->useful_sum / (double)ranks->compared / ranks->useful_max;
}

struct efficiency efficiency_of_ranks(const struct time_row *ranks) {
    if (!efficiency_is_partial(ranks))
        return efficiency_of(&ranks->outside_mpi, &ranks->running);
    if (ranks->compared < 2)
        return (struct efficiency){NAN, NAN, NAN, NAN, NAN};
    if (efficiency_extra_is_waiting(ranks))
        return efficiency_of(
            &ranks->outside_mpi,
            &(struct spread){.max = fmax(ranks->shared_seconds, ranks->outside_mpi.max)});
    struct spread useful = {.mean = ranks->useful_sum / (double)ranks->compared,
                            .max = ranks->useful_max};
    return efficiency_of(&useful, &(struct spread){.max = 1});
}

/* The time between polls counts as useful, but an ideal network removes it. So the ideal run can be
 * shorter than the longest useful time. */
void efficiency_split(struct efficiency *efficiency, double ideal) {
    if (isnan(ideal) || !(efficiency->communication > 0))
        return;
    efficiency->transfer = fmin(fmax(ideal, efficiency->communication), 1);
    efficiency->serialisation = efficiency->communication / efficiency->transfer;
}

const char *efficiency_sentence(const struct efficiency *efficiency) {
    if (isnan(efficiency->load_balance) || isnan(efficiency->parallel))
        return NULL;
    return scratch_printf(
        "Parallel efficiency is %.1f%%: load balance %.1f%% times communication efficiency %.1f%%.",
        100 * efficiency->parallel, 100 * efficiency->load_balance,
        100 * efficiency->communication);
}

void efficiency_json(struct json *json, const struct efficiency *efficiency) {
    json_object(json, "efficiency");
    json_real(json, "load_balance", efficiency->load_balance);
    json_real(json, "communication", efficiency->communication);
    json_real(json, "parallel", efficiency->parallel);
    json_real(json, "serialisation", efficiency->serialisation);
    json_real(json, "transfer", efficiency->transfer);
    json_end(json);
}
