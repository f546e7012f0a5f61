#include "tools/sscompare/changes.h"

#include "common/order.h"

#include <math.h>

#define ROUNDING 1e-12
#define NOISE_DEVIATIONS 2

/* Its texts are the matcher's. */
struct row_key {
    const char *call, *function, *file, *line_file;
    uint64_t line;
};

/* The source files that define the functions of one name. */
struct definitions {
    const char *file[SIDES];
    bool seen[SIDES], several, overloaded;
};

struct matcher {
    struct changes *changes;
    struct names names;
    struct map definition_index, row_index;
    ARRAY(struct definitions) definitions;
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

static void note_definition(struct matcher *matcher, int side, const struct function *function) {
    struct definitions *definitions = definitions_of(matcher, function->short_name);
    const char *file = base_of(matcher, function->file);
    definitions->several |= definitions->seen[side] && definitions->file[side] != file;
    definitions->overloaded |= function->name != function->short_name;
    definitions->seen[side] = true;
    definitions->file[side] = file;
}

/* Notes every function that is on a stack with some weight; for a metric by call, only the sites'.
 */
static void note_definitions(struct matcher *matcher, int side) {
    const struct metric *metric = matcher->changes->metrics[side];
    const row_list *stacks = &results_table(metric->results, "stacks")->rows;
    struct metric_tables tables = metric_tables_make(false);
    if (!metric->by_call)
        metric_tables_add(&tables, metric, stacks);
    rows_each (const struct row_keys, row, metric->by_call ? stacks : &tables.functions.rows)
        note_definition(matcher, side, row->site->function);
    metric_tables_free(&tables);
}

/* If one side lacks the names of an object, none of its functions could be matched, and each would
 * seem to exist on one side only. All of that object is then one row, whose place this returns.
 * Otherwise it returns NULL. */
static const struct place *whole_object(struct matcher *matcher, const char *path) {
    const struct changes *changes = matcher->changes;
    const char *name = base_of(matcher, path);
    if (!name || changes->same_run)
        return NULL;
    size_t known = matcher->objects.count;
    const struct place **place = INDEXED_ENTRY(&matcher->object_index, &matcher->objects, name);
    for (int side = 0; side < SIDES && matcher->objects.count > known; side++) {
        struct profile *profile = changes->metrics[side]->results->profile;
        if (symbols_lack_object(profile->symbols, name))
            *place = symbols_named(profile->symbols,
                                   names_take(&profile->names, memory_printf("[all of %s]", name)),
                                   path, NULL, 0);
    }
    return *place;
}

/* A source file may have been renamed, so its name counts only where it tells two functions apart.
 */
static size_t row_of(struct matcher *matcher, const char *call, const struct place *place) {
    place = whole_object(matcher, place->function->dso) ?: place;
    const struct function *function = place->function;
    struct row_key key = {
        .call = names_intern(&matcher->names, call),
        .function =
            names_intern(&matcher->names, definitions_of(matcher, function->short_name)->overloaded
                                              ? function->signature
                                              : function->short_name)};
    if (definitions_of(matcher, function->short_name)->several)
        key.file = base_of(matcher, function->file);
    if (matcher->changes->by != BY_FUNCTION) {
        key.line_file = place->file == function->file ? NULL : base_of(matcher, place->file);
        key.line = place->line | (uint64_t)place->number << 32;
    }
    bool added;
    size_t row = map_add(&matcher->row_index, &key, sizeof key, &added);
    if (added) {
        array_extend(&matcher->changes->rows, 1);
        array_extend(&matcher->charged, 1);
    }
    matcher->changes->rows.items[row].call = call;
    matcher->changes->rows.items[row].place = place;
    return row;
}

/* Recursion counts once. */
static void charge(struct matcher *matcher, int side, size_t row, double value) {
    if (matcher->charged.items[row] != matcher->stack)
        matcher->changes->rows.items[row].values[side] += value;
    matcher->charged.items[row] = matcher->stack;
}

static void add_side(struct matcher *matcher, int side) {
    struct changes *changes = matcher->changes;
    const struct metric *metric = changes->metrics[side];
    const struct stacks *stacks = &metric->results->profile->stacks;
    const struct stack_node *nodes = stacks->nodes.items;
    size_t *rows = memory_zeroed(stacks->nodes.count, sizeof *rows); /* each node's row + 1 */
    rows_each (const struct row_keys, row, &results_table(metric->results, "stacks")->rows) {
        double value = metric_weight(metric, row).value;
        const struct stack_node *last = &nodes[row->stack];
        if (!(value > 0))
            continue;
        matcher->stack++;
        changes->total.values[side] += value;
        const char *call = metric->by_call ? last->place->function->name : NULL;
        charge(matcher, side, row_of(matcher, call, row->site), value);
        for (uint32_t node = last->caller; changes->inclusive && node; node = nodes[node].caller) {
            if (!rows[node])
                rows[node] = row_of(matcher, NULL, nodes[node].place) + 1;
            charge(matcher, side, rows[node] - 1, value);
        }
    }
    free(rows);
}

/* A count of samples is taken to follow a Poisson distribution, whose variance is the count. */
static void estimate_noise(const struct changes *changes, struct change *change) {
    double variance = 0;
    for (int side = 0; side < SIDES; side++) {
        const struct metric *metric = changes->metrics[side];
        if (metric->sampled && metric->total.count)
            variance += change->values[side] * metric->total.value / (double)metric->total.count;
    }
    change->noise = NOISE_DEVIATIONS * sqrt(variance);
}

double change_amount(const struct change *change) {
    double amount = change->values[SIDE_B] - change->values[SIDE_A];
    return fabs(amount) > ROUNDING * change->values[SIDE_A] ? amount : 0;
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    return ORDER((float)fabs(change_amount(b)), (float)fabs(change_amount(a)))
               ?: ORDER((float)b->values[SIDE_B], (float)a->values[SIDE_B])
                  ?: place_compare(a->place, b->place) ?: names_compare(a->call, b->call);
}

void changes_find(struct changes *changes) {
    struct matcher matcher = {.changes = changes};
    for (int side = 0; side < SIDES; side++)
        note_definitions(&matcher, side);
    for (int side = 0; side < SIDES; side++)
        add_side(&matcher, side);
    estimate_noise(changes, &changes->total);
    array_each (row, &changes->rows)
        estimate_noise(changes, row);
    array_sort(&changes->rows, compare_changes);
    names_free(&matcher.names);
    map_free(&matcher.definition_index);
    map_free(&matcher.row_index);
    map_free(&matcher.object_index);
    array_free(&matcher.objects);
    array_free(&matcher.definitions);
    array_free(&matcher.charged);
}

void changes_free(struct changes *changes) {
    array_free(&changes->rows);
}
