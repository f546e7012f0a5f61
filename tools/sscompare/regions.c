#include "tools/sscompare/regions.h"

#include "analysis/symbols/outlined.h"
#include "common/order.h"

/* The regions of one parent in one run, in the order of their lines. */
struct group {
    struct region *items;
    size_t count;
};

void regions_add(struct regions *regions, size_t run, const struct symbols *symbols,
                 const struct function *function) {
    const char *parent = outlined_parent(&regions->names, function->signature);
    bool added = false;
    if (parent && function->line)
        map_add(&regions->index, &function, sizeof(const struct function *), &added);
    if (added)
        array_push(&regions->list, {function, symbols, run, .parent = parent});
}

static int compare_regions(const void *left, const void *right) {
    const struct region *a = left, *b = right;
    return strcmp(a->parent, b->parent)
               ?: ORDER(a->run, b->run) ?: ORDER(a->function->line, b->function->line);
}

static struct region *at_line(struct group group, int64_t line) {
    size_t at = order_first_after(group.count, i, group.items[i].function->line < line);
    return at < group.count && group.items[at].function->line == line ? &group.items[at] : NULL;
}

static size_t count_moved_by(struct group old, struct group new, int64_t shift) {
    size_t count = 0;
    array_each (region, &new)
        count += at_line(old, region->function->line - shift) != NULL;
    return count;
}

/* The distance by which most regions moved. One pair alone shows nothing. */
static int64_t usual_shift(struct group old, struct group new) {
    int64_t best = 0;
    size_t most = count_moved_by(old, new, 0) ?: 1;
    array_each (from, &old)
        array_each (to, &new) {
            int64_t shift = (int64_t)to->function->line - from->function->line;
            size_t count = most < new.count ? count_moved_by(old, new, shift) : 0;
            best = count > most ? shift : best;
            most = count > most ? count : most;
        }
    return best;
}

static void pair_moved_by(struct group old, struct group new, int64_t shift) {
    array_each (region, &new) {
        struct region *twin = at_line(old, region->function->line - shift);
        if (region->twin || !twin || twin->taken)
            continue;
        region->twin = twin->function;
        twin->taken = true;
    }
}

/* A run may lack a region, because it was too brief for a sample or is new. So the order is used
 * last, and only if both runs have equally many. */
static void pair_groups(struct group old, struct group new) {
    array_each (region, &old)
        region->taken = false;
    pair_moved_by(old, new, usual_shift(old, new));
    pair_moved_by(old, new, 0);
    struct region *next = old.items;
    array_each (region, &new) {
        if (region->twin)
            continue;
        if (old.count != new.count) {
            region->displaced = at_line(old, region->function->line) != NULL;
            continue;
        }
        while (next->taken)
            next++;
        region->twin = next++->function;
    }
}

void regions_pair(struct regions *regions) {
    array_sort(&regions->list, compare_regions);
    map_free(&regions->index);
    regions->index = (struct map){0};
    array_each (region, &regions->list)
        map_add(&regions->index, &region->function, sizeof(const struct function *), NULL);
    struct group first = {0};
    for (size_t at = 0; at < regions->list.count;) {
        struct region *own = &regions->list.items[at];
        struct group group = {own, 0};
        for (; at < regions->list.count && own[group.count].parent == own->parent &&
               own[group.count].run == own->run;
             at++)
            group.count++;
        if (!first.count || first.items->parent != own->parent)
            first = group;
        else if (!symbols_same_build(first.items->symbols, first.items->function->dso, own->symbols,
                                     own->function->dso))
            pair_groups(first, group);
    }
}

const struct region *regions_find(const struct regions *regions, const struct function *function) {
    size_t at = map_find(&regions->index, &function, sizeof(const struct function *));
    return at == MAP_MISSING ? NULL : &regions->list.items[at];
}

void regions_free(struct regions *regions) {
    array_free(&regions->list);
    map_free(&regions->index);
    names_free(&regions->names);
}
