#include "analysis/model/metric.h"

#include "analysis/model/profile.h"
#include "common/scratch.h"
#include "common/text.h"

const struct metric *metrics_find(const metric_list *metrics, const char *name) {
    array_each (metric, metrics)
        if (strcmp((*metric)->name, name) == 0)
            return *metric;
    return NULL;
}

const char *metrics_names(const metric_list *metrics) {
    struct text text = {0};
    array_each (metric, metrics)
        text_add(&text, "%s%s", metric > metrics->items ? ", " : "", (*metric)->name);
    return metrics->count ? scratch_keep(text_take(&text)) : "none";
}

// clang-format off
static const struct shape shape = SHAPE(metric_row,
    COLUMN(metric_row, metric, TEXT, FIRST),
    COLUMN(metric_row, unit, TEXT, FIRST),
    COLUMN(metric_row, callee, FUNCTION, KEY),
    COLUMN(metric_row, path, TEXT, KEY),
    COLUMN(metric_row, dso, TEXT, FIRST),
    COLUMN(metric_row, exclusive, REAL, SUM, .rounded = true),
    COLUMN(metric_row, inclusive, REAL, SUM, .rounded = true),
    COLUMN(metric_row, exclusive_count, COUNT, SUM),
    COLUMN(metric_row, inclusive_count, COUNT, SUM),
    COLUMN(metric_row, exclusive_error, REAL, FIRST),
    COLUMN(metric_row, inclusive_error, REAL, FIRST));
// clang-format on

struct metric_tables metric_tables_make(bool by_segment) {
    if (by_segment)
        return (struct metric_tables){table_make(&shape, "segment function"),
                                      table_make(&shape, "segment place"),
                                      .calls = table_make(&shape, "segment function callee")};
    return (struct metric_tables){table_make(&shape, "function"), table_make(&shape, "place"),
                                  table_make(&shape, "function callee"),
                                  table_make(&shape, "path")};
}

void metric_tables_add_errors(struct metric_tables *tables, const struct metric *metric) {
    double total = metric->total.value;
    const struct table *both[] = {&tables->functions, &tables->lines};
    for (size_t i = 0; i < 2 && metric->sampled; i++) {
        rows_each (struct metric_row, row, &both[i]->rows) {
            row->exclusive_error = total * metric_share_error(metric, row->exclusive / total);
            row->inclusive_error = total * metric_share_error(metric, row->inclusive / total);
        }
    }
}

void metric_tables_free(struct metric_tables *tables) {
    table_free(&tables->functions);
    table_free(&tables->lines);
    table_free(&tables->calls);
    table_free(&tables->dsos);
}

/* A node of the stack tree with its weights, and with links to those children that have any. */
struct branch {
    struct weight own, below; /* `below` includes `own` */
    double function_rest, call_rest;
    bool has_rest; /* here or below */
    uint32_t first_child, next_sibling;
    struct metric_row *function, *call;
};

struct walk {
    struct metric_tables *tables;
    const struct stack_node *nodes;
    struct branch *branches;
    struct metric_row blank; /* what all new rows have in common */
};

/* A function or a call gets a node's weight only where it first appears on the stack. */
static struct metric_row *add_inclusive(struct table *table, const struct metric_row *row,
                                        struct weight below) {
    struct metric_row *own = table_add(table, row);
    if (!own->depth++) {
        own->inclusive += below.value;
        own->inclusive_count += below.count;
    }
    return own;
}

static void enter(struct walk *walk, uint32_t node) {
    struct metric_tables *tables = walk->tables;
    struct branch *branch = &walk->branches[node];
    struct metric_row row = walk->blank;
    row.keys.site = row.callee = walk->nodes[node].place;
    row.path = row.callee->function->dso;
    row.dso = row.path ? names_base(row.path) : NULL;
    row.exclusive = branch->own.value;
    row.exclusive_count = branch->own.count;
    branch->function = add_inclusive(&tables->functions, &row, branch->below);
    branch->function->inclusive += branch->function_rest;
    if (!weight_is_empty(branch->own))
        table_add(&tables->lines, &row);
    if (!weight_is_empty(branch->own) && tables->dsos.shape)
        table_add(&tables->dsos, &row);
    row.keys.site = walk->nodes[walk->nodes[node].caller].place;
    if (row.keys.site) {
        branch->call = add_inclusive(&tables->calls, &row, branch->below);
        branch->call->inclusive += branch->call_rest;
    }
}

/* The walk is depth first, and uses no recursion, because a file decides how deep the tree is. */
static void walk_tree(struct walk *walk) {
    for (uint32_t node = walk->branches[0].first_child, next; node; node = next) {
        enter(walk, node);
        for (next = walk->branches[node].first_child; !next && node;
             node = walk->nodes[node].caller) {
            struct branch *branch = &walk->branches[node];
            branch->function->depth--;
            if (branch->call)
                branch->call->depth--;
            next = branch->next_sibling;
        }
    }
}

void metric_tables_add(struct metric_tables *tables, const struct metric *metric,
                       const row_list *rows) {
    const struct stacks *stacks = &metric->results->profile->stacks;
    struct walk walk = {tables,
                        stacks->nodes.items,
                        memory_zeroed(stacks->nodes.count, sizeof(struct branch)),
                        {.metric = metric->name, .unit = metric->unit}};
    uint64_t highest = 0;
    rows_each (const struct row_keys, row, rows) {
        struct branch *branch = &walk.branches[row->stack];
        weight_add(&branch->own, metric_weight(metric, row));
        if (metric_is_call_graph(metric)) {
            branch->function_rest += cell_number(row, metric->function_rest_column);
            branch->call_rest += cell_number(row, metric->call_rest_column);
            branch->has_rest = branch->function_rest != 0 || branch->call_rest != 0;
        }
        walk.blank.keys.segment = row->segment;
        highest = row->stack > highest ? row->stack : highest;
    }
    for (uint32_t node = (uint32_t)highest; node; node--) {
        struct branch *branch = &walk.branches[node];
        struct branch *caller = &walk.branches[walk.nodes[node].caller];
        weight_add(&branch->below, branch->own);
        if (weight_is_empty(branch->below) && !branch->has_rest)
            continue;
        caller->has_rest |= branch->has_rest;
        weight_add(&caller->below, branch->below);
        branch->next_sibling = caller->first_child;
        caller->first_child = node;
    }
    walk_tree(&walk);
    free(walk.branches);
}
