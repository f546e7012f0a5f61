#include "analysis/stuck/graph.h"

#include "common/map.h"

size_t graph_add(struct graph *graph, size_t needed) {
    array_push(&graph->nodes, {.needed = needed});
    return graph->nodes.count - 1;
}

void graph_link(struct graph *graph, size_t waiter, size_t awaited, bool firm) {
    if (firm)
        array_push(&graph->nodes.items[waiter].waits_for, awaited);
    array_push(&graph->nodes.items[awaited].waiters, waiter);
}

static void spread_freedom(struct graph *graph) {
    struct graph_node *nodes = graph->nodes.items;
    size_t *gained = memory_zeroed(graph->nodes.count + 1, sizeof *gained);
    node_list freed = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        nodes[i].cycle = 0;
        nodes[i].free = !nodes[i].needed;
        if (nodes[i].free)
            array_push(&freed, i);
    }
    while (freed.count) {
        const struct graph_node *node = &nodes[freed.items[--freed.count]];
        array_each (waiter, &node->waiters) {
            if (++gained[*waiter] != nodes[*waiter].needed)
                continue;
            nodes[*waiter].free = true;
            array_push(&freed, *waiter);
        }
    }
    array_free(&freed);
    free(gained);
}

/* Tarjan's search for strongly connected components, without recursion. */
struct search {
    struct visit {
        size_t order, lowest, next_edge;
        bool open;
    } * visits;
    node_list path, open;
    size_t count;
};

static void enter(struct search *search, size_t node) {
    search->count++;
    search->visits[node] = (struct visit){search->count, search->count, 0, true};
    array_push(&search->path, node);
    array_push(&search->open, node);
}

static void close_component(struct graph *graph, struct search *search, size_t root) {
    bool alone = search->open.items[search->open.count - 1] == root;
    for (size_t node = SIZE_MAX; node != root;) {
        node = search->open.items[--search->open.count];
        search->visits[node].open = false;
        graph->nodes.items[node].cycle = alone ? 0 : root + 1;
    }
}

static void step(struct graph *graph, struct search *search) {
    size_t node = search->path.items[search->path.count - 1];
    struct visit *visit = &search->visits[node];
    const node_list *edges = &graph->nodes.items[node].waits_for;
    if (visit->next_edge == edges->count) {
        search->path.count--;
        if (visit->lowest == visit->order)
            close_component(graph, search, node);
        return;
    }
    size_t next = edges->items[visit->next_edge];
    const struct visit *other = &search->visits[next];
    if (!other->order && !graph->nodes.items[next].free) {
        enter(search, next);
        return;
    }
    if (other->open && other->lowest < visit->lowest)
        visit->lowest = other->lowest;
    visit->next_edge++;
}

void graph_solve(struct graph *graph) {
    spread_freedom(graph);
    struct search search = {.visits = memory_zeroed(graph->nodes.count + 1, sizeof(struct visit))};
    for (size_t node = 0; node < graph->nodes.count; node++) {
        if (!graph->nodes.items[node].free && !search.visits[node].order)
            enter(&search, node);
        while (search.path.count)
            step(graph, &search);
    }
    array_free(&search.path);
    array_free(&search.open);
    free(search.visits);
}

node_list graph_way(const struct graph *graph, size_t start, size_t goal) {
    struct map reached = {0};
    node_list before = {0}, way = {0}; /* `before` is by the index in `reached`, and holds such */
    map_add(&reached, &start, sizeof start, NULL);
    array_push(&before, SIZE_MAX);
    size_t last = SIZE_MAX;
    for (size_t i = 0; i < before.count && last == SIZE_MAX; i++) {
        const struct graph_node *node = &graph->nodes.items[*(const size_t *)map_key(&reached, i)];
        array_each (next, &node->waits_for) {
            bool added = false;
            if (*next == goal)
                last = i;
            else if (graph->nodes.items[*next].cycle == node->cycle)
                map_add(&reached, next, sizeof *next, &added);
            if (added)
                array_push(&before, i);
        }
    }
    for (size_t i = last; i != SIZE_MAX; i = before.items[i])
        array_extend(&way, 1);
    for (size_t i = last, place = way.count; place; i = before.items[i])
        way.items[--place] = *(const size_t *)map_key(&reached, i);
    array_free(&before);
    map_free(&reached);
    return way;
}

void graph_free(struct graph *graph) {
    array_each (node, &graph->nodes) {
        array_free(&node->waits_for);
        array_free(&node->waiters);
    }
    array_free(&graph->nodes);
}
