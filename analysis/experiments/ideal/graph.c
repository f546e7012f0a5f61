#include "analysis/experiments/ideal/graph.h"

#include "common/order.h"

#include <sys/param.h>

/* A node's state while the graph is balanced. */
struct balance {
    enum { UNSEEN, ON_PATH, DONE } state;
    size_t next;      /* the item that the search looks at next */
    uint64_t entered; /* the counts of all calls to it */
    uint64_t weights; /* those of the uncut calls that have no flow yet */
    uint64_t flow;    /* what those calls have to share */
    bool is_programs; /* it can be reached without going through MPI */
};

uint32_t ideal_graph_node(struct graph *graph, uint64_t function, uint64_t object) {
    struct graph_node *node = INDEXED_ENTRY(&graph->node_index, &graph->nodes, function);
    node->function = function;
    node->object = node->object ?: object;
    return (uint32_t)(node - graph->nodes.items);
}

void ideal_graph_add(struct graph *graph, struct graph_item item) {
    uint64_t key[] = {item.node, item.callee, item.at.object, item.at.address};
    struct graph_item *own = INDEXED_ENTRY(&graph->item_index, &graph->items, key);
    item.count += own->count;
    item.calls += own->calls;
    item.runs += own->runs;
    *own = item;
    struct graph_node *callee = item.callee == GRAPH_NONE ? NULL : &graph->nodes.items[item.callee];
    if (callee && item.entry.object == callee->object)
        callee->entry = MIN(callee->entry ?: UINT64_MAX, item.entry.address);
}

static int compare_items(const void *left, const void *right) {
    const struct graph_item *a = left, *b = right;
    return ORDER(a->node, b->node)               ?: ORDER(b->count, a->count)
           ?: ORDER(a->at.address, b->at.address) ?: ORDER(a->callee, b->callee);
}

/* A dump that interrupted another thread's signal handler can leave a call's count negative. In
 * a damaged file, the instructions may add up to more than a flow can hold. */
static void sort_items(struct graph *graph, struct balance *balances) {
    uint64_t room = INT64_MAX;
    array_each (item, &graph->items) {
        item->count =
            item->count > (item->callee == GRAPH_NONE ? room : INT64_MAX) ? 0 : item->count;
        room -= item->callee == GRAPH_NONE ? item->count : 0;
    }
    array_sort(&graph->items, compare_items);
    for (size_t i = graph->items.count; i--;) {
        const struct graph_item *item = &graph->items.items[i];
        struct graph_node *node = &graph->nodes.items[item->node];
        node->end = node->end ?: i + 1;
        node->first = balances[item->node].next = i;
        node->count += item->count;
        if (item->callee != GRAPH_NONE)
            balances[item->callee].entered += item->count;
    }
}

/* Searches depth first, and without recursion, because a file decides how deep the graph is. */
static void search(struct graph *graph, struct balance *balances, uint32_t root) {
    ARRAY(uint32_t) path = {0};
    if (balances[root].state == UNSEEN)
        array_push(&path, root);
    while (path.count) {
        uint32_t node = path.items[path.count - 1];
        struct balance *balance = &balances[node];
        balance->state = ON_PATH;
        if (balance->next == graph->nodes.items[node].end) {
            balance->state = DONE;
            array_push(&graph->order, node);
            path.count--;
            continue;
        }
        struct graph_item *item = &graph->items.items[balance->next++];
        item->is_cut = item->callee != GRAPH_NONE && balances[item->callee].state == ON_PATH;
        if (item->callee != GRAPH_NONE && balances[item->callee].state == UNSEEN)
            array_push(&path, item->callee);
    }
    array_free(&path);
}

#define each_item(item, graph, node)                                                               \
    for (struct graph_item *item = (graph)->items.items + (node)->first;                           \
         item < (graph)->items.items + (node)->end; item++)

/* No call can have more instructions than its callee. */
static void limit_calls(struct graph *graph, struct balance *balances) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        balances[i].entered = 0;
    array_each (index, &graph->order) {
        struct graph_node *node = &graph->nodes.items[*index];
        uint64_t count = 0;
        each_item(item, graph, node) {
            if (item->callee != GRAPH_NONE) {
                item->count = MIN(item->count, graph->nodes.items[item->callee].count);
                balances[item->callee].entered += item->count;
                balances[item->callee].weights += item->is_cut ? 0 : item->count;
            }
            count += item->count;
        }
        node->count = count;
    }
}

/* The calls to a node share its flow in proportion to their counts. */
static void set_flows(struct graph *graph, struct balance *balances) {
    array_each (index, &graph->order) {
        struct graph_node *node = &graph->nodes.items[*index];
        struct balance *own = &balances[*index];
        each_item(item, graph, node) {
            if (item->callee == GRAPH_NONE) {
                item->flow = item->count;
            } else if (!item->is_cut) {
                struct balance *callee = &balances[item->callee];
                item->flow =
                    graph_share(callee->flow, MIN(item->count, callee->weights), callee->weights);
                callee->flow -= item->flow;
                callee->weights -= MIN(item->count, callee->weights);
            }
            own->flow += item->flow;
        }
        uint64_t uncalled = node->count - MIN(own->entered, node->count);
        node->root = own->weights ? MIN(uncalled, own->flow) : own->flow;
        own->flow -= node->root;
    }
}

static void find_helpers_of_mpi(struct graph *graph, struct balance *balances) {
    for (size_t i = graph->order.count; i--;) {
        struct graph_node *node = &graph->nodes.items[graph->order.items[i]];
        bool is_programs = balances[graph->order.items[i]].is_programs || node->root;
        if (!is_programs && node->owner == IDEAL_PROGRAM)
            node->owner = IDEAL_SHARED;
        each_item(item, graph, node) if (item->callee != GRAPH_NONE && is_programs &&
                                         node->owner != IDEAL_MPI) balances[item->callee]
            .is_programs = true;
    }
}

static bool has_owner(const struct graph *graph, enum ideal_owner owner) {
    array_each (node, &graph->nodes)
        if (node->owner == owner && node->count)
            return true;
    return false;
}

/* Callgrind counts calls even while it counts no instructions, as under the runtime's lock. */
static void drop_uncounted_calls(struct graph *graph) {
    array_each (item, &graph->items)
        if (graph->nodes.items[item->node].owner == IDEAL_SHARED)
            item->calls = MIN(item->calls, item->runs);
}

void ideal_graph_balance(struct graph *graph) {
    struct balance *balances = memory_zeroed(graph->nodes.count, sizeof *balances);
    drop_uncounted_calls(graph);
    sort_items(graph, balances);
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (balances[node].entered < graph->nodes.items[node].count / 2)
            search(graph, balances, node);
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        search(graph, balances, node);
    limit_calls(graph, balances);
    set_flows(graph, balances);
    find_helpers_of_mpi(graph, balances);
    graph->is_mpi_thread = has_owner(graph, IDEAL_MPI) && !has_owner(graph, IDEAL_PROGRAM) &&
                           !has_owner(graph, IDEAL_OPENMP);
    free(balances);
}

void ideal_graph_free(struct graph *graph) {
    array_free(&graph->nodes);
    array_free(&graph->items);
    array_free(&graph->order);
    map_free(&graph->node_index);
    map_free(&graph->item_index);
}
