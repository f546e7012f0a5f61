/* Finds the wait states. Once every half that a call completed has its answer, the call has at most
 * one wait: for the partner that came last. */
#include "analysis/trace/replay/worker.h"
#include "common/order.h"

/* The members share WAITS_MAX sums of waits, but each gets at least WAITS_MIN. */
enum { WAITS_MAX = 1 << 20, WAITS_MIN = 64 };

struct answer {
    uint32_t waiting;
    struct cause cause;
};

uint32_t waits_begin(struct worker *worker, const struct dated_call *call) {
    uint32_t index = worker->free_waiting;
    if (index) {
        worker->free_waiting = worker->waiting.items[index].unanswered;
        worker_prefetch_call(worker, worker->free_waiting);
    } else {
        array_extend(&worker->waiting, worker->waiting.count ? 1 : 2);
        index = (uint32_t)worker->waiting.count - 1;
    }
    struct cause none = {.time = call->waiting_since};
    worker->waiting.items[index] = (struct waiting_call){
        call->waiting_since, call->end, call->site, 0, call->startup, none, none};
    return index;
}

static void flush_recent(struct recent_wait *recent) {
    if (recent->sums)
        wait_sums_add(recent->sums, &recent->wait);
    recent->sums = NULL;
}

/* Returns a wait for the caller to fill in. It is added to `sums` a few waits later, when its slot
 * has been prefetched. */
static struct wait_sum *add_wait(struct worker *worker, struct wait_sums *sums,
                                 struct wait_key key) {
    struct recent_wait *recent = &worker->recent_waits[worker->next_recent++ % WORKER_RECENT_WAITS];
    flush_recent(recent);
    if (sums->slots)
        __builtin_prefetch(&sums->slots[wait_sums_home(sums, key)], 1);
    recent->sums = sums;
    return &recent->wait;
}

static inline void record_part(struct worker *worker, struct local_member *local,
                               const struct wait *wait, struct time_span part, bool startup) {
    const struct world *world = worker->world;
    if (worker->observer) {
        worker->observer->wait(worker->observer->context, wait, part);
        return;
    }
    *add_wait(worker, &local->waits, wait->key) = wait_sum_of(wait, part);
    if (!startup)
        time_add(&local->sum.shared_waiting, time_before(part, worker->shared_until));
    uint32_t late = world->sites.items[wait->key.cause_site].member;
    if (worker->sampled && world->members.items[late].index.samples.count)
        buffer_push(worker_outgoing(worker, worker->owners[late], TOPIC_BLAME), struct path_blame,
                    (struct path_blame){part, wait->key.cause_site});
    if (world->activities && world->members.items[late].index.activities.count)
        buffer_push(worker_outgoing(worker, 0, TOPIC_LATE), struct path_blame,
                    (struct path_blame){part, wait->key.cause_site});
}

/* Records the call's wait, if it has one. A late rank often posts its send and its receive
 * together, and should then count as a late sender. So a receiver is the cause only if it came
 * clearly later. */
static void record_wait(struct worker *worker, const struct waiting_call *waiting) {
    const struct world *world = worker->world;
    const struct cause *cause = &waiting->arrival;
    if (waiting->receiver.time - cause->time > (cause->time - waiting->start) / 4)
        cause = &waiting->receiver;
    if (cause->time <= waiting->start)
        return;
    struct world_site site = world->sites.items[waiting->site];
    struct world_site late = world->sites.items[cause->site];
    if (site.track == late.track)
        return;
    if (!worker->observer)
        buffer_push(worker_outgoing(worker, 0, TOPIC_EDGES), struct path_edge,
                    (struct path_edge){cause->time, site.track, late.track});
    struct local_member *local = &worker->local.items[site.member - worker->first_local];
    if (!local->member->shown)
        return;
    struct wait wait = {
        {waiting->site, cause->kind, cause->site},
        cause->time,
        {cause->time - (int64_t)cause->held_up.start, cause->time - (int64_t)cause->held_up.end},
        cause->held_up.site};
    struct time_span span = {waiting->start, cause->time};
    if (span.from >= local->stretch.span.from && span.to <= local->stretch.span.to) {
        if (local->stretch.selected)
            record_part(worker, local, &wait, span, waiting->startup);
        return;
    }
    struct selected_parts parts = world_selected_parts(world, local->member, span);
    while (world_next_part(&parts, &span))
        record_part(worker, local, &wait, span, waiting->startup);
}

static inline void count_answer(struct worker *worker, uint32_t index) {
    struct waiting_call *waiting = &worker->waiting.items[index];
    if (--waiting->unanswered)
        return;
    if (waiting->arrival.time > waiting->start || waiting->receiver.time > waiting->start)
        record_wait(worker, waiting);
    waiting->unanswered = worker->free_waiting;
    worker->free_waiting = index;
}

static inline void take_answer(struct worker *worker, uint32_t index, const struct cause *cause) {
    struct waiting_call *waiting = &worker->waiting.items[index];
    struct cause *latest =
        cause->kind == WAIT_LATE_RECEIVER ? &waiting->receiver : &waiting->arrival;
    if (cause->time > latest->time ||
        (cause->time == latest->time &&
         (ORDER(cause->site, latest->site) ?: ORDER(cause->kind, latest->kind)) > 0))
        *latest = (struct cause){cause->time,
                                 cause->site,
                                 cause->kind,
                                 {cause->held_up.start, cause->held_up.end, cause->held_up.site}};
    count_answer(worker, index);
}

void waits_answer(struct worker *worker, const struct half *half, const struct half *cause,
                  enum wait_kind kind) {
    if (!half->waiting)
        return;
    struct cause answer = {-HALF_NEVER, .kind = kind};
    /* A send that ended before its receive was posted did not wait for it. */
    if (cause && (kind != WAIT_LATE_RECEIVER || cause->posted <= half->done))
        answer = (struct cause){cause->posted < half->done ? cause->posted : half->done,
                                cause->post_site, kind, cause->held_up};
    if (worker_reads(worker, half->member))
        take_answer(worker, half->waiting, &answer);
    else
        buffer_push(worker_outgoing(worker, worker->owners[half->member], TOPIC_ANSWERS),
                    struct answer, (struct answer){half->waiting, answer});
}

/* Marks the samples that the late thread took during a wait. A sample that falls in several waits
 * is blamed only for the one that ended first. */
static void take_blame(struct worker *worker, const struct path_blame *blame) {
    const struct world *world = worker->world;
    struct world_site site = world->sites.items[blame->site];
    struct local_member *local = &worker->local.items[site.member - worker->first_local];
    const struct rank_index *index = &local->member->index;
    const struct index_sample *samples = index->samples.items;
    uint32_t thread = index->tracks.items[site.track - local->member->first_track].thread;
    if (!local->blamed) {
        local->blamed = memory_zeroed(index->samples.count, sizeof *local->blamed);
        for (size_t i = 0; i < index->samples.count; i++)
            local->blamed[i].until = HALF_NEVER;
        local->late_sites = memory_zeroed(map_count(&index->sites), sizeof *local->late_sites);
    }
    struct blamed_sample *sum = &local->late_sites[blame->site - local->member->first_site];
    sum->site = blame->site;
    sum->waited += blame->span.to - blame->span.from;
    size_t at = order_first_after(
        index->samples.count, i,
        (ORDER(samples[i].thread, thread)
             ?: ORDER(world_time(world, local->member, samples[i].ticks), blame->span.from)) < 0);
    for (; at < index->samples.count && samples[at].thread == thread &&
           world_time(world, local->member, samples[at].ticks) <= blame->span.to;
         at++) {
        sum->covered += samples[at].periods;
        if ((ORDER(blame->span.to, local->blamed[at].until)
                 ?: ORDER(blame->site, local->blamed[at].site)) < 0)
            local->blamed[at] = (struct blame_mark){blame->span.to, blame->site};
    }
}

void waits_receive(struct worker *worker, size_t from) {
    enum { AHEAD = 8 };
    const struct buffer *incoming = team_incoming(worker->team, from, TOPIC_ANSWERS);
    const struct answer *answers = (const struct answer *)incoming->bytes;
    size_t count = incoming->size / sizeof *answers;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            worker_prefetch_call(worker, answers[i + AHEAD].waiting);
        take_answer(worker, answers[i].waiting, &answers[i].cause);
    }
    buffer_each (struct path_blame, blame, team_incoming(worker->team, from, TOPIC_BLAME))
        take_blame(worker, blame);
}

/* In a large job any rank may wait for any other, so the sums must be thinned out. That happens at
 * the end of a round, because only then are they the same for any number of workers. */
void waits_end_round(struct worker *worker) {
    for (size_t i = 0; i < WORKER_RECENT_WAITS; i++)
        flush_recent(&worker->recent_waits[i]);
    size_t most = WAITS_MAX / worker->world->members.count;
    array_each (local, &worker->local)
        wait_sums_thin_out(&local->waits, most > WAITS_MIN ? most : WAITS_MIN);
}

void waits_finish(struct worker *worker, struct local_member *local) {
    const struct rank_index *index = &local->member->index;
    wait_sums_move(&local->waits, &worker->totals->waits);
    for (size_t i = 0; local->blamed && i < index->samples.count; i++) {
        const struct index_sample *sample = &index->samples.items[i];
        if (local->blamed[i].until != HALF_NEVER)
            array_push(&worker->totals->samples, {local->blamed[i].site, sample->stream_id,
                                                  sample->stack, .periods = sample->periods});
    }
    for (size_t i = 0; local->blamed && i < map_count(&index->sites); i++)
        if (local->late_sites[i].waited)
            array_push(&worker->totals->samples, local->late_sites[i]);
    free(local->late_sites);
    free(local->blamed);
}
