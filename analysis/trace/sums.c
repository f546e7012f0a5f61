/* Turns the raw totals into the lists of a struct trace. Rows whose sites have the same name are
 * added up, and each list is sorted. */
#include "analysis/trace/state.h"
#include "common/order.h"

/* Returns the rank that has one of the world's sites, or NULL for WORLD_NONE. */
static struct trace_rank *rank_at(struct trace *trace, uint32_t site) {
    return site == WORLD_NONE ? NULL
                              : &trace->ranks.items[trace->state->world.sites.items[site].member];
}

static int compare_ranks(const struct process *a, const struct process *b) {
    return ORDER(a ? a->rank : -1, b ? b->rank : -1);
}

static int compare_sites(const struct trace_site *a, const struct trace_site *b) {
    return ORDER(a ? a->id : UINT32_MAX, b ? b->id : UINT32_MAX);
}

static int compare_waiting_sites(const struct trace_wait_sum *a, const struct trace_wait_sum *b) {
    return compare_sites(a->site, b->site) ?: ORDER(a->kind, b->kind);
}

static int compare_causes(const struct trace_wait_sum *a, const struct trace_wait_sum *b) {
    return compare_ranks(a->cause, b->cause) ?: compare_sites(a->cause_site, b->cause_site);
}

static int by_waiter(const void *left, const void *right) {
    const struct trace_wait_sum *a = left, *b = right;
    return compare_waiting_sites(a, b)
               ?: compare_ranks(a->process, b->process) ?: compare_causes(a, b);
}

static int by_cause(const void *left, const void *right) {
    return compare_waiting_sites(left, right) ?: compare_causes(left, right) ?: by_waiter(left, right);
}

static int by_time(const void *left, const void *right) {
    const struct trace_wait_sum *a = left, *b = right;
    return ORDER(b->time, a->time) ?: by_waiter(a, b);
}

static void add_indirect(struct trace_indirect *sum, const struct trace_indirect *part) {
    if (part->most > sum->most ||
        (part->most == sum->most && compare_sites(part->site, sum->site) < 0)) {
        sum->site = part->site;
        sum->most = part->most;
    }
    time_add(&sum->time, part->time);
}

static void add_wait(struct trace_wait_sum *sum, const struct trace_wait_sum *wait) {
    sum->count += wait->count;
    time_add(&sum->time, wait->time);
    add_indirect(&sum->indirect, &wait->indirect);
    sum->longest = wait->longest > sum->longest ? wait->longest : sum->longest;
}

static void list_waits(struct trace *trace, const struct replay_totals *totals) {
    array_each (row, &totals->waits) {
        struct trace_rank *rank = rank_at(trace, row->key.site);
        struct trace_rank *cause = rank_at(trace, row->key.cause_site);
        uint32_t held_up_at = row->indirect.time ? row->indirect.site : WORLD_NONE;
        struct trace_indirect indirect = {row->indirect.time, trace_site_of(trace, held_up_at),
                                          row->indirect.time};
        array_push(&trace->waits,
                   {row->key.kind, rank->process, cause ? cause->process : NULL,
                    trace_site_of(trace, row->key.site), trace_site_of(trace, row->key.cause_site),
                    row->count, row->time, row->longest, indirect});
        time_add(&trace->waited[row->key.kind], row->time);
        time_add(&rank->waited, row->time);
        if (cause)
            time_add(&cause->caused, row->time);
    }
    array_fold(&trace->waits, by_waiter, add_wait);
}

/* Sums the waits at one site. The rows must be sorted by waiter, and are left sorted by cause. */
static struct trace_wait_site sum_site(struct trace_wait_sum *rows, size_t count) {
    struct trace_wait_site site = {rows->kind, .site = rows->site};
    int64_t time = 0, longest = -1;
    for (size_t i = 0; i < count; i++) {
        bool first = !i || rows[i].process != rows[i - 1].process;
        time = first ? 0 : time;
        site.ranks += first;
        site.count += rows[i].count;
        time_add(&site.time, rows[i].time);
        time_add(&site.direct, rows[i].time - rows[i].indirect.time);
        time_add(&time, rows[i].time);
        if (time > longest) {
            longest = time;
            site.process = rows[i].process;
        }
    }
    qsort(rows, count, sizeof *rows, by_cause);
    for (size_t from = 0, to; from < count; from = to) {
        time = 0;
        struct trace_indirect indirect = {0};
        for (to = from; to < count && !compare_causes(&rows[from], &rows[to]); to++) {
            time_add(&time, rows[to].time);
            add_indirect(&indirect, &rows[to].indirect);
        }
        if (rows[from].cause && time > site.caused) {
            site.cause = rows[from].cause;
            site.cause_site = rows[from].cause_site;
            site.caused = time;
            site.indirect = indirect;
            site.caused_ranks = to - from;
        }
    }
    return site;
}

static int compare_wait_sites(const void *left, const void *right) {
    const struct trace_wait_site *a = left, *b = right;
    return ORDER(b->time, a->time) ?: compare_sites(a->site, b->site) ?: ORDER(a->kind, b->kind);
}

static void list_wait_sites(struct trace *trace) {
    struct trace_wait_sum *rows = trace->waits.items;
    for (size_t from = 0, to; from < trace->waits.count; from = to) {
        for (to = from; to < trace->waits.count && !compare_waiting_sites(&rows[from], &rows[to]);)
            to++;
        array_push(&trace->wait_sites, sum_site(rows + from, to - from));
    }
    array_sort(&trace->wait_sites, compare_wait_sites);
    array_sort(&trace->waits, by_time);
}

static int compare_unmatched(const void *left, const void *right) {
    const struct trace_unmatched *a = left, *b = right;
    return compare_ranks(a->process, b->process)
               ?: compare_sites(a->site, b->site)
                  ?: ORDER(a->kind, b->kind) ?: ORDER(a->peer, b->peer) ?: ORDER(a->reason, b->reason);
}

static int by_count(const void *left, const void *right) {
    const struct trace_unmatched *a = left, *b = right;
    return ORDER(b->count, a->count) ?: compare_unmatched(a, b);
}

static void add_unmatched(struct trace_unmatched *sum, const struct trace_unmatched *row) {
    sum->count += row->count;
    sum->bytes += row->bytes;
    sum->tag = row->tag < sum->tag ? row->tag : sum->tag;
}

static void list_unmatched(struct trace *trace, const struct replay_totals *totals) {
    array_each (row, &totals->unmatched) {
        const struct unmatched_key *key = &row->key;
        array_push(&trace->unmatched,
                   {key->kind, key->reason, rank_at(trace, key->site)->process,
                    trace_site_of(trace, key->site), key->peer, row->tag, row->count, row->bytes});
    }
    array_fold(&trace->unmatched, compare_unmatched, add_unmatched);
    array_sort(&trace->unmatched, by_count);
}

static int compare_late_sites(const struct trace_late_function *a,
                              const struct trace_late_function *b) {
    return compare_ranks(a->process, b->process) ?: compare_sites(a->site, b->site);
}

static int compare_late_functions(const void *left, const void *right) {
    const struct trace_late_function *a = left, *b = right;
    return compare_late_sites(a, b) ?: function_compare(a->function, b->function);
}

static int by_periods(const void *left, const void *right) {
    const struct trace_late_function *a = left, *b = right;
    return ORDER(b->periods, a->periods) ?: compare_late_functions(a, b);
}

static void add_late_function(struct trace_late_function *sum,
                              const struct trace_late_function *row) {
    sum->periods += row->periods;
}

static void list_late_functions(struct trace *trace, const struct replay_totals *totals) {
    const struct function **function = trace->state->sample_functions.items;
    array_each (sample, &totals->samples)
        array_push(&trace->late_functions,
                   {rank_at(trace, sample->site)->process, trace_site_of(trace, sample->site),
                    *function++, .periods = sample->periods});
    array_fold(&trace->late_functions, compare_late_functions, add_late_function);
    struct trace_late_function *rows = trace->late_functions.items;
    for (size_t from = 0, to; from < trace->late_functions.count; from = to) {
        uint64_t periods = 0;
        for (to = from;
             to < trace->late_functions.count && !compare_late_sites(&rows[from], &rows[to]); to++)
            periods += rows[to].periods;
        for (size_t i = from; periods && i < to; i++)
            rows[i].share = (double)rows[i].periods / (double)periods;
    }
    array_sort(&trace->late_functions, by_periods);
}

static int compare_code(const struct trace_stretch *a, const struct trace_stretch *b) {
    return compare_sites(a->to, b->to) ?: compare_sites(a->from, b->from) ?: ORDER(a->inside, b->inside);
}

static int compare_stretches(const void *left, const void *right) {
    const struct trace_stretch *a = left, *b = right;
    return compare_code(a, b) ?: compare_ranks(a->process, b->process);
}

static int by_length(const void *left, const void *right) {
    const struct trace_stretch *a = left, *b = right;
    return ORDER(b->time, a->time) ?: compare_stretches(a, b);
}

static void add_stretch(struct trace_stretch *sum, const struct trace_stretch *stretch) {
    time_add(&sum->time, stretch->time);
}

/* Sums trace.path over the ranks. It must be sorted by compare_stretches(). */
static void list_path_code(struct trace *trace) {
    struct trace_code *code = NULL;
    array_each (stretch, &trace->path) {
        if (!code || compare_code(&code->stretch, stretch)) {
            code = array_extend(&trace->path_code, 1);
            code->stretch = *stretch;
            code->stretch.time = 0;
        }
        code->ranks++;
        time_add(&code->stretch.time, stretch->time);
        if (stretch->time > code->most) {
            code->most = stretch->time;
            code->stretch.process = stretch->process;
        }
    }
    array_sort(&trace->path_code, by_length);
}

static void list_path(struct trace *trace, const path_time_array *path) {
    array_each (row, path) {
        struct trace_rank *rank = &trace->ranks.items[row->code.member];
        array_push(&trace->path, {rank->process, trace_site_of(trace, row->code.from),
                                  trace_site_of(trace, row->code.to), row->code.inside, row->time});
        time_add(&rank->on_path, row->time);
        time_add(&trace->path_time, row->time);
        time_add(&trace->path_in_mpi, row->code.inside ? row->time : 0);
    }
    array_fold(&trace->path, compare_stretches, add_stretch);
    list_path_code(trace);
    array_sort(&trace->path, by_length);
}

void trace_sum_up(struct trace *trace, const struct replay_totals *totals,
                  const path_time_array *path) {
    trace->counts = totals->counts;
    list_waits(trace, totals);
    list_wait_sites(trace);
    list_unmatched(trace, totals);
    list_late_functions(trace, totals);
    list_path(trace, path);
}
