#include "analysis/stuck/graph.h"

#include "common/map.h"

size_t graph_add(struct graph *graph, size_t needed, const void *owner) {
    array_push(&graph->nodes, {.needed = needed, .owner = owner});
    return graph->nodes.count - 1;
}

void graph_link(struct graph *graph, size_t waiter, size_t awaited, bool may_cycle) {
    if (may_cycle)
        array_push(&graph->nodes.items[waiter].waits_for, awaited);
    array_push(&graph->nodes.items[awaited].waiters, waiter);
}

/* Reduces the graph: finds the nodes that can go on, starting from those that need nothing. */
static void reduce(struct graph *graph) {
    struct graph_node *nodes = graph->nodes.items;
    size_t *satisfied = memory_zeroed(graph->nodes.count, sizeof *satisfied);
    node_list ready = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        nodes[i].cycle = 0;
        nodes[i].can_go_on = !nodes[i].needed;
        if (nodes[i].can_go_on)
            array_push(&ready, i);
    }
    while (ready.count) {
        const struct graph_node *node = &nodes[ready.items[--ready.count]];
        array_each (waiter, &node->waiters) {
            if (++satisfied[*waiter] != nodes[*waiter].needed)
                continue;
            nodes[*waiter].can_go_on = true;
            array_push(&ready, *waiter);
        }
    }
    array_free(&ready);
    free(satisfied);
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
    if (!other->order && !graph->nodes.items[next].can_go_on) {
        enter(search, next);
        return;
    }
    if (other->open && other->lowest < visit->lowest)
        visit->lowest = other->lowest;
    visit->next_edge++;
}

void graph_solve(struct graph *graph) {
    reduce(graph);
    struct search search = {.visits = memory_zeroed(graph->nodes.count, sizeof(struct visit))};
    for (size_t node = 0; node < graph->nodes.count; node++) {
        if (!graph->nodes.items[node].can_go_on && !search.visits[node].order)
            enter(&search, node);
        while (search.path.count)
            step(graph, &search);
    }
    array_free(&search.path);
    array_free(&search.open);
    free(search.visits);
}

node_list graph_path(const struct graph *graph, size_t start, size_t goal) {
    struct map reached = {0};
    node_list before = {0}; /* for each index in `reached`, the index that it was reached from */
    node_list path = {0};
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
        array_extend(&path, 1);
    for (size_t i = last, place = path.count; place; i = before.items[i])
        path.items[--place] = *(const size_t *)map_key(&reached, i);
    array_free(&before);
    map_free(&reached);
    return path;
}

void graph_free(struct graph *graph) {
    array_each (node, &graph->nodes) {
        array_free(&node->waits_for);
        array_free(&node->waiters);
    }
    array_free(&graph->nodes);
}
