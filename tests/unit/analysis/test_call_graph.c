/* The stacks that are made from the call graph of a random run have that run's counts. */
#include "analysis/experiments/ideal/graph.h"
#include "tests/unit/unit.h"

/* A function has SIZE addresses. */
enum { FUNCTIONS = 7, SIZE = 4, DEPTH_MAX = 9, ROUNDS = 300 };

extern const struct descriptor ideal_descriptor;

struct counts {
    uint64_t own[FUNCTIONS * SIZE], calls[FUNCTIONS][FUNCTIONS];
    double inclusive[FUNCTIONS];
};

struct run {
    struct graph graph;
    struct counts counts;
    unsigned active[FUNCTIONS];
    bool recurses;
};

static uint32_t node_of(struct run *run, uint64_t function) {
    return ideal_graph_node(
        &run->graph,
        function * FORMAT_IDEAL_FLAGS + (run->active[function] ? FORMAT_IDEAL_INNER : 0), 1);
}

/* Runs a function as callgrind would see it, and returns its instructions. */
static uint64_t call(struct run *run, uint64_t function,
                     unsigned depth) { // NOLINT(misc-no-recursion)
    uint32_t node = node_of(run, function);
    uint64_t sum = 0;
    run->active[function]++;
    for (uint64_t address = function * SIZE; address < (function + 1) * SIZE; address++) {
        struct graph_item item = {
            node, GRAPH_NONE, {1, address}, .count = 1 + unit_random() % 1000};
        ideal_graph_add(&run->graph, item);
        run->counts.own[address] += item.count;
        sum += item.count;
        uint64_t callee = 1 + unit_random() % (FUNCTIONS - 1);
        if (depth == DEPTH_MAX || (depth && unit_random() % 2) ||
            (!run->recurses && callee <= function))
            continue;
        item.callee = node_of(run, callee);
        item.entry = (struct graph_address){1, callee * SIZE};
        item.calls = 1;
        sum += item.count = call(run, callee, depth + 1);
        ideal_graph_add(&run->graph, item);
        run->counts.calls[function][callee]++;
    }
    if (!--run->active[function])
        run->counts.inclusive[function] += (double)sum;
    return sum;
}

static void add_row(struct counts *counts, const struct file_data *data,
                    const struct ideal_row *row) {
    uint32_t stream = (uint32_t)(row->keys.stack >> 32);
    const struct file_frame *frame = file_data_frame(data, stream, (uint32_t)row->keys.stack);
    const struct file_frame *caller = file_data_frame(data, stream, frame->caller);
    counts->own[frame->address] += row->instructions;
    counts->inclusive[frame->address / SIZE] += row->function_rest;
    if (caller)
        counts->calls[caller->address / SIZE][frame->address / SIZE] += row->calls;
    bool seen[FUNCTIONS] = {0};
    for (; frame; frame = file_data_frame(data, stream, frame->caller)) {
        counts->inclusive[frame->address / SIZE] +=
            seen[frame->address / SIZE] ? 0 : (double)row->instructions;
        seen[frame->address / SIZE] = true;
    }
}

static struct counts unfold(struct graph *graph) {
    struct file_data *data = memory_zeroed(1, sizeof *data);
    struct decoded decoded = {.sources = {table_make(ideal_descriptor.sources[0].shape, NULL)}};
    struct map frames = {0};
    struct counts counts = {0};
    ideal_graph_balance(graph);
    ideal_graph_unfold(graph, &(struct decoder){data, .decoded = &decoded}, &frames);
    rows_each (const struct ideal_row, row, &decoded.sources[0].rows)
        add_row(&counts, data, row);
    table_free(&decoded.sources[0]);
    map_free(&frames);
    file_data_free(data);
    ideal_graph_free(graph);
    return counts;
}

UNIT_TEST(every_count_is_kept_with_and_without_recursion) {
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = {.recurses = round % 3};
        call(&run, 0, 0);
        struct counts counts = unfold(&run.graph);
        assert_memory_equal(counts.own, run.counts.own, sizeof counts.own);
        assert_memory_equal(counts.calls, run.counts.calls, sizeof counts.calls);
        for (int function = 0; function < FUNCTIONS; function++)
            assert_int_equal(counts.inclusive[function], run.counts.inclusive[function]);
    }
}

UNIT_TEST(wrong_counts_of_calls_change_no_instruction) {
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = {.recurses = true};
        call(&run, 0, 0);
        array_each (item, &run.graph.items)
            if (item->callee != GRAPH_NONE && unit_random() % 2)
                item->count = unit_random() >> unit_random() % 64;
        struct counts counts = unfold(&run.graph);
        assert_memory_equal(counts.own, run.counts.own, sizeof counts.own);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_count_is_kept_with_and_without_recursion),
        cmocka_unit_test(wrong_counts_of_calls_change_no_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
