#include "prof/export/profile_exports.h"

struct use {
    bool asked;
    const char *name;
};

#define NTH_ASKED(uses, n) nth_asked(uses, sizeof(uses) / sizeof *(uses), n)

static const char *nth_asked(const struct use *uses, size_t count, size_t n) {
    for (size_t i = 0; i < count; i++)
        if (uses[i].asked && !n--)
            return uses[i].name;
    return NULL;
}

bool profile_exports_check(const struct request *request, struct error *error) {
    const struct use formats[] = {
        {request->json, "-json"}, {request->csv, "-csv"}, {request->folded, "-folded"}};
    const struct use tables[] = {
        {request->heavy || request->lines, request->heavy ? "-heavy" : "-lines"},
        {request->butterfly, "-butterfly"},
        {request->dsolist, "-dsolist"},
        {request->profile.read.by_thread, "-threads"},
        {request->profile.phases, "-phases"},
        {request->series, "-series"},
        {request->usage, "-usage"},
        {request->profile.whatif.count, "-whatif"},
        {request->table, "-table"}};
    const struct use others[] = {
        {request->source, "-source"},
        {request->summary, "-summary"},
        {request->profile.stuck, "-stuck"},
        {request->profile.window.set && !request->profile.whatif.count, "-time"},
        {request->waits, "-waits"}};
    const struct use filters[] = {{request->filter.quit.kind != QUIT_NEVER, "-quit"},
                                  {request->filter.only.count, "-only"},
                                  {request->filter.exclude.count, "-exclude"},
                                  {request->filter.dsos.count, "-dso"}};
    const char *format = NTH_ASKED(formats, 0), *table = NTH_ASKED(tables, 0);
    const char *other = NTH_ASKED(others, 0), *filter = NTH_ASKED(filters, 0);
    if (NTH_ASKED(formats, 1))
        return error_set(error, "%s and %s both write to stdout; give one of them", format,
                         NTH_ASKED(formats, 1));
    if (request->table && !request->csv)
        return error_set(error, "-table chooses what -csv prints; give -csv too");
    if (request->csv && NTH_ASKED(tables, 1))
        return error_set(error, "-csv prints one table; give %s or %s", table,
                         NTH_ASKED(tables, 1));
    if ((request->csv && other) || (request->folded && (other || table)))
        return error_set(error, "%s does not go with %s; -json does", format, other ?: table);
    bool pprof = request->exports[EXPORT_PPROF];
    if (pprof && request->profile.window.set)
        return error_set(error, "-time selects in a trace, and -pprof writes the profile; select "
                                "with -calipers or -phase");
    if ((request->folded || (pprof && !request->listing)) && filter)
        return error_set(error,
                         "%s cuts lists, and %s writes whole stacks; filter them in the viewer",
                         filter, request->folded ? "-folded" : "-pprof");
    if (request->exports[EXPORT_HTML] && !request->listing && filter)
        return error_set(
            error, "%s cuts lists, and -html writes whole ones; filter them in the page", filter);
    return true;
}

bool profile_exports_metrics(const struct view *view, metric_list *metrics, struct error *error) {
    *metrics = (metric_list){0};
    array_each (metric, &view->profile->metrics)
        if (filter_keeps_metric(view->filter, (*metric)->name, true))
            array_push(metrics, *metric);
    return metrics->count || error_set(error, "there is nothing to export: %s",
                                       view->filter->metrics.count
                                           ? "the run has no metric that -metric names"
                                           : "the run holds no samples, calls or other metric");
}
