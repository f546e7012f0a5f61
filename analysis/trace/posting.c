/* Reads a member's calls in the order of their starts, and joins each request to its completion. */
#include "analysis/trace/worker.h"
#include "common/order.h"

/* What it may cost to go round a loop of polls that does nothing else, recording included. */
#define POLL_LOOP_NS 100.0
#define SPIN_CREDIT_MAX_NS 5e7

/* For the steps that every call takes. */
#define INLINE static inline __attribute__((always_inline))

/* The call that is being read. */
struct reading {
    struct worker *worker;
    struct own_member *own;
    const struct clock *clock;
    struct job_span window;
    struct posting_lane *lane;
    struct dated_call call;
    uint32_t hold;
};

INLINE void remember(struct posting_lane *lane, uint64_t request, size_t index) {
    *array_append(&lane->requests) = (struct open_request){request, index};
}

INLINE struct pending *find_in(const struct worker *worker, const struct posting_lane *lane,
                               uint64_t request) {
    const struct open_request *requests = lane->requests.items;
    size_t count = lane->requests.count;
    if (!count)
        return NULL;
    /* Those of this round have no holes between them. */
    size_t at = count - 1 - (requests[count - 1].request - request);
    if (at >= count || requests[at].request != request)
        at = order_first_after(count, i, requests[i].request < request);
    if (at == count || requests[at].request != request)
        return NULL;
    struct pending *pending = &worker->pending.items[requests[at].index];
    return pending->state == PENDING_OPEN ? pending : NULL;
}

static const struct posting_lane *lane_of_stream(const struct own_member *own, uint64_t stream) {
    const struct survey *survey = &own->member->survey;
    for (size_t i = 0; i < survey->lanes.count; i++)
        if (survey->lanes.items[i].stream == stream)
            return &own->lanes[i];
    return NULL;
}

static struct pending *find_request(const struct reading *reading, uint64_t request) {
    uint64_t stream = request >> FORMAT_TRACE_STREAM_SHIFT;
    const struct posting_lane *lane = reading->lane;
    if (__builtin_expect(stream != lane->lane.plan->stream, 0))
        lane = lane_of_stream(reading->own, stream);
    return lane ? find_in(reading->worker, lane, request) : NULL;
}

INLINE void complete(struct reading *reading, struct pending *pending) {
    struct worker *worker = reading->worker;
    struct half *half = &pending->half;
    pending->state = PENDING_DONE;
    half->done = reading->call.end;
    half->done_site = reading->call.site;
    half->flags =
        (uint8_t)((half->flags & ~HALF_SELECTED) | (reading->call.selected ? HALF_SELECTED : 0));
    if (worker->order.fitted) {
        half->hold = reading->hold = reading->hold ?: waits_hold(worker, &reading->call);
        worker->holds.items[half->hold].unanswered++;
    }
    if (worker->visit && half->kind == HALF_COLLECTIVE)
        visit_collective(worker->visit, &reading->call, pending);
}

static void describe_collective(const struct survey *survey, const struct lane_operation *operation,
                                struct pending *pending) {
    enum collective_kind kind = operation->call < survey->collective_kinds.count
                                    ? survey->collective_kinds.items[operation->call]
                                    : COLLECTIVE_OTHER;
    pending->collective_kind = (uint8_t)kind;
    pending->received = operation->extra;
    if (collective_binds(kind) && (kind == COLLECTIVE_BARRIER || operation->bytes))
        pending->half.flags |= HALF_GIVES;
    if (collective_binds(kind) && (kind == COLLECTIVE_BARRIER || operation->extra))
        pending->half.flags |= HALF_NEEDS;
}

static void post(struct reading *reading, const struct lane_operation *operation,
                 enum half_kind kind, bool completes) {
    pending_array *all = &reading->worker->pending;
    const struct lane *lane = &reading->lane->lane;
    const struct recent_mpi *recent = &reading->lane->recent;
    if (kind != HALF_COLLECTIVE &&
        worker_ignores(reading->worker, reading->own->found.member, operation->peer))
        return;
    struct pending *pending = array_append(all);
    pending->half =
        (struct half){.posted = reading->call.start,
                      .done = HALF_NEVER,
                      .comm = operation->comm,
                      .bytes = operation->bytes,
                      .member = reading->own->found.member,
                      .post_site = reading->call.site,
                      .done_site = reading->call.site,
                      .peer = operation->peer,
                      .tag = operation->tag,
                      .detour = {(float)(reading->call.start - recent->start),
                                 (float)(reading->call.start - recent->end), recent->site},
                      .kind = (uint8_t)kind,
                      .flags = (reading->call.selected ? HALF_SELECTED | HALF_POST_SELECTED : 0) |
                               (lane->end > lane->survey->whole_until ? HALF_SUSPECT : 0)};
    pending->request = completes ? 0 : operation->request;
    pending->post_end = reading->call.end;
    pending->lane = reading->lane->index;
    pending->born = reading->lane->calls;
    pending->state = PENDING_OPEN;
    if (kind == HALF_COLLECTIVE)
        describe_collective(lane->survey, operation, pending);
    if (operation->kind >= FORMAT_TRACE_START_SEND)
        remember(reading->lane, operation->request, all->count - 1);
    if (completes && !lane->unfinished)
        complete(reading, pending);
}

static void end_request(struct reading *reading, const struct lane_operation *operation) {
    struct pending *pending = find_request(reading, operation->request);
    if (!pending)
        return;
    if (operation->kind == FORMAT_TRACE_CANCELLED) {
        pending->state = PENDING_DROPPED;
        reading->worker->findings.counts.cancelled +=
            reading->call.selected && reading->own->member->shown;
    } else if (operation->kind == FORMAT_TRACE_ABANDONED) {
        pending->state = PENDING_DONE;
    } else {
        if (pending->half.kind == HALF_RECEIVE) {
            pending->half.peer = operation->peer;
            pending->half.tag = operation->tag;
            pending->half.bytes = operation->bytes;
        }
        complete(reading, pending);
    }
}

static void take_operation(struct reading *reading, const struct lane_operation *operation) {
    static const struct {
        enum half_kind kind;
        bool completes;
    } posts[FORMAT_TRACE_KINDS] = {[FORMAT_TRACE_SEND] = {HALF_SEND, true},
                                   [FORMAT_TRACE_RECEIVE] = {HALF_RECEIVE, true},
                                   [FORMAT_TRACE_COLLECTIVE] = {HALF_COLLECTIVE, true},
                                   [FORMAT_TRACE_PROBE] = {HALF_PROBE, true},
                                   [FORMAT_TRACE_START_SEND] = {HALF_SEND, false},
                                   [FORMAT_TRACE_START_RECEIVE] = {HALF_RECEIVE, false},
                                   [FORMAT_TRACE_START_COLLECTIVE] = {HALF_COLLECTIVE, false},
                                   [FORMAT_TRACE_MATCHED] = {HALF_RECEIVE, true}};
    if (operation->kind >= FORMAT_TRACE_COMPLETE && operation->kind <= FORMAT_TRACE_ABANDONED)
        end_request(reading, operation);
    else if (operation->kind > FORMAT_TRACE_POLLS)
        post(reading, operation, posts[operation->kind].kind, posts[operation->kind].completes);
}

/* Polls are a way to wait while they fill a third of the time. What they earn beyond that bridges
 * a moment without a core. Gives the time at which the call's waiting began. */
static int64_t follow_spin(struct posting_lane *spin, const struct dated_call *call) {
    const struct lane *lane = &spin->lane;
    const struct lane_operation *first = lane->operations.count ? lane->operations.items : NULL;
    bool polls = first && first->kind == FORMAT_TRACE_POLLS;
    if (!polls && spin->spin_credit <= 0)
        return call->start;
    double credit = spin->spin_credit - (double)(call->start - spin->spin_end);
    bool spun = spin->spin_credit > 0 && credit >= 0;
    if (!spun)
        spin->spin_start = call->start;
    spin->spin_credit = 0;
    if (polls) {
        double length = (double)(call->end - call->start);
        double share = (double)lane_inside(lane) / (double)(lane->end - lane->start + 1);
        credit =
            (spun ? credit : 0) + (3 * share - 1) * length + POLL_LOOP_NS * (double)first->bytes;
        spin->spin_credit = credit < SPIN_CREDIT_MAX_NS ? credit : SPIN_CREDIT_MAX_NS;
        spin->spin_end = call->end;
    }
    return spin->spin_start;
}

/* Short calls, such as those that post the next operations, leave a long span in place. */
static void follow_recent(struct recent_mpi *recent, const struct dated_call *call) {
    int64_t length = call->end - call->waiting_since, gap = call->waiting_since - recent->end;
    int64_t span = recent->end - recent->start;
    if (gap <= length / 4) {
        recent->end = call->end;
        if (length > recent->call_length / 16) {
            recent->call_length = length;
            recent->site = call->site;
        }
    } else if (gap + length > span || (length > gap / 4 && length > span / 64)) {
        *recent = (struct recent_mpi){call->waiting_since, call->end, length, call->site};
    }
}

/* The profile has these sums, but not for a window. */
static void add_times(struct reading *reading) {
    const struct lane *lane = &reading->lane->lane;
    struct found_member *found = &reading->own->found;
    struct job_span span =
        job_overlap((struct job_span){reading->call.start, reading->call.end}, reading->window);
    int64_t time = span.to - span.from;
    uint64_t inside = lane_inside(lane);
    if (inside < lane->end - lane->start)
        time = (int64_t)((double)time * (double)inside / (double)(lane->end - lane->start));
    bool startup =
        lane->call < lane->survey->startup.count && lane->survey->startup.items[lane->call];
    findings_add(startup ? &found->starting : &found->communicating, time);
    found->calls++;
}

static void take_call(struct reading *reading) {
    struct worker *worker = reading->worker;
    struct posting_lane *from = reading->lane;
    const struct job_member *member = reading->own->member;
    const struct lane *lane = &from->lane;
    struct dated_call *call = &reading->call;
    call->site = member->first_site + lane->site;
    call->start = reading->own->next;
    call->end = clock_time(reading->clock, lane->end);
    reading->hold = 0;
    if (worker->order.fitted) {
        call->waiting_since = follow_spin(from, call);
        if (lane->end >= from->selected_until)
            from->selected = job_selects_until(member, lane->end, &from->selected_until);
        call->selected = from->selected && call->end >= reading->window.from &&
                         call->start <= reading->window.to;
        if (call->selected)
            add_times(reading);
        if (worker->visit)
            visit_call(worker->visit, call, lane);
    }
    const struct lane_operation *operation = lane->operations.items;
    for (size_t left = lane->operations.count; left; left--)
        take_operation(reading, operation++);
    from->calls++;
    if (worker->order.fitted)
        follow_recent(&from->recent, call);
}

/* Sets `due` and `next`. */
INLINE void find_due(struct own_member *own, size_t lanes, const struct clock *clock) {
    struct posting_lane *best = own->lanes;
    for (size_t i = 1; __builtin_expect(i < lanes, 0); i++)
        if (own->lanes[i].lane.present &&
            (!best->lane.present || own->lanes[i].lane.start < best->lane.start))
            best = &own->lanes[i];
    own->due = lanes && best->lane.present ? best : NULL;
    own->next = own->due ? clock_time(clock, best->lane.start) : HALF_NEVER;
}

size_t posting_read(struct worker *worker, struct own_member *own, int64_t horizon, size_t most) {
    const struct job *job = worker->job;
    size_t lanes = own->member->survey.lanes.count, count = 0;
    worker->pending.count = 0;
    for (size_t i = 0; i < lanes; i++)
        own->lanes[i].requests.count = 0;
    array_each (pending, &own->carried) {
        if (pending->request)
            remember(&own->lanes[pending->lane], pending->request, worker->pending.count);
        *array_append(&worker->pending) = *pending;
    }
    bool followed = own + 1 < worker->own.items + worker->own.count && own[1].due;
    struct lane_warming warming = lane_warming_of(followed ? &own[1].due->lane : NULL);
    struct reading reading = {worker, own, &job->clocks.items[own->member->clock],
                              .window = job->window};
    for (;; count++) {
        find_due(own, lanes, reading.clock);
        if (!own->due || own->next >= horizon || count == most)
            return count;
        lane_warm(&warming);
        reading.lane = own->due;
        take_call(&reading);
        lane_next(&reading.lane->lane);
    }
}
