/* A request that stays open holds back every later operation that could take its place, and those
 * would pile up for as long as it does. The survey has noted how such requests end, so they can be
 * sent on before their time. */
#include "analysis/trace/worker.h"
#include "common/order.h"

/* The call that ends it cannot have waited for it, once so many later ones are complete. */
enum { OVERTAKEN_MAX = 1024 };

static const struct survey_late_end *late_end_of(const struct survey *survey, uint64_t request) {
    const struct survey_late_end *ends = survey->late_ends.items;
    size_t at = order_first_after(survey->late_ends.count, i, ends[i].request < request);
    return at < survey->late_ends.count && ends[at].request == request ? &ends[at] : NULL;
}

static void end_early(struct worker *worker, const struct job_member *member,
                      struct pending *pending, const struct survey_late_end *end) {
    struct half *half = &pending->half;
    int64_t time = job_time(worker->job, member, end->ticks);
    bool selected = worker->order.fitted && job_selects(member, end->ticks) &&
                    time >= worker->job->window.from && time <= worker->job->window.to;
    pending->state = end->kind == FORMAT_TRACE_CANCELLED ? PENDING_DROPPED : PENDING_DONE;
    worker->findings.counts.cancelled +=
        pending->state == PENDING_DROPPED && selected && member->shown;
    if (end->kind != FORMAT_TRACE_COMPLETE)
        return;
    half->done = time;
    half->done_site = member->first_site + end->site;
    half->flags = (uint8_t)((half->flags & ~HALF_SELECTED) | (selected ? HALF_SELECTED : 0));
    if (half->kind == HALF_RECEIVE) {
        half->peer = end->peer;
        half->tag = end->tag;
        half->bytes = end->bytes;
    }
}

void foresight_apply(struct worker *worker, struct own_member *own) {
    const struct survey *survey = &own->member->survey;
    array_each (pending, &own->carried) {
        uint32_t age = own->lanes[pending->lane].calls - pending->born;
        if (pending->state != PENDING_OPEN || pending->half.kind == HALF_COLLECTIVE ||
            age <= 2 * SURVEY_LATE_CALLS)
            continue;
        const struct survey_late_end *end = late_end_of(survey, pending->request);
        if (!end && !survey->more_late_ends)
            pending->state = PENDING_DONE; /* it never ends */
        else if (end && release_overtakers(worker, &pending->half) > OVERTAKEN_MAX)
            end_early(worker, own->member, pending, end);
    }
}
