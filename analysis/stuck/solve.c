/* Builds the wait-for graph and finds its cycles. Whatever is in doubt can go on, so a cycle is a
 * deadlock. Node 0 is always free, and the ranks' nodes follow it. */
#include "analysis/stuck/gates.h"
#include "analysis/stuck/graph.h"

enum { FREE_NODE };

struct solving {
    struct job *job;
    struct graph graph;
    struct gates gates;
    ARRAY(const struct job_thread *) threads; /* by node; NULL for other nodes */
};

/* What one of a thread's needs comes to. */
struct target {
    size_t node;
    bool open;    /* it is not known to be met */
    bool certain; /* it is known not to be */
};

static size_t node_of(const struct job *job, int number) {
    const struct job_rank *rank = job_rank(job, number);
    return rank ? 1 + (size_t)(rank - job->ranks.items) : FREE_NODE;
}

static void note(struct job_thread *thread, int rank) {
    if (thread->shown.waits_for.count < (size_t)2 * STUCK_WAITS_FOR_MAX)
        array_push(&thread->shown.waits_for, rank);
}

static void link_gate(struct solving *solving, struct job_gate *gate) {
    size_t absent = gate->missing.count + gate->different.count;
    size_t needed = gate_needs_everyone(gate) ? absent : absent && !gate->incomplete;
    gate->node = graph_add(&solving->graph, needed);
    array_each (rank, &gate->missing)
        graph_link(&solving->graph, gate->node, node_of(solving->job, *rank), true);
    array_each (rank, &gate->different)
        graph_link(&solving->graph, gate->node, node_of(solving->job, *rank), true);
}

static struct target through_gate(struct solving *solving, struct job_thread *thread,
                                  struct job_operation *need) {
    struct job_gate *gate = gates_find(&solving->gates, need);
    if (!gate->node)
        link_gate(solving, gate);
    if (thread->blocked)
        array_push(&gate->waiting, need->rank);
    for (size_t i = 0; i < gate->missing.count && i <= STUCK_WAITS_FOR_MAX; i++)
        if (gate->missing.items[i] != need->rank || gate->missing.count == 1)
            note(thread, gate->missing.items[i]);
    for (size_t i = 0; i < gate->different.count && i < STUCK_WAITS_FOR_MAX; i++)
        note(thread, gate->different.items[i]);
    bool absent = gate->missing.count || gate->different.count;
    need->shown.matched = !absent && !gate->incomplete;
    return (struct target){gate->node, !need->shown.matched, absent && gate_needs_everyone(gate)};
}

static struct target target_of(struct solving *solving, struct job_thread *thread,
                               struct job_operation *need) {
    const struct stuck_operation *call = &need->shown;
    if (call->matched)
        return (struct target){.node = need->partner ? node_of(solving->job, need->partner->rank)
                                                     : SIZE_MAX};
    if (call->kind == FORMAT_MPI_FINALIZE ||
        (call->comm && (call->kind == FORMAT_MPI_COLLECTIVE || call->peer == FORMAT_MPI_ANY)))
        return through_gate(solving, thread, need);
    if (!call->comm || call->peer < 0)
        return (struct target){FREE_NODE, true, false};
    note(thread, call->peer);
    return (struct target){node_of(solving->job, call->peer), true, false};
}

/* A wait for all is held up by at least one of its needs, but which are met is seldom certain. So
 * it is hopeless only if one that is certain is, or if every open one is. */
static void link_thread(struct solving *solving, struct job_thread *thread) {
    ARRAY(struct target) targets = {0};
    size_t open = 0, certain = 0;
    array_each (need, &thread->needs) {
        struct target target = target_of(solving, thread, *need);
        open += target.open;
        certain += target.certain && thread->needs_all;
        array_push(&targets, target);
    }
    rank_list *waits_for = &thread->shown.waits_for;
    rank_list_tidy(waits_for);
    if (waits_for->count > STUCK_WAITS_FOR_MAX)
        waits_for->count = STUCK_WAITS_FOR_MAX;

    bool held =
        thread->blocked && !thread->opaque && (thread->needs_all ? open : open == targets.count);
    thread->node = graph_add(&solving->graph, !held ? 0 : certain ? certain : 1);
    array_extend(&solving->threads, thread->node + 1 - solving->threads.count);
    solving->threads.items[thread->node] = thread;
    array_each (target, &targets)
        if (held && (certain ? target->certain : target->node != SIZE_MAX))
            graph_link(&solving->graph, thread->node, target->node, target->open);
    array_free(&targets);
}

static bool is_in_mpi(const struct job_thread *thread) {
    return thread->shown.activity == STUCK_INSIDE || thread->shown.activity == STUCK_POLLING;
}

/* A rank can go on if one of its threads in MPI can. True if it also has threads outside MPI that
 * may come to their help. */
static bool link_rank(struct solving *solving, struct job_rank *rank) {
    size_t node = node_of(solving->job, rank->rank), in_mpi = 0;
    bool ended = rank->fate == STUCK_DIED || rank->fate == STUCK_FINISHED, finalizing = false;
    array_each (thread, &rank->threads) {
        link_thread(solving, thread);
        if (ended || !is_in_mpi(thread))
            continue;
        in_mpi++;
        finalizing |= thread->shown.call.kind == FORMAT_MPI_FINALIZE && !thread->shown.call.ordinal;
        graph_link(&solving->graph, node, thread->node, true);
    }
    solving->graph.nodes.items[node].needed = ended || in_mpi;
    return in_mpi && !finalizing && rank->snapshot->process.threaded &&
           (rank->has_bystanders || in_mpi < rank->threads.count);
}

/* A receive from any source comes round to its own rank even where the others have all ended. */
static bool is_real(const struct job_cycle *cycle) {
    if (cycle->ranks.count > 1 || !cycle->path.count)
        return cycle->path.count;
    array_each (rank, &cycle->path.items[0]->shown.waits_for)
        if (*rank == cycle->ranks.items[0])
            return true;
    return false;
}

static void extend_path(struct solving *solving, struct job_cycle *cycle, int from, int to) {
    node_list way =
        graph_way(&solving->graph, node_of(solving->job, from), node_of(solving->job, to));
    array_each (node, &way)
        if (*node < solving->threads.count && solving->threads.items[*node])
            array_push(&cycle->path, solving->threads.items[*node]);
    array_free(&way);
}

/* The shortest way round may pass no other rank, as from a receive from any source. */
static void trace_path(struct solving *solving, struct job_cycle *cycle) {
    const int *ranks = cycle->ranks.items;
    extend_path(solving, cycle, ranks[0], ranks[0]);
    if (cycle->path.count > 1 || cycle->ranks.count == 1)
        return;
    cycle->path.count = 0;
    extend_path(solving, cycle, ranks[0], ranks[1]);
    extend_path(solving, cycle, ranks[1], ranks[0]);
}

static void collect_cycles(struct solving *solving, bool certain) {
    struct job *job = solving->job;
    struct map known = {0};
    rank_list behind = {0};
    array_each (rank, &job->ranks) {
        const struct graph_node *node = &solving->graph.nodes.items[node_of(job, rank->rank)];
        bool added;
        if (!node->cycle && !node->free && node->waits_for.count)
            array_push(&behind, rank->rank);
        if (!node->cycle)
            continue;
        size_t index = map_add(&known, &node->cycle, sizeof node->cycle, &added);
        if (added)
            array_push(&job->cycles, {.certain = certain});
        array_push(&job->cycles.items[index].ranks, rank->rank);
    }
    array_each (cycle, &job->cycles) {
        trace_path(solving, cycle);
        if (is_real(cycle))
            continue;
        array_free(&cycle->ranks);
        array_free(&cycle->path);
    }
    array_keep(&job->cycles, cycle, cycle->ranks.count);
    if (job->cycles.count)
        job->cycles.items[0].behind = behind;
    else
        array_free(&behind);
    map_free(&known);
}

void job_solve(struct job *job) {
    struct solving solving = {.job = job, .gates.job = job};
    struct graph *graph = &solving.graph;
    node_list helped = {0};
    for (size_t i = 0; i <= job->ranks.count; i++)
        graph_add(graph, 0);
    array_each (rank, &job->ranks)
        if (link_rank(&solving, rank))
            array_push(&helped, node_of(job, rank->rank));
    array_each (gate, &job->gates)
        rank_list_tidy(&gate->waiting);

    for (size_t needed = 0; needed <= (helped.count > 0) && !job->cycles.count; needed++) {
        array_each (node, &helped)
            graph->nodes.items[*node].needed = needed;
        graph_solve(graph);
        collect_cycles(&solving, !needed);
    }
    array_each (rank, &job->ranks)
        array_each (thread, &rank->threads)
            array_each (need, &thread->needs)
                (*need)->hopeless = !graph->nodes.items[thread->node].free;
    array_free(&helped);
    array_free(&solving.threads);
    gates_free(&solving.gates);
    graph_free(graph);
}
