#include "analysis/trace/replay/totals.h"

void totals_pack(struct buffer *buffer, void *value) {
    struct replay_totals *totals = value;
    buffer_value(buffer, *totals);
    clock_delays_pack(buffer, &totals->delays);
    buffer_array(buffer, &totals->waits);
    buffer_array(buffer, &totals->unmatched);
    buffer_array(buffer, &totals->samples);
    buffer_array(buffer, &totals->members);
}

void totals_add(void *sum, const void *totals) {
    struct replay_totals *all = sum;
    const struct replay_totals *more = totals;
    all->counts.matched += more->counts.matched;
    all->counts.unmatched_sends += more->counts.unmatched_sends;
    all->counts.unmatched_receives += more->counts.unmatched_receives;
    all->counts.cancelled += more->counts.cancelled;
    all->counts.collectives += more->counts.collectives;
    all->counts.incomplete_collectives += more->counts.incomplete_collectives;
    all->counts.backwards += more->counts.backwards;
    all->functions_at_work |= more->functions_at_work;
    clock_delays_add(&all->delays, &more->delays);
    array_each (row, &more->waits)
        array_push(&all->waits, *row);
    array_each (row, &more->unmatched)
        array_push(&all->unmatched, *row);
    array_each (row, &more->samples)
        array_push(&all->samples, *row);
    array_each (row, &more->members)
        array_push(&all->members, *row);
}
