/* A wait-for graph: a node can go on once `needed` of the nodes that it waits for can. A zeroed
 * graph is empty. Nodes are named by their index. */
#ifndef ANALYSIS_STUCK_GRAPH_H
#define ANALYSIS_STUCK_GRAPH_H

#include "common/array.h"

#include <stdbool.h>
#include <stdint.h>

typedef ARRAY(size_t) node_list;

struct graph_node {
    size_t needed;
    node_list waits_for; /* the edges that a cycle may take */
    node_list waiters;
    /* From graph_solve(). */
    bool free;
    size_t cycle; /* equal for the nodes that wait for each other; 0 for one on no cycle */
};

struct graph {
    ARRAY(struct graph_node) nodes;
};

size_t graph_add(struct graph *graph, size_t needed);

/* An edge that is not `firm` can set a node free, but is no part of a cycle. */
void graph_link(struct graph *graph, size_t waiter, size_t awaited, bool firm);

/* May be called again after `needed` has changed. */
void graph_solve(struct graph *graph);

/* A shortest way between two nodes of a cycle, which may be one node. It has `start`, but not
 * `goal` at its end. The caller frees it. */
node_list graph_way(const struct graph *graph, size_t start, size_t goal);

void graph_free(struct graph *graph);

#endif
