/* Each function between its callers and its callees. */
#include "prof/show.h"

static void add_wing(struct table *table, const struct view *view, const call_list *calls,
                     bool callers) {
    array_each (call, calls) {
        const struct function *other = callers ? (*call)->caller : (*call)->callee;
        table_skip(table, 1);
        show_share(table, view, (*call)->weight.value);
        table_skip(table, 2);
        table_cell(table, "    %s %s [%zu]", callers ? "from" : "to", other->name,
                   view_detail(view, other)->index);
    }
}

void butterfly_text(const struct view *view, FILE *out) {
    show_title(out, "Butterfly function list, in descending order by inclusive %s",
               samples_are_seconds(&view->profile->samples) ? "time" : "counts");
    show_prose(out, "Above each function are its callers, and below it its callees, each with the "
                    "part that passed through that call.");
    struct table table = {0};
    table_columns(&table, "[index]|incl.%s|incl.%%|self.%s|self.%%|<procedure (dso: file, line)",
                  show_unit(view), show_unit(view));
    array_each (item, &view->butterfly) {
        const struct function_weight *row = *item;
        const struct function_detail *detail = view_detail(view, row->function);
        table_skip(&table, table.columns.count);
        add_wing(&table, view, &detail->callers, true);
        table_cell(&table, "[%zu]", detail->index);
        show_share(&table, view, row->inclusive.value);
        show_share(&table, view, row->exclusive.value);
        table_take(&table, show_function(row->function));
        add_wing(&table, view, &detail->callees, false);
    }
    table_print(&table, out);
}

static void json_wing(struct json *json, const call_list *calls, bool callers) {
    json_array(json, callers ? "callers" : "callees");
    array_each (call, calls) {
        json_object(json, NULL);
        show_json_function(json, callers ? (*call)->caller : (*call)->callee);
        json_real(json, "inclusive", (*call)->weight.value);
        json_end(json);
    }
    json_end(json);
}

void butterfly_json(const struct view *view, struct json *json) {
    json_array(json, "butterfly");
    array_each (item, &view->butterfly) {
        const struct function_detail *detail = view_detail(view, (*item)->function);
        json_object(json, NULL);
        show_json_function(json, (*item)->function);
        json_real(json, "inclusive", (*item)->inclusive.value);
        json_real(json, "exclusive", (*item)->exclusive.value);
        json_wing(json, &detail->callers, true);
        json_wing(json, &detail->callees, false);
        json_end(json);
    }
    json_end(json);
}
