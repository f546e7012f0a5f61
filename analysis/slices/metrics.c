/* A metric by slice. Each slice's lists are made as the whole profile's are, by metric_finish(). */
#include "analysis/slices/reading.h"

static const struct sheet_shape sums;

void slice_metrics_add(struct slice_merging *merging, enum metric_id id, uint32_t slice,
                       uint32_t node, struct weight weight) {
    merging->weights[id].shape = &sums;
    if (!weight_is_empty(weight))
        sheet_add(&merging->weights[id], slice, SHEET_KEY(node),
                  SHEET_VALUES(weight.value, (double)weight.count));
}

/* The tree of stacks with each function's lines as one. Frame 0 is the root. */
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

/* Callers are added before their callees, so trimming never leaves a frame without its caller. */
static void add_frames(struct sheet *sheet, uint32_t slice, const struct metric *part,
                       const struct frames *frames) {
    const struct stack_node *list = frames->list.items;
    double *below = memory_zeroed(frames->list.count, sizeof *below);
    for (size_t node = 0; node < part->by_node.count; node++)
        below[frames->of_node[node]] += part->by_node.items[node].value;
    for (size_t frame = frames->list.count; frame-- > 1;)
        below[list[frame].caller] += below[frame];
    for (size_t frame = 1; frame < frames->list.count; frame++)
        if (below[frame] > 0)
            sheet_add(sheet, slice,
                      SHEET_KEY(frame, list[frame].caller, (uintptr_t)list[frame].place->function),
                      SHEET_VALUES(below[frame]));
    free(below);
}

static void add_lists(struct sliced_metric *sliced, uint32_t slice, const struct metric *part) {
    sheet_add(&sliced->total, slice, SHEET_KEY(0),
              SHEET_VALUES(part->total.value, (double)part->total.count));
    array_each (row, &part->functions)
        sheet_add(
            &sliced->functions, slice, SHEET_KEY((uintptr_t)row->function),
            SHEET_VALUES(row->inclusive.value, row->exclusive.value, (double)row->exclusive.count));
    array_each (row, &part->lines)
        sheet_add(&sliced->lines, slice, SHEET_KEY((uintptr_t)row->place),
                  SHEET_VALUES(row->weight.value, (double)row->weight.count));
}

static void shape_sheets(struct sliced_metric *sliced, bool seconds) {
    const struct sheet_value_shape value = {"value", seconds, FORMAT_SUM};
    const struct sheet_value_shape count = {"count", false, FORMAT_SUM};
    const struct sheet_key_shape function = {"function", SHEET_FUNCTION};
    struct sheet_shape *shapes = sliced->shapes;
    shapes[0] = (struct sheet_shape){.values = {value, count}};
    shapes[1] = (struct sheet_shape){
        {function},
        {{"inclusive", seconds, FORMAT_SUM}, {"exclusive", seconds, FORMAT_SUM}, count}};
    shapes[2] = (struct sheet_shape){{{"place", SHEET_PLACE}}, {value, count}};
    shapes[3] =
        (struct sheet_shape){{{"id", SHEET_NUMBER}, {"caller", SHEET_NUMBER}, function}, {value}};
    sliced->total.shape = &shapes[0];
    sliced->functions.shape = &shapes[1];
    sliced->lines.shape = &shapes[2];
    sliced->frames.shape = &shapes[3];
}

void slice_metrics_finish(struct slice_merging *merging, const struct metric *metric) {
    const struct stacks *stacks = &merging->profile->stacks;
    struct sliced_metric *sliced = &merging->slices->metrics[metric->id];
    struct sheet *weights = &merging->weights[metric->id];
    if (metric->id == METRIC_PEAK && !merging->slices->peaks_by_moment)
        for (uint32_t node = 0; node < metric->by_node.count; node++)
            slice_metrics_add(merging, METRIC_PEAK, 0, node, metric->by_node.items[node]);
    shape_sheets(sliced, metric_is_seconds(metric));
    sheet_finish(weights);

    struct frames frames = frames_of(stacks);
    const struct sheet_cell *cells = weights->cells.items;
    for (size_t next = 0; next < weights->cells.count;) {
        struct metric part = {0};
        uint32_t slice = cells[next].slice;
        for (; next < weights->cells.count && cells[next].slice == slice; next++) {
            const double *of = cells[next].values.of;
            metric_add(&part, (uint32_t)sheet_key_of(weights, cells[next].row)->words[0], 0,
                       weight_of(of[1] < 0x1p63 ? (uint64_t)of[1] : INT64_MAX, of[0]));
        }
        metric_finish(&part, stacks);
        add_lists(sliced, slice, &part);
        add_frames(&sliced->frames, slice, &part, &frames);
        metric_free(&part);
    }
    sheet_finish(&sliced->total);
    sheet_finish(&sliced->functions);
    sheet_finish(&sliced->lines);
    sheet_finish(&sliced->frames);
    free(frames.of_node);
    array_free(&frames.list);
    sheet_free(weights);
}
