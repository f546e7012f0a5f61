/* The call graph of some intervals of one process. */
#ifndef ANALYSIS_EXPERIMENTS_IDEAL_GRAPH_H
#define ANALYSIS_EXPERIMENTS_IDEAL_GRAPH_H

#include "analysis/experiments/ideal/ideal.h"

#define GRAPH_NONE UINT32_MAX

struct graph_address {
    uint64_t object, address;
};

/* An instruction of a function, or the calls from one instruction to one function. */
struct graph_item {
    uint32_t node, callee; /* an instruction's callee is GRAPH_NONE */
    struct graph_address at, entry;
    uint64_t count, calls;
    uint64_t runs; /* how often a call's instruction was counted */
    uint64_t flow; /* its part of the stacks; it differs from `count` only around a cycle */
    bool is_cut;   /* it closes a cycle, and so has no flow */
};

/* A function's outermost calls are one node, and the calls within those are another. */
struct graph_node {
    uint64_t function; /* with the flags of format/records/ideal.h */
    uint64_t object;
    uint64_t entry; /* the lowest address that was called, or 0 */
    enum ideal_owner owner;
    size_t first, end; /* its items, heaviest first */
    uint64_t count;    /* the sum of its items' counts */
    uint64_t root;     /* the part of its items' flow that comes from no caller */
};

/* A zeroed graph is empty. */
struct graph {
    ARRAY(struct graph_node) nodes;
    ARRAY(struct graph_item) items;
    ARRAY(uint32_t) order; /* of the nodes, callees first */
    struct map node_index, item_index;
    bool is_mpi_thread; /* it has MPI's code, and none of the program's */
};

/* Returns the function's node, which is added if it is new. */
uint32_t ideal_graph_node(struct graph *graph, uint64_t function, uint64_t object);

/* Merges the item's count and calls into the graph. */
void ideal_graph_add(struct graph *graph, struct graph_item item);

/* Cuts the cycles, and sets the flows so that as much enters each node as leaves it. It also makes
 * the functions that only MPI calls IDEAL_SHARED, and sets `is_mpi_thread`. Nothing can be added
 * afterwards. */
void ideal_graph_balance(struct graph *graph);

void ideal_graph_free(struct graph *graph);

/* `value` times `part` over `whole`, rounded down. */
static inline uint64_t graph_share(uint64_t value, uint64_t part, uint64_t whole) {
    return whole ? (uint64_t)((unsigned __int128)value * part / whole) : 0;
}

/* Adds stacks for a balanced graph to the decoder's sources, with the decoder's keys. `frames`
 * numbers the frames that this has added to the file so far. Returns the program's instructions. */
uint64_t ideal_graph_unfold(struct graph *graph, struct decoder *decoder, struct map *frames);

#endif
