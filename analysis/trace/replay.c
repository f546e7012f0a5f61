#include "analysis/trace/worker.h"
#include "common/progress.h"

/* The rounds depend on the job alone, never on the team, so that every team gives one answer. */
enum {
    /* A member's share must outweigh what it costs to bring its lanes into the cache, but a round
     * may have to be held in memory as a whole. */
    ROUND_CALLS_MIN = 1 << 17,
    ROUND_CALLS_MAX = 1 << 19,
    SHARE_WANTED = 128,
    SHARE_MIN = 32,
    BURST = 4, /* how many times its share a member may read in a round, at first */
    FIRST_STEP_NS = 10000,
    CALLS_PER_THREAD = 1 << 16,
    LAST_ROUNDS = 2, /* the second is for the edges and blame that the last answers give */
};

struct status {
    int64_t next;
    uint64_t calls;
    bool burst;
};

struct replay {
    struct job job; /* a shallow copy */
    struct replay_order order;
};

struct outputs {
    struct path *path;
    const struct visit *visit;
};

static void add_own(struct worker *worker, uint32_t index) {
    const struct job_member *member = &worker->job->members.items[index];
    const struct survey *survey = &member->survey;
    struct posting_lane *lanes = memory_zeroed(survey->lanes.count, sizeof *lanes);
    for (uint32_t i = 0; i < survey->lanes.count; i++) {
        lane_open(&lanes[i].lane, survey, i, false);
        lanes[i].index = i;
    }
    if (!worker->own.count)
        worker->first_own = index;
    array_push(&worker->own, {member, lanes, .next = -HALF_NEVER, .found.member = index});
}

static void start(struct worker *worker) {
    const struct job *job = worker->job;
    worker->findings.facts.slices = worker->order.slices;
    worker->owners = job_share(job, worker->team->size);
    worker->last_times = memory_zeroed(job->members.count, sizeof *worker->last_times);
    worker->clock_slots = memory_zeroed(job->clocks.count, sizeof *worker->clock_slots);
    worker->floor = -HALF_NEVER;
    for (uint32_t i = 0; i < job->members.count; i++) {
        const struct job_member *member = &job->members.items[i];
        const struct survey *survey = &member->survey;
        /* A lane moves calls that a damaged file dates too early up to the process's start. */
        worker->last_times[i] = job_time(
            job, member, survey->last_start > survey->start ? survey->last_start : survey->start);
        worker->sampled |= survey->samples.count > 0;
        if (worker->owners[i] == worker->team->me)
            add_own(worker, i);
    }
}

static void finish(struct worker *worker) {
    array_each (own, &worker->own) {
        for (size_t i = 0; i < own->member->survey.lanes.count; i++) {
            own->found.failed |= own->lanes[i].lane.failed;
            lane_free(&own->lanes[i].lane);
            array_free(&own->lanes[i].requests);
        }
        array_push(&worker->findings.members, own->found);
        waits_finish(worker, own);
        array_free(&own->carried);
        free(own->lanes);
    }
    queues_free(&worker->blocked);
    queues_free(&worker->messages);
    queues_free(&worker->collectives);
    gathering_free(&worker->gathering);
    map_free(&worker->unmatched_index);
    void *blocks[] = {worker->owners,     worker->last_times,    worker->clock_slots,
                      worker->own.items,  worker->pending.items, worker->ready.items,
                      worker->keys.items, worker->parts.items,   worker->clock_parts.items,
                      worker->holds.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}

/* A member that makes most of the calls, such as a master, earns more than `least` while the rounds
 * are `sparse`. */
static size_t read_member(struct worker *worker, struct own_member *own, int64_t horizon,
                          size_t least, bool sparse) {
    own->allowance = own->allowance > least ? own->allowance : least;
    size_t calls = posting_read(worker, own, horizon, own->allowance);
    posting_release(worker, own);
    if (calls == own->allowance && sparse)
        own->allowance *= 2;
    else if (calls < own->allowance / 4)
        own->allowance = 4 * calls;
    return calls;
}

static void read_calls(struct worker *worker, int64_t horizon, size_t least, bool sparse) {
    struct status status = {.next = HALF_NEVER};
    array_each (own, &worker->own) {
        if (own->next < horizon) {
            status.calls += read_member(worker, own, horizon, least, sparse);
            status.burst |= own->next < horizon;
        }
        status.next = own->next < status.next ? own->next : status.next;
    }
    for (size_t to = 0; to < worker->team->size; to++)
        buffer_push(worker_box(worker, to, BOX_STATUS), struct status, status);
}

static void swap_mail(struct worker *worker) {
    worker->team->exchange(worker->team);
    for (size_t from = 0; from < worker->team->size; from++) {
        waits_take_mail(worker, from);
        if (worker->path)
            path_add_edges(worker->path, team_incoming(worker->team, from, BOX_EDGES));
    }
}

static struct status take_halves(struct worker *worker) {
    struct status sum = {.next = HALF_NEVER};
    gathering_take_mail(worker);
    for (size_t from = 0; from < worker->team->size; from++) {
        buffer_each (struct half, half, team_incoming(worker->team, from, BOX_HALVES))
            messages_take(worker, half);
        buffer_each (struct status, status, team_incoming(worker->team, from, BOX_STATUS)) {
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

static void go_round(struct worker *worker) {
    size_t members = worker->job->members.count, target = round_calls(members);
    int64_t step = FIRST_STEP_NS;
    uint64_t done = 0;
    bool sparse = false;
    for (int rounds_left = LAST_ROUNDS; rounds_left; rounds_left -= worker->floor == HALF_NEVER) {
        read_calls(worker, worker->floor == HALF_NEVER ? HALF_NEVER : worker->floor + step,
                   BURST * target / members, sparse);
        swap_mail(worker);
        struct status status = take_halves(worker);
        worker->floor = status.next;
        gathering_give_up(worker);
        if (worker->floor == HALF_NEVER)
            messages_give_up(worker);
        swap_mail(worker);
        waits_end_round(worker);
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

static void *work(struct team *team, const void *input, void *context) {
    const struct replay *replay = input;
    struct outputs outputs = context ? *(struct outputs *)context : (struct outputs){0};
    struct worker worker = {team, &replay->job, replay->order, outputs.path,
                            .visit = outputs.visit};
    start(&worker);
    go_round(&worker);
    finish(&worker);
    return memcpy(memory_resize(NULL, 1, sizeof worker.findings), &worker.findings,
                  sizeof worker.findings);
}

static void pack_replay(struct buffer *buffer, void *value) {
    struct replay *replay = value;
    buffer_value(buffer, replay->order);
    job_pack(buffer, &replay->job);
}

const struct task replay_task = {
    .name = "replay",
    .input_size = sizeof(struct replay),
    .pack_input = pack_replay,
    .result_size = sizeof(struct findings),
    .pack_result = findings_pack,
    .free_result = findings_delete,
    .work = work,
    .add_result = findings_merge,
};

size_t replay_threads(const struct job *job) {
    size_t worth = job->calls / CALLS_PER_THREAD + 1;
    return worth < job->members.count ? worth : job->members.count;
}

struct findings replay_run(struct job *job, struct replay_order order, struct path *path,
                           const struct visit *visit) {
    struct replay replay = {*job, order};
    struct outputs outputs = {path, visit};
    struct findings *sum =
        visit ? task_run_alone(&replay_task, &replay, &outputs)
              : task_run_on_team(&replay_task, &replay, replay_threads(job), &outputs);
    struct findings findings = *sum;
    free(sum);
    return findings;
}
