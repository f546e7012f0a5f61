/* Floating-point exceptions: where the first NaN came from, then counts by kind and by site. */
#include "analysis/model/sites.h"
#include "prof/experiment_reports.h"
#include "prof/render/show.h"

enum { FRAMES_SHOWN = 20 };

static const char *const kind_labels[FORMAT_FPE_KINDS] = {"Invalid operations", "Divisions by zero",
                                                          "Overflows", "Underflows"};

static char *count_of(struct fpe_counts counts) {
    return memory_printf("%" PRIu64 "%s", counts.count, counts.thinned ? "+" : "");
}

static void print_first_nan(const struct view *view, FILE *out) {
    const struct fpe_first *first = &view->profile->fpe.first[FORMAT_FPE_INVALID];
    if (!first->process) {
        show_prose(out, "No operation made a NaN.");
        return;
    }
    char *site = show_site(first->place), *process = show_process(first->process);
    show_prose(out, "The first NaN or other invalid result came from %s, %.6f s into %s:", site,
               first->seconds, process);
    free(site);
    free(process);
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    uint32_t node = first->stack;
    for (size_t shown = 0; node && shown < FRAMES_SHOWN; shown++) {
        site = show_site(nodes[node].place);
        show_prose(out, "  %s %s", shown ? "from" : "in", site);
        free(site);
        node = strcmp(nodes[node].place->function->name, "main") ? nodes[node].caller : 0;
    }
}

static void print_sites(const struct view *view, FILE *out) {
    const struct fpe_profile *fpe = &view->profile->fpe;
    size_t shown = show_most(view->request, view->fpe_sites.count);
    show_title(out, "Floating-point exception sites, in descending order by count");
    struct grid grid = {0};
    grid_columns(&grid, "count|%%|first.secs|<kind|<site");
    for (size_t i = 0; i < shown; i++) {
        const struct fpe_site *site = view->fpe_sites.items[i];
        grid_take(&grid, count_of(site->counts));
        grid_cell(&grid, "%.1f%%",
                  show_percent((double)site->counts.count, (double)fpe->total.count));
        grid_cell(&grid, "%.6f", site->first.seconds);
        grid_cell(&grid, "%s", fpe_kind_name(site->kind));
        grid_take(&grid, show_site(site->place));
        show_callers_row(&grid, view, sites_trim(&view->profile->stacks, site->first.stack));
    }
    grid_print(&grid, out);
    show_omitted(out, shown, fpe->sites.count);
}

void fpe_text(const struct view *view, FILE *out) {
    const struct fpe_profile *fpe = &view->profile->fpe;
    show_summary(out, "floating-point exception", "fpe");
    print_first_nan(view, out);
    for (int kind = 0; kind < FORMAT_FPE_KINDS; kind++)
        show_row_of(out, kind_labels[kind], count_of(fpe->kinds[kind]));
    show_row_of(out, "Total exceptions", count_of(fpe->total));
    if (fpe->total.thinned)
        show_prose(out, "A storm was thinned, so the counts marked + are lower bounds.");
    if (fpe->sites.count)
        print_sites(view, out);
}

static void json_counts(struct json *json, struct fpe_counts counts) {
    json_count(json, "count", counts.count);
    json_bool(json, "thinned", counts.thinned);
}

static void json_first(const struct view *view, struct json *json, const struct fpe_first *first) {
    show_json_place(json, first->place);
    json_real(json, "first_seconds", first->seconds);
    json_count(json, "pid", first->process->pid);
    show_json_rank(json, "rank", first->process->rank);
    show_json_stack(json, view, first->stack);
}

void fpe_json(const struct view *view, struct json *json) {
    const struct fpe_profile *fpe = &view->profile->fpe;
    json_object(json, "fpe_summary");
    json_counts(json, fpe->total);
    for (int kind = 0; kind < FORMAT_FPE_KINDS; kind++)
        json_count(json, fpe_kind_name((enum format_fpe_kind)kind), fpe->kinds[kind].count);
    if (fpe->first[FORMAT_FPE_INVALID].process) {
        json_object(json, "first_nan");
        json_first(view, json, &fpe->first[FORMAT_FPE_INVALID]);
        json_end(json);
    } else {
        json_null(json, "first_nan");
    }
    json_end(json);
    json_array(json, "fpe");
    array_each (site, &view->fpe_sites) {
        json_object(json, NULL);
        json_text(json, "kind", fpe_kind_name((*site)->kind));
        json_counts(json, (*site)->counts);
        json_first(view, json, &(*site)->first);
        json_end(json);
    }
    json_end(json);
}
