#include "analysis/model/spans.h"

#include "common/order.h"

/* A periodic point can fall inside any call. So in an interval that such a point opens, a call that
 * is longer than this fraction of the interval may well have begun in an earlier one. */
#define NOTABLE_FRACTION 0.1

/* For each table of timed calls, which of a row's values are times. An index of 0 means that the
 * table has no such value. */
static const struct timed_table {
    unsigned ticks, shortest, longest;
} timed_tables[FORMAT_TABLE_TYPES] = {
    [FORMAT_TABLE_MPI_CALLS] = {FORMAT_CALLS_TICKS, FORMAT_CALLS_MIN_TICKS, FORMAT_CALLS_MAX_TICKS},
    [FORMAT_TABLE_IO] = {FORMAT_IO_TICKS, 0, FORMAT_IO_MAX_TICKS},
    [FORMAT_TABLE_OMP] = {FORMAT_OMP_TICKS, 0, 0},
};

void spans_divide(const struct timeline *timeline, const struct span *span,
                  void (*add)(void *context, const struct format_counts *row), void *context) {
    const struct format_span_record *call = &span->call;
    if (call->table >= FORMAT_TABLE_TYPES || !timed_tables[call->table].ticks ||
        call->start >= call->end || call->ticks > call->end - call->start)
        return;
    const struct timed_table *timed = &timed_tables[call->table];
    const struct point *points = timeline->points.items;
    struct format_counts row = {(enum format_table_type)call->table, span->stream,
                                (uint32_t)call->thread, .key = {call->key0, call->key1}};
    if (timed->shortest)
        row.values[timed->shortest] = UINT64_MAX;
    if (timed->longest)
        row.values[timed->longest] = call->ticks;
    size_t first =
        order_first_after(timeline->intervals - 1, i, points[i + 1].ticks <= call->start);
    for (size_t i = first; i < timeline->intervals && points[i].ticks < call->end; i++) {
        uint64_t next = timeline_ticks(timeline, i + 1);
        unsigned __int128 recorded =
            timeline_recorded(timeline, i == first ? call->start : points[i].ticks,
                              next < call->end ? next : call->end);
        row.interval = points[i].number;
        row.values[timed->ticks] = (uint64_t)(recorded * call->ticks / (call->end - call->start));
        if (row.values[timed->ticks])
            add(context, &row);
    }
}

void spans_check_row(struct file_data *data, const struct format_counts *row) {
    const struct timeline *timeline = &data->timeline;
    if (data->status.flags & FORMAT_STATUS_SPANS || !timed_tables[row->table].longest)
        return;
    size_t interval = timeline_interval(timeline, row->interval);
    double longest = (double)row->values[timed_tables[row->table].longest] * timeline->tick_seconds;
    double recorded = timeline_recorded_seconds(timeline, interval);
    bool periodic = timeline->points.items[interval].kind == FORMAT_CALIPER_POLL;
    if (timeline->open && interval + 1 == timeline->intervals && !periodic)
        return; /* its end is known only roughly */
    data->time_moved |= longest > (periodic ? NOTABLE_FRACTION : 1) * recorded;
    data->time_added |= longest > recorded && recorded < timeline_seconds(timeline, interval);
}
