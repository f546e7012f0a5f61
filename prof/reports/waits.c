/* The lists of -waits: the waits by site and by rank, the functions that late ranks were in, the
 * critical path, the operations that found no partner, and the clocks. */
#include "prof/reports/waits.h"

/* Without -quit, the text leaves out the pieces of the critical path that have a smaller share. */
#define PATH_SHARE_MIN 0.001

static bool keeps_wait(const struct filter *filter, const void *row) {
    const struct call_site *site = ((const struct wait_row *)row)->call;
    return filter_keeps_function(filter, site->place->function, site->call);
}

static const char *who_waited(const void *row) {
    const struct wait_site_row *site = row;
    return site->ranks == 1 ? show_process(site->all.keys.process)
                            : scratch_printf("%zu ranks", site->ranks);
}

static void add_main_cause(const struct listing *listing, const void *row, struct grid *grid) {
    (void)listing;
    const struct wait_site_row *site = row;
    const struct wait_row *wait = &site->main;
    if (!wait->cause)
        return;
    const char *who = site->waiters == site->ranks || site->ranks == 1 ? ""
                      : site->waiters > 1 ? scratch_printf(" by %zu ranks", site->waiters)
                                          : scratch_printf(" by rank %d", site->waiter->rank);
    show_below(grid, "  %s%s for %s, late to %s",
               show_part((double)wait->time, (double)site->all.time), who,
               site->waiters ? show_process(wait->cause) : "another of its threads",
               show_call_beside(wait->cause_call, wait->call) ?: "the same call");
    if (wait_is_indirect(wait))
        show_below(grid, "  after it was held up in %s", trace_held_up_text(wait));
}

static const char *waited_text(const void *row) {
    int64_t waited = ((const struct rank_row *)row)->waited;
    return waited < 0 ? "-" : scratch_printf("%.4f", trace_seconds(waited));
}

static const char *counts_text(const void *row) {
    return scratch_printf("%.0f", ((const struct late_row *)row)->sampled);
}

const char *waits_path_code(const void *row) {
    const struct path_row *path = row;
    const char *from = path->from ? show_call(path->from) : "the start";
    const char *to = path->to ? show_call(path->to) : "the end";
    if (path->inside > PATH_CALL)
        return scratch_printf("%s the %s", path->inside == PATH_REGION ? "in" : "waiting in", to);
    if (!path->from && !path->to)
        return "in serial code";
    if (path->inside)
        return scratch_printf("inside %s", to);
    if (path->from && path->to && !(to = show_call_beside(path->to, path->from)))
        return scratch_printf("between calls of %s", from);
    return scratch_printf("from %s to %s", from, to);
}

const char *waits_path_ranks(const void *row) {
    const struct path_row *path = row;
    const char *rank = show_process(path->keys.process);
    if (path->ranks == 1 && path->inside > PATH_CALL)
        return path->thread_time == path->time
                   ? scratch_printf("%s, thread %" PRIu64, rank, path->main_thread)
                   : scratch_printf("%s (%s on thread %" PRIu64 ")", rank,
                                    show_part((double)path->thread_time, (double)path->time),
                                    path->main_thread);
    return path->ranks == 1
               ? rank
               : scratch_printf("%" PRIu64 " ranks (%s on %s)", path->ranks,
                                show_part((double)path->rank_time, (double)path->time), rank);
}

static const char *rank_or_tag(int64_t number) {
    return number >= 0                  ? scratch_printf("%" PRId64, number)
           : number == FORMAT_TRACE_ANY ? "any"
                                        : "-";
}

static const char *peer_text(const void *row) {
    return rank_or_tag(((const struct unmatched_row *)row)->peer);
}

static const char *tag_text(const void *row) {
    return rank_or_tag(((const struct unmatched_row *)row)->tag);
}

/* Adding 0.0 turns -0.00 into 0.00. */
static const char *drift_text(const void *row) {
    return scratch_printf("%.2f", round(((const struct clock_row *)row)->drift * 1e8) / 100 + 0.0);
}

static const char *error_text(const void *row) {
    const struct clock_row *clock = row;
    return !clock->number ? "-" : isinf(clock->error) ? "unknown" : show_duration(clock->error);
}

static const char *const kind_words[WAIT_KINDS] = {"late sender", "late receiver", "collective"};
static const char *const reason_words[] = {[UNMATCHED_NO_PARTNER] = "no partner",
                                           [UNMATCHED_NO_FILE] = "peer has no trace",
                                           [UNMATCHED_PEER_CUT] = "peer's trace is cut",
                                           [UNMATCHED_UNFINISHED] = "still under way"};

/* The text shows the waits and the path summed over the ranks, and the JSON shows them by rank. */
// clang-format off
static const struct list wait_list = {
    .title = "Waits by call site, in descending order by time, each with its main cause",
    .weight = "time", .amounts = "time", .keeps = keeps_wait, .below = add_main_cause,
    .columns = "kind process call seconds=time count max_seconds=longest cause_rank=cause "
               "cause=cause_call indirect_seconds=indirect cause_held_in=held_up_in",
    .fields = {{"secs|%", "time", .share = true},
               {"waits", .column = "count"},
               {"<kind", "kind", .choices = kind_words},
               {"<who waited", "ranks", .text = who_waited},
               {"<where", .column = "call"}}};

static const struct list rank_list = {
    .title = "Ranks, in descending order by the waiting that they caused (seconds)",
    .weight = "caused", .order = "-caused", .needs = "listed", .amounts = "caused waited on_path",
    .fields = {{"rank", "process", .format = FIELD_BARE},
               {"caused|%", "caused", .share = true},
               {"waited", "waited", .text = waited_text},
               {"on critical path", .column = "on_path"},
               {"<host", .column = "host"}}};

static const struct list late_list = {
    .title = "What late ranks were doing while others waited for them, by their samples",
    .weight = "periods",
    .columns = "process function sampled share late_to asleep",
    .fields = {{"secs", "sampled", .digits = 3},
               {"share", "share", .format = FIELD_PERCENT},
               {"asleep", "asleep", .format = FIELD_PERCENT},
               {"rank", "process", .format = FIELD_BARE},
               {"<on the way to", .column = "late_to"},
               {"<function", .column = "function"}}};

static const struct list late_region_list = {
    .title = "The regions that late ranks were in while others waited for them",
    .weight = "time",
    .columns = "process region seconds=time share late_to",
    .fields = {{"secs", .column = "time"},
               {"share", "share", .format = FIELD_PERCENT},
               {"rank", "process", .format = FIELD_BARE},
               {"<on the way to", .column = "late_to"},
               {"<region", .column = "region"}}};

static const struct list path_list = {
    .weight = "time", .even_empty = true,
    .columns = "process seconds=time kind=inside from to thread=main_thread "
               "thread_seconds=thread_time",
    .fields = {{"secs|%", "time", .share = true},
               {"<on", "ranks", .text = waits_path_ranks},
               {"<stretch of code", "to", .text = waits_path_code}}};

static const struct list unmatched_list = {
    .title = "Unmatched operations, in descending order by count",
    .quits_by_rows = true,
    .columns = "kind process call peer tag count bytes reason",
    .fields = {{"count", .column = "count"},
               {"<kind", .column = "kind"},
               {"rank", "process", .format = FIELD_BARE},
               {"peer", "peer", .text = peer_text},
               {"tag", "tag", .text = tag_text},
               {"bytes", .column = "bytes"},
               {"<why", "reason", .choices = reason_words},
               {"<where", .column = "call"}}};

static const struct list clock_list = {
    .title = "Clocks, each against the first",
    .quits_by_rows = true,
    .fields = {{"first rank", "process", .format = FIELD_BARE},
               {"ranks", .column = "ranks"},
               {"wall clock ahead (s)", "offset", .digits = 6},
               {"drift (ppm)", "drift", .text = drift_text},
               {"error bound", "error", .text = error_text},
               {"<host", .column = "host"}}};

static const struct list clock_json_list = {
    .columns = "host first_rank=process ranks offset_seconds=offset drift error_seconds=error"};
// clang-format on

static void print_waits(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    struct listing sites = listing_of(view, &wait_list, &trace->wait_sites);
    listing_print(sites, NULL, out);
    /* In a large job the lighter waits have no cause, so the ranks' shares add up to less. */
    listing_print(listing_out_of(view, &rank_list, &trace->ranks, sites.total), NULL, out);
    listing_print(listing_of(view, &late_region_list, &trace->late_regions), NULL, out);
    const struct metric *sampled = profile_sampled(view->profile);
    if (!sampled) {
        fputs("  `ssrun -mpi_trace -usertime` also shows the functions that late ranks were in.\n",
              out);
        return;
    }
    struct list functions = late_list;
    if (!metric_is_seconds(sampled))
        functions.fields[0] = (struct field){"counts", "sampled", .text = counts_text};
    listing_print(listing_of(view, &functions, &trace->late_functions), NULL, out);
}

static void print_path(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    show_title(out,
               "Critical path: %.4f s, %.1f%% of it inside MPI. Only work on it delays the end.",
               trace_seconds(trace->path_time),
               show_percent((double)trace->path_in_mpi, (double)trace->path_time));
    struct listing path = listing_of(view, &path_list, &trace->path);
    double least = view->filter->quit.kind == QUIT_NEVER ? PATH_SHARE_MIN * path.total : 0;
    array_keep(&path.rows, row, (double)((struct path_row *)*row)->time >= least);
    listing_print(path, NULL, out);
}

void waits_text(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    wait_summary_text(view, out);
    if (trace->wait_sites.rows.count)
        print_waits(view, out);
    print_path(view, out);
    listing_print(listing_of(view, &unmatched_list, &trace->unmatched), NULL, out);
    if (trace->clocks.rows.count > 1)
        listing_print(listing_of(view, &clock_list, &trace->clocks), NULL, out);
}

void waits_json(const struct view *view, struct json *json) {
    const struct trace *trace = view->profile->trace;
    const struct match_counts *counts = &trace->counts;
    wait_summary_json(view, json);
    struct table waits = trace_waits(trace);
    listing_json(listing_of(view, &wait_list, &waits), "waits", json);
    table_free(&waits);
    if (profile_sampled(view->profile))
        listing_json(listing_of(view, &late_list, &trace->late_functions), "late_functions", json);
    if (trace->has_activities)
        listing_json(listing_of(view, &late_region_list, &trace->late_regions), "late_regions",
                     json);

    json_object(json, "critical_path");
    json_real(json, "seconds", trace_seconds(trace->path_time));
    json_real(json, "mpi_seconds", trace_seconds(trace->path_in_mpi));
    listing_json(listing_of(view, &path_list, &trace->path_by_rank), "stretches", json);
    json_end(json);

    json_object(json, "messages");
    json_count(json, "matched", counts->matched);
    json_count(json, "unmatched_sends", counts->unmatched_sends);
    json_count(json, "unmatched_receives", counts->unmatched_receives);
    json_end(json);

    json_object(json, "matching");
    json_count(json, "cancelled", counts->cancelled);
    json_count(json, "collectives", counts->collectives);
    json_count(json, "incomplete_collectives", counts->incomplete_collectives);
    listing_json(listing_of(view, &unmatched_list, &trace->unmatched), "unmatched", json);
    json_end(json);

    json_object(json, "clocks");
    json_real(json, "error_seconds", trace->clock_error);
    json_count(json, "repaired", trace->repaired);
    json_real(json, "max_repair_seconds", trace->largest_repair);
    json_count(json, "backwards", counts->backwards);
    listing_json(listing_of(view, &clock_json_list, &trace->clocks), "list", json);
    json_end(json);
}
