/* Builds the wait-for graph and finds its cycles. A rank's node waits for its threads' nodes, and a
 * thread's node waits for ranks, either directly or through the node of a comm_wait. Whatever is in
 * doubt is taken to be able to go on, so every cycle is a real deadlock. */
#include "analysis/stuck/comm_waits.h"
#include "analysis/stuck/graph.h"
#include "format/mpi_calls.h"

/* This node waits for nothing, and stands for whatever is not known. The ranks' nodes follow it. */
enum { FREE_NODE };

/* The node that a pending operation waits for. */
struct target {
    size_t node;    /* SIZE_MAX if the other side has completed */
    bool unmatched; /* the operation is not known to be satisfied */
    bool certain;   /* it is known not to be satisfied */
};

static size_t node_of(const struct world *world, int number) {
    const struct world_rank *rank = world_rank(world, number);
    return rank ? 1 + (size_t)(rank - world->ranks.items) : FREE_NODE;
}

static void note_peer(struct world_thread *thread, int rank) {
    if (thread->shown.waits_for.count < (size_t)2 * STUCK_WAITS_FOR_MAX)
        array_push(&thread->shown.waits_for, rank);
}

static struct target comm_target(struct world *world, struct graph *graph,
                                 struct world_thread *thread, struct operation *operation) {
    struct comm_wait *wait = comm_wait_of(world, operation);
    size_t absent = wait->missing.count + wait->different.count;
    bool needs_everyone = mpi_call_classes(wait->call->shown.call) & CLASS_SYNCHRONIZES;
    if (!wait->node) {
        wait->node = graph_add(graph, needs_everyone ? absent : absent && !wait->incomplete, NULL);
        array_each (rank, &wait->missing)
            graph_link(graph, wait->node, node_of(world, *rank), true);
        array_each (rank, &wait->different)
            graph_link(graph, wait->node, node_of(world, *rank), true);
    }
    thread->meets_mismatch |= wait->unlike.count > 0;
    if (thread->blocked)
        array_push(&wait->waiting, operation->rank);
    for (size_t i = 0; i < wait->missing.count && i <= STUCK_WAITS_FOR_MAX; i++)
        if (wait->missing.items[i] != operation->rank || wait->missing.count == 1)
            note_peer(thread, wait->missing.items[i]);
    for (size_t i = 0; i < wait->different.count && i < STUCK_WAITS_FOR_MAX; i++)
        note_peer(thread, wait->different.items[i]);
    operation->shown.matched = !absent && !wait->incomplete;
    return (struct target){wait->node, !operation->shown.matched, absent && needs_everyone};
}

static struct target target_of(struct world *world, struct graph *graph,
                               struct world_thread *thread, struct operation *operation) {
    const struct stuck_operation *call = &operation->shown;
    const struct operation *partner = operation->partner;
    if (call->matched)
        return (struct target){.node = partner ? node_of(world, partner->rank) : SIZE_MAX};
    if (call->kind == FORMAT_MPI_FINALIZE ||
        (call->comm && (call->kind == FORMAT_MPI_COLLECTIVE || call->peer == FORMAT_MPI_ANY)))
        return comm_target(world, graph, thread, operation);
    if (!call->comm || call->peer < 0)
        return (struct target){FREE_NODE, true, false};
    note_peer(thread, call->peer);
    return (struct target){node_of(world, call->peer), true, false};
}

/* A wait for all is held up by at least one of its operations, but it is seldom certain by which.
 * So the thread's node needs every target that is certain or, if none is, any one target. */
static void link_thread(struct world *world, struct graph *graph, struct world_thread *thread) {
    ARRAY(struct target) targets = {0};
    size_t unmatched = 0, certain = 0;
    array_each (operation, &thread->pending) {
        struct target target = target_of(world, graph, thread, *operation);
        unmatched += target.unmatched;
        certain += target.certain && thread->waits_for_all;
        array_push(&targets, target);
    }
    rank_list *waits_for = &thread->shown.waits_for;
    rank_list_sort(waits_for);
    if (waits_for->count > STUCK_WAITS_FOR_MAX)
        waits_for->count = STUCK_WAITS_FOR_MAX;

    bool held = thread->blocked && !thread->waits_for_unknown &&
                (thread->waits_for_all ? unmatched : unmatched == targets.count);
    thread->node = graph_add(graph, !held ? 0 : certain ? certain : 1, thread);
    array_each (target, &targets)
        if (held && (certain ? target->certain : target->node != SIZE_MAX))
            graph_link(graph, thread->node, target->node, target->unmatched);
    array_free(&targets);
}

/* A rank can go on if one of its threads in MPI can. Returns whether it also has threads outside
 * MPI, which may yet make the call that ends the wait. */
static bool link_rank(struct world *world, struct graph *graph, struct world_rank *rank) {
    size_t node = node_of(world, rank->rank), in_mpi = 0;
    bool ended = rank->state == STUCK_DIED || rank->state == STUCK_FINISHED, finalizing = false;
    array_each (thread, &rank->threads) {
        const struct stuck_thread *shown = &thread->shown;
        link_thread(world, graph, thread);
        if (ended || (shown->activity != STUCK_INSIDE && shown->activity != STUCK_POLLING))
            continue;
        in_mpi++;
        finalizing |= shown->call.kind == FORMAT_MPI_FINALIZE && !shown->call.ordinal;
        graph_link(graph, node, thread->node, true);
    }
    graph->nodes.items[node].needed = ended || in_mpi;
    return in_mpi && !finalizing && rank->snapshot.process.threaded && !rank->only_mpi_can_go_on &&
           (rank->snapshot.has_non_mpi_threads || in_mpi < rank->threads.count);
}

static void extend_path(const struct world *world, const struct graph *graph,
                        struct deadlock *deadlock, int from, int to) {
    node_list path = graph_path(graph, node_of(world, from), node_of(world, to));
    array_each (node, &path)
        if (graph->nodes.items[*node].owner)
            array_push(&deadlock->path, graph->nodes.items[*node].owner);
    array_free(&path);
}

/* Finds the path that the report shows, and returns false if the cycle is no deadlock after all.
 * A receive from any source also waits for its own rank. So the shortest cycle may pass no other
 * rank, and there is a cycle even if all the other ranks have ended. */
static bool find_path(const struct world *world, const struct graph *graph,
                      struct deadlock *deadlock) {
    const int *ranks = deadlock->ranks.items;
    extend_path(world, graph, deadlock, ranks[0], ranks[0]);
    if (deadlock->ranks.count > 1 && deadlock->path.count <= 1) {
        deadlock->path.count = 0;
        extend_path(world, graph, deadlock, ranks[0], ranks[1]);
        extend_path(world, graph, deadlock, ranks[1], ranks[0]);
    }
    if (deadlock->ranks.count > 1 || !deadlock->path.count)
        return deadlock->path.count;
    array_each (rank, &deadlock->path.items[0]->shown.waits_for)
        if (*rank == ranks[0])
            return true;
    return false;
}

static void solve(struct world *world, struct graph *graph, bool certain) {
    struct map cycles = {0};
    graph_solve(graph);
    world->waiting_in_vain.count = 0;
    array_each (rank, &world->ranks) {
        const struct graph_node *node = &graph->nodes.items[node_of(world, rank->rank)];
        if (node->cycle) {
            size_t index = map_add(&cycles, &node->cycle, sizeof node->cycle, NULL);
            struct deadlock *deadlock = array_entry(&world->deadlocks, index);
            deadlock->certain = certain;
            array_push(&deadlock->ranks, rank->rank);
        } else if (!node->can_go_on && node->waits_for.count) {
            array_push(&world->waiting_in_vain, rank->rank);
        }
    }
    array_each (deadlock, &world->deadlocks) {
        if (find_path(world, graph, deadlock))
            continue;
        array_free(&deadlock->ranks);
        array_free(&deadlock->path);
    }
    array_keep(&world->deadlocks, deadlock, deadlock->ranks.count);
    map_free(&cycles);
}

void world_find_deadlocks(struct world *world) {
    struct graph graph = {0};
    node_list threaded = {0}; /* the ranks that have threads outside MPI too */
    for (size_t i = 0; i <= world->ranks.count; i++)
        graph_add(&graph, 0, NULL);
    array_each (rank, &world->ranks)
        if (link_rank(world, &graph, rank))
            array_push(&threaded, node_of(world, rank->rank));
    array_each (wait, &world->comm_waits)
        rank_list_sort(&wait->waiting);

    /* A deadlock is certain if it holds even when the threaded ranks can go on. If there is no such
     * deadlock, a second try without that assumption finds the possible ones. */
    for (size_t needed = 0; needed <= (threaded.count > 0) && !world->deadlocks.count; needed++) {
        array_each (node, &threaded)
            graph.nodes.items[*node].needed = needed;
        solve(world, &graph, !needed);
    }
    array_each (rank, &world->ranks)
        array_each (thread, &rank->threads)
            array_each (operation, &thread->pending)
                (*operation)->hopeless = !graph.nodes.items[thread->node].can_go_on;
    array_free(&threaded);
    graph_free(&graph);
}
