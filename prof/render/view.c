#include "prof/render/view.h"

#include "analysis/model/measures.h"
#include "common/order.h"
#include "prof/render/pick.h"

bool view_shows(const struct view *view, const struct function *function) {
    return pick_function(view->request, function, NULL);
}

/* The choice depends on no order of the options, so the lists come in that of the metrics. */
static void pick_metrics(struct view *view) {
    const word_array *chosen = &view->request->metrics;
    array_each (metric, &view->profile->metrics) {
        struct metric_view *own = &view->of[(*metric)->id];
        metric_view_make(own, view->request, *metric, view->profile->symbols);
        if (chosen->count ? pick_holds(chosen, (*metric)->name) || pick_holds(chosen, "all")
                          : (*metric)->primary)
            array_push(&view->metrics, own);
    }
}

static void pick_sites(struct view *view) {
    const struct request *request = view->request;
    const struct heap_profile *heap = &view->profile->heap;
    const struct io_profile *io = &view->profile->io;
    const struct fpe_profile *fpe = &view->profile->fpe;
    PICK(request, &view->heap_sites, &heap->sites, view_shows(view, row->place->function),
         row->counts.allocated.bytes, heap->total.allocated.bytes);
    PICK(request, &view->io_files, &io->files, true, row->counts.seconds, io->total.seconds);
    PICK(request, &view->io_sites, &io->sites, view_shows(view, row->place->function),
         row->counts.seconds, io->total.seconds);
    PICK(request, &view->fpe_sites, &fpe->sites, view_shows(view, row->place->function),
         row->counts.count, fpe->total.count);
}

static double mpi_value(const struct view *view, bool startup, const struct mpi_counts *counts) {
    return startup ? 0 : view->request->calls ? (double)counts->calls : counts->seconds;
}

static bool has_wanted_site(const struct view *view, const struct mpi_call *call) {
    array_each (site, &view->profile->mpi.sites)
        if (site->call == call->name &&
            pick_function(view->request, site->place->function, site->call))
            return true;
    return false;
}

static void pick_mpi(struct view *view) {
    const struct mpi_profile *mpi = &view->profile->mpi;
    double total = 0, bytes = 0;
    array_each (call, &mpi->calls)
        total += mpi_value(view, call->startup, &call->counts);
    array_each (peer, &mpi->peers)
        bytes += (double)peer->bytes_sent;
    PICK(view->request, &view->calls, &mpi->calls, has_wanted_site(view, row),
         mpi_value(view, row->startup, &row->counts), total);
    PICK(view->request, &view->sites, &mpi->sites,
         pick_function(view->request, row->place->function, row->call),
         mpi_value(view, row->startup, &row->counts), total);
    PICK(view->request, &view->peers, &mpi->peers, true, row->bytes_sent, bytes);
}

static int compare_phase_seconds(const void *left, const void *right) {
    const struct phase *a = *(const struct phase *const *)left;
    const struct phase *b = *(const struct phase *const *)right;
    return ORDER(b->times.seconds, a->times.seconds) ?: ORDER(a, b);
}

static void pick_phases(struct view *view) {
    struct cut cut = {&view->request->quit, 0, 0, 0};
    array_each (phase, &view->profile->phases.rows) {
        array_push(&view->phases, phase);
        cut.total += phase->times.seconds;
    }
    if (cut.quit->kind != QUIT_NEVER)
        array_sort(&view->phases, compare_phase_seconds);
    array_keep(&view->phases, phase, cut_keeps(&cut, (*phase)->times.seconds));
}

static bool is_known_name(const struct profile *profile, const char *name) {
    array_each (metric, &profile->metrics)
        array_each (row, &(*metric)->functions)
            if (strcmp(row->function->name, name) == 0)
                return true;
    array_each (site, &profile->mpi.sites)
        if (strcmp(site->call, name) == 0 || strcmp(site->place->function->name, name) == 0)
            return true;
    return false;
}

static void check_names(struct profile *profile, const char *option, const word_array *names) {
    array_each (name, names)
        if (!is_known_name(profile, *name))
            warnings_add(&profile->warnings,
                         "%s %s: nothing of that name was recorded; write it as the lists do",
                         option, *name);
}

static void check_metrics(const struct request *request, struct profile *profile) {
    measure_list measures = measures_of(profile);
    char *choices = measures_names(&measures);
    array_each (name, &request->metrics)
        if (strcmp(*name, "all") != 0 && !measures_find(&measures, *name))
            warnings_add(&profile->warnings, "-metric %s: this run has no such metric; it has: %s",
                         *name, choices);
    free(choices);
    array_free(&measures);
}

static bool lists_a_function(const struct view *view) {
    array_each (metric, &view->metrics)
        if ((*metric)->butterfly.count)
            return true;
    return view->sites.count;
}

static void check_request(const struct view *view, struct profile *profile) {
    const struct request *request = view->request;
    const struct {
        bool asked;
        const char *name;
    } sampled[] = {{request->butterfly, "-butterfly"}, {request->heavy, "-heavy"},
                   {request->lines, "-lines"},         {request->source, "-source"},
                   {request->dsolist, "-dsolist"},     {request->inclusive, "-inclusive"}};
    for (size_t i = 0; i < sizeof sampled / sizeof *sampled; i++)
        if (sampled[i].asked && !profile->metrics.count)
            warnings_add(&profile->warnings, "%s needs samples; add -usertime to ssrun's options",
                         sampled[i].name);
    if (request->calls && !profile->mpi.measured)
        warnings_add(&profile->warnings, "-calls changes nothing: %s",
                     profile->heap.processes || profile->io.processes
                         ? "it sorts MPI calls only"
                         : "sampling does not count calls");
    if (request->butterfly && profile->samples.stackless)
        warnings_add(&profile->warnings,
                     "%s keeps no call stacks, so -butterfly shows inlined calls only; usertime "
                     "and the _hwctime experiments keep them",
                     profile->samples.experiment);
    check_metrics(request, profile);
    check_names(profile, "-only", &request->only);
    check_names(profile, "-exclude", &request->exclude);
    if (request->dsos.count && !lists_a_function(view))
        warnings_add(&profile->warnings, "-dso selects nothing; -dsolist shows the names");
}

void view_make(struct view *view, const struct request *request, struct profile *profile) {
    *view = (struct view){.request = request, .profile = profile};
    if (request->calls)
        mpi_profile_sort_by_calls(&profile->mpi);
    pick_metrics(view);
    pick_sites(view);
    pick_mpi(view);
    pick_phases(view);
    check_request(view, profile);
}

void view_free(struct view *view) {
    for (int id = 0; id < METRIC_COUNT; id++)
        metric_view_free(&view->of[id]);
    array_free(&view->metrics);
    array_free(&view->heap_sites);
    array_free(&view->io_files);
    array_free(&view->io_sites);
    array_free(&view->fpe_sites);
    array_free(&view->calls);
    array_free(&view->sites);
    array_free(&view->peers);
    array_free(&view->phases);
}
