/* Works out who waited for whom in one collective, and what it shows about the clocks. A rank
 * waited for the last rank that entered while it was still inside. */
#include "analysis/trace/replay/worker.h"
#include "common/order.h"

/* With more clocks than this, noting the delay of every pair would take too long. Each clock is
 * then paired with those a power of two away, and with the last to enter and the first to leave. */
enum { ALL_PAIRS_MAX = 8 };

static int compare_arrivals(const void *left, const void *right) {
    const struct half *a = left, *b = right;
    return ORDER(a->posted, b->posted) ?: ORDER(a->member, b->member);
}

static uint32_t side_of(const struct world_group *group, uint32_t member) {
    if (!group->inter)
        return 0;
    const struct group_member *members = group->members.items;
    size_t at = order_first_after(group->members.count, i, members[i].number < member);
    return at < group->members.count ? members[at].side : 0;
}

/* Returns the side from which a member receives data. */
static uint32_t source_of(const struct world_group *group, uint32_t member) {
    return group->inter ? !side_of(group, member) : 0;
}

static int compare_clock_parts(const void *left, const void *right) {
    return ORDER(((const struct clock_part *)left)->clock,
                 ((const struct clock_part *)right)->clock);
}

static void sum_by_clock(struct worker *worker, const struct world_group *group, uint32_t side) {
    worker->clock_parts.count = 0;
    WORKER_EACH_PART (part, worker) {
        uint32_t clock = worker_member(worker, part)->clock, *slot = &worker->clock_slots[clock];
        if (*slot >= worker->clock_parts.count || worker->clock_parts.items[*slot].clock != clock) {
            *slot = (uint32_t)worker->clock_parts.count;
            array_push(&worker->clock_parts, {clock, -HALF_NEVER, HALF_NEVER});
        }
        struct clock_part *sum = &worker->clock_parts.items[*slot];
        if (part->flags & HALF_GIVES && part->posted > sum->given &&
            side_of(group, part->member) == side)
            sum->given = part->posted;
        if (part->flags & HALF_NEEDS && part->done < sum->needed &&
            source_of(group, part->member) == side)
            sum->needed = part->done;
    }
    array_sort(&worker->clock_parts, compare_clock_parts);
}

static void note_pair(struct worker *worker, size_t from, size_t to) {
    const struct clock_part *a = &worker->clock_parts.items[from];
    const struct clock_part *b = &worker->clock_parts.items[to];
    if (from != to && a->given != -HALF_NEVER && b->needed != HALF_NEVER)
        clock_delays_note(&worker->totals->delays, a->clock, b->clock, a->given, b->needed);
}

static void note_clocks(struct worker *worker, const struct world_group *group, uint32_t side) {
    sum_by_clock(worker, group, side);
    const struct clock_part *parts = worker->clock_parts.items;
    size_t count = worker->clock_parts.count, latest = 0, earliest = 0;
    bool all_pairs = count <= ALL_PAIRS_MAX;
    for (size_t i = 0; i < count; i++) {
        latest = parts[i].given > parts[latest].given ? i : latest;
        earliest = parts[i].needed < parts[earliest].needed ? i : earliest;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t step = 1; step < count; step += all_pairs ? 1 : step) {
            note_pair(worker, i, (i + step) % count);
            if (!all_pairs)
                note_pair(worker, (i + step) % count, i);
        }
        if (!all_pairs) {
            note_pair(worker, latest, i);
            note_pair(worker, i, earliest);
        }
    }
}

/* Usually every rank waited for the last to enter. If some left before that, as the root of a
 * broadcast may, each needs a search of its own. */
static void answer_parts(struct worker *worker, const struct world_group *group,
                         part_answer *answer) {
    const struct half *parts = worker->parts.items, *last = parts;
    int64_t first_done = HALF_NEVER;
    WORKER_EACH_PART (part, worker) {
        if (part->posted >= last->posted && compare_arrivals(part, last) > 0)
            last = part;
        first_done = part->done < first_done ? part->done : first_done;
    }
    if (first_done >= last->posted) {
        WORKER_EACH_PART (part, worker)
            answer(worker, part, part == last ? NULL : last);
        dependencies_of_collective(worker, group, last);
        return;
    }
    array_sort(&worker->parts, compare_arrivals);
    const struct half *givers[2] = {NULL, NULL};
    WORKER_EACH_PART (part, worker)
        if (part->flags & HALF_GIVES)
            givers[side_of(group, part->member)] = part;
    bool backwards = false;
    WORKER_EACH_PART (part, worker) {
        const struct half *cause = givers[source_of(group, part->member)];
        if (part->flags & HALF_NEEDS && cause && cause->posted > part->done) {
            backwards = true;
        } else {
            size_t count = order_first_after(worker->parts.count, i, parts[i].posted <= part->done);
            cause = count ? &parts[count - 1] : part;
        }
        answer(worker, part, cause == part ? NULL : cause);
    }
    worker->totals->counts.backwards += backwards;
    dependencies_of_collective(worker, group, &parts[worker->parts.count - 1]);
}

static enum unmatched_reason why_incomplete(const struct world *world,
                                            const struct world_group *group) {
    array_each (member, &group->members)
        if (index_is_cut(&world->members.items[member->number].index))
            return UNMATCHED_PEER_CUT;
    return UNMATCHED_NO_PARTNER;
}

void collectives_resolve(struct worker *worker, const struct world_group *group,
                         part_answer *answer) {
    /* A cut may separate the parts. The collective is counted where its lowest shown rank ends. */
    const struct half *lowest = NULL;
    WORKER_EACH_PART (part, worker)
        if ((!lowest || part->member < lowest->member) && worker_member(worker, part)->shown)
            lowest = part;
    bool selected = lowest && lowest->flags & HALF_SELECTED;
    bool whole = worker->parts.count >= group->members.count;
    for (uint32_t side = 0; worker->options.note_delays && side <= group->inter; side++)
        note_clocks(worker, group, side);
    if (!worker->options.fitted)
        return;
    answer_parts(worker, group, answer);
    worker->totals->counts.collectives += selected && whole;
    worker->totals->counts.incomplete_collectives += selected && !whole;
    if (whole)
        return;
    enum unmatched_reason reason = why_incomplete(worker->world, group);
    for (size_t i = 0; i < worker->parts.count; i++) {
        struct half part = worker->parts.items[i];
        dependencies_unknown(worker, &part);
        part.peer = FORMAT_TRACE_NOBODY;
        messages_count_unmatched(worker, &part, reason);
    }
}
