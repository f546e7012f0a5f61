#include "tools/sscompare/comparison.h"

#include "prof/render/pick.h"

#include <glob.h>
#include <unistd.h>

static bool load_side(struct comparison *comparison, int side, struct error *error) {
    const char *run = comparison->plan->sides[side].run;
    struct profile *profile = &comparison->profiles[side];
    glob_t found = {0};
    bool pattern = access(run, F_OK) != 0 && glob(run, 0, NULL, &found) == 0;
    const char *const *files = pattern ? (const char *const *)found.gl_pathv : &run;
    bool ok = profile_load(profile, files, pattern ? found.gl_pathc : 1,
                           &comparison->plan->options[side], error);
    for (size_t i = 0; i < warnings_count(&profile->warnings); i++) {
        char *text = warnings_text(&profile->warnings, i);
        warnings_add(&comparison->warnings, "%s: %s", plan_side_name(side), text);
        free(text);
    }
    if (ok && profile->inputs.executables.count == (pattern ? found.gl_pathc : 1))
        ok = error_set(error, "%s is a program; name the experiment files of its run", run);
    globfree(&found);
    return ok || error_wrap(error, "%s", plan_side_name(side));
}

static bool is_wanted(const struct plan *plan, const struct measure *measure) {
    if (plan->metrics.count)
        return pick_holds(&plan->metrics, measure->name) || pick_holds(&plan->metrics, "all");
    return measure->primary && (plan->by != BY_SITE || !measure->metric);
}

static void add_list(struct comparison *comparison, const struct measure *a,
                     const struct measure *b) {
    const struct plan *plan = comparison->plan;
    if (strcmp(a->unit, b->unit) != 0) {
        warnings_add(&comparison->warnings, "%s: A has %s and B has %s, which are not compared",
                     a->name, a->unit, b->unit);
        return;
    }
    if (a->metric && strcmp(a->metric->experiment, b->metric->experiment) != 0)
        warnings_add(&comparison->warnings, "A was sampled by %s and B by %s",
                     a->metric->experiment, b->metric->experiment);
    if (a->metric && plan->inclusive && (a->metric->stackless || b->metric->stackless))
        warnings_add(&comparison->warnings,
                     "%s keeps no call stacks, so -inclusive adds inlined calls only",
                     (a->metric->stackless ? a : b)->metric->experiment);
    bool by_function = plan->by == BY_FUNCTION || (plan->by == BY_DEFAULT && a->metric);
    struct changes *changes = array_extend(&comparison->lists, 1);
    *changes = (struct changes){.measures = {*a, *b},
                                .by = by_function ? BY_FUNCTION
                                      : a->metric ? BY_LINE
                                                  : BY_SITE,
                                .inclusive = plan->inclusive && a->metric};
    changes_find(changes, comparison->profiles);
}

static bool refuse(const measure_list all[SIDES], const char *problem, struct error *error) {
    char *a = measures_names(&all[SIDE_A]), *b = measures_names(&all[SIDE_B]);
    error_set(error, "%s; A has: %s; B has: %s", problem, a, b);
    free(a);
    free(b);
    return false;
}

static bool add_lists(struct comparison *comparison, const measure_list all[SIDES],
                      struct error *error) {
    const struct plan *plan = comparison->plan;
    array_each (name, &plan->metrics) {
        if (strcmp(*name, "all") != 0 &&
            !(measures_find(&all[SIDE_A], *name) && measures_find(&all[SIDE_B], *name))) {
            refuse(all, "the runs do not both have it", error);
            return error_wrap(error, "-metric %s", *name);
        }
    }
    for (int side = 0; side < SIDES; side++) {
        array_each (measure, &all[side]) {
            const struct measure *other = measures_find(&all[!side], measure->name);
            if (is_wanted(plan, measure) && other && side == SIDE_A)
                add_list(comparison, measure, other);
            if (is_wanted(plan, measure) && !other)
                warnings_add(&comparison->warnings, "only %s has %s, which is left out",
                             plan_side_name(side), measure->name);
        }
    }
    return comparison->lists.count ||
           refuse(all,
                  plan->by == BY_SITE ? "-by site needs an MPI experiment in both runs"
                                      : "the runs have no metric in common",
                  error);
}

bool comparison_make(struct comparison *comparison, const struct plan *plan, struct error *error) {
    *comparison = (struct comparison){.plan = plan};
    if (!load_side(comparison, SIDE_A, error) || !load_side(comparison, SIDE_B, error))
        return false;
    const struct profile *a = &comparison->profiles[SIDE_A], *b = &comparison->profiles[SIDE_B];
    if (a->processes.count != b->processes.count)
        warnings_add(&comparison->warnings,
                     "the figures are sums over the processes: %zu in A, but %zu in B",
                     a->processes.count, b->processes.count);
    measure_list all[SIDES] = {measures_of(a), measures_of(b)};
    bool ok = add_lists(comparison, all, error);
    for (int side = 0; side < SIDES; side++)
        array_free(&all[side]);
    return ok;
}

void comparison_free(struct comparison *comparison) {
    array_each (changes, &comparison->lists)
        changes_free(changes);
    array_free(&comparison->lists);
    warnings_free(&comparison->warnings);
    for (int side = 0; side < SIDES; side++)
        profile_free(&comparison->profiles[side]);
}
