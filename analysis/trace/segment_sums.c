#include "analysis/trace/segment_sums.h"

#include "common/order.h"

/* The tables of causes and waiters take no new row from this size on. The phases share as many
 * sums, and are thinned out beyond that. */
enum { CAUSES_MAX = 500000 };

struct segment_sums segment_sums_start(struct trace *trace) {
    trace->by_segment = (struct trace_segments){
        .sites = table_make(&wait_shape, "segment kind call"),
        .causes = table_make(&wait_shape, "segment kind call cause cause_call"),
        .waiters = table_make(&wait_shape, "segment kind call process"),
        .kinds = table_make(&wait_shape, "segment kind"),
        .ranks = table_make(&rank_shape, "segment process")};
    struct segment_sums sums = {.trace = trace};
    array_extend(&sums.phases, map_count(&trace->state->segments->labels));
    return sums;
}

uint32_t segment_sums_segment_at(const void *context, uint32_t number, int64_t time,
                                 int64_t *until) {
    const struct trace_state *state = context;
    const struct world *world = &state->world;
    const struct world_member *member = &world->members.items[number];
    const struct point *points = state->processes.items[number]->points.items;
    size_t count = state->processes.items[number]->points.count;
    uint64_t start = member->index.start;
    size_t next = order_first_after(
        count, i, !i || world_time(world, member, index_rounded(start + points[i].ticks)) <= time);
    *until = next < count ? world_time(world, member, index_rounded(start + points[next].ticks))
                          : INT64_MAX;
    return count ? segments_find(state->segments, &points[next - 1])
                 : segments_aside(state->segments);
}

/* Returns false if the table has no room for the row. */
static bool add_if_room(struct table *table, const struct wait_row *row) {
    return (table->rows.count < CAUSES_MAX || table_find(table, row)) && table_add(table, row);
}

static void add_wait(struct segment_sums *sums, uint32_t segment, struct wait_sum wait) {
    const struct trace_state *state = sums->trace->state;
    int64_t time = wait.time;
    struct wait_row row = trace_wait_row(sums->trace, &wait);
    row.keys.segment = segment;

    struct trace_segments *tables = &sums->trace->by_segment;
    tables->causes_cut |= !add_if_room(&tables->causes, &row);
    tables->waiters_cut |= !add_if_room(&tables->waiters, &row);
    table_add(&tables->sites, &row);
    table_add(&tables->kinds, &row);
    table_add(&tables->ranks, &(struct rank_row){row.keys, .waited = time});
    table_add(&tables->ranks, &(struct rank_row){{row.cause, .segment = segment}, .caused = time});

    size_t kind = segment % segments_kinds(state->segments);
    if (kind < SEGMENTS_LABELS)
        return;
    struct wait_sums *phase = &sums->phases.items[kind - SEGMENTS_LABELS];
    wait_sums_add(phase, &wait);
    wait_sums_thin_out(phase, CAUSES_MAX / sums->phases.count);
}

void segment_sums_add_wait(struct segment_sums *sums, const struct wait *wait,
                           struct time_span span) {
    const struct trace_state *state = sums->trace->state;
    uint32_t member = state->world.sites.items[wait->key.site].member;
    for (int64_t until; span.from < span.to; span.from = until) {
        uint32_t segment = segment_sums_segment_at(state, member, span.from, &until);
        add_wait(sums, segment,
                 wait_sum_of(wait, time_overlap(span, (struct time_span){span.from, until})));
    }
}

void segment_sums_add_path(struct segment_sums *sums, uint32_t member, struct time_span span) {
    const struct trace_state *state = sums->trace->state;
    for (int64_t until; span.from < span.to; span.from = until) {
        uint32_t segment = segment_sums_segment_at(state, member, span.from, &until);
        table_add(&sums->trace->by_segment.ranks,
                  &(struct rank_row){{state->processes.items[member], .segment = segment},
                                     .on_path = (until < span.to ? until : span.to) - span.from});
    }
}

void segment_sums_finish(struct segment_sums *sums) {
    array_each (phase, &sums->phases) {
        wait_sum_array waits = {0};
        wait_sums_move(phase, &waits);
        *array_append(&sums->trace->by_segment.phases) = trace_wait_sites(sums->trace, &waits);
        array_free(&waits);
    }
    array_free(&sums->phases);
}
