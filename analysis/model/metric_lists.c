/* From a metric's weights by stack to those by function, line, call and object. */
#include "analysis/model/metric.h"
#include "common/order.h"

/* The weighted part of the stack tree, with links downwards. */
struct branch {
    struct weight below; /* its own weight included */
    uint32_t first_child, next_sibling;
    size_t call; /* the index of the call that leads here */
};

/* A function or call is charged a node's weight only where it first appears on the path. */
struct walk {
    struct metric *metric;
    const struct stack_node *nodes;
    struct branch *branches;
    uint32_t *function_depths;
    ARRAY(uint32_t) call_depths;
    struct map call_index, line_index, dso_index;
};

static struct branch *grow_branches(const struct metric *metric, const struct stack_node *nodes) {
    struct branch *branches = memory_zeroed(metric->by_node.count, sizeof *branches);
    for (uint32_t node = (uint32_t)metric->by_node.count; node-- > 1;) {
        struct branch *branch = &branches[node], *caller = &branches[nodes[node].caller];
        weight_add(&branch->below, metric->by_node.items[node]);
        if (weight_is_empty(branch->below))
            continue;
        weight_add(&caller->below, branch->below);
        branch->next_sibling = caller->first_child;
        caller->first_child = node;
    }
    return branches;
}

static void charge_own(struct walk *walk, const struct place *place, struct weight own) {
    struct metric *metric = walk->metric;
    const char *dso = place->function->dso;
    bool added;
    weight_add(&metric->functions.items[place->function->id].exclusive, own);
    size_t index = map_add(&walk->line_index, &place->id, sizeof place->id, &added);
    if (added)
        array_push(&metric->lines, {.place = place});
    weight_add(&metric->lines.items[index].weight, own);
    index = map_add(&walk->dso_index, &dso, sizeof dso, &added);
    if (added)
        array_push(&metric->dsos, {.path = dso});
    weight_add(&metric->dsos.items[index].weight, own);
}

static void enter(struct walk *walk, uint32_t node) {
    struct metric *metric = walk->metric;
    struct branch *branch = &walk->branches[node];
    const struct function *function = walk->nodes[node].place->function;
    struct function_weight *row = &metric->functions.items[function->id];
    row->function = function;
    if (!walk->function_depths[function->id]++)
        weight_add(&row->inclusive, branch->below);
    struct weight own = metric->by_node.items[node];
    if (!weight_is_empty(own))
        charge_own(walk, walk->nodes[node].place, own);

    if (!walk->nodes[node].caller)
        return;
    const struct function *caller = walk->nodes[walk->nodes[node].caller].place->function;
    uint32_t key[] = {caller->id, function->id};
    bool added;
    branch->call = map_add(&walk->call_index, key, sizeof key, &added);
    if (added) {
        array_push(&metric->calls, {.caller = caller, .callee = function});
        array_extend(&walk->call_depths, 1);
    }
    if (!walk->call_depths.items[branch->call]++)
        weight_add(&metric->calls.items[branch->call].weight, branch->below);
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
    return heavier_first(a->exclusive, b->exclusive) ?: metric_compare_inclusive(a, b);
}

int metric_compare_inclusive(const void *left, const void *right) {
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

void metric_finish(struct metric *metric, const struct stacks *stacks) {
    size_t functions = symbols_function_count(stacks->symbols);
    struct walk walk = {.metric = metric,
                        .nodes = stacks->nodes.items,
                        .branches = grow_branches(metric, stacks->nodes.items),
                        .function_depths = memory_zeroed(functions, sizeof(uint32_t))};
    array_extend(&metric->functions, functions);
    walk_tree(&walk);
    free(walk.branches);
    free(walk.function_depths);
    array_free(&walk.call_depths);
    map_free(&walk.call_index);
    map_free(&walk.line_index);
    map_free(&walk.dso_index);

    array_keep(&metric->functions, row, row->function);
    array_sort(&metric->functions, compare_exclusive);
    array_sort(&metric->lines, compare_lines);
    array_sort(&metric->calls, compare_calls);
    array_sort(&metric->dsos, compare_dsos);
}
