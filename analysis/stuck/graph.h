/* A wait-for graph, in which a node can go on once `needed` of the nodes that it waits for can. A
 * zeroed graph is empty. A node is named by its index. */
#ifndef ANALYSIS_STUCK_GRAPH_H
#define ANALYSIS_STUCK_GRAPH_H

#include "common/array.h"

#include <stdbool.h>
#include <stdint.h>

typedef ARRAY(size_t) node_list;

struct graph_node {
    size_t needed;
    const void *owner;   /* for the caller's use */
    node_list waits_for; /* only the edges that a cycle may take */
    node_list waiters;
    /* graph_solve() sets the next two. */
    bool can_go_on;
    size_t cycle; /* equal for the nodes that wait for each other; 0 for a node on no cycle */
};

struct graph {
    ARRAY(struct graph_node) nodes;
};

size_t graph_add(struct graph *graph, size_t needed, const void *owner);

/* An edge without `may_cycle` can let the waiter go on, but is never part of a cycle. */
void graph_link(struct graph *graph, size_t waiter, size_t awaited, bool may_cycle);

/* May be called again after a node's `needed` has changed. */
void graph_solve(struct graph *graph);

/* Returns a shortest path between two nodes of one cycle, which may be the same node. The path
 * includes `start` and stops before `goal`. The caller frees it. */
node_list graph_path(const struct graph *graph, size_t start, size_t goal);

void graph_free(struct graph *graph);

#endif
