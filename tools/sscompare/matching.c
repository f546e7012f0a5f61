#include "tools/sscompare/matching.h"

#include "tools/sscompare/regions.h"

/* Its texts are the matcher's. */
struct row_key {
    const char *call, *function, *file, *line_file;
    uint64_t line, activity, displaced;
};

/* The source files that define the functions of one name. */
struct definitions {
    const char *file;
    size_t run; /* the last that had such a function, from 1 */
    bool several, overloaded;
};

struct matcher {
    struct matching *matching;
    struct names names;
    struct map definition_index, row_index;
    ARRAY(struct definitions) definitions;
    struct regions regions;
    struct map object_index;
    ARRAY(const struct place *) objects; /* see whole_object() */
    ARRAY(size_t) charged;               /* for each row, the last stack that it was charged */
    size_t stack;
};

static const char *base_of(struct matcher *matcher, const char *path) {
    return path ? names_intern(&matcher->names, names_base(path)) : NULL;
}

static struct definitions *definitions_of(struct matcher *matcher, const char *name) {
    return array_entry(&matcher->definitions,
                       map_add(&matcher->definition_index, name, strlen(name), NULL));
}

static void note_definition(struct matcher *matcher, size_t run, const struct function *function) {
    struct definitions *definitions = definitions_of(matcher, function->short_name);
    const char *file = base_of(matcher, function->file);
    definitions->several |= definitions->run == run + 1 && definitions->file != file;
    definitions->overloaded |= function->name != function->short_name;
    definitions->run = run + 1;
    definitions->file = file;
    const struct profile *profile = matcher->matching->metrics.items[run]->results->profile;
    regions_add(&matcher->regions, run, profile->symbols, function);
}

/* Notes every function that is on a stack with some weight; for a metric by call, only the sites'.
 */
static void note_definitions(struct matcher *matcher, size_t run) {
    const struct metric *metric = matcher->matching->metrics.items[run];
    const row_list *stacks = &results_table(metric->results, "stacks")->rows;
    struct metric_tables tables = metric_tables_make(false);
    if (!metric->by_call)
        metric_tables_add(&tables, metric, stacks);
    rows_each (const struct row_keys, row, metric->by_call ? stacks : &tables.functions.rows)
        note_definition(matcher, run, row->site->function);
    metric_tables_free(&tables);
}

/* If one run lacks the names of an object, none of its functions could be matched, and each would
 * seem to exist in that run only. All of that object is then one row, whose place this returns.
 * Otherwise it returns NULL. */
static const struct place *whole_object(struct matcher *matcher, const char *path) {
    const char *name = base_of(matcher, path);
    if (!name || matcher->matching->same_run)
        return NULL;
    size_t known = matcher->objects.count;
    const struct place **place = INDEXED_ENTRY(&matcher->object_index, &matcher->objects, name);
    if (matcher->objects.count == known)
        return *place;
    array_each (metric, &matcher->matching->metrics) {
        struct profile *profile = *metric ? (*metric)->results->profile : NULL;
        if (profile && symbols_lack_object(profile->symbols, name))
            *place = symbols_named(profile->symbols,
                                   names_take(&profile->names, memory_printf("[all of %s]", name)),
                                   path, NULL, 0);
    }
    return *place;
}

/* A source file may have been renamed, so its name counts only where it tells two functions apart.
 */
static size_t row_of(struct matcher *matcher, const char *call, const struct place *place,
                     enum activity activity) {
    struct matching *matching = matcher->matching;
    place = whole_object(matcher, place->function->dso) ?: place;
    const struct region *region = regions_find(&matcher->regions, place->function);
    const struct function *function = region && region->twin ? region->twin : place->function;
    struct row_key key = {
        .call = names_intern(&matcher->names, call),
        .function =
            names_intern(&matcher->names, definitions_of(matcher, function->short_name)->overloaded
                                              ? function->signature
                                              : function->short_name),
        .activity = activity,
        .displaced = region && region->displaced};
    if (definitions_of(matcher, function->short_name)->several)
        key.file = base_of(matcher, function->file);
    if (matching->by != BY_FUNCTION) {
        key.line_file = place->file == place->function->file ? NULL : base_of(matcher, place->file);
        key.line = place->line | (uint64_t)place->number << 32;
    }
    bool added;
    size_t row = map_add(&matcher->row_index, &key, sizeof key, &added);
    if (added) {
        double *values = memory_zeroed(3 * matching->metrics.count, sizeof *values);
        array_push(&matching->rows,
                   {call, place, activity, values, //
                    values + matching->metrics.count, values + 2 * matching->metrics.count});
        array_extend(&matcher->charged, 1);
    }
    matching->rows.items[row].place = place;
    return row;
}

/* Recursion counts once. */
static void charge(struct matcher *matcher, size_t run, size_t row, double value, double variance) {
    if (matcher->charged.items[row] == matcher->stack)
        return;
    matcher->matching->rows.items[row].values[run] += value;
    matcher->matching->rows.items[row].variances[run] += variance;
    matcher->charged.items[row] = matcher->stack;
}

static void add_stacks(struct matcher *matcher, size_t run) {
    struct matching *matching = matcher->matching;
    const struct metric *metric = matching->metrics.items[run];
    const struct profile *profile = metric->results->profile;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    size_t *rows = memory_zeroed(profile->stacks.nodes.count, sizeof *rows); /* each one's + 1 */
    rows_each (const struct row_keys, row, &results_table(metric->results, "stacks")->rows) {
        double value = metric_weight(metric, row).value;
        const struct stack_node *last = &nodes[row->stack];
        const struct place *place = row->site;
        enum activity activity = metric->sampled && profile->options.fold_mpi
                                     ? waiting_classify(metric, (uint32_t)row->stack, &place)
                                     : ACTIVITY_WORK;
        const char *call = metric->by_call ? last->place->function->name : NULL;
        if (!(value > 0) || (matching->calls && !call && activity != ACTIVITY_MPI))
            continue;
        if (matching->calls && !call) {
            call = place->function->name;
            place = nodes[last->caller].place ?: place;
            activity = ACTIVITY_WORK;
        }
        matcher->stack++;
        double variance = metric->variance ? cell_number(row, metric->variance_column) : 0;
        matching->totals[run] += value;
        matching->variances[run] += variance;
        charge(matcher, run, row_of(matcher, call, place, activity), value, variance);
        if (activity != ACTIVITY_WORK)
            continue;
        matching->work[run] += value;
        for (uint32_t node = last->caller; matching->inclusive && node; node = nodes[node].caller) {
            if (!rows[node])
                rows[node] = row_of(matcher, NULL, nodes[node].place, ACTIVITY_WORK) + 1;
            charge(matcher, run, rows[node] - 1, value, variance);
        }
    }
    free(rows);
}

/* A function of the C library may have been sampled partly while a thread waited. Its row has less
 * than its threads then. */
static void add_peaks(struct matcher *matcher, size_t run) {
    struct matching *matching = matcher->matching;
    const struct metric *metric = matching->metrics.items[run];
    const struct table *table = results_table(metric->results, "thread_functions");
    if (!table || matching->by != BY_FUNCTION || matching->inclusive || matching->calls)
        return;
    rows_each (const struct row_keys, own, &table->rows) {
        size_t index = row_of(matcher, NULL, own->site, ACTIVITY_WORK);
        struct matched_row *row = &matching->rows.items[index];
        row->peaks[run] =
            fmax(row->peaks[run], fmin(metric_weight(metric, own).value, row->values[run]));
    }
}

void matching_fill(struct matching *matching) {
    struct matcher matcher = {.matching = matching};
    size_t runs = matching->metrics.count;
    matching->totals = memory_zeroed(runs, sizeof *matching->totals);
    matching->variances = memory_zeroed(runs, sizeof *matching->variances);
    matching->work = memory_zeroed(runs, sizeof *matching->work);
    for (size_t run = 0; run < runs; run++)
        if (matching->metrics.items[run])
            note_definitions(&matcher, run);
    regions_pair(&matcher.regions);
    for (size_t run = 0; run < runs; run++) {
        if (matching->metrics.items[run]) {
            add_stacks(&matcher, run);
            add_peaks(&matcher, run);
        }
    }
    regions_free(&matcher.regions);
    names_free(&matcher.names);
    map_free(&matcher.definition_index);
    map_free(&matcher.row_index);
    map_free(&matcher.object_index);
    array_free(&matcher.objects);
    array_free(&matcher.definitions);
    array_free(&matcher.charged);
}

void matching_free(struct matching *matching) {
    array_each (row, &matching->rows)
        free(row->values);
    array_free(&matching->rows);
    array_free(&matching->metrics);
    free(matching->totals);
    free(matching->work);
    free(matching->variances);
}
