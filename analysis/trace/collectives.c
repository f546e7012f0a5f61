/* What the parts of one collective tell. A rank waited for the last one that arrived while it was
 * still inside. */
#include "analysis/trace/worker.h"
#include "common/order.h"

/* Among more clocks than this, each is held only against those a power of two away. */
enum { ALL_PAIRS_MAX = 8 };

static int compare_arrivals(const void *left, const void *right) {
    const struct half *a = left, *b = right;
    return ORDER(a->posted, b->posted) ?: ORDER(a->member, b->member);
}

static uint32_t side_of(const struct job *job, const struct job_group *group, uint32_t member) {
    if (!group->inter || !group->count)
        return 0;
    const uint32_t *members = job->group_members.items + group->first;
    size_t at = order_first_after(group->count, i, members[i] / 2 < member);
    return at < group->count ? members[at] % 2 : 0;
}

/* The side whose data a rank gets. */
static uint32_t source_of(const struct job *job, const struct job_group *group, uint32_t member) {
    return group->inter ? !side_of(job, group, member) : 0;
}

static int compare_clock_parts(const void *left, const void *right) {
    return ORDER(((const struct clock_part *)left)->clock,
                 ((const struct clock_part *)right)->clock);
}

static void sum_by_clock(struct worker *worker, const struct job_group *group, uint32_t side) {
    worker->clock_parts.count = 0;
    array_each (part, &worker->parts) {
        uint32_t clock = worker_member(worker, part)->clock, *slot = &worker->clock_slots[clock];
        if (*slot >= worker->clock_parts.count || worker->clock_parts.items[*slot].clock != clock) {
            *slot = (uint32_t)worker->clock_parts.count;
            array_push(&worker->clock_parts, {clock, -HALF_NEVER, HALF_NEVER});
        }
        struct clock_part *sum = &worker->clock_parts.items[*slot];
        if (part->flags & HALF_GIVES && part->posted > sum->given &&
            side_of(worker->job, group, part->member) == side)
            sum->given = part->posted;
        if (part->flags & HALF_NEEDS && part->done < sum->needed &&
            source_of(worker->job, group, part->member) == side)
            sum->needed = part->done;
    }
    array_sort(&worker->clock_parts, compare_clock_parts);
}

static void note_pair(struct worker *worker, size_t from, size_t to) {
    const struct clock_part *a = &worker->clock_parts.items[from];
    const struct clock_part *b = &worker->clock_parts.items[to];
    if (from != to && a->given != -HALF_NEVER && b->needed != HALF_NEVER)
        clock_note(&worker->findings.facts, a->clock, b->clock, a->given, b->needed);
}

static void note_clocks(struct worker *worker, const struct job_group *group, uint32_t side) {
    sum_by_clock(worker, group, side);
    const struct clock_part *parts = worker->clock_parts.items;
    size_t count = worker->clock_parts.count, latest = 0, earliest = 0;
    for (size_t i = 0; i < count; i++) {
        latest = parts[i].given > parts[latest].given ? i : latest;
        earliest = parts[i].needed < parts[earliest].needed ? i : earliest;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t step = 1; step<count; step += count> ALL_PAIRS_MAX ? step : 1) {
            note_pair(worker, i, (i + step) % count);
            if (count > ALL_PAIRS_MAX)
                note_pair(worker, (i + step) % count, i);
        }
        if (count > ALL_PAIRS_MAX) {
            note_pair(worker, latest, i);
            note_pair(worker, i, earliest);
        }
    }
}

static void answer_parts(struct worker *worker, const struct job_group *group) {
    const struct job *job = worker->job;
    const struct half *parts = worker->parts.items, *last = parts;
    bool early_leaver = false;
    array_each (part, &worker->parts)
        last = compare_arrivals(part, last) > 0 ? part : last;
    array_each (part, &worker->parts)
        early_leaver |= part->done < last->posted;
    if (!early_leaver) {
        array_each (part, &worker->parts)
            gathering_answer(worker, part, part == last ? NULL : last);
        return;
    }
    array_sort(&worker->parts, compare_arrivals);
    const struct half *givers[2] = {NULL, NULL};
    array_each (part, &worker->parts)
        if (part->flags & HALF_GIVES)
            givers[side_of(job, group, part->member)] = part;
    bool backwards = false;
    array_each (part, &worker->parts) {
        const struct half *cause = givers[source_of(job, group, part->member)];
        if (part->flags & HALF_NEEDS && cause && cause->posted > part->done) {
            backwards = true;
        } else {
            size_t count = order_first_after(worker->parts.count, i, parts[i].posted <= part->done);
            cause = count ? &parts[count - 1] : part;
        }
        gathering_answer(worker, part, cause == part ? NULL : cause);
    }
    worker->findings.counts.backwards += backwards;
}

static enum unmatched_reason why_incomplete(const struct job *job, const struct job_group *group) {
    for (uint32_t i = 0; i < group->count; i++)
        if (survey_is_cut(
                &job->members.items[job->group_members.items[group->first + i] / 2].survey))
            return UNMATCHED_PEER_CUT;
    return UNMATCHED_NO_PARTNER;
}

void collectives_resolve(struct worker *worker, const struct job_group *group) {
    bool selected = false, whole = worker->parts.count >= group->count;
    for (size_t i = 0; !selected && i < worker->parts.count; i++) {
        const struct half *part = &worker->parts.items[i];
        selected = part->flags & HALF_SELECTED && worker_member(worker, part)->shown;
    }
    for (uint32_t side = 0; worker->order.facts && side <= group->inter; side++)
        note_clocks(worker, group, side);
    if (!worker->order.fitted)
        return;
    answer_parts(worker, group);
    worker->findings.counts.collectives += selected && whole;
    worker->findings.counts.incomplete_collectives += selected && !whole;
    if (whole)
        return;
    enum unmatched_reason reason = why_incomplete(worker->job, group);
    for (size_t i = 0; i < worker->parts.count; i++) {
        struct half part = worker->parts.items[i];
        part.peer = FORMAT_TRACE_NOBODY;
        messages_list(worker, &part, reason);
    }
}
