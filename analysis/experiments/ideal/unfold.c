/* Makes stacks from a call graph. Callers first, each node divides its items among the paths that
 * lead to it. Every item is used up, so the stacks add up to each count of the graph. Which path
 * gets which part of an item is an estimate. */
#include "analysis/experiments/ideal/graph.h"

#include "common/order.h"

#include <sys/param.h>

/* An item is divided in proportion only into parts of at least the total over GRAINS. The rest goes
 * to as few paths as possible, so that their number follows the size of the graph. */
enum { GRAINS = 20000 };

/* No stream of the runtime's has this number. */
#define STREAM UINT32_MAX

/* A way from a root to a node. Path 0 stands above the roots. */
struct path {
    uint32_t node, parent;
    uint32_t next;                 /* the next path to the same node */
    const struct graph_item *call; /* the last, or NULL at a root */
    uint64_t frame;                /* the program's innermost call on the path, or 0 */
    enum ideal_owner owner;
    uint64_t flow, calls;
    uint64_t own; /* the part of the flow that is the program's; or else, that is its owner's */
    double function_rest, call_rest;
};

/* A part of an item. */
struct amount {
    uint64_t flow, calls;
};

struct unfolding {
    struct graph *graph;
    struct decoder *decoder;
    struct map *frames;
    ARRAY(struct path) paths;
    uint32_t *first_paths; /* by node */
    struct amount *left;   /* by item: what the paths of one owner have yet to get */
    uint64_t grain;
};

static uint64_t add_frame(struct unfolding *unfolding, struct file_frame frame) {
    struct file_data *data = unfolding->decoder->data;
    uint64_t key[] = {frame.caller, frame.object, frame.address, frame.entry, frame.is_entry};
    bool added;
    uint64_t id = map_add(unfolding->frames, key, sizeof key, &added) + 1, name[] = {STREAM, id};
    if (added)
        *INDEXED_ENTRY(&data->frame_index, &data->frames, name) = frame;
    return id;
}

/* A function that was entered before the counting began has no known entry. Its heaviest
 * instruction stands in. */
static struct graph_address entry_of(const struct graph *graph, uint32_t index) {
    const struct graph_node *node = &graph->nodes.items[index];
    return node->entry ? (struct graph_address){node->object, node->entry}
                       : graph->items.items[node->first].at;
}

static uint64_t item_frame(struct unfolding *unfolding, uint64_t caller,
                           const struct graph_item *item) {
    struct graph_address entry = entry_of(unfolding->graph, item->node);
    return add_frame(unfolding, (struct file_frame){
                                    caller, item->at.object, item->at.address,
                                    .entry = entry.object == item->at.object ? entry.address : 0});
}

/* The frame of the function that the path leads to, as a whole. */
static uint64_t entry_frame(struct unfolding *unfolding, const struct path *path) {
    struct graph_address entry =
        path->call ? path->call->entry : entry_of(unfolding->graph, path->node);
    return add_frame(
        unfolding, (struct file_frame){path->frame, entry.object, entry.address, .is_entry = true});
}

static struct row_keys keys_at(const struct unfolding *unfolding, uint64_t frame) {
    struct row_keys keys = unfolding->decoder->keys;
    keys.stack = decoder_stack(STREAM, frame);
    return keys;
}

static const struct graph_node *node_of(const struct unfolding *unfolding,
                                        const struct path *path) {
    return &unfolding->graph->nodes.items[path->node];
}

static bool has_flag(const struct unfolding *unfolding, uint32_t node, uint64_t flag) {
    return unfolding->graph->nodes.items[node].function & flag;
}

/* Whether the path's node is a frame of the program's stacks. */
static bool is_shown(const struct unfolding *unfolding, const struct path *path) {
    return path->owner == IDEAL_PROGRAM && node_of(unfolding, path)->owner != IDEAL_HOOK;
}

/* The runtime passes some of the program's calls on through a hook. */
static void add_path(struct unfolding *unfolding, struct path path) {
    enum ideal_owner owner = node_of(unfolding, &path)->owner;
    const struct path *above = &unfolding->paths.items[path.parent];
    while (owner == IDEAL_HOOK && above->owner == IDEAL_RUNTIME)
        above = &unfolding->paths.items[above->parent];
    path.owner = owner < IDEAL_SHARED ? owner : above->owner;
    if (!path.call && unfolding->graph->is_mpi_thread)
        path.owner = IDEAL_MPI;
    if (path.flow) {
        path.next = unfolding->first_paths[path.node];
        unfolding->first_paths[path.node] = (uint32_t)unfolding->paths.count;
    }
    array_push(&unfolding->paths, path);
}

/* Gives a path that much of an item's flow, and with it a like part of the calls. */
static void give(struct unfolding *unfolding, uint32_t index, size_t at, uint64_t flow) {
    const struct graph_item *item = &unfolding->graph->items.items[at];
    struct amount *left = &unfolding->left[at];
    struct path *path = &unfolding->paths.items[index];
    uint64_t calls = left->flow ? graph_share(left->calls, flow, left->flow) : left->calls;
    bool shown = is_shown(unfolding, path);
    left->flow -= flow;
    left->calls -= calls;
    /* An aggregate needs a name for each address that is the program's in some range. */
    if (!shown && node_of(unfolding, path)->owner == IDEAL_SHARED)
        item_frame(unfolding, 0, item);
    if (item->callee != GRAPH_NONE) {
        bool is_call = shown && !has_flag(unfolding, item->callee, FORMAT_IDEAL_COLD);
        uint64_t frame = is_call ? item_frame(unfolding, path->frame, item) : path->frame;
        add_path(unfolding, (struct path){item->callee, index, .call = item, frame, .flow = flow,
                                          .calls = calls});
        return;
    }
    path->own += node_of(unfolding, path)->owner == IDEAL_HOOK ? 0 : flow;
    if (shown)
        DECODER_ADD(unfolding->decoder, IDEAL_OWN, ideal_row,
                    keys_at(unfolding, item_frame(unfolding, path->frame, item)),
                    .instructions = flow);
}

struct weighed_path {
    enum ideal_owner owner;
    uint64_t flow;
    uint32_t index;
};

static int compare_paths(const void *left, const void *right) {
    const struct weighed_path *a = left, *b = right;
    return ORDER(a->owner, b->owner) ?: ORDER(a->flow, b->flow) ?: ORDER(a->index, b->index);
}

/* Divides `left` among the paths of one owner, whose flow is `whole`. The lightest paths come
 * first, and take the lightest items. The heaviest gets the rest, and the calls without flow. */
static void divide_among_paths(struct unfolding *unfolding, const struct graph_node *node,
                               const struct weighed_path *path, const struct weighed_path *heaviest,
                               uint64_t whole) {
    const struct graph_item *items = unfolding->graph->items.items;
    const struct amount *left = unfolding->left;
    for (size_t end = node->end; path < heaviest; path++) {
        uint64_t wanted = path->flow;
        for (size_t at = node->first; at < end && path->flow >= unfolding->grain; at++) {
            uint64_t flow = MIN(graph_share(left[at].flow, path->flow, whole), wanted);
            if (flow >= unfolding->grain) {
                give(unfolding, path->index, at, flow);
                wanted -= flow;
            }
        }
        while (wanted && end > node->first) {
            uint64_t flow = MIN(left[end - 1].flow, wanted);
            if (flow)
                give(unfolding, path->index, end - 1, flow);
            wanted -= flow;
            end -= !left[end - 1].flow;
        }
        whole -= path->flow;
    }
    for (size_t at = node->first; at < node->end; at++)
        if (left[at].flow || (!items[at].flow && items[at].callee != GRAPH_NONE))
            give(unfolding, heaviest->index, at, left[at].flow);
}

static uint64_t nearest_share(uint64_t value, uint64_t part, uint64_t whole) {
    return whole ? (uint64_t)(((unsigned __int128)value * part + whole / 2) / whole) : 0;
}

/* How likely an item is to be an owner's. A callback usually leads to the code of whoever called
 * the function, as in qsort(). */
enum claim { CALLS_OWN_CODE, ANYONES, CALLS_OTHER_CODE, CLAIMS };

static enum claim claim_of(const struct graph *graph, size_t at, enum ideal_owner owner) {
    uint32_t callee = graph->items.items[at].callee;
    if (callee == GRAPH_NONE || graph->nodes.items[callee].owner >= IDEAL_SHARED)
        return ANYONES;
    return graph->nodes.items[callee].owner == owner ? CALLS_OWN_CODE : CALLS_OTHER_CODE;
}

/* Moves an owner's flow, which is `part` of the `whole` in `unowned`, from there to `left`. Items
 * with the same claim give in proportion. `unowned` has just the node's items. */
static void take_share(struct unfolding *unfolding, const struct graph_node *node,
                       struct amount *unowned, enum ideal_owner owner, uint64_t part,
                       uint64_t whole) {
    uint64_t wanted = part, offered[CLAIMS] = {0};
    for (size_t at = node->first; at < node->end; at++)
        offered[claim_of(unfolding->graph, at, owner)] += unowned[at - node->first].flow;
    for (enum claim claim = 0; claim < CLAIMS; claim++)
        for (size_t at = node->first; at < node->end; at++) {
            if (claim_of(unfolding->graph, at, owner) != claim)
                continue;
            struct amount *share = &unfolding->left[at], *rest = &unowned[at - node->first];
            share->flow = nearest_share(rest->flow, MIN(wanted, offered[claim]), offered[claim]);
            share->calls = rest->flow ? nearest_share(rest->calls, share->flow, rest->flow)
                                      : nearest_share(rest->calls, part, whole);
            wanted -= share->flow;
            offered[claim] -= rest->flow;
            rest->flow -= share->flow;
            rest->calls -= share->calls;
        }
}

/* The owners share every item, however small it is. The program's part of a function
 * then does not depend on the grain, and so not on what the rest of the program does. */
static void divide(struct unfolding *unfolding, uint32_t index) {
    const struct graph_node *node = &unfolding->graph->nodes.items[index];
    ARRAY(struct weighed_path) paths = {0};
    ARRAY(struct amount) unowned = {0};
    uint64_t whole = 0, part = 0;
    for (uint32_t at = unfolding->first_paths[index]; at; at = unfolding->paths.items[at].next) {
        const struct path *path = &unfolding->paths.items[at];
        array_push(&paths, {path->owner, path->flow, at});
        whole += path->flow;
    }
    for (size_t at = node->first; at < node->end; at++) {
        const struct graph_item *item = &unfolding->graph->items.items[at];
        array_push(&unowned, {item->flow, item->calls});
    }
    array_sort(&paths, compare_paths);
    const struct weighed_path *lightest = paths.items;
    array_each (path, &paths) {
        part += path->flow;
        if (path + 1 < paths.items + paths.count && path[1].owner == path->owner)
            continue;
        take_share(unfolding, node, unowned.items, path->owner, part, whole);
        divide_among_paths(unfolding, node, lightest, path, part);
        lightest = path + 1;
        whole -= part;
        part = 0;
    }
    array_free(&unowned);
    array_free(&paths);
}

/* The flow on the paths that enter a function for the first time. */
struct function_flow {
    uint64_t all, own;
    uint64_t count;   /* the exact figure for `all`, or 0 if that is unknown */
    uint32_t entered; /* a shown path that enters it by a call */
    bool recurses;
};

static uint64_t function_of(const struct unfolding *unfolding, uint32_t node) {
    return unfolding->graph->nodes.items[node].function / FORMAT_IDEAL_FLAGS;
}

static bool enters_again(const struct unfolding *unfolding, const struct path *path) {
    const struct path *paths = unfolding->paths.items;
    for (uint32_t at = path->parent; at; at = paths[at].parent)
        if (function_of(unfolding, paths[at].node) == function_of(unfolding, path->node))
            return true;
    return false;
}

/* The part of the difference between a count and its flow that is the program's. */
static double rest_of(const struct function_flow *function, uint64_t count, uint64_t flow) {
    return function->all ? round(((double)count - (double)flow) *
                                 ((double)function->own / (double)function->all))
                         : 0;
}

/* Cutting cycles changes the inclusive counts around them. But those of a function's outermost
 * calls are known, and so are those of the calls that begin or end in an outermost call. */
static void find_rests(struct unfolding *unfolding) {
    const struct graph *graph = unfolding->graph;
    struct map index = {0};
    struct function_flow *functions = memory_zeroed(graph->nodes.count, sizeof *functions);
    struct function_flow **of_node = memory_zeroed(graph->nodes.count, sizeof(void *));
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        uint64_t key = function_of(unfolding, node);
        of_node[node] = &functions[map_add(&index, &key, sizeof key, NULL)];
        of_node[node]->recurses |= has_flag(unfolding, node, FORMAT_IDEAL_INNER);
        if (!has_flag(unfolding, node, FORMAT_IDEAL_INNER | FORMAT_IDEAL_COLD | FORMAT_IDEAL_PART))
            of_node[node]->count = graph->nodes.items[node].count;
    }
    for (uint32_t at = 1; at < unfolding->paths.count; at++) {
        const struct path *path = &unfolding->paths.items[at];
        struct function_flow *function = of_node[path->node];
        if (function->recurses && enters_again(unfolding, path))
            continue;
        function->all += path->flow;
        function->own += is_shown(unfolding, path) ? path->own : 0;
        if (path->call && is_shown(unfolding, path))
            function->entered = function->entered ?: at;
    }
    for (struct function_flow *each = functions; each < functions + map_count(&index); each++)
        if (each->count && each->entered)
            unfolding->paths.items[each->entered].function_rest =
                rest_of(each, each->count, each->all);
    bool *is_done = memory_zeroed(graph->items.count, sizeof *is_done);
    array_each (path, &unfolding->paths) {
        const struct graph_item *call = path->call;
        if (!call || !is_shown(unfolding, path) || is_done[call - graph->items.items] ||
            (has_flag(unfolding, call->node, FORMAT_IDEAL_INNER) &&
             has_flag(unfolding, call->callee, FORMAT_IDEAL_INNER)))
            continue;
        is_done[call - graph->items.items] = true;
        path->call_rest = rest_of(of_node[path->node], call->count, call->flow);
    }
    free(is_done);
    free(of_node);
    free(functions);
    map_free(&index);
}

/* A function's step into its own second part is no call. */
static uint64_t calls_of(const struct unfolding *unfolding, const struct path *path) {
    return has_flag(unfolding, path->node, FORMAT_IDEAL_PART) &&
                   !has_flag(unfolding, path->call->node, FORMAT_IDEAL_PART)
               ? 0
               : path->calls;
}

static void add_calls(struct unfolding *unfolding) {
    const struct path *paths = unfolding->paths.items;
    for (const struct path *path = paths + 1; path < paths + unfolding->paths.count; path++) {
        uint64_t calls = path->call ? calls_of(unfolding, path) : 0;
        if (is_shown(unfolding, path) && !has_flag(unfolding, path->node, FORMAT_IDEAL_COLD) &&
            (calls || path->function_rest != 0 || path->call_rest != 0))
            DECODER_ADD(unfolding->decoder, IDEAL_OWN, ideal_row,
                        keys_at(unfolding, entry_frame(unfolding, path)), .calls = calls,
                        .function_rest = path->function_rest, .call_rest = path->call_rest);
        if ((path->owner == IDEAL_MPI || path->owner == IDEAL_OPENMP) &&
            path->owner != paths[path->parent].owner &&
            node_of(unfolding, path)->owner != IDEAL_HOOK && (calls || path->own))
            DECODER_ADD(unfolding->decoder, IDEAL_APART, ideal_apart_row,
                        keys_at(unfolding, entry_frame(unfolding, path)), path->owner,
                        .calls = calls, .instructions = path->own);
    }
}

/* What is the program's belongs to each of the program's paths above it. What is a library's goes
 * up only as far as the call of that library. */
static void add_up(struct unfolding *unfolding) {
    struct path *paths = unfolding->paths.items;
    for (struct path *path = paths + unfolding->paths.count - 1; path > paths; path--) {
        uint32_t above = path->parent;
        while ((path->owner == IDEAL_PROGRAM && paths[above].owner != IDEAL_PROGRAM) ||
               paths[above].owner == IDEAL_RUNTIME)
            above = paths[above].parent;
        paths[above].own += paths[above].owner == path->owner ? path->own : 0;
    }
}

uint64_t ideal_graph_unfold(struct graph *graph, struct decoder *decoder, struct map *frames) {
    struct unfolding unfolding = {
        graph, decoder, frames, .first_paths = memory_zeroed(graph->nodes.count, sizeof(uint32_t)),
        .left = memory_zeroed(graph->items.count, sizeof(struct amount))};
    array_extend(&unfolding.paths, 1);
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        uint64_t root = graph->nodes.items[node].root;
        unfolding.grain += root;
        if (root)
            add_path(&unfolding, (struct path){node, .flow = root});
    }
    unfolding.grain = unfolding.grain / GRAINS + 1;
    for (size_t i = graph->order.count; i--;)
        divide(&unfolding, graph->order.items[i]);
    add_up(&unfolding);
    find_rests(&unfolding);
    add_calls(&unfolding);
    uint64_t instructions = unfolding.paths.items[0].own;
    array_free(&unfolding.paths);
    free(unfolding.first_paths);
    free(unfolding.left);
    return instructions;
}
