#include "prof/render/metric_view.h"

#include "prof/render/pick.h"

static int compare_inclusive(const void *left, const void *right) {
    return metric_compare_inclusive(*(const void *const *)left, *(const void *const *)right);
}

static void add_details(struct metric_view *view, const struct symbols *symbols) {
    const struct metric *metric = view->metric;
    array_extend(&view->details, symbols_function_count(symbols));
    array_each (row, &metric->functions)
        array_push(&view->butterfly, row);
    array_sort(&view->butterfly, compare_inclusive);
    for (size_t i = 0; i < view->butterfly.count; i++)
        view->details.items[view->butterfly.items[i]->function->id].index = i + 1;
    array_each (call, &metric->calls) {
        array_push(&view->details.items[call->callee->id].callers, call);
        array_push(&view->details.items[call->caller->id].callees, call);
    }
    array_each (line, &metric->lines)
        array_push(&view->details.items[line->place->function->id].lines, line);
}

/* Inclusive weights overlap, so it is the exclusive ones that add up for Ncum%. */
void metric_view_make(struct metric_view *view, const struct request *request,
                      const struct metric *metric, const struct symbols *symbols) {
    *view = (struct metric_view){.request = request, .metric = metric};
    double total = metric->total.value;
    bool cumulative = request->quit.kind == QUIT_CUMULATIVE;
    add_details(view, symbols);
    struct cut cut = {&request->quit, total, 0, 0};
    array_keep(&view->butterfly, row,
               pick_function(request, (*row)->function, NULL) &&
                   cut_keeps(&cut, cumulative ? (*row)->exclusive.value : (*row)->inclusive.value));
    if (request->inclusive)
        array_each (row, &view->butterfly)
            array_push(&view->functions, *row);
    else
        PICK(request, &view->functions, &metric->functions,
             pick_function(request, row->function, NULL), row->exclusive.value, total);
    PICK(request, &view->lines, &metric->lines, pick_function(request, row->place->function, NULL),
         row->weight.value, total);
    PICK(request, &view->dsos, &metric->dsos, pick_dso(request, row->path), row->weight.value,
         total);
}

void metric_view_free(struct metric_view *view) {
    array_each (detail, &view->details) {
        array_free(&detail->callers);
        array_free(&detail->callees);
        array_free(&detail->lines);
    }
    array_free(&view->details);
    array_free(&view->functions);
    array_free(&view->butterfly);
    array_free(&view->lines);
    array_free(&view->dsos);
}
