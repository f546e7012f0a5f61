#include "analysis/trace/replay/waits.h"

#include "common/order.h"

/* The members share WAITS_MAX sums of waits, but each gets at least WAITS_MIN. */
enum { WAITS_MAX = 1 << 20, WAITS_MIN = 64 };

/* A search for a sum rarely passes more slots than this. */
enum { SLOTS_SEARCHED = 4 };

INLINE void flush_recent(struct recent_wait *recent) {
    if (recent->sums)
        wait_sums_add(recent->sums, &recent->wait);
    recent->sums = NULL;
}

/* The wait is added to `sums` a few waits later, when its slot has been prefetched. */
INLINE void add_wait(struct worker *worker, struct wait_sums *sums, struct wait_sum wait) {
    struct recent_wait *recent = &worker->recent_waits[worker->next_recent++ % WORKER_RECENT_WAITS];
    if (sums->slots) {
        const struct wait_sum *home = &sums->slots[wait_sums_home(sums, wait.key)];
        for (size_t i = 0; i < SLOTS_SEARCHED; i++)
            __builtin_prefetch(home + i, 1);
    }
    struct recent_wait *oldest = &worker->recent_waits[worker->next_recent % WORKER_RECENT_WAITS];
    recent->sums = sums;
    recent->wait = wait;
    flush_recent(oldest);
}

static void send_blame(struct worker *worker, struct path_blame blame) {
    const struct world *world = worker->world;
    uint32_t late = world->sites.items[blame.site].member;
    const struct rank_index *index = &world->members.items[late].index;
    if (index->samples.count)
        buffer_push(worker_outgoing(worker, worker->owners[late], TOPIC_BLAME), struct path_blame,
                    blame);
    if (world->activities && index->activities.count)
        buffer_push(worker_outgoing(worker, 0, TOPIC_LATE), struct path_blame, blame);
}

/* Sums one selected part of a wait. */
INLINE void sum_part(struct worker *worker, struct local_member *local, const struct wait *wait,
                     struct time_span part, bool startup) {
    if (!startup)
        time_add(&local->sum.shared_waiting, time_before(part, worker->shared_until));
    if (__builtin_expect(worker->sampled || worker->world->activities, 0))
        send_blame(worker, (struct path_blame){part, wait->key.cause_site});
    add_wait(worker, &local->waits, wait_sum_of(wait, part));
}

INLINE struct wait wait_of(const struct waiting_call *waiting, const struct cause *cause) {
    uint32_t kind = cause == &waiting->receiver ? WAIT_LATE_RECEIVER : waiting->arrival_kind;
    return (struct wait){
        {waiting->site, kind, cause->site},
        cause->time,
        {cause->time - (int64_t)cause->held_up.start, cause->time - (int64_t)cause->held_up.end},
        cause->held_up.site};
}

__attribute__((noinline)) static void record_parts(struct worker *worker,
                                                   struct local_member *local,
                                                   const struct waiting_call *waiting,
                                                   const struct cause *cause) {
    struct wait wait = wait_of(waiting, cause);
    struct selected_parts parts = world_selected_parts(
        worker->world, local->member, (struct time_span){waiting->start, cause->time});
    for (struct time_span part; world_next_part(&parts, &part);) {
        if (worker->observer)
            worker->observer->wait(worker->observer->context, &wait, part);
        else
            sum_part(worker, local, &wait, part, waiting->startup);
    }
}

/* A late rank often posts its send and its receive together, and should then count as a late
 * sender. So a receiver is the cause only if it came clearly later. */
void waits_record(struct worker *worker, const struct waiting_call *waiting) {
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
        buffer_push(worker->edges, struct path_edge,
                    (struct path_edge){cause->time, site.track, late.track});
    struct local_member *local = &worker->local.items[site.member - worker->first_local];
    if (!local->member->shown)
        return;
    struct time_span span = {waiting->start, cause->time};
    if (span.from < local->stretch.span.from || span.to > local->stretch.span.to) {
        record_parts(worker, local, waiting, cause);
    } else if (local->stretch.selected && worker->observer) {
        struct wait wait = wait_of(waiting, cause);
        worker->observer->wait(worker->observer->context, &wait, span);
    } else if (local->stretch.selected) {
        struct wait wait = wait_of(waiting, cause);
        sum_part(worker, local, &wait, span, waiting->startup);
    }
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
        waits_take(worker, answers[i]);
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
