#include "prof/export/profile_exports.h"

#include "prof/render/pick.h"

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
    const struct read_options *data = &request->profile.read;
    const struct use formats[] = {
        {request->json, "-json"}, {request->csv, "-csv"}, {request->folded, "-folded"}};
    const struct use tables[] = {
        {request->heavy || request->lines, request->heavy ? "-heavy" : "-lines"},
        {request->butterfly, "-butterfly"},
        {request->dsolist, "-dsolist"},
        {data->by_thread, "-threads"},
        {data->by_interval, "-phases"},
        {request->usage, "-usage"}};
    const struct use others[] = {{request->source, "-source"},
                                 {request->profile.stuck, "-stuck"},
                                 {request->profile.window.set, "-time"},
                                 {request->waits, "-waits"}};
    const struct use filters[] = {{request->quit.kind != QUIT_NEVER, "-quit"},
                                  {request->only.count, "-only"},
                                  {request->exclude.count, "-exclude"},
                                  {request->dsos.count, "-dso"}};
    const char *format = NTH_ASKED(formats, 0), *table = NTH_ASKED(tables, 0);
    const char *other = NTH_ASKED(others, 0), *filter = NTH_ASKED(filters, 0);
    if (NTH_ASKED(formats, 1))
        return error_set(error, "%s and %s both write to stdout; give one of them", format,
                         NTH_ASKED(formats, 1));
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

bool profile_exports_measures(const struct view *view, measure_list *measures,
                              struct error *error) {
    const word_array *chosen = &view->request->metrics;
    *measures = measures_of(view->profile);
    if (chosen->count && !pick_holds(chosen, "all"))
        array_keep(measures, measure, pick_holds(chosen, measure->name));
    if (measures->count)
        return true;
    array_free(measures);
    return error_set(error, "there is nothing to export: %s",
                     chosen->count ? "the run has no metric that -metric names"
                                   : "the run holds no samples, calls or other metric");
}
