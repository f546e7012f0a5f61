#include "tools/sscompare/comparison.h"

#include "analysis/load.h"
#include "common/scratch.h"

#include <glob.h>
#include <unistd.h>

static bool load_side(struct comparison *comparison, int side, struct error *error) {
    const char *run = comparison->plan->sides[side].run;
    struct profile *profile = &comparison->profiles[side];
    glob_t found = {0};
    bool pattern = access(run, F_OK) != 0 && glob(run, 0, NULL, &found) == 0;
    word_array operands = {0};
    array_each (program, &comparison->plan->programs)
        array_push(&operands, *program);
    for (size_t i = 0; i < (pattern ? found.gl_pathc : 1); i++)
        array_push(&operands, pattern ? found.gl_pathv[i] : run);
    bool ok = profile_load(profile, operands.items, operands.count,
                           &comparison->plan->options[side], error);
    for (size_t i = 0; i < warnings_count(&profile->warnings); i++)
        warnings_add(&comparison->warnings, "%s: %s", plan_side_name(side),
                     scratch_keep(warnings_text(&profile->warnings, i)));
    if (ok && profile->inputs.executables.count == operands.count)
        ok = error_set(error, "%s is a program; name the experiment files of its run", run);
    array_free(&operands);
    globfree(&found);
    return ok || error_wrap(error, "%s", plan_side_name(side));
}

static void add_list(struct comparison *comparison, const struct metric *a,
                     const struct metric *b) {
    const struct plan *plan = comparison->plan;
    if (strcmp(a->unit, b->unit) != 0) {
        warnings_add(&comparison->warnings, "%s: A has %s and B has %s, which are not compared",
                     a->name, a->unit, b->unit);
        return;
    }
    if (strcmp(a->experiment, b->experiment) != 0)
        warnings_add(&comparison->warnings, "A was sampled by %s and B by %s", a->experiment,
                     b->experiment);
    if (plan->inclusive && (a->stackless || b->stackless))
        warnings_add(&comparison->warnings,
                     "%s keeps no call stacks, so -inclusive adds inlined calls only",
                     (a->stackless ? a : b)->experiment);
    bool by_function = plan->by == BY_FUNCTION || (plan->by == BY_DEFAULT && !a->by_call);
    struct changes *changes = array_extend(&comparison->lists, 1);
    *changes =
        (struct changes){.metrics = {a, b},
                         .by = by_function  ? BY_FUNCTION
                               : a->by_call ? BY_SITE
                                            : BY_LINE,
                         .inclusive = plan->inclusive && !a->by_call,
                         .same_run = strcmp(plan->sides[SIDE_A].run, plan->sides[SIDE_B].run) == 0};
    changes_find(changes);
}

static bool add_lists(struct comparison *comparison, struct error *error) {
    const struct plan *plan = comparison->plan;
    const metric_list *all[SIDES] = {&comparison->profiles[SIDE_A].metrics,
                                     &comparison->profiles[SIDE_B].metrics};
    const char *choices = scratch_printf("A has: %s; B has: %s", metrics_names(all[SIDE_A]),
                                         metrics_names(all[SIDE_B]));
    array_each (name, &plan->filter.metrics)
        if (strcmp(*name, "all") != 0 &&
            !(metrics_find(all[SIDE_A], *name) && metrics_find(all[SIDE_B], *name)))
            return error_set(error, "-metric %s: the runs do not both have it; %s", *name, choices);
    for (int side = 0; side < SIDES; side++) {
        array_each (item, all[side]) {
            const struct metric *metric = *item, *other = metrics_find(all[!side], metric->name);
            if (!filter_keeps_metric(&plan->filter, metric->name,
                                     metric->primary && (plan->by != BY_SITE || metric->by_call)))
                continue;
            if (!other)
                warnings_add(&comparison->warnings, "only %s has %s, which is left out",
                             plan_side_name(side), metric->name);
            else if (side == SIDE_A)
                add_list(comparison, metric, other);
        }
    }
    return comparison->lists.count ||
           error_set(error, "%s; %s",
                     plan->by == BY_SITE ? "-by site needs an MPI experiment in both runs"
                                         : "the runs have no metric in common",
                     choices);
}

bool comparison_make(struct comparison *comparison, const struct plan *plan, struct error *error) {
    *comparison = (struct comparison){.plan = plan};
    if (!plan_has_two_sides(plan))
        return error_set(error, "%s is a program; name the experiment files of two runs",
                         plan->programs.items[0]);
    if (!load_side(comparison, SIDE_A, error) || !load_side(comparison, SIDE_B, error))
        return false;
    const struct profile *a = &comparison->profiles[SIDE_A], *b = &comparison->profiles[SIDE_B];
    array_each (path, &plan->programs)
        if (!symbols_use_offer(a->symbols, *path) && !symbols_use_offer(b->symbols, *path))
            symbols_refuse_offer(&comparison->warnings, *path);
    if (a->processes.count != b->processes.count)
        warnings_add(&comparison->warnings,
                     "the figures are sums over the processes: %zu in A, but %zu in B",
                     a->processes.count, b->processes.count);
    return add_lists(comparison, error);
}

void comparison_free(struct comparison *comparison) {
    array_each (changes, &comparison->lists)
        changes_free(changes);
    array_free(&comparison->lists);
    warnings_free(&comparison->warnings);
    for (int side = 0; side < SIDES; side++)
        profile_free(&comparison->profiles[side]);
}
