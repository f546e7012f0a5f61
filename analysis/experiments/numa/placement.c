/* Compares, for each site of one process, the nodes that hold its pages with the nodes on which
 * threads worked on them. That needs the sites' names, since each thread has stacks of its own. */
#include "analysis/experiments/numa/numa.h"
#include "analysis/model/sites.h"
#include "common/scratch.h"
#include "common/text.h"

#include <inttypes.h>

/* A node is short of a site's pages if its share of them is less than this part of its share of the
 * work on them. A smaller difference may be chance, or an uneven load. */
#define SHORT_FRACTION 0.25

/* A site's bytes count as remote only from this share of the process's samples, since a few samples
 * are credited to the wrong array. */
#define LEAST_SITE_SHARE 0.01

/* Remote memory is costly from this share of the process's samples, on sites that are too large to
 * stay in a cache. */
#define COSTLY_SHARE 0.1
enum { LEAST_SITE_SAMPLES = 5, COSTLY_SAMPLES = 20, COSTLY_BYTES = 8 << 20 };

/* One thread has filled a site if it touched this share of it. */
#define SERIAL_SHARE 0.9

/* A site's evidence in all, or that of one node, thread or using line. */
struct tally {
    struct row_keys keys;
    uint64_t node, thread_number;
    const struct place *user;
    uint64_t bytes, samples, checks;
};

/* What is concluded about a site. */
struct site {
    struct tally all;
    double remote, error; /* shares of its bytes */
    uint64_t threads, users, user_nodes, top_bytes, top_samples;
    const struct place *top_user;
    const char *page_list, *user_list;
};

// clang-format off
static const struct shape tally_shape = SHAPE(tally,
    COLUMN(tally, node, COUNT, KEY),
    COLUMN(tally, thread_number, COUNT, KEY),
    COLUMN(tally, user, SITE, KEY),
    COLUMN(tally, bytes, BYTES, SUM),
    COLUMN(tally, samples, COUNT, SUM),
    COLUMN(tally, checks, COUNT, SUM));
// clang-format on

struct placement {
    struct stacks *stacks;
    struct file_data *data;
    struct table sites, nodes, threads, lines; /* of struct site, and of struct tally */
    uint64_t samples;                          /* of the whole process */
};

static const struct place *site_of(const struct placement *placement, uint64_t stack) {
    uint32_t node = sites_import(placement->stacks, placement->data, (uint32_t)(stack >> 32),
                                 (uint32_t)stack, NULL);
    return placement->stacks->nodes.items[node].place;
}

/* Filling an array is not work on it. And a thread that waits in OpenMP's runtime still has the
 * pointers of its last loop. */
static void add_evidence(struct placement *placement, const struct numa_evidence *evidence) {
    placement->samples += evidence->samples;
    if (!evidence->origin)
        return;
    struct site site = {.all = {{.site = site_of(placement, evidence->origin)},
                                evidence->node,
                                evidence->thread_number,
                                evidence->samples ? site_of(placement, evidence->user) : NULL,
                                evidence->bytes,
                                evidence->samples,
                                evidence->checks}};
    const struct place *user = site.all.user, *origin = site.all.keys.site;
    /* The line before a loop's body is its head. */
    bool is_filling = user && evidence->user >> 32 == evidence->origin >> 32 &&
                      user->function == origin->function && user->line &&
                      abs((int)(user->line - origin->line)) <= 1;
    if (is_filling || (user && (sites_is_openmp(user->function) || stacks_is_runtime(user))))
        return;
    table_add(&placement->sites, &site);
    table_add(&placement->nodes, &site.all);
    table_add(&placement->threads, &site.all);
    if (site.all.user)
        table_add(&placement->lines, &site.all);
}

static double share(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

/* Lists the nodes, as in "0-1,3", that have any of a column. `rows` are one site's, in order. */
static const char *node_list(void *const *rows, size_t count, const struct column *column) {
    struct text text = {0};
    for (size_t first = 0, last; first < count; first = last + 1) {
        const struct tally *from = rows[last = first], *next;
        if (!CELL(uint64_t, from, column))
            continue;
        while (last + 1 < count && (next = rows[last + 1], CELL(uint64_t, next, column)) &&
               next->node == from->node + last + 1 - first)
            last++;
        text_add(&text, "%s%" PRIu64, text.bytes.count ? "," : "", from->node);
        if (last > first)
            text_add(&text, "-%" PRIu64, from->node + last - first);
    }
    return text.bytes.count ? scratch_keep(text_take(&text)) : "";
}

/* Work that a node does beyond its share of the pages must be on pages elsewhere. A node's share is
 * the larger of that at the first touch and that seen later, since pages can move. */
static void compare_nodes(const struct placement *placement, struct site *site, void *const *rows,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct tally *node = rows[i];
        double work = share(node->samples, site->all.samples);
        double pages =
            fmax(share(node->bytes, site->all.bytes), share(node->checks, site->all.checks));
        site->remote += pages < SHORT_FRACTION * work ? work - pages : 0;
        site->user_nodes += node->samples > 0;
    }
    double samples = site->remote * (double)site->all.samples;
    if (!site->all.bytes || samples < LEAST_SITE_SAMPLES ||
        samples < LEAST_SITE_SHARE * (double)placement->samples)
        site->remote = 0;
    else
        site->error =
            metric_share_error(&(struct metric){.total.count = site->all.samples}, site->remote);
    site->page_list = node_list(rows, count, shape_column(&tally_shape, "bytes"));
    site->user_list = node_list(rows, count, shape_column(&tally_shape, "samples"));
}

static void conclude(struct placement *placement) {
    row_list *nodes = &placement->nodes.rows;
    table_sort(&placement->nodes, nodes, "");
    for (size_t first = 0, end = 0; first < nodes->count; first = end) {
        struct site *site = table_find(&placement->sites, nodes->items[first]);
        while (end < nodes->count && table_find(&placement->sites, nodes->items[end]) == site)
            end++;
        compare_nodes(placement, site, nodes->items + first, end - first);
    }
    rows_each (const struct tally, thread, &placement->threads.rows) {
        struct site *site = table_find(&placement->sites, thread);
        site->threads += thread->bytes > 0;
        site->users += thread->samples > 0;
        site->top_bytes = thread->bytes > site->top_bytes ? thread->bytes : site->top_bytes;
    }
    rows_each (const struct tally, line, &placement->lines.rows) {
        struct site *site = table_find(&placement->sites, line);
        site->top_user = line->samples > site->top_samples ? line->user : site->top_user;
        site->top_samples = line->samples > site->top_samples ? line->samples : site->top_samples;
    }
}

static uint64_t costly_samples(const struct site *site) {
    return site->all.bytes < COSTLY_BYTES ? 0
                                          : (uint64_t)(site->remote * (double)site->all.samples);
}

/* Each row gets its part of its site's figures, so that any selection of rows adds up. */
static void annotate(struct placement *placement, const row_list *rows) {
    uint64_t costly = 0;
    rows_each (const struct site, site, &placement->sites.rows)
        costly += costly_samples(site);
    bool is_costly = costly >= COSTLY_SAMPLES && share(costly, placement->samples) >= COSTLY_SHARE;
    rows_each (struct numa_row, row, rows) {
        struct tally key = {.keys.site = site_of(placement, row->keys.stack)};
        const struct site *site = table_find(&placement->sites, &key);
        if (!site)
            continue;
        row->remote_bytes = (uint64_t)fmin(site->remote * (double)row->bytes, 0x1p63);
        row->remote_faults = row->remote_bytes ? row->samples : 0;
        row->remote_variance = pow(site->error / NUMA_ERROR_DEVIATIONS, 2) *
                                   (double)site->all.bytes * (double)row->bytes +
                               pow(site->remote, 2) * row->variance;
        row->threads = site->threads;
        row->users = site->users;
        row->page_nodes = site->page_list;
        /* A process in which no user was seen must not make the merged list vary. */
        row->user_nodes = site->users ? site->user_list : site->page_list;
        row->remote_samples = is_costly ? costly_samples(site) : 0;
        row->costly_bytes = row->remote_samples ? row->remote_bytes : 0;
        bool is_shared = share(site->top_bytes, site->all.bytes) >= SERIAL_SHARE && site->users > 1;
        row->shared_bytes = is_shared && site->all.bytes >= COSTLY_BYTES ? row->bytes : 0;
        row->is_serial = is_shared && site->user_nodes > 1;
        row->user = site->top_user;
        row->remote_time = share(costly, placement->samples);
    }
}

bool numa_admit(struct results *results, const struct process *process,
                const struct file_data *data, const struct decoded *decoded) {
    (void)process;
    struct numa_summary *summary = results->summary;
    rows_each (const struct numa_host_row, host, &decoded->sources[NUMA_HOST].rows) {
        summary->nodes = host->nodes > summary->nodes ? host->nodes : summary->nodes;
        summary->balancing |= host->balancing;
    }
    const struct shape site_shape = {sizeof(struct site), tally_shape.columns};
    struct placement placement = {&results->profile->stacks,
                                  (struct file_data *)data,
                                  table_make(&site_shape, "site"),
                                  table_make(&tally_shape, "site node"),
                                  table_make(&tally_shape, "site thread_number"),
                                  .lines = table_make(&tally_shape, "site user")};
    rows_each (const struct numa_evidence, evidence, &decoded->sources[NUMA_EVIDENCE].rows) {
        add_evidence(&placement, evidence);
        summary->checks += evidence->checks;
        summary->moved += evidence->moved;
    }
    conclude(&placement);
    annotate(&placement, &decoded->sources[NUMA_TOUCHES].rows);
    table_free(&placement.sites);
    table_free(&placement.nodes);
    table_free(&placement.threads);
    table_free(&placement.lines);
    return decoded->ran;
}
