/* The MPI report's first screen: MPI's share, how evenly the ranks work, and the costliest sites.
 */
#include "analysis/trace/trace.h"
#include "prof/efficiency_words.h"

#include <math.h>

enum { TOP_SITES = 8 };

static void print_share(const struct mpi_profile *mpi, FILE *out) {
    char *inside = show_duration(mpi->communicating.mean);
    char *whole = show_duration(mpi->communicating.mean + mpi->outside.mean);
    char *startup = show_duration(mpi->startup.mean);
    char *aside = mpi->startup.sum > 0
                      ? memory_printf(" Starting and ending MPI took another %s.", startup)
                      : memory_text("", 0);
    show_prose(out, "MPI takes %.1f%% of the time: %s of %s%s.%s",
               100 * times_mpi_share(&mpi->times), inside, whole,
               mpi->members.count > 1 ? " on the mean rank" : "", aside);
    if (mpi->several_threads)
        show_prose(out, "Several threads called MPI. Their times are summed, so the share is too "
                        "high where they overlap; -threads splits them.");
    free(inside);
    free(whole);
    free(startup);
    free(aside);
}

static void print_imbalance(const struct mpi_profile *mpi, FILE *out) {
    const struct mpi_imbalance *imbalance = &mpi->imbalance;
    char *busiest = show_process(imbalance->busiest), *idlest = show_process(imbalance->idlest);
    char *most = show_duration(mpi->outside.max), *least = show_duration(mpi->outside.min);
    char *site = imbalance->place ? show_site(imbalance->place) : NULL;
    char *where = site
                      ? memory_printf(" The waiting shows most in %s at %s.", imbalance->call, site)
                      : memory_text("", 0);
    show_prose(out,
               "The load is uneven: %s works %s outside MPI, and %s only %s.%s An even load could "
               "save up to %.0f%% of the time.",
               busiest, most, idlest, least, where, 100 * imbalance->fraction);
    char *texts[] = {busiest, idlest, most, least, site, where};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        free(texts[i]);
}

static void print_ranks(const struct mpi_profile *mpi, FILE *out) {
    const struct {
        const char *name;
        const struct spread *spread;
    } rows[] = {{"in MPI", &mpi->communicating},
                {"outside MPI", &mpi->outside},
                {"starting and ending MPI", &mpi->startup}};
    struct grid grid = {0};
    grid_columns(&grid, "<seconds per rank|" SHOW_SPREAD_COLUMNS);
    for (size_t i = 0; i < (mpi->startup.sum > 0 ? 3 : 2); i++) {
        grid_cell(&grid, "%s", rows[i].name);
        show_spread(&grid, rows[i].spread, &mpi->members);
    }
    fputc('\n', out);
    grid_print(&grid, out);
}

static void print_top_sites(const struct view *view, FILE *out) {
    const struct mpi_profile *mpi = &view->profile->mpi;
    if (!view->sites.count || view->sites.items[0]->startup)
        return;
    fprintf(out, "\n  The %s call sites, in seconds per rank:\n",
            view->request->calls ? "most frequent" : "costliest");
    struct grid grid = {0};
    grid_columns(&grid, "MPI%%|" SHOW_SPREAD_COLUMNS "|<call|<site");
    for (size_t i = 0; i < view->sites.count && i < TOP_SITES; i++) {
        const struct mpi_site *site = view->sites.items[i];
        if (site->startup)
            break;
        grid_cell(&grid, "%.1f%%", show_percent(site->counts.seconds, mpi->communicating.sum));
        show_spread(&grid, &site->spread, &mpi->members);
        grid_cell(&grid, "%s", site->call);
        grid_take(&grid, show_site(site->place));
    }
    grid_print(&grid, out);
}

void mpi_summary_text(const struct view *view, FILE *out) {
    const struct mpi_profile *mpi = &view->profile->mpi;
    if (!mpi->calls.count)
        return;
    show_title(out, "Summary of MPI time: %" PRIu64 " call%s on %zu rank%s%s%s", mpi->total.calls,
               show_plural(mpi->total.calls), mpi->members.count, show_plural(mpi->members.count),
               mpi->library ? ", " : "", mpi->library ? mpi->library : "");
    print_share(mpi, out);
    if (mpi->imbalance.found)
        print_imbalance(mpi, out);
    if (mpi->members.count > 1)
        efficiency_text(&mpi->efficiency, out);
    if (trace_recorded(view->profile))
        show_prose(out, "The run has a trace: -waits shows who waited for whom.");
    if (mpi->members.count > 1)
        print_ranks(mpi, out);
    print_top_sites(view, out);
}

static void json_imbalance(struct json *json, const struct mpi_imbalance *imbalance) {
    if (!imbalance->found) {
        json_null(json, "imbalance");
        return;
    }
    json_object(json, "imbalance");
    show_json_rank(json, "busiest_rank", imbalance->busiest->rank);
    show_json_rank(json, "waiting_rank", imbalance->idlest->rank);
    json_real(json, "fraction", imbalance->fraction);
    json_text(json, "call", imbalance->call);
    if (imbalance->place)
        show_json_place(json, imbalance->place);
    json_end(json);
}

void mpi_summary_json(const struct view *view, struct json *json) {
    const struct mpi_profile *mpi = &view->profile->mpi;
    json_object(json, "mpi_summary");
    json_text(json, "library", mpi->library);
    json_count(json, "ranks", mpi->members.count);
    json_count(json, "calls", mpi->total.calls);
    json_real(json, "share", mpi->members.count ? times_mpi_share(&mpi->times) : NAN);
    show_json_spread(json, "in_mpi", &mpi->communicating, &mpi->members);
    show_json_spread(json, "outside_mpi", &mpi->outside, &mpi->members);
    show_json_spread(json, "startup", &mpi->startup, &mpi->members);
    json_imbalance(json, &mpi->imbalance);
    efficiency_json(json, &mpi->efficiency);
    json_end(json);
}
