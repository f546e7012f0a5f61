/* Turns the answers to a call's operations into one wait: that for the partner who came last. */
#include "analysis/trace/worker.h"
#include "common/order.h"

/* How many sums of waits are kept apart in all, and at least for each member. */
enum { WAITS_MAX = 1 << 20, WAITS_MIN = 64 };

struct answer {
    uint32_t hold;
    struct cause cause;
};

struct blame {
    struct job_span span;
    uint32_t site;
};

uint32_t waits_hold(struct worker *worker, const struct dated_call *call) {
    uint32_t index = worker->free_hold;
    if (index) {
        worker->free_hold = worker->holds.items[index].unanswered;
        worker_fetch_hold(worker, worker->free_hold);
    } else {
        array_extend(&worker->holds, worker->holds.count ? 1 : 2);
        index = (uint32_t)worker->holds.count - 1;
    }
    struct cause none = {.time = call->waiting_since};
    worker->holds.items[index] =
        (struct hold){call->waiting_since, call->end, call->site, 0, call->selected, none, none};
    return index;
}

static void sum_settled(struct settled_wait *settled) {
    if (settled->sums)
        wait_sums_add(settled->sums, &settled->wait);
    settled->sums = NULL;
}

/* Gives the place for the rest of a wait, which joins the sums a few waits later. */
static struct found_wait *add_wait(struct worker *worker, struct wait_sums *sums,
                                   struct found_wait_key key) {
    struct settled_wait *settled = &worker->settled[worker->next_settled++ % WORKER_SETTLED];
    sum_settled(settled);
    if (sums->slots)
        __builtin_prefetch(&sums->slots[wait_sums_home(sums, key)], 1);
    settled->sums = sums;
    settled->wait.key = key;
    return &settled->wait;
}

static struct found_indirect indirect_part(const struct cause *cause, struct job_span wait) {
    struct job_span part =
        job_overlap(wait, (struct job_span){cause->time - (int64_t)cause->detour.start,
                                            cause->time - (int64_t)cause->detour.end});
    int64_t time = part.from < part.to ? part.to - part.from : 0;
    return (struct found_indirect){time, time, cause->detour.site};
}

/* A late rank often posts its send and its receive together. It then counts as a late sender. */
static void settle(struct worker *worker, const struct hold *hold) {
    const struct job *job = worker->job;
    const struct cause *cause = &hold->arrival;
    if (hold->receiver.time - cause->time > (cause->time - hold->start) / 4)
        cause = &hold->receiver;
    if (cause->time <= hold->start)
        return;
    struct job_site site = job->sites.items[hold->site], late = job->sites.items[cause->site];
    if (site.track == late.track)
        return;
    if (!worker->visit)
        buffer_push(worker_box(worker, 0, BOX_EDGES), struct path_edge,
                    (struct path_edge){cause->time, site.track, late.track});
    struct own_member *own = &worker->own.items[site.member - worker->first_own];
    struct job_span span = job_overlap((struct job_span){hold->start, cause->time}, job->window);
    if (!hold->selected || !own->member->shown || span.from >= span.to)
        return;
    if (worker->visit) {
        visit_wait(worker->visit, hold->site, cause, span, indirect_part(cause, span).time);
        return;
    }
    struct found_wait *wait = add_wait(
        worker, &own->waits, (struct found_wait_key){hold->site, cause->kind, cause->site});
    wait->count = 1;
    wait->time = wait->longest = span.to - span.from;
    wait->indirect = indirect_part(cause, span);
    if (worker->sampled && job->members.items[late.member].survey.samples.count)
        buffer_push(worker_box(worker, worker->owners[late.member], BOX_BLAME), struct blame,
                    (struct blame){span, cause->site});
}

static inline void count_answer(struct worker *worker, uint32_t index) {
    struct hold *hold = &worker->holds.items[index];
    if (--hold->unanswered)
        return;
    if (hold->arrival.time > hold->start || hold->receiver.time > hold->start)
        settle(worker, hold);
    hold->unanswered = worker->free_hold;
    worker->free_hold = index;
}

static inline void take_answer(struct worker *worker, uint32_t index, const struct cause *cause) {
    struct hold *hold = &worker->holds.items[index];
    struct cause *latest = cause->kind == WAIT_LATE_RECEIVER ? &hold->receiver : &hold->arrival;
    if (cause->time > latest->time ||
        (cause->time == latest->time &&
         (ORDER(cause->site, latest->site) ?: ORDER(cause->kind, latest->kind)) > 0))
        *latest = (struct cause){cause->time,
                                 cause->site,
                                 cause->kind,
                                 {cause->detour.start, cause->detour.end, cause->detour.site}};
    count_answer(worker, index);
}

void waits_answer(struct worker *worker, const struct half *half, const struct half *cause,
                  enum wait_kind kind) {
    if (!half->hold)
        return;
    struct cause answer = {-HALF_NEVER, .kind = kind};
    /* A send that ended before its receive was posted did not wait for it. */
    if (cause && (kind != WAIT_LATE_RECEIVER || cause->posted <= half->done))
        answer = (struct cause){cause->posted < half->done ? cause->posted : half->done,
                                cause->post_site, kind, cause->detour};
    if (worker_owns(worker, half->member))
        take_answer(worker, half->hold, &answer);
    else
        buffer_push(worker_box(worker, worker->owners[half->member], BOX_ANSWERS), struct answer,
                    (struct answer){half->hold, answer});
}

/* A sample counts once, for the first site after it that someone waited for. */
static void take_blame(struct worker *worker, const struct blame *blame) {
    const struct job *job = worker->job;
    struct job_site site = job->sites.items[blame->site];
    struct own_member *own = &worker->own.items[site.member - worker->first_own];
    const struct survey *survey = &own->member->survey;
    const struct survey_sample *samples = survey->samples.items;
    uint32_t thread = survey->tracks.items[site.track - own->member->first_track].thread;
    if (!own->blamed) {
        own->blamed = memory_zeroed(survey->samples.count, sizeof *own->blamed);
        for (size_t i = 0; i < survey->samples.count; i++)
            own->blamed[i].until = HALF_NEVER;
    }
    size_t at = order_first_after(
        survey->samples.count, i,
        (ORDER(samples[i].thread, thread)
             ?: ORDER(job_time(job, own->member, samples[i].ticks), blame->span.from)) < 0);
    for (; at < survey->samples.count && samples[at].thread == thread &&
           job_time(job, own->member, samples[at].ticks) <= blame->span.to;
         at++)
        if ((ORDER(blame->span.to, own->blamed[at].until)
                 ?: ORDER(blame->site, own->blamed[at].site)) < 0)
            own->blamed[at] = (struct blamed_sample){blame->span.to, blame->site};
}

void waits_take_mail(struct worker *worker, size_t from) {
    enum { AHEAD = 8 };
    const struct answer *answers =
        (const struct answer *)team_incoming(worker->team, from, BOX_ANSWERS)->bytes;
    size_t count = team_incoming(worker->team, from, BOX_ANSWERS)->size / sizeof *answers;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            worker_fetch_hold(worker, answers[i + AHEAD].hold);
        take_answer(worker, answers[i].hold, &answers[i].cause);
    }
    buffer_each (struct blame, blame, team_incoming(worker->team, from, BOX_BLAME))
        take_blame(worker, blame);
}

/* In a large job any rank may wait for any other, so the sums must be thinned out. Only here are
 * they the same in every team. */
void waits_end_round(struct worker *worker) {
    for (size_t i = 0; i < WORKER_SETTLED; i++)
        sum_settled(&worker->settled[i]);
    size_t most = WAITS_MAX / worker->job->members.count;
    array_each (own, &worker->own)
        wait_sums_thin_out(&own->waits, most > WAITS_MIN ? most : WAITS_MIN);
}

void waits_finish(struct worker *worker, struct own_member *own) {
    const struct survey *survey = &own->member->survey;
    wait_sums_hand_over(&own->waits, &worker->findings);
    for (size_t i = 0; own->blamed && i < survey->samples.count; i++) {
        const struct survey_sample *sample = &survey->samples.items[i];
        if (own->blamed[i].until != HALF_NEVER)
            array_push(&worker->findings.samples,
                       {own->blamed[i].site, sample->stream, sample->stack, sample->periods});
    }
    free(own->blamed);
}
