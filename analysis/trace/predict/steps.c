#include "analysis/trace/predict/steps.h"

struct steps *steps_new(const struct world *world, const struct plan *plan, uint32_t member,
                        struct step_buffers out) {
    const struct world_member *own = &world->members.items[member];
    struct steps *steps = memory_zeroed(1, sizeof *steps);
    *steps = (struct steps){plan,
                            out,
                            plan_step_size(plan),
                            plan->balances || plan->members.count,
                            .numbers = memory_zeroed(own->index.tracks.count, sizeof(uint32_t)),

                            .work = memory_zeroed(plan->lanes.count, sizeof(int64_t))};
    gaps_open(&steps->gaps, world, own);
    shares_estimate(&steps->shares, world, plan, member);
    if (plan->balances)
        portions_open(&steps->portions, world, member, &steps->shares, out.portions);
    return steps;
}

/* Returns a step that changes no work. It is valid until the next is added. */
static struct step *add_step(struct steps *steps, uint32_t track, struct time_span call,
                             uint32_t flags) {
    int64_t selected = gaps_selected_time(&steps->gaps, call);
    if (selected)
        flags |= selected == call.to - call.from ? STEP_SELECTED : STEP_PARTLY_SELECTED;
    struct step *step = steps_append(steps, track, call, flags);
    memset(step->lanes, 0, steps->step_size - sizeof *step);
    steps->joining = false;
    return step;
}

/* A thread that was idle until others got somewhere is given a step that waits for them. A link
 * leads from the start of a step, so the end of a call needs an empty step after it. */
static void add_idle_step(struct steps *steps, const struct gap *gap) {
    uint32_t first = steps->gaps.member->first_track;
    add_step(steps, gap->track, (struct time_span){gap->idle_since, gap->span.from}, 0);
    array_each (followed, &steps->gaps.followed) {
        int64_t end = steps->gaps.tracks[followed->track].end;
        if (!followed->in_call)
            add_step(steps, followed->track, (struct time_span){end, end}, 0);
        buffer_push(
            steps->out.links, struct link,
            (struct link){LINK_NEEDS,
                          .from = {first + followed->track, steps->numbers[followed->track]},
                          {first + gap->track, steps->numbers[gap->track]}});
    }
}

/* Balancing replaces a gap's work with the same share of its portion's balanced work. */
static void change_work(struct steps *steps, const struct gap *gap, bool last, struct step *step) {
    const struct plan *plan = steps->plan;
    const int64_t *portion = NULL;
    shares_apply(&steps->shares, gap, steps->work);
    if (plan->balances)
        step->portion = portions_find(&steps->portions, gap, last, &portion);
    for (size_t i = 0; i < plan->lanes.count; i++) {
        bool balanced = portion && step->portion && plan->lanes.items[i].balance;
        step->lanes[i].time = (balanced ? 0 : steps->work[i]) - gap->work;
        if (balanced)
            step->lanes[plan->lanes.count + i].share =
                portion[i] ? (double)steps->work[i] / (double)portion[i] : last;
    }
}

static uint32_t add_gap(struct steps *steps, const struct gap *gap, uint32_t flags, bool last) {
    if (steps->gaps.followed.count)
        add_idle_step(steps, gap);
    struct step *step = add_step(steps, gap->track, gap->call, flags);
    if (steps->changes_work)
        change_work(steps, gap, last, step);
    return step->number;
}

uint32_t steps_add(struct steps *steps, const struct call_reader *reader,
                   const struct dated_call *call) {
    struct gap gap;
    if (!gaps_take(&steps->gaps, reader, call, &gap))
        return 0;
    uint32_t flags = call->startup || reader->unfinished                  ? STEP_FIXED
                     : index_call_type(reader->index, reader->call)->file ? STEP_NO_NETWORK
                                                                          : 0;
    bool last = steps->plan->balances && portions_ends_epoch(&steps->portions, reader);
    uint32_t number =
        add_gap(steps, &gap, flags | (call->startup && gap.first ? STEP_ALIGNS : 0), last);
    if (last)
        portions_next_epoch(&steps->portions);
    steps->joins = steps->plan->lanes.count == 1 && reader->index->tracks.count == 1;
    return number;
}

void steps_end(struct steps *steps) {
    struct gap gap;
    if (gaps_end(&steps->gaps, &gap))
        add_gap(steps, &gap, STEP_FIXED, true);
    if (steps->plan->balances)
        portions_end(&steps->portions);
}

uint32_t steps_functions_at_work(const struct steps *steps) {
    return steps->shares.functions_at_work;
}

void steps_free(struct steps *steps) {
    if (!steps)
        return;
    portions_free(&steps->portions);
    gaps_free(&steps->gaps);
    shares_free(&steps->shares);
    free(steps->numbers);
    free(steps->work);
    free(steps);
}
