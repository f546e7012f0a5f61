#include "analysis/diagnostics/efficiency.h"

#include "common/json.h"
#include "common/scratch.h"

#include <math.h>

struct efficiency efficiency_of(const struct spread *useful, const struct spread *running) {
    return (struct efficiency){useful->max > 0 ? useful->mean / useful->max : NAN,
                               running->max > 0 ? useful->max / running->max : NAN,
                               running->max > 0 ? useful->mean / running->max : NAN};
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
    json_end(json);
}
