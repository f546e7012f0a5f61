/* Turns the raw totals into the tables of a struct trace. The totals know a site by its number in
 * the world. Here, sites that have the same call and source line become one. */
#include "analysis/trace/state.h"
#include "common/order.h"

const char *const wait_kind_names[WAIT_KINDS] = {"late_sender", "late_receiver", "collective"};
static const char *const operation_names[] = {"send", "receive", "probe", "collective"};
static const char *const reason_names[] = {"no_partner", "no_trace", "trace_cut", "unfinished"};
static const char *const inside_names[] = {"code", "call", "region", "thread_wait"};

// clang-format off
#define WAIT_COLUMNS                                                                               \
    COLUMN(wait_row, kind, CHOICE, KEY, .choices = wait_kind_names),                               \
    COLUMN(wait_row, call, CALL, KEY),                                                             \
    COLUMN(wait_row, cause, PROCESS, KEY),                                                         \
    COLUMN(wait_row, cause_call, CALL, KEY),                                                       \
    COLUMN(wait_row, count, COUNT, SUM),                                                           \
    COLUMN(wait_row, time, NANOS, SUM),                                                            \
    COLUMN(wait_row, longest, NANOS, MAX),                                                         \
    COLUMN(wait_row, indirect, NANOS, SUM),                                                        \
    COLUMN(wait_row, held_up, NANOS, MAX),                                                         \
    COLUMN(wait_row, held_up_in, CALL, WITH)

const struct shape wait_shape = SHAPE(wait_row, WAIT_COLUMNS);

static const struct shape wait_site_shape = SHAPE(wait_site_row, WAIT_COLUMNS,
    COLUMN(wait_site_row, ranks, COUNT, FIRST),
    COLUMN(wait_site_row, priority, NANOS, FIRST));

const struct shape rank_shape = SHAPE(rank_row,
    COLUMN(rank_row, waited, NANOS, SUM),
    COLUMN(rank_row, caused, NANOS, SUM),
    COLUMN(rank_row, on_path, NANOS, SUM),
    COLUMN(rank_row, listed, FLAG, FIRST),
    COLUMN(rank_row, host, TEXT, FIRST));

const struct shape late_shape = SHAPE(late_row,
    COLUMN(late_row, late_to, CALL, KEY),
    COLUMN(late_row, periods, COUNT, SUM),
    COLUMN(late_row, sampled, REAL, FIRST),
    COLUMN(late_row, share, REAL, FIRST),
    COLUMN(late_row, slept, COUNT, SUM),
    COLUMN(late_row, asleep, REAL, FIRST),
    COLUMN(late_row, waited, NANOS, SUM),
    COLUMN(late_row, covered, COUNT, SUM));

static const struct shape unmatched_shape = SHAPE(unmatched_row,
    COLUMN(unmatched_row, call, CALL, KEY),
    COLUMN(unmatched_row, kind, CHOICE, KEY, .choices = operation_names),
    COLUMN(unmatched_row, reason, CHOICE, KEY, .choices = reason_names),
    COLUMN(unmatched_row, peer, NUMBER, KEY),
    COLUMN(unmatched_row, tag, NUMBER, MIN),
    COLUMN(unmatched_row, count, COUNT, SUM),
    COLUMN(unmatched_row, bytes, BYTES, SUM));

static const struct shape path_shape = SHAPE(path_row,
    COLUMN(path_row, from, CALL, KEY),
    COLUMN(path_row, to, CALL, KEY),
    COLUMN(path_row, inside, CHOICE, KEY, .choices = inside_names),
    COLUMN(path_row, time, NANOS, SUM),
    COLUMN(path_row, main_thread, COUNT, FIRST),
    COLUMN(path_row, thread_time, NANOS, FIRST),
    COLUMN(path_row, ranks, COUNT, SUM),
    COLUMN(path_row, longest, NANOS, MAX),
    COLUMN(path_row, longest_start, NANOS, WITH));

static const struct shape clock_shape = SHAPE(clock_row,
    COLUMN(clock_row, number, COUNT, KEY),
    COLUMN(clock_row, ranks, COUNT, SUM),
    COLUMN(clock_row, host, TEXT, FIRST),
    COLUMN(clock_row, offset, SECONDS, FIRST),
    COLUMN(clock_row, drift, REAL, FIRST),
    COLUMN(clock_row, error, SECONDS, FIRST));
// clang-format on

struct wait_row trace_wait_row(const struct trace *trace, const struct wait_sum *sum) {
    return (struct wait_row){
        .keys.process = trace_process_at(trace, sum->key.site),
        .kind = sum->key.kind,
        .call = trace_site_of(trace, sum->key.site),
        .cause = trace_process_at(trace, sum->key.cause_site),
        .cause_call = trace_site_of(trace, sum->key.cause_site),
        .count = sum->count,
        .time = sum->time,
        .longest = sum->longest,
        .indirect = sum->indirect.time,
        .held_up_in = sum->indirect.time ? trace_site_of(trace, sum->indirect.site) : NULL,
        .held_up = sum->indirect.time};
}

static int compare_sites(const struct wait_sum *a, const struct wait_sum *b,
                         const uint32_t *site_names) {
    return ORDER(site_names[a->key.site], site_names[b->key.site])
               ?: ORDER(a->key.kind, b->key.kind);
}

/* Where two calls held a late rank up for equally long, a table keeps the first that it is given.
 * So that must not depend on the order in which the workers found them. */
static int compare_sums(const void *left, const void *right, void *context) {
    const struct wait_sum *a = left, *b = right;
    const uint32_t *site_names = context;
    return compare_sites(a, b, site_names)
               ?: ORDER(a->indirect.time ? site_names[a->indirect.site] : WORLD_NONE,
                        b->indirect.time ? site_names[b->indirect.site] : WORLD_NONE);
}

static void find_waiters(struct wait_site_row *site, const struct trace *trace,
                         const struct wait_sum *sums, size_t count) {
    struct table waiters = table_make(&wait_shape, "process");
    const struct wait_row *wait = &site->main;
    site->waiter = wait->cause;
    for (size_t i = 0; wait->cause && i < count; i++) {
        struct wait_row row = trace_wait_row(trace, &sums[i]);
        const struct process *process = row.keys.process;
        if (row.cause != wait->cause || row.cause_call != wait->cause_call || process == row.cause)
            continue;
        if (site->waiter == wait->cause || process->rank < site->waiter->rank)
            site->waiter = process;
        table_number(&waiters, &row);
    }
    site->waiters = map_count(&waiters.index);
    table_free(&waiters);
}

/* Adds one row to `sites`, from all the sums that have its site and kind. */
static void add_wait_site(struct table *sites, const struct trace *trace,
                          const struct wait_sum *sums, size_t count) {
    struct table ranks = table_make(&wait_shape, "process");
    struct table causes = table_make(&wait_shape, "cause cause_call");
    struct wait_site_row row = {0}, *site = &row;
    for (size_t i = 0; i < count; i++) {
        row.all = trace_wait_row(trace, &sums[i]);
        site = table_add(sites, &row);
        table_number(&ranks, &row);
        if (row.all.cause)
            table_add(&causes, &row);
    }
    table_sort(&causes, &causes.rows, "-time");
    if (causes.rows.count)
        site->main = *(struct wait_row *)causes.rows.items[0];
    site->ranks = map_count(&ranks.index);
    find_waiters(site, trace, sums, count);
    int64_t direct = site->all.time - site->all.indirect;
    site->priority = direct > site->all.time / 2 ? site->all.time : direct;
    table_free(&ranks);
    table_free(&causes);
}

/* A large job has a million sums. Taking one site at a time keeps the tables of its ranks and its
 * causes small. */
struct table trace_wait_sites(const struct trace *trace, wait_sum_array *sums) {
    struct table sites = table_make(&wait_site_shape, "call kind");
    uint32_t *site_names = trace->state->site_names.items;
    if (sums->count)
        qsort_r(sums->items, sums->count, sizeof *sums->items, compare_sums, site_names);
    for (size_t from = 0, to = 0; from < sums->count; from = to) {
        while (to < sums->count && !compare_sites(&sums->items[from], &sums->items[to], site_names))
            to++;
        add_wait_site(&sites, trace, &sums->items[from], to - from);
    }
    table_sort(&sites, &sites.rows, "-time");
    return sites;
}

struct table trace_waits(const struct trace *trace) {
    struct table waits = table_make(&wait_shape, "call kind process cause cause_call");
    array_each (sum, &trace->state->waits) {
        struct wait_row row = trace_wait_row(trace, sum);
        table_add(&waits, &row);
    }
    table_sort(&waits, &waits.rows, "-time");
    return waits;
}

/* Returns the row of the rank that has one of the world's sites. */
static struct rank_row *rank_at(struct trace *trace, uint32_t site) {
    return trace->ranks.rows.items[trace->state->world.sites.items[site].member];
}

static void fill_ranks(struct trace *trace) {
    const struct trace_state *state = trace->state;
    trace->ranks = table_make(&rank_shape, "process");
    array_each (process, &state->processes)
        table_add(&trace->ranks, &(struct rank_row){.keys.process = *process,
                                                    .waited = (*process)->included ? 0 : -1,
                                                    .listed = (*process)->included,
                                                    .host = (*process)->host});
    array_each (sum, &state->waits) {
        time_add(&trace->waited[sum->key.kind], sum->time);
        time_add(&rank_at(trace, sum->key.site)->waited, sum->time);
        if (sum->key.cause_site == WORLD_NONE)
            continue;
        struct rank_row *cause = rank_at(trace, sum->key.cause_site);
        time_add(&cause->caused, sum->time);
        cause->listed = true;
    }
}

static void fill_unmatched(struct trace *trace, const struct replay_totals *totals) {
    trace->unmatched = table_make(&unmatched_shape, "process call kind peer reason");
    array_each (sum, &totals->unmatched)
        table_add(&trace->unmatched,
                  &(struct unmatched_row){.keys.process = trace_process_at(trace, sum->key.site),
                                          .call = trace_site_of(trace, sum->key.site),
                                          .kind = sum->key.kind,
                                          .reason = sum->key.reason,
                                          .peer = sum->key.peer,
                                          .tag = sum->key.kind == HALF_COLLECTIVE ? -1 : sum->tag,
                                          .count = sum->count,
                                          .bytes = sum->bytes});
    table_sort(&trace->unmatched, &trace->unmatched.rows, "-count");
}

/* A sampler of CPU time takes no samples of a rank that sleeps, so the sleep is the part of the
 * waits that the samples do not cover. A sampler of wall time finds the rank in the call. */
static double asleep_fraction(const struct late_row *call, const struct metric *sampled) {
    if (!sampled || !metric_is_seconds(sampled))
        return NAN;
    double covered = fmin(1, (double)call->covered * sampled->period / trace_seconds(call->waited));
    return 1 - covered * (call->periods ? 1 - (double)call->slept / (double)call->periods : 1);
}

static void finish_late_functions(struct trace *trace, const struct metric *sampled) {
    struct table *functions = &trace->late_functions;
    rows_each (struct late_row, call, &trace->late_calls.rows)
        call->asleep = asleep_fraction(call, sampled);
    rows_each (struct late_row, row, &functions->rows) {
        const struct late_row *call = table_find(&trace->late_calls, row);
        row->asleep = call->asleep;
        row->share = call->periods ? (double)row->periods / (double)call->periods : 0;
        row->sampled = sampled ? (double)row->periods * sampled->period : NAN;
    }
    table_sort(functions, &functions->rows, "-periods");
}

static struct path_row path_row_of(const struct trace *trace, const struct path_time *time) {
    const struct trace_track *track = &trace->tracks.items[time->code.track];
    const struct call_site *activity = trace_activity_site(trace, time->code.activity);
    return (struct path_row){
        .keys = {.process = track->process, .thread = track->thread, .segment = time->code.part},
        .from = trace_site_of(trace, time->code.from),
        .to = activity ?: trace_site_of(trace, time->code.to),
        .inside = !activity                       ? time->code.inside
                  : activity->role == SITE_REGION ? PATH_REGION
                                                  : PATH_THREAD_WAIT,
        .time = time->time,
        .main_thread = track->thread,
        .longest = time->longest.to - time->longest.from,
        .longest_start = time->longest.from};
}

static void fill_path(struct trace *trace, const path_time_array *times) {
    struct table by_thread = table_make(&path_shape, "to from inside process thread");
    array_each (time, times) {
        uint32_t member = trace->state->world.track_members.items[time->code.track];
        struct rank_row *rank = trace->ranks.rows.items[member];
        struct path_row row = path_row_of(trace, time);
        table_add(&by_thread, &row);
        time_add(&rank->on_path, time->time);
        time_add(&trace->path_time, time->time);
        time_add(&trace->path_in_mpi, time->code.inside ? time->time : 0);
    }
    table_sort(&by_thread, &by_thread.rows, "-time");
    trace->path_by_rank = table_make(&path_shape, "to from inside process");
    rows_each (struct path_row, row, &by_thread.rows) {
        row->thread_time = row->time;
        table_add(&trace->path_by_rank, row);
    }
    table_free(&by_thread);
    /* Sorting first makes the rank with the most time the one that `path` keeps. */
    table_sort(&trace->path_by_rank, &trace->path_by_rank.rows, "-time");
    trace->path = table_make(&path_shape, "to from inside");
    rows_each (struct path_row, row, &trace->path_by_rank.rows) {
        row->ranks = 1;
        row->rank_time = row->time;
        table_add(&trace->path, row);
    }
    table_sort(&trace->path, &trace->path.rows, "-time");
}

static int compare_path_times(const void *left, const void *right) {
    const struct path_time *a = left, *b = right;
    return ORDER(a->longest.from, b->longest.from) ?: ORDER(a->code.inside, b->code.inside);
}

/* Sorting makes the rows' order, and the longest of equal stays, the same for any number of
 * workers. */
static void fill_path_by_segment(struct trace *trace, path_time_array *times) {
    trace->path_by_segment = table_make(&path_shape, "segment to from inside process");
    array_sort(times, compare_path_times);
    array_each (time, times) {
        struct path_row row = path_row_of(trace, time);
        table_add(&trace->path_by_segment, &row);
    }
}

static void fill_clocks(struct trace *trace) {
    const struct world *world = &trace->state->world;
    array_each (clock, &world->clocks)
        array_each (repair, &clock->repairs)
            trace->largest_repair = fmax(trace->largest_repair, trace_seconds(repair->shift));
    trace->clocks = table_make(&clock_shape, "number");
    for (size_t i = 0; i < world->members.count; i++) {
        const struct process *process = trace->state->processes.items[i];
        uint32_t number = world->members.items[i].clock;
        const struct clock *clock = &world->clocks.items[number];
        /* A repair shows how far some clock strayed from its line, but not which one did. */
        double error = number ? clock->error / 1e9 + trace->largest_repair : 0;
        table_add(&trace->clocks,
                  &(struct clock_row){.keys.process = process,
                                      .number = number,
                                      .ranks = 1,
                                      .host = process->host,
                                      .offset = (clock->wall - world->clocks.items[0].wall) / 1e9,
                                      .drift = clock->drift,
                                      .error = error});
        trace->clock_error = fmax(trace->clock_error, error);
    }
    table_sort(&trace->clocks, &trace->clocks.rows, "number");
}

void trace_fill_tables(struct trace *trace, const struct profile *profile,
                       struct replay_totals *totals, path_time_array *path) {
    trace->counts = totals->counts;
    trace->state->waits = totals->waits;
    totals->waits = (wait_sum_array){0};
    trace->wait_sites = trace_wait_sites(trace, &trace->state->waits);
    fill_ranks(trace);
    fill_unmatched(trace, totals);
    finish_late_functions(trace, profile_sampled(profile));
    fill_path(trace, path);
    if (profile->options.segments)
        fill_path_by_segment(trace, path);
    fill_clocks(trace);
}
