/* A worker's part of the predictions: it turns a member's calls into steps for the leader. */
#ifndef ANALYSIS_TRACE_PREDICT_STEPS_H
#define ANALYSIS_TRACE_PREDICT_STEPS_H

#include "analysis/trace/predict/portions.h"

struct steps {
    const struct plan *plan;
    struct step_buffers out;
    size_t step_size;
    bool changes_work; /* some lane does */
    bool joins;        /* it has one lane and one track, and has taken the first call */
    bool joining;      /* the last step in `out` is a joint step of this member */
    uint32_t *numbers; /* of each track's latest step */
    struct gaps gaps;
    struct shares shares;
    struct portions portions; /* zeroed unless the plan balances */
    int64_t *work;            /* of one gap, by lane */
};

/* The start of a call. */
struct step_place {
    uint32_t number; /* of its step, or 0 for a run of polls */
    struct step_offset offset;
};

/* The world, the plan and the buffers must outlive the result. */
struct steps *steps_new(const struct world *world, const struct plan *plan, uint32_t member,
                        struct step_buffers out);

/* To be called before the member's calls of each round. */
static inline void steps_begin_round(struct steps *steps) {
    steps->joining = false;
}

/* Takes the member's next call. Returns the number of its step, or 0 for a run of polls. */
uint32_t steps_add(struct steps *steps, const struct call_reader *reader,
                   const struct dated_call *call);

/* Appends a step that changes no work. The result is valid until the next is appended. */
static inline struct step *steps_append(struct steps *steps, uint32_t track, struct time_span call,
                                        uint32_t flags) {
    struct step *step = buffer_extend(steps->out.steps, steps->step_size);
    *step = (struct step){call.from,
                          call.to,
                          ++steps->numbers[track],
                          .portion = 0,
                          .track = steps->gaps.member->first_track + track,
                          (uint16_t)flags,
                          .calls = 1};
    step->lanes[0].time = 0;
    return step;
}

/* A faster steps_add() for an ordinary call, which may join the step before it. */
static inline struct step_place steps_add_ordinary(struct steps *steps,
                                                   const struct call_reader *reader,
                                                   const struct dated_call *call) {
    if (!steps->joins)
        return (struct step_place){.number = steps_add(steps, reader, call)};
    gaps_skip(&steps->gaps, call);
    const struct call_item *item = reader->items.items;
    bool posts = !reader->items.count ||
                 (reader->items.count == 1 && (item->kind == FORMAT_TRACE_START_SEND ||
                                               item->kind == FORMAT_TRACE_START_RECEIVE));
    if (posts && steps->joining) {
        const struct buffer *out = steps->out.steps;
        struct step *step = (struct step *)(out->bytes + out->size - steps->step_size);
        int64_t measured = call->start - step->start, ideal = call->start - step->end;
        if (measured <= UINT32_MAX && step->calls < UINT16_MAX) {
            step->end += call->end - call->start;
            step->calls++;
            return (struct step_place){step->number, {(uint32_t)measured, (uint32_t)ideal}};
        }
    }
    steps->joining = posts;
    uint32_t flags = posts || call->start < call->end ? STEP_SELECTED : 0;
    return (struct step_place){
        .number =
            steps_append(steps, 0, (struct time_span){call->start, call->end}, flags)->number};
}

/* To be called once, after the last call. */
void steps_end(struct steps *steps);

/* Returns the plan's functions that have a sample in the member's selected work. */
uint32_t steps_functions_at_work(const struct steps *steps);

/* `steps` may be NULL. */
void steps_free(struct steps *steps);

#endif
