#include "analysis/samples.h"

#include "analysis/order.h"

static void weight_add(struct weight *sum, struct weight weight) {
    sum->samples += weight.samples;
    sum->value += weight.value;
}

void samples_add(struct samples *samples, struct stacks *stacks, struct tally *tally) {
    double period = tally_period_value(tally);
    array_each (row, &tally->rows) {
        if (row->key.table != FORMAT_TABLE_SAMPLES)
            continue;
        uint32_t node = stacks_import(stacks, tally, row);
        if (node >= samples->by_node.count)
            array_extend(&samples->by_node, node + 1 - samples->by_node.count);
        struct weight weight = {row->values[FORMAT_SAMPLES_COUNT],
                                (double)row->values[FORMAT_SAMPLES_PERIODS] * period};
        weight_add(&samples->by_node.items[node], weight);
        weight_add(&samples->total, weight);
        if (row->key.words[1] != FORMAT_STACK_WHOLE)
            samples->incomplete += weight.samples;
    }
}

/* The sampled part of the stack tree, with links downwards. */
struct branch {
    struct weight below; /* its own weight included */
    uint32_t first_child, next_sibling;
    size_t call; /* the index of the call that leads here */
};

/* A function or call is charged a node's weight only where it first appears on the path. */
struct walk {
    struct samples *samples;
    const struct stack_node *nodes;
    struct branch *branches;
    uint32_t *function_depths;
    ARRAY(uint32_t) call_depths;
    struct map call_index, line_index, dso_index;
};

static struct branch *grow_branches(const struct samples *samples, const struct stack_node *nodes) {
    struct branch *branches = memory_zeroed(samples->by_node.count, sizeof *branches);
    for (uint32_t node = (uint32_t)samples->by_node.count; node-- > 1;) {
        struct branch *branch = &branches[node], *caller = &branches[nodes[node].caller];
        weight_add(&branch->below, samples->by_node.items[node]);
        if (!branch->below.samples && !(branch->below.value > 0))
            continue;
        weight_add(&caller->below, branch->below);
        branch->next_sibling = caller->first_child;
        caller->first_child = node;
    }
    return branches;
}

static void charge_own(struct walk *walk, const struct place *place, struct weight own) {
    struct samples *samples = walk->samples;
    const char *dso = place->function->dso;
    bool added;
    weight_add(&samples->functions.items[place->function->id].exclusive, own);
    size_t index = map_add(&walk->line_index, &place->id, sizeof place->id, &added);
    if (added)
        array_push(&samples->lines, {.place = place});
    weight_add(&samples->lines.items[index].weight, own);
    index = map_add(&walk->dso_index, &dso, sizeof dso, &added);
    if (added)
        array_push(&samples->dsos, {.path = dso});
    weight_add(&samples->dsos.items[index].weight, own);
}

static void enter(struct walk *walk, uint32_t node) {
    struct samples *samples = walk->samples;
    struct branch *branch = &walk->branches[node];
    const struct function *function = walk->nodes[node].place->function;
    struct function_weight *row = &samples->functions.items[function->id];
    row->function = function;
    if (!walk->function_depths[function->id]++)
        weight_add(&row->inclusive, branch->below);
    struct weight own = samples->by_node.items[node];
    if (own.samples || own.value > 0)
        charge_own(walk, walk->nodes[node].place, own);

    if (!walk->nodes[node].caller)
        return;
    const struct function *caller = walk->nodes[walk->nodes[node].caller].place->function;
    uint32_t key[] = {caller->id, function->id};
    bool added;
    branch->call = map_add(&walk->call_index, key, sizeof key, &added);
    if (added) {
        array_push(&samples->calls, {.caller = caller, .callee = function});
        array_extend(&walk->call_depths, 1);
    }
    if (!walk->call_depths.items[branch->call]++)
        weight_add(&samples->calls.items[branch->call].weight, branch->below);
}

static void leave(struct walk *walk, uint32_t node) {
    walk->function_depths[walk->nodes[node].place->function->id]--;
    if (walk->nodes[node].caller)
        walk->call_depths.items[walk->branches[node].call]--;
}

/* Depth first and without recursion, because a file decides how deep the tree is. */
static void walk_tree(struct walk *walk) {
    uint32_t node = walk->branches[0].first_child;
    while (node) {
        enter(walk, node);
        uint32_t next = walk->branches[node].first_child;
        for (; !next && node; node = walk->nodes[node].caller) {
            leave(walk, node);
            next = walk->branches[node].next_sibling;
        }
        node = next;
    }
}

/* Sums of equal counts can differ in their last bits, which must not decide an order. */
static int heavier_first(struct weight a, struct weight b) {
    return ORDER((float)b.value, (float)a.value);
}

static int compare_exclusive(const void *left, const void *right) {
    const struct function_weight *a = left, *b = right;
    return heavier_first(a->exclusive, b->exclusive) ?: samples_compare_inclusive(a, b);
}

int samples_compare_inclusive(const void *left, const void *right) {
    const struct function_weight *a = left, *b = right;
    return heavier_first(a->inclusive, b->inclusive)
               ?: heavier_first(b->exclusive, a->exclusive)
                  ?: function_compare(a->function, b->function);
}

static int compare_lines(const void *left, const void *right) {
    const struct line_weight *a = left, *b = right;
    return heavier_first(a->weight, b->weight) ?: place_compare(a->place, b->place);
}

static int compare_calls(const void *left, const void *right) {
    const struct call_weight *a = left, *b = right;
    return heavier_first(a->weight, b->weight)
               ?: function_compare(a->caller, b->caller) ?: function_compare(a->callee, b->callee);
}

static int compare_dsos(const void *left, const void *right) {
    const struct dso_weight *a = left, *b = right;
    return heavier_first(a->weight, b->weight) ?: names_compare(a->path, b->path);
}

void samples_finish(struct samples *samples, const struct stacks *stacks) {
    size_t functions = symbols_function_count(stacks->symbols);
    struct walk walk = {.samples = samples,
                        .nodes = stacks->nodes.items,
                        .branches = grow_branches(samples, stacks->nodes.items),
                        .function_depths = memory_zeroed(functions, sizeof(uint32_t))};
    array_extend(&samples->functions, functions);
    walk_tree(&walk);
    free(walk.branches);
    free(walk.function_depths);
    array_free(&walk.call_depths);
    map_free(&walk.call_index);
    map_free(&walk.line_index);
    map_free(&walk.dso_index);

    array_keep(&samples->functions, row, row->function);
    array_sort(&samples->functions, compare_exclusive);
    array_sort(&samples->lines, compare_lines);
    array_sort(&samples->calls, compare_calls);
    array_sort(&samples->dsos, compare_dsos);
}

bool samples_are_seconds(const struct samples *samples) {
    return names_compare(samples->unit, "seconds") == 0;
}

void samples_free(struct samples *samples) {
    array_free(&samples->by_node);
    array_free(&samples->functions);
    array_free(&samples->lines);
    array_free(&samples->calls);
    array_free(&samples->dsos);
}
