#include "analysis/model/metric.h"

#include "common/order.h"

static const struct {
    const char *name, *experiment, *unit, *title, *heading, *events;
    bool primary;
} descriptions[METRIC_COUNT] = {
    [METRIC_SAMPLES] = {"samples", NULL, NULL, "counts", "counts", "samples", true},
    [METRIC_ALLOCATED] = {"allocated", "heap", "bytes", "bytes allocated", "bytes", "blocks", true},
    [METRIC_ALLOCATIONS] = {"allocations", "heap", "allocations", "allocations", "allocs", "blocks",
                            false},
    [METRIC_PEAK] = {"peak", "heap", "bytes", "bytes live at the peak", "bytes", "blocks", false},
    [METRIC_LEAKED] = {"leaked", "heap", "bytes", "bytes leaked", "bytes", "blocks", false},
    [METRIC_IO_TIME] = {"io_time", "io", "seconds", "time in I/O", "secs", "calls", true},
    [METRIC_IO_CALLS] = {"io_calls", "io", "calls", "I/O calls", "calls", "calls", false},
    [METRIC_READ] = {"read", "io", "bytes", "bytes read", "bytes", "calls", false},
    [METRIC_WRITTEN] = {"written", "io", "bytes", "bytes written", "bytes", "calls", false},
    [METRIC_EXCEPTIONS] = {"exceptions", "fpe", "exceptions", "floating-point exceptions", "fpes",
                           "trapped", true},
};

static int compare_ids(const void *left, const void *right) {
    return ORDER((*(struct metric *const *)left)->id, (*(struct metric *const *)right)->id);
}

void metric_start(struct metric *metric, enum metric_id id, bool by_thread, metric_list *list) {
    metric->id = id;
    metric->name = descriptions[id].name;
    metric->experiment = descriptions[id].experiment ?: metric->experiment;
    metric->unit = descriptions[id].unit ?: metric->unit;
    bool sampled_time = id == METRIC_SAMPLES && metric_is_seconds(metric);
    metric->title = sampled_time ? "time" : descriptions[id].title;
    metric->heading = sampled_time ? "secs" : descriptions[id].heading;
    metric->events = descriptions[id].events;
    metric->primary = descriptions[id].primary;
    metric->by_thread = by_thread;
    array_push(list, metric);
    array_sort(list, compare_ids);
}

void metric_add(struct metric *metric, uint32_t node, uint64_t thread, struct weight weight) {
    if (weight_is_empty(weight))
        return;
    if (node >= metric->by_node.count)
        array_extend(&metric->by_node, node + 1 - metric->by_node.count);
    weight_add(&metric->by_node.items[node], weight);
    weight_add(&metric->total, weight);
    if (metric->by_thread)
        array_push(&metric->charges, {thread, node, weight});
}

bool metric_is_seconds(const struct metric *metric) {
    return names_compare(metric->unit, "seconds") == 0;
}

void metric_free(struct metric *metric) {
    array_free(&metric->by_node);
    array_free(&metric->functions);
    array_free(&metric->lines);
    array_free(&metric->calls);
    array_free(&metric->dsos);
    array_free(&metric->charges);
}
