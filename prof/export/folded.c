/* Folded stacks, as flame graph tools read them: "outer;inner VALUE", in order, one line each. */
#include "common/escape.h"
#include "common/scratch.h"
#include "prof/export/profile_exports.h"

#include <inttypes.h>

#define MICROSECONDS 1e6

/* A node of the stack tree by name alone, in which all functions of one name are the same. */
struct branch {
    const char *name; /* interned */
    size_t caller, first_child, next_sibling;
    double value;
};

struct tree {
    ARRAY(struct branch) branches; /* 0 is the root */
    struct map index;
};

static size_t descend(struct tree *tree, size_t caller, const char *name) {
    uintptr_t key[] = {caller, (uintptr_t)name};
    bool added;
    size_t index = map_add(&tree->index, key, sizeof key, &added) + 1;
    if (added)
        array_push(&tree->branches, {.name = name, .caller = caller});
    return index;
}

/* The top level of every Python file has the same name, so its file or package is added. */
static const char *name_of(const struct metric *metric, const struct function *function) {
    if (!function->is_python || !function->file || strcmp(function->name, "<module>") != 0)
        return function->name;
    const char *file = names_base(function->file);
    if (file > function->file && strcmp(file, "__init__.py") == 0)
        for (file--; file > function->file && file[-1] != '/';)
            file--;
    return names_intern(&metric->results->profile->names, scratch_printf("<module> (%s)", file));
}

static void grow(struct tree *tree, const struct metric *metric, const struct profile *profile) {
    const struct stack_node *nodes = profile->stacks.nodes.items;
    size_t *branch_of = memory_zeroed(profile->stacks.nodes.count, sizeof *branch_of);
    array_extend(&tree->branches, 1);
    for (size_t node = 1; node < profile->stacks.nodes.count; node++)
        branch_of[node] = descend(tree, branch_of[nodes[node].caller],
                                  name_of(metric, nodes[node].place->function));
    rows_each (const struct row_keys, row, &results_table(metric->results, "stacks")->rows)
        tree->branches.items[branch_of[row->stack]].value += metric_weight(metric, row).value;
    free(branch_of);
}

static int compare_backwards(const void *left, const void *right) {
    return strcmp((*(struct branch *const *)right)->name, (*(struct branch *const *)left)->name);
}

static void link_in_order(struct tree *tree) {
    struct branch *branches = tree->branches.items;
    ARRAY(struct branch *) order = {0};
    for (size_t i = 1; i < tree->branches.count; i++)
        array_push(&order, &branches[i]);
    array_sort(&order, compare_backwards);
    array_each (item, &order) {
        (*item)->next_sibling = branches[(*item)->caller].first_child;
        branches[(*item)->caller].first_child = (size_t)(*item - branches);
    }
    array_free(&order);
}

typedef ARRAY(char) line_bytes;

/* Each name is followed by a semicolon, and holds none. */
static void push_name(line_bytes *line, const char *name) {
    static const char semicolon[] = {'\\', 'x', '3', 'b'};
    char *text = escape_text(name, strlen(name));
    for (const char *at = text; *at; at++) {
        if (*at == ';')
            memcpy(array_extend(line, sizeof semicolon), semicolon, sizeof semicolon);
        else
            array_push(line, *at);
    }
    array_push(line, ';');
    free(text);
}

static void pop_name(line_bytes *line) {
    do
        line->count--;
    while (line->count && line->items[line->count - 1] != ';');
}

/* Without recursion, because a file decides how deep the tree is. */
static void print(const struct tree *tree, double scale, FILE *out) {
    const struct branch *branches = tree->branches.items;
    line_bytes line = {0};
    for (size_t at = branches[0].first_child; at;) {
        push_name(&line, branches[at].name);
        uint64_t value = profile_exports_whole(branches[at].value, scale);
        if (value) {
            fwrite(line.items, 1, line.count - 1, out);
            fprintf(out, " %" PRIu64 "\n", value);
        }
        size_t next = branches[at].first_child;
        for (; !next && at; at = branches[at].caller) {
            pop_name(&line);
            next = branches[at].next_sibling;
        }
        at = next;
    }
    array_free(&line);
}

bool folded_write(const struct view *view, FILE *out, struct error *error) {
    metric_list metrics;
    if (!profile_exports_metrics(view, &metrics, error))
        return false;
    bool chosen = view->filter->metrics.count, ok = metrics.count == 1 || !chosen;
    array_keep(&metrics, metric, (*metric)->primary || chosen);
    if (ok && metrics.count > 1)
        options_complain(&request_command, "these are the stacks of %s; -metric chooses among %s",
                         metrics.items[0]->name, metrics_names(&metrics));
    if (ok) {
        struct tree tree = {0};
        grow(&tree, metrics.items[0], view->profile);
        link_in_order(&tree);
        print(&tree, metric_is_seconds(metrics.items[0]) ? MICROSECONDS : 1, out);
        array_free(&tree.branches);
        map_free(&tree.index);
    } else {
        error_set(error, "-folded writes one metric; give -metric one of: %s",
                  metrics_names(&metrics));
    }
    array_free(&metrics);
    return ok;
}
