#include "tools/sscompare/comparison.h"

#include "analysis/layout/show.h"

static const struct profile *first_of(const struct comparison *comparison, int side) {
    return &comparison->runs[side].items[0]->profile;
}

/* Only runs that agree in this text are repeats of one another. */
static const char *describe(const struct run *run) {
    size_t ranks = 0;
    array_each (process, &run->profile.processes)
        ranks += (*process)->rank >= 0;
    return scratch_printf("%s under %s%s", run_leader(run)->program, run_leader(run)->experiments,
                          ranks ? scratch_printf(" on %zu rank%s", ranks, show_plural(ranks)) : "");
}

static bool is_repeat(const struct run *run, const struct run *model) {
    const metric_list *metrics = &run->profile.metrics;
    array_each (metric, &model->profile.metrics) {
        const struct metric *own = metrics_find(metrics, (*metric)->name);
        if (!own || strcmp(own->unit, (*metric)->unit) != 0)
            return false;
    }
    return metrics->count == model->profile.metrics.count &&
           strcmp(describe(run), describe(model)) == 0;
}

static bool load_side(struct comparison *comparison, int side, struct error *error) {
    run_list *runs = &comparison->runs[side], others = {0};
    if (!operands_load(comparison->plan, side, plan_side_name(side), runs, &comparison->warnings,
                       error))
        return false;
    const struct run *newest = runs->items[0];
    array_each (run, runs)
        newest = (*run)->profile.started_ns > newest->profile.started_ns ? *run : newest;
    array_each (run, runs) {
        if (is_repeat(*run, newest))
            continue;
        warnings_add(&comparison->warnings,
                     "%s: a run of %s is left out, as it is no repeat of the newest, %s",
                     plan_side_name(side), describe(*run), describe(newest));
        array_push(&others, *run);
        *run = NULL;
    }
    array_keep(runs, run, *run);
    operands_free(&others);
    return true;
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
    changes->matching = (struct matching){.by = by_function  ? BY_FUNCTION
                                                : a->by_call ? BY_SITE
                                                             : BY_LINE,
                                          .inclusive = plan->inclusive && !a->by_call,
                                          .same_run = plan_has_same_runs(plan)};
    for (int side = 0; side < SIDES; side++) {
        changes->runs[side] = comparison->runs[side].count;
        array_each (run, &comparison->runs[side])
            array_push(&changes->matching.metrics, metrics_find(&(*run)->profile.metrics, a->name));
    }
    changes_find(changes);
}

static bool add_lists(struct comparison *comparison, struct error *error) {
    const struct plan *plan = comparison->plan;
    const metric_list *all[SIDES] = {&first_of(comparison, SIDE_A)->metrics,
                                     &first_of(comparison, SIDE_B)->metrics};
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
    const struct profile *a = first_of(comparison, SIDE_A), *b = first_of(comparison, SIDE_B);
    array_each (path, &plan->programs)
        if (!operands_use_program(&comparison->runs[SIDE_A], *path) &&
            !operands_use_program(&comparison->runs[SIDE_B], *path))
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
        operands_free(&comparison->runs[side]);
}

struct change comparison_of(const struct comparison *comparison,
                            double (*figure)(const struct run *run)) {
    ARRAY(double) values = {0};
    size_t runs[SIDES];
    for (int side = 0; side < SIDES; side++) {
        runs[side] = comparison->runs[side].count;
        for (size_t i = 0; i < runs[side]; i++)
            array_push(&values, figure(comparison->runs[side].items[i]));
    }
    struct change change = change_of(values.items, runs);
    array_free(&values);
    return change;
}
