/* Samples by program and shared library. */
#include "prof/show.h"

void dso_list_text(const struct view *view, FILE *out) {
    const struct samples *samples = &view->profile->samples;
    show_title(out, "DSO list, in descending order by exclusive %s",
               samples_are_seconds(samples) ? "time" : "counts");
    struct table table = {0};
    table_columns(&table, "%s|%%|samples|<dso|<path", show_unit(view));
    array_each (item, &view->dsos) {
        const struct dso_weight *dso = *item;
        show_share(&table, view, dso->weight.value);
        table_cell(&table, "%" PRIu64, dso->weight.samples);
        table_cell(&table, "%s", dso->path ? names_base(dso->path) : "?");
        table_cell(&table, "%s", dso->path ? dso->path : "(code outside any object)");
    }
    table_print(&table, out);
    show_omitted(out, view->dsos.count, samples->dsos.count);
}

void dso_list_json(const struct view *view, struct json *json) {
    json_array(json, "dsos");
    array_each (item, &view->dsos) {
        const struct dso_weight *dso = *item;
        json_object(json, NULL);
        json_text(json, "dso", dso->path ? names_base(dso->path) : NULL);
        json_text(json, "path", dso->path);
        json_real(json, "exclusive", dso->weight.value);
        json_count(json, "samples", dso->weight.samples);
        json_end(json);
    }
    json_end(json);
}
