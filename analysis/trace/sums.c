/* Adds up the findings under their names, and puts each list in its order. */
#include "analysis/trace/state.h"
#include "common/order.h"

/* Sorts a list by `compare`, and folds each row into the first that equals it. */
#define FOLD(list, compare, add)                                                                   \
    do {                                                                                           \
        array_sort(list, compare);                                                                 \
        size_t kept = 0;                                                                           \
        array_each (row, list) {                                                                   \
            if (kept && compare(&(list)->items[kept - 1], row) == 0)                               \
                add(&(list)->items[kept - 1], row);                                                \
            else                                                                                   \
                (list)->items[kept++] = *row;                                                      \
        }                                                                                          \
        (list)->count = kept;                                                                      \
    } while (0)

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
    findings_add(&sum->time, part->time);
}

static void add_wait(struct trace_wait_sum *sum, const struct trace_wait_sum *wait) {
    sum->count += wait->count;
    findings_add(&sum->time, wait->time);
    add_indirect(&sum->indirect, &wait->indirect);
    sum->longest = wait->longest > sum->longest ? wait->longest : sum->longest;
}

static void list_waits(struct trace *trace, const struct findings *findings) {
    const struct job_site *sites = trace->state->job.sites.items;
    array_each (found, &findings->waits) {
        struct trace_rank *rank = &trace->ranks.items[sites[found->key.site].member];
        struct trace_rank *cause = found->key.cause_site == JOB_NONE
                                       ? NULL
                                       : &trace->ranks.items[sites[found->key.cause_site].member];
        const struct found_indirect *detour = &found->indirect;
        array_push(&trace->waits,
                   {found->key.kind,
                    rank->process,
                    cause ? cause->process : NULL,
                    trace_site_of(trace, found->key.site),
                    trace_site_of(trace, found->key.cause_site),
                    found->count,
                    found->time,
                    found->longest,
                    {detour->time, trace_site_of(trace, detour->time ? detour->site : JOB_NONE),
                     detour->time}});
        findings_add(&trace->waited[found->key.kind], found->time);
        findings_add(&rank->waited, found->time);
        if (cause)
            findings_add(&cause->caused, found->time);
    }
    FOLD(&trace->waits, by_waiter, add_wait);
}

/* The rows are one site's, by waiter. Leaves them by cause. */
static struct trace_wait_site sum_site(struct trace_wait_sum *rows, size_t count) {
    struct trace_wait_site site = {rows->kind, .site = rows->site};
    int64_t time = 0, longest = -1;
    for (size_t i = 0; i < count; i++) {
        bool first = !i || rows[i].process != rows[i - 1].process;
        time = first ? 0 : time;
        site.ranks += first;
        site.count += rows[i].count;
        findings_add(&site.time, rows[i].time);
        findings_add(&site.direct, rows[i].time - rows[i].indirect.time);
        findings_add(&time, rows[i].time);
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
            findings_add(&time, rows[to].time);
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

static void list_unmatched(struct trace *trace, const struct findings *findings) {
    const struct trace_state *state = trace->state;
    array_each (found, &findings->unmatched) {
        const struct found_unmatched_key *key = &found->key;
        array_push(&trace->unmatched,
                   {key->kind, key->reason,
                    state->processes.items[state->job.sites.items[key->site].member],
                    trace_site_of(trace, key->site), key->peer, found->tag, found->count,
                    found->bytes});
    }
    FOLD(&trace->unmatched, compare_unmatched, add_unmatched);
    array_sort(&trace->unmatched, by_count);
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
    findings_add(&sum->time, stretch->time);
}

/* The path's stretches must be in the order of their code. */
static void list_path_code(struct trace *trace) {
    struct trace_code *code = NULL;
    array_each (stretch, &trace->path) {
        if (!code || compare_code(&code->stretch, stretch)) {
            code = array_extend(&trace->path_code, 1);
            code->stretch = *stretch;
            code->stretch.time = 0;
        }
        code->ranks++;
        findings_add(&code->stretch.time, stretch->time);
        if (stretch->time > code->most) {
            code->most = stretch->time;
            code->stretch.process = stretch->process;
        }
    }
    array_sort(&trace->path_code, by_length);
}

static void list_path(struct trace *trace, const struct findings *findings) {
    array_each (found, &findings->stretches) {
        struct trace_rank *rank = &trace->ranks.items[found->key.member];
        array_push(&trace->path,
                   {rank->process, trace_site_of(trace, found->key.from),
                    trace_site_of(trace, found->key.to), found->key.inside, found->time});
        findings_add(&rank->on_path, found->time);
        findings_add(&trace->path_time, found->time);
        findings_add(&trace->path_in_mpi, found->key.inside ? found->time : 0);
    }
    FOLD(&trace->path, compare_stretches, add_stretch);
    list_path_code(trace);
    array_sort(&trace->path, by_length);
}

void trace_sum_up(struct trace *trace, const struct findings *findings,
                  const struct findings *path) {
    trace->counts = findings->counts;
    list_waits(trace, findings);
    list_wait_sites(trace);
    list_unmatched(trace, findings);
    list_path(trace, path);
}
