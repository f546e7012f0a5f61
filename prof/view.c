#include "prof/view.h"

#include "analysis/order.h"

struct cut {
    const struct quit *quit;
    double total, sum;
    size_t rows;
};

static bool cut_keeps(struct cut *cut, double value) {
    double before = cut->sum, limit = cut->quit->amount / 100 * cut->total;
    cut->sum += value;
    switch (cut->quit->kind) {
    case QUIT_ROWS:
        return (double)++cut->rows <= cut->quit->amount;
    case QUIT_PERCENT:
        return value >= limit * (1 - 1e-9);
    case QUIT_CUMULATIVE:
        return before < limit * (1 - 1e-9);
    default:
        return true;
    }
}

/* Fills `list` with the addresses of those rows of `rows` that are `wanted` and that -quit keeps.
 * `wanted` and `value` are expressions in `row`. */
#define PICK(view, list, rows, wanted, value, total)                                               \
    do {                                                                                           \
        struct cut cut_ = {&(view)->request->quit, (double)(total), 0, 0};                         \
        array_each (row, rows)                                                                     \
            if ((wanted) && cut_keeps(&cut_, (double)(value)))                                     \
                array_push(list, row);                                                             \
    } while (0)

static bool holds(const word_array *words, const char *name) {
    array_each (word, words)
        if (names_compare(*word, name) == 0)
            return true;
    return false;
}

/* libm and libm.so both name /lib/libm.so.6. */
static bool in_dso(const struct request *request, const char *path) {
    array_each (word, &request->dsos) {
        size_t length = strlen(*word);
        const char *base = path ? names_base(path) : "";
        if (names_compare(*word, path) == 0 ||
            (strncmp(base, *word, length) == 0 && (!base[length] || base[length] == '.')))
            return true;
    }
    return !request->dsos.count;
}

/* `call` is the MPI call that the function makes, or NULL. */
static bool is_wanted(const struct request *request, const struct function *function,
                      const char *call) {
    return (!request->only.count || holds(&request->only, function->name) ||
            holds(&request->only, call)) &&
           !holds(&request->exclude, function->name) && !holds(&request->exclude, call) &&
           in_dso(request, function->dso);
}

bool view_shows(const struct view *view, const struct function *function) {
    return is_wanted(view->request, function, NULL);
}

static int compare_inclusive(const void *left, const void *right) {
    return samples_compare_inclusive(*(const void *const *)left, *(const void *const *)right);
}

static void add_details(struct view *view) {
    const struct samples *samples = &view->profile->samples;
    array_extend(&view->details, symbols_function_count(view->profile->symbols));
    array_each (row, &samples->functions)
        array_push(&view->butterfly, row);
    array_sort(&view->butterfly, compare_inclusive);
    for (size_t i = 0; i < view->butterfly.count; i++)
        view->details.items[view->butterfly.items[i]->function->id].index = i + 1;
    array_each (call, &samples->calls) {
        array_push(&view->details.items[call->callee->id].callers, call);
        array_push(&view->details.items[call->caller->id].callees, call);
    }
    array_each (line, &samples->lines)
        array_push(&view->details.items[line->place->function->id].lines, line);
}

/* Inclusive weights overlap, so it is the exclusive ones that add up for Ncum%. */
static void pick_samples(struct view *view) {
    const struct request *request = view->request;
    const struct samples *samples = &view->profile->samples;
    double total = samples->total.value;
    bool cumulative = request->quit.kind == QUIT_CUMULATIVE;
    add_details(view);
    struct cut cut = {&request->quit, total, 0, 0};
    array_keep(&view->butterfly, row,
               view_shows(view, (*row)->function) &&
                   cut_keeps(&cut, cumulative ? (*row)->exclusive.value : (*row)->inclusive.value));
    if (request->inclusive)
        array_each (row, &view->butterfly)
            array_push(&view->functions, *row);
    else
        PICK(view, &view->functions, &samples->functions, view_shows(view, row->function),
             row->exclusive.value, total);
    PICK(view, &view->lines, &samples->lines, view_shows(view, row->place->function),
         row->weight.value, total);
    PICK(view, &view->dsos, &samples->dsos, in_dso(request, row->path), row->weight.value, total);
}

static double mpi_value(const struct view *view, bool startup, const struct mpi_counts *counts) {
    return startup ? 0 : view->request->calls ? (double)counts->calls : counts->seconds;
}

static bool has_wanted_site(const struct view *view, const struct mpi_call *call) {
    array_each (site, &view->profile->mpi.sites)
        if (site->call == call->name && is_wanted(view->request, site->place->function, site->call))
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
    PICK(view, &view->calls, &mpi->calls, has_wanted_site(view, row),
         mpi_value(view, row->startup, &row->counts), total);
    PICK(view, &view->sites, &mpi->sites, is_wanted(view->request, row->place->function, row->call),
         mpi_value(view, row->startup, &row->counts), total);
    PICK(view, &view->peers, &mpi->peers, true, row->bytes_sent, bytes);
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
    array_each (row, &profile->samples.functions)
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

static void check_request(const struct view *view, struct profile *profile) {
    const struct request *request = view->request;
    const struct {
        bool asked;
        const char *name;
    } sampled[] = {{request->butterfly, "-butterfly"}, {request->heavy, "-heavy"},
                   {request->lines, "-lines"},         {request->source, "-source"},
                   {request->dsolist, "-dsolist"},     {request->inclusive, "-inclusive"}};
    for (size_t i = 0; i < sizeof sampled / sizeof *sampled; i++)
        if (sampled[i].asked && !profile->samples.unit)
            warnings_add(&profile->warnings, "%s needs samples; add -usertime to ssrun's options",
                         sampled[i].name);
    if (request->calls && !profile->mpi.measured)
        warnings_add(&profile->warnings, "-calls changes nothing: sampling does not count calls");
    check_names(profile, "-only", &request->only);
    check_names(profile, "-exclude", &request->exclude);
    if (request->dsos.count && !view->butterfly.count && !view->sites.count)
        warnings_add(&profile->warnings, "-dso selects nothing; -dsolist shows the names");
}

void view_make(struct view *view, const struct request *request, struct profile *profile) {
    *view = (struct view){.request = request, .profile = profile};
    if (request->calls)
        mpi_profile_sort_by_calls(&profile->mpi);
    pick_samples(view);
    pick_mpi(view);
    pick_phases(view);
    check_request(view, profile);
}

void view_free(struct view *view) {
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
    array_free(&view->calls);
    array_free(&view->sites);
    array_free(&view->peers);
    array_free(&view->phases);
}
