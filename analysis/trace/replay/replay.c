#include "analysis/trace/replay/waits.h"
#include "common/progress.h"

/* The rounds depend only on the traces, never on the number of workers, so that every team gives
 * the same answer. */
enum {
    /* A round should have enough calls of each member to outweigh the cost of bringing that
     * member's readers into the cache. But all of a round may have to be held in memory. */
    ROUND_CALLS_MIN = 1 << 17,
    ROUND_CALLS_MAX = 1 << 19,
    SHARE_WANTED = 128, /* calls of each member in a round */
    SHARE_MIN = 32,
    BURST = 4, /* a member may at first read this many times its share in a round */
    FIRST_STEP_NS = 10000,
    LAST_ROUNDS = 2, /* the second delivers the edges and the blame that the last answers cause */
};

struct status {
    int64_t next;   /* the start of the earliest call that is still unread */
    uint64_t calls; /* read in this round */
    bool burst;     /* some member used up its allowance before the end of the round */
};

struct replay_input {
    struct world world; /* in the leader, a shallow copy */
    struct replay_options options;
    struct plan plan; /* likewise; it has no lanes unless the replay predicts */
};

struct replay_outputs {
    struct path *path;
    const struct replay_observer *observer;
    struct schedule *schedule;
};

static void add_local(struct worker *worker, uint32_t number) {
    const struct world_member *member = &worker->world->members.items[number];
    struct stream_state *streams = memory_zeroed(member->index.streams.count, sizeof *streams);
    for (uint32_t i = 0; i < member->index.streams.count; i++) {
        call_reader_open(&streams[i].reader, &member->index, i, false);
        streams[i].number = i;
    }
    if (!worker->local.count)
        worker->first_local = number;
    struct step_buffers out = {worker_outgoing(worker, 0, TOPIC_STEPS), worker->links,
                               worker_outgoing(worker, 0, TOPIC_PORTIONS)};
    array_push(
        &worker->local,
        {member, number, streams, .next = -HALF_NEVER,
         .steps = worker->plan ? steps_new(worker->world, worker->plan, number, out) : NULL});
}

static void start(struct worker *worker) {
    const struct world *world = worker->world;
    worker->totals->delays.slices = worker->options.slices;
    worker->owners = world_partition(world, worker->team->size);
    worker->last_times = memory_zeroed(world->members.count, sizeof *worker->last_times);
    worker->clock_slots = memory_zeroed(world->clocks.count, sizeof *worker->clock_slots);
    worker->floor = -HALF_NEVER;
    worker->links = worker_outgoing(worker, 0, TOPIC_LINKS);
    worker->edges = worker_outgoing(worker, 0, TOPIC_EDGES);
    worker->shared_until = world_shared_until(world);
    for (uint32_t i = 0; i < world->members.count; i++) {
        const struct world_member *member = &world->members.items[i];
        const struct rank_index *index = &member->index;
        /* If a damaged file dates calls before the process's start, the reader moves them there. */
        worker->last_times[i] = world_time(
            world, member, index->last_start > index->start ? index->last_start : index->start);
        worker->sampled |= index->samples.count > 0;
        if (worker->owners[i] == worker->team->me)
            add_local(worker, i);
    }
}

static void finish(struct worker *worker) {
    array_each (local, &worker->local) {
        for (size_t i = 0; i < local->member->index.streams.count; i++) {
            local->sum.failed |= local->streams[i].reader.failed;
            call_reader_free(&local->streams[i].reader);
            array_free(&local->streams[i].requests);
        }
        if (local->steps)
            worker->totals->functions_at_work |= steps_functions_at_work(local->steps);
        steps_free(local->steps);
        array_push(&worker->totals->members, local->sum);
        waits_finish(worker, local);
        array_free(&local->carried);
        free(local->streams);
    }
    queues_free(&worker->blocked);
    queues_free(&worker->messages);
    grouping_free(&worker->grouping);
    map_free(&worker->unmatched);
    free(worker->owners);
    free(worker->last_times);
    free(worker->clock_slots);
    array_free(&worker->local);
    array_free(&worker->keys);
    array_free(&worker->pending);
    array_free(&worker->racing);
    array_free(&worker->parts);
    array_free(&worker->clock_parts);
    array_free(&worker->waiting);
}

/* A member's allowance is at least `least`. While the rounds are `sparse`, it grows for a member
 * that makes most of the calls, such as the master of a master-worker program. */
static size_t read_member(struct worker *worker, struct local_member *local, int64_t horizon,
                          size_t least, bool sparse) {
    local->allowance = local->allowance > least ? local->allowance : least;
    size_t calls = posting_read(worker, local, horizon, local->allowance);
    ordering_release(worker, local);
    if (calls == local->allowance && sparse)
        local->allowance *= 2;
    else if (calls < local->allowance / 4)
        local->allowance = 4 * calls;
    return calls;
}

static void read_calls(struct worker *worker, int64_t horizon, size_t least, bool sparse) {
    struct status status = {.next = HALF_NEVER};
    array_each (local, &worker->local) {
        if (local->next < horizon) {
            status.calls += read_member(worker, local, horizon, least, sparse);
            status.burst |= local->next < horizon;
        }
        status.next = local->next < status.next ? local->next : status.next;
    }
    for (size_t to = 0; to < worker->team->size; to++)
        buffer_push(worker_outgoing(worker, to, TOPIC_STATUS), struct status, status);
}

static void exchange(struct worker *worker) {
    worker->team->exchange(worker->team);
    for (size_t from = 0; from < worker->team->size; from++) {
        waits_receive(worker, from);
        if (worker->path) {
            const struct buffer *late = team_incoming(worker->team, from, TOPIC_LATE);
            path_add_edges(worker->path, team_incoming(worker->team, from, TOPIC_EDGES));
            spool_write(&worker->path->blame, late->bytes, late->size);
        }
        if (worker->schedule)
            schedule_add(worker->schedule,
                         (struct step_buffers){team_incoming(worker->team, from, TOPIC_STEPS),
                                               team_incoming(worker->team, from, TOPIC_LINKS),
                                               team_incoming(worker->team, from, TOPIC_PORTIONS)});
    }
}

/* Matches the halves that the last exchange brought. Returns the sum of all workers' status. */
static struct status take_halves(struct worker *worker) {
    struct status sum = {.next = HALF_NEVER};
    grouping_receive(worker);
    for (size_t from = 0; from < worker->team->size; from++) {
        buffer_each (struct half, half, team_incoming(worker->team, from, TOPIC_HALVES))
            messages_take(worker, half);
        buffer_each (struct status, status, team_incoming(worker->team, from, TOPIC_STATUS)) {
            sum.next = status->next < sum.next ? status->next : sum.next;
            sum.calls += status->calls;
            sum.burst |= status->burst;
        }
    }
    return sum;
}

static size_t round_calls(size_t members) {
    size_t calls = SHARE_WANTED * members;
    calls = calls < ROUND_CALLS_MIN ? ROUND_CALLS_MIN : calls;
    calls = calls > ROUND_CALLS_MAX ? ROUND_CALLS_MAX : calls;
    return calls < SHARE_MIN * members ? SHARE_MIN * members : calls;
}

/* A round covers `step` nanoseconds, which adapts so that a round has about `target` calls. */
static void run_rounds(struct worker *worker) {
    size_t members = worker->world->members.count, target = round_calls(members);
    int64_t step = FIRST_STEP_NS;
    uint64_t done = 0;
    bool sparse = false;
    for (int rounds_left = LAST_ROUNDS; rounds_left; rounds_left -= worker->floor == HALF_NEVER) {
        read_calls(worker, worker->floor == HALF_NEVER ? HALF_NEVER : worker->floor + step,
                   BURST * target / members, sparse);
        exchange(worker);
        struct status status = take_halves(worker);
        worker->floor = status.next;
        grouping_give_up(worker);
        if (worker->floor == HALF_NEVER)
            messages_give_up(worker);
        dependencies_end_round(worker);
        exchange(worker);
        waits_end_round(worker);
        if (worker->schedule)
            schedule_advance(worker->schedule, worker->floor);
        sparse = status.calls < target / 2;
        if (!sparse && (status.burst || status.calls > 2 * target))
            step = step / 2 + 1;
        else if (sparse && !status.burst && step < CLOCK_TIME_MAX)
            step *= 2;
        done += status.calls;
        if (!worker->team->me)
            progress_at(done);
    }
}

static void *work(struct team *team, const void *value, void *context) {
    const struct replay_input *input = value;
    const struct replay_outputs *outputs = context ?: &(struct replay_outputs){0};
    struct replay_totals *totals = memory_zeroed(1, sizeof *totals);
    struct worker worker = {team,
                            &input->world,
                            input->options,
                            outputs->path,
                            outputs->observer,
                            .totals = totals,
                            .plan = input->plan.lanes.count ? &input->plan : NULL,
                            outputs->schedule};
    start(&worker);
    run_rounds(&worker);
    finish(&worker);
    return totals;
}

static void pack_input(struct buffer *buffer, void *value) {
    struct replay_input *input = value;
    buffer_value(buffer, input->options);
    world_pack(buffer, &input->world);
    plan_pack(buffer, &input->plan);
}

const struct task replay_task = {
    .name = "replay",
    .input_size = sizeof(struct replay_input),
    .pack_input = pack_input,
    .result_size = sizeof(struct replay_totals),
    .pack_result = totals_pack,
    .work = work,
    .add_result = totals_add,
};

struct replay_totals *replay_run(const struct world *world, struct replay_options options,
                                 struct path *path, struct schedule *schedule) {
    struct replay_input input = {*world, .options = options};
    if (schedule)
        input.plan = *schedule_plan(schedule);
    return task_run_on_team(&replay_task, &input, world_threads(world),
                            &(struct replay_outputs){path, .schedule = schedule});
}

struct replay_totals *replay_observe(const struct world *world,
                                     const struct replay_observer *observer) {
    return task_run_alone(&replay_task, &(struct replay_input){*world, .options.fitted = true},
                          &(struct replay_outputs){.observer = observer});
}
