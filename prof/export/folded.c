/* Folded stacks, as flame graph tools read them: "outer;inner VALUE", in order, one line each. */
#include "common/escape.h"
#include "prof/export/profile_exports.h"

#include <inttypes.h>

#define MICROSECONDS 1e6

/* The stack tree by name alone: lines of one function, and functions of one name, fall together. */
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

static void grow(struct tree *tree, const struct measure *measure, const struct profile *profile) {
    const struct stack_node *nodes = profile->stacks.nodes.items;
    size_t *branch_of = memory_zeroed(profile->stacks.nodes.count, sizeof *branch_of);
    array_extend(&tree->branches, 1);
    for (size_t node = 1; node < profile->stacks.nodes.count; node++)
        branch_of[node] =
            descend(tree, branch_of[nodes[node].caller], nodes[node].place->function->name);
    measured_stacks stacks = measure_stacks(measure, profile);
    array_each (stack, &stacks) {
        size_t branch = descend(tree, branch_of[stack->caller], stack->place->function->name);
        if (stack->call)
            branch = descend(tree, branch, stack->call);
        tree->branches.items[branch].value += stack->value;
    }
    array_free(&stacks);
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
    measure_list measures;
    if (!profile_exports_measures(view, &measures, error))
        return false;
    bool ok = measures.count == 1 || !view->request->metrics.count;
    array_keep(&measures, measure, measure->primary || view->request->metrics.count);
    char *names = measures_names(&measures);
    if (ok && measures.count > 1)
        options_complain(&request_command, "these are the stacks of %s; -metric chooses among %s",
                         measures.items->name, names);
    if (ok) {
        struct tree tree = {0};
        grow(&tree, measures.items, view->profile);
        link_in_order(&tree);
        print(&tree, measure_is_seconds(measures.items) ? MICROSECONDS : 1, out);
        array_free(&tree.branches);
        map_free(&tree.index);
    } else {
        error_set(error, "-folded writes one metric; give -metric one of: %s", names);
    }
    free(names);
    array_free(&measures);
    return ok;
}
