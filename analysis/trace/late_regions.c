/* Finds the regions that late threads were in while others waited for them. Several ranks may wait
 * for one thread at once, so the waits for each site are sorted and joined first. */
#include "analysis/trace/spill/sorter.h"
#include "analysis/trace/state.h"
#include "common/progress.h"

// clang-format off
static const struct shape late_region_shape = SHAPE(late_region_row,
    COLUMN(late_region_row, late_to, CALL, KEY),
    COLUMN(late_region_row, region, CALL, KEY),
    COLUMN(late_region_row, time, NANOS, SUM),
    COLUMN(late_region_row, share, REAL, FIRST));
// clang-format on

/* `key` is the site and the wait's start. */
struct sorted_wait {
    struct sorter_key key;
    struct path_blame blame;
};

struct joining {
    struct trace *trace;
    struct table awaited; /* the time for which any rank waited, by rank and site */
    uint32_t site;
    int64_t reached; /* the end of that site's waits so far */
};

static void add_wait(void *context, const void *record) {
    struct joining *joining = context;
    struct trace *trace = joining->trace;
    const struct path_blame *blame = &((const struct sorted_wait *)record)->blame;
    uint32_t site = blame->site;
    struct time_span rest = blame->span;
    if (site == joining->site && rest.from < joining->reached)
        rest.from = joining->reached;
    if (rest.from >= rest.to)
        return;
    joining->site = site;
    joining->reached = rest.to;
    struct late_region_row row = {{.process = trace_process_at(trace, site)},
                                  trace_site_of(trace, site),
                                  .time = rest.to - rest.from};
    table_add(&joining->awaited, &row);
    uint32_t track = trace->state->world.sites.items[site].track;
    for (struct activity found;
         activity_store_next(&trace->state->activities, track, &rest, &found);) {
        row.region = trace_activity_site(trace, found.region);
        row.time = found.span.to - found.span.from;
        if (row.region)
            table_add(&trace->late_regions, &row);
    }
}

bool trace_find_late_regions(struct trace *trace, struct error *error) {
    struct spool *waits = &trace->state->path.blame;
    struct table *regions = &trace->late_regions;
    *regions = table_make(&late_region_shape, "process late_to region");
    if (!waits->size)
        return true;
    struct sorter sorter = {.record_size = sizeof(struct sorted_wait)};
    struct buffer block = {0};
    for (size_t i = 0; path_read_blame(&trace->state->path, i, &block); i++)
        buffer_each (struct path_blame, blame, &block)
            sorter_add(&sorter,
                       &(struct sorted_wait){{blame->site, (uint64_t)blame->span.from}, *blame});
    struct joining joining = {trace, table_make(&late_region_shape, "process late_to"),
                              .site = WORLD_NONE};
    progress_step("finding the late ranks' regions", sorter.count);
    bool ok = spool_check(waits, error) && sorter_drain(&sorter, add_wait, &joining, error);
    rows_each (struct late_region_row, row, &regions->rows) {
        const struct late_region_row *all = table_find(&joining.awaited, row);
        row->share = (double)row->time / (double)all->time;
    }
    table_sort(regions, &regions->rows, "-time");
    table_free(&joining.awaited);
    sorter_free(&sorter);
    buffer_free(&block);
    spool_free(waits);
    return ok;
}
