/* Each metric's functions, lines, calls and flame graph, by segment. */
#include "prof/html/data.h"

struct frame_row {
    struct row_keys keys;
    uint64_t id, caller;
    double value;
    uint64_t count;
};

// clang-format off
static const struct shape frame_shape = SHAPE(frame_row,
    COLUMN(frame_row, id, COUNT, KEY),
    COLUMN(frame_row, caller, COUNT, KEY),
    COLUMN(frame_row, value, REAL, SUM),
    COLUMN(frame_row, count, COUNT, SUM));
// clang-format on

/* The tree of stacks, with all lines of a function as one frame. Frame 0 is the root. */
struct frames {
    uint32_t *of_node;
    ARRAY(struct stack_node) list;
};

static struct frames frames_of(const struct stacks *stacks) {
    struct frames frames = {.of_node = memory_zeroed(stacks->nodes.count, sizeof(uint32_t))};
    struct map index = {0};
    array_extend(&frames.list, 1);
    for (size_t i = 1; i < stacks->nodes.count; i++) {
        const struct stack_node *node = &stacks->nodes.items[i];
        uint32_t key[] = {frames.of_node[node->caller], node->place->function->id};
        bool added;
        frames.of_node[i] = (uint32_t)map_add(&index, key, sizeof key, &added) + 1;
        if (added)
            array_push(&frames.list, {node->place, key[0]});
    }
    map_free(&index);
    return frames;
}

/* Callers are added before their callees, so that dropping light rows never leaves a frame without
 * its caller. */
static void add_segment(struct html_metric *own, const struct frames *frames, const row_list *rows,
                        uint64_t segment) {
    const struct stack_node *list = frames->list.items;
    double *below = memory_zeroed(frames->list.count, sizeof *below);
    rows_each (const struct row_keys, row, rows) {
        struct weight weight = metric_weight(own->metric, row);
        below[frames->of_node[row->stack]] += weight.value;
        table_add(&own->total, &(struct frame_row){*row, .value = weight.value, weight.count});
    }
    for (size_t frame = frames->list.count; frame-- > 1;)
        below[list[frame].caller] += below[frame];
    for (size_t frame = 1; frame < frames->list.count; frame++)
        if (below[frame] > 0)
            table_add(&own->frames,
                      &(struct frame_row){{.site = list[frame].place, .segment = segment},
                                          frame,
                                          list[frame].caller,
                                          .value = below[frame]});
    free(below);
    metric_tables_add(&own->tables, own->metric, rows);
}

static struct html_metric make_metric(const struct metric *metric, const struct frames *frames) {
    const struct profile *profile = metric->results->profile;
    const struct results *results =
        &profile->by_segment.results.items[metric->results - profile->whole.results.items];
    struct table *stacks = results_table(results, metric->peak_stacks ?: "stacks");
    struct html_metric own = {metric, metric_tables_make(true), table_make(&frame_shape, "segment"),
                              table_make(&frame_shape, "segment id caller function")};
    table_sort(stacks, &stacks->rows, "");
    row_list part = {stacks->rows.items, 0, 0};
    rows_each (const struct row_keys, row, &stacks->rows) {
        const struct row_keys *next =
            part.items + ++part.count < stacks->rows.items + stacks->rows.count
                ? part.items[part.count]
                : NULL;
        if (next && next->segment == row->segment)
            continue;
        add_segment(&own, frames, &part, row->segment);
        part = (row_list){part.items + part.count, 0, 0};
    }
    return own;
}

void html_metrics_make(struct html_figures *figures, const struct profile *profile) {
    struct frames frames = frames_of(&profile->stacks);
    array_each (metric, &profile->metrics)
        if (!(*metric)->by_call)
            array_push(&figures->metrics, make_metric(*metric, &frames));
    free(frames.of_node);
    array_free(&frames.list);
}

void html_metrics_free(struct html_figures *figures) {
    array_each (own, &figures->metrics) {
        metric_tables_free(&own->tables);
        table_free(&own->total);
        table_free(&own->frames);
    }
    array_free(&figures->metrics);
}

static void write_metric(struct html_data *data, const struct html_metric *own) {
    const struct metric *metric = own->metric;
    struct json *json = &data->json;
    size_t most = data->most_cells;
    bool seconds = metric_is_seconds(metric);
    json_object(json, NULL);
    json_text(json, "name", metric->name);
    json_text(json, "source", metric->results->descriptor->name);
    json_text(json, "experiment", metric->experiment);
    json_text(json, "title", metric->subject);
    json_text(json, "unit", metric->unit);
    json_text(json, "description", metric->counts);
    json_text(json, "events", metric->events);
    json_bool(json, "stackless", metric->stackless);
    json_bool(json, "call_graph", metric_is_call_graph(metric));
    json_bool(json, "sampled", metric->sampled);
    json_text(json, "value", metric->value);
    json_text(json, "peaks", metric->peaks);
    const struct html_table tables[] = {
        {&own->total, "value count", 0, seconds, NULL},
        {&own->tables.functions, "inclusive exclusive count=exclusive_count", most / 2, seconds,
         NULL},
        {&own->tables.lines, "value=exclusive count=exclusive_count", most / 2, seconds, NULL},
        {&own->tables.calls, "inclusive", most / 4, seconds, NULL},
        {&own->frames, "value", most, seconds, NULL}};
    const char *const names[] = {"total", "functions", "lines", "calls", "frames"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        html_table_write(data, names[i], tables[i]);
    json_end(json);
}

void html_metrics_write(struct html_data *data) {
    json_array(&data->json, "metrics");
    array_each (own, &data->figures->metrics)
        write_metric(data, own);
    json_end(&data->json);
}
