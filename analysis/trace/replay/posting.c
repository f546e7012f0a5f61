/* Reads a member's calls in the order of their starts. It makes a half of each operation that a
 * call posts, and joins each request to the call that completes it. */
#include "analysis/trace/replay/waits.h"
#include "common/order.h"
#include "format/mpi_calls.h"

/* The call that is being read. */
struct reading {
    struct worker *worker;
    struct local_member *local;
    const struct clock *clock;
    struct stream_state *stream;
    struct dated_call call;
    uint32_t waiting;       /* its index in worker.waiting, or 0 until it completes a half */
    struct step_place step; /* for the predictions; else zeroed */
};

INLINE void add_request(struct stream_state *stream, uint64_t request, size_t pending) {
    *array_append(&stream->requests) = (struct open_request){request, pending};
}

INLINE struct pending *find_in(const struct worker *worker, const struct stream_state *stream,
                               uint64_t request) {
    const struct open_request *requests = stream->requests.items;
    size_t count = stream->requests.count;
    if (!count)
        return NULL;
    /* The requests of this round have consecutive numbers, so a search is rarely needed. */
    size_t at = count - 1 - (requests[count - 1].request - request);
    if (at >= count || requests[at].request != request)
        at = order_first_after(count, i, requests[i].request < request);
    if (at == count || requests[at].request != request)
        return NULL;
    struct pending *pending = &worker->pending.items[requests[at].pending];
    return pending->state == PENDING_OPEN ? pending : NULL;
}

static const struct stream_state *stream_with_id(const struct local_member *local, uint64_t id) {
    const struct rank_index *index = &local->member->index;
    for (size_t i = 0; i < index->streams.count; i++)
        if (index->streams.items[i].id == id)
            return &local->streams[i];
    return NULL;
}

INLINE struct pending *find_request(const struct reading *reading, uint64_t request) {
    uint64_t id = request >> FORMAT_TRACE_STREAM_SHIFT;
    const struct stream_state *stream = reading->stream;
    if (__builtin_expect(id != stream->reader.stream->id, 0))
        stream = stream_with_id(reading->local, id);
    return stream ? find_in(reading->worker, stream, request) : NULL;
}

INLINE void complete(struct reading *reading, struct pending *pending) {
    struct worker *worker = reading->worker;
    struct half *half = &pending->half;
    pending->state = PENDING_DONE;
    half_complete(half, reading->call.end, reading->call.site, reading->call.selected);
    if (worker->options.fitted) {
        half->done_step = reading->step.number;
        half->done_length = (float)(reading->call.end - reading->call.waiting_since);
        half->waiting = reading->waiting = reading->waiting ?: waits_begin(worker, &reading->call);
        worker->waiting.items[half->waiting].unanswered++;
    }
    if (worker->observer && half->kind == HALF_COLLECTIVE)
        worker->observer->collective(worker->observer->context, &reading->call, pending);
}

/* Whether every rank that receives data in this collective needs every rank that sends some. */
static bool needs_all_givers(enum collective_op op) {
    return op != COLLECTIVE_OP_NONE && op != COLLECTIVE_OP_ALLTOALLV &&
           op != COLLECTIVE_OP_ALLTOALLW && op != COLLECTIVE_OP_SCAN && op != COLLECTIVE_OP_EXSCAN;
}

INLINE void describe_collective(const struct rank_index *index, const struct call_item *item,
                                struct pending *pending) {
    enum collective_op op = pending->collective = index_call_type(index, item->call)->collective;
    pending->received = item->extra;
    if (needs_all_givers(op) && (op == COLLECTIVE_OP_BARRIER || item->bytes))
        pending->half.flags |= HALF_GIVES;
    if (needs_all_givers(op) && (op == COLLECTIVE_OP_BARRIER || item->extra))
        pending->half.flags |= HALF_NEEDS;
}

INLINE void post(struct reading *reading, const struct call_item *item, enum half_kind kind,
                 bool completes) {
    pending_array *all = &reading->worker->pending;
    const struct call_reader *reader = &reading->stream->reader;
    const struct recent_mpi *recent = &reading->stream->recent;
    if (kind != HALF_COLLECTIVE &&
        worker_ignores(reading->worker, reading->local->number, item->peer))
        return;
    struct pending *pending = array_append(all);
    /* Every member is named, or the compiler would first clear the half with a slow instruction. */
    pending->half =
        (struct half){.posted = reading->call.start,
                      .done = HALF_NEVER,
                      .comm = item->comm,
                      .bytes = item->bytes,
                      .member = reading->local->number,
                      .post_site = reading->call.site,
                      .done_site = reading->call.site,
                      .waiting = 0,
                      .post_step = reading->step.number,
                      .done_step = 0,
                      .post_offset = reading->step.offset,
                      .peer = item->peer,
                      .tag = item->tag,
                      .done_length = 0,
                      .held_up = {(float)(reading->call.start - recent->start),
                                  (float)(reading->call.start - recent->end), recent->site},
                      .kind = (uint8_t)kind,
                      .flags = (reading->call.selected ? HALF_SELECTED : 0) |
                               (reading->call.start_selected ? HALF_POST_SELECTED : 0) |
                               (reader->end > reader->index->whole_until ? HALF_SUSPECT : 0),
                      .next = 0};
    pending->request = completes ? 0 : item->request;
    pending->post_end = reading->call.end;
    pending->stream = reading->stream->number;
    pending->posted_after = reading->stream->calls;
    pending->state = PENDING_OPEN;
    if (kind == HALF_COLLECTIVE)
        describe_collective(reader->index, item, pending);
    else if (kind == HALF_SEND && index_call_type(reader->index, item->call)->synchronizes)
        pending->half.flags |= HALF_SYNCHRONOUS;
    if (item->kind >= FORMAT_TRACE_START_SEND)
        add_request(reading->stream, item->request, all->count - 1);
    if (completes && !reader->unfinished)
        complete(reading, pending);
}

INLINE void end_request(struct reading *reading, const struct call_item *item) {
    struct pending *pending = find_request(reading, item->request);
    if (!pending)
        return;
    if (item->kind == FORMAT_TRACE_CANCELLED) {
        pending->state = PENDING_DROPPED;
        reading->worker->totals->counts.cancelled +=
            reading->call.selected && reading->local->member->shown;
    } else if (item->kind == FORMAT_TRACE_ABANDONED) {
        pending->state = PENDING_DONE;
    } else {
        if (pending->half.kind == HALF_RECEIVE) {
            pending->half.peer = item->peer;
            pending->half.tag = item->tag;
            pending->half.bytes = item->bytes;
        }
        complete(reading, pending);
    }
}

/* The commonest kinds get a copy of post() of their own. */
INLINE void take_item(struct reading *reading, const struct call_item *item) {
    static const struct {
        enum half_kind kind;
        bool completes;
    } posts[FORMAT_TRACE_KINDS] = {[FORMAT_TRACE_SEND] = {HALF_SEND, true},
                                   [FORMAT_TRACE_RECEIVE] = {HALF_RECEIVE, true},
                                   [FORMAT_TRACE_PROBE] = {HALF_PROBE, true},
                                   [FORMAT_TRACE_START_COLLECTIVE] = {HALF_COLLECTIVE, false},
                                   [FORMAT_TRACE_MATCHED] = {HALF_RECEIVE, true}};
    if (item->kind >= FORMAT_TRACE_COMPLETE && item->kind <= FORMAT_TRACE_ABANDONED)
        end_request(reading, item);
    else if (item->kind == FORMAT_TRACE_START_RECEIVE)
        post(reading, item, HALF_RECEIVE, false);
    else if (item->kind == FORMAT_TRACE_START_SEND)
        post(reading, item, HALF_SEND, false);
    else if (item->kind == FORMAT_TRACE_COLLECTIVE)
        post(reading, item, HALF_COLLECTIVE, true);
    else if (item->kind > FORMAT_TRACE_POLLS)
        post(reading, item, posts[item->kind].kind, posts[item->kind].completes);
}

/* Extends the span with a call that follows it closely, or starts a new span. A short call, such as
 * one that posts the next operation, does not replace a long span. */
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

static void add_time(struct reading *reading, struct time_span part) {
    const struct call_reader *reader = &reading->stream->reader;
    struct member_sum *sum = &reading->local->sum;
    time_add(reading->call.startup ? &sum->starting : &sum->communicating,
             call_reader_time_in_mpi(reader, part.to - part.from));
    if (reading->call.startup)
        time_add(&sum->shared_starting, time_before(part, reading->worker->shared_until));
}

/* A call is counted where it ends, but its time is divided. */
static void select_call(struct reading *reading) {
    const struct world *world = reading->worker->world;
    const struct world_member *member = reading->local->member;
    struct stretch *stretch = &reading->local->stretch;
    struct dated_call *call = &reading->call;
    struct time_span span = {call->start, call->end};
    if (call->end <= stretch->span.from || call->end > stretch->span.to)
        *stretch = world_stretch_at(world, member, &member->index.selected, call->end);
    call->start_selected = call->selected = stretch->selected;
    reading->local->sum.calls += call->selected;
    reading->local->sum.unfinished += call->selected && reading->stream->reader.unfinished;
    if (call->start >= stretch->span.from) {
        if (call->selected)
            add_time(reading, span);
        return;
    }
    call->start_selected = world_selects(world, member, call->start + 1);
    struct selected_parts parts = world_selected_parts(world, member, span);
    while (world_next_part(&parts, &span))
        add_time(reading, span);
}

/* Whether the call is ordinary, as dated_call.h defines that. */
INLINE bool is_ordinary(const struct reading *reading) {
    const struct call_reader *reader = &reading->stream->reader;
    const struct stretch *stretch = &reading->local->stretch;
    const struct index_call *type = index_call_type(reader->index, reader->call);
    return stretch->selected && reading->call.start > stretch->span.from &&
           reading->call.end <= stretch->span.to && !type->startup && !type->file &&
           !reader->unfinished && reading->stream->spin.credit <= 0 && !call_reader_polls(reader);
}

/* A faster describe_call(), for an ordinary call. */
INLINE void describe_ordinary(struct reading *reading) {
    struct local_member *local = reading->local;
    struct dated_call *call = &reading->call;
    call->waiting_since = call->start;
    call->start_selected = call->selected = true;
    call->startup = false;
    local->sum.calls++;
    time_add(&local->sum.communicating, call->end - call->start);
    if (local->steps)
        reading->step = steps_add_ordinary(local->steps, &reading->stream->reader, call);
}

/* Fills in the rest of a call that has its site and times, and adds it to the sums and steps. */
__attribute__((noinline)) static void describe_call(struct reading *reading) {
    const struct call_reader *reader = &reading->stream->reader;
    struct dated_call *call = &reading->call;
    call->waiting_since = spin_follow(&reading->stream->spin, reader, call);
    call->startup = index_call_type(reader->index, reader->call)->startup;
    select_call(reading);
    if (reading->local->steps)
        reading->step =
            (struct step_place){.number = steps_add(reading->local->steps, reader, call)};
}

INLINE void take_call(struct reading *reading) {
    struct worker *worker = reading->worker;
    struct stream_state *from = reading->stream;
    const struct world_member *member = reading->local->member;
    const struct call_reader *reader = &from->reader;
    struct dated_call *call = &reading->call;
    call->site = member->first_site + reader->site;
    call->start = reading->local->next;
    call->end = clock_time(reading->clock, reader->end);
    reading->waiting = 0;
    if (worker->options.fitted) {
        if (__builtin_expect(is_ordinary(reading), 1))
            describe_ordinary(reading);
        else
            describe_call(reading);
        if (worker->observer)
            worker->observer->call(worker->observer->context, call, reader);
    }
    const struct call_item *item = reader->items.items;
    for (size_t left = reader->items.count; left; left--)
        take_item(reading, item++);
    from->calls++;
    if (worker->options.fitted)
        follow_recent(&from->recent, call);
}

/* Finds the member's next call, and sets `due` and `next`. */
INLINE void find_due(struct local_member *local, size_t streams, const struct clock *clock) {
    struct stream_state *best = local->streams;
    for (size_t i = 1; __builtin_expect(i < streams, 0); i++)
        if (local->streams[i].reader.present &&
            (!best->reader.present || local->streams[i].reader.start < best->reader.start))
            best = &local->streams[i];
    local->due = streams && best->reader.present ? best : NULL;
    local->next = local->due ? clock_time(clock, best->reader.start) : HALF_NEVER;
}

/* The state of thousands of members does not fit in the cache. So while one member is read, the
 * next one's decoder is prefetched, and what leads to the decoder of the one after that. */
static struct call_prefetch prefetch_next(const struct worker *worker,
                                          const struct local_member *local) {
    size_t left = worker->local.count - 1 - (size_t)(local - worker->local.items);
    if (left > 2)
        memory_prefetch(&local[3], sizeof *local);
    if (left > 1) {
        memory_prefetch(local[2].due, sizeof *local->due);
        memory_prefetch(local[2].member, sizeof *local->member);
        memory_prefetch(local[2].steps, offsetof(struct steps, shares));
    }
    if (!left || !local[1].due)
        return call_prefetch_begin(NULL);
    enum { FIRST_BYTES = 256 };
    memory_prefetch(local[1].due->requests.items, FIRST_BYTES);
    memory_prefetch(local[1].carried.items, FIRST_BYTES);
    memory_prefetch(&worker->world->sites.items[local[1].member->first_site], FIRST_BYTES);
    if (local[1].steps) {
        __builtin_prefetch(local[1].steps->numbers);
        __builtin_prefetch(local[1].steps->gaps.tracks);
    }
    return call_prefetch_begin(&local[1].due->reader);
}

size_t posting_read(struct worker *worker, struct local_member *local, int64_t horizon,
                    size_t most) {
    const struct world *world = worker->world;
    size_t streams = local->member->index.streams.count, count = 0;
    worker->pending.count = 0;
    for (size_t i = 0; i < streams; i++)
        local->streams[i].requests.count = 0;
    array_each (pending, &local->carried) {
        if (pending->request)
            add_request(&local->streams[pending->stream], pending->request, worker->pending.count);
        *array_append(&worker->pending) = *pending;
    }
    if (local->steps)
        steps_begin_round(local->steps);
    struct call_prefetch prefetch = prefetch_next(worker, local);
    struct reading reading = {worker, local, &world->clocks.items[local->member->clock],
                              .waiting = 0};
    for (;; count++) {
        find_due(local, streams, reading.clock);
        if (!local->due && worker->plan)
            steps_end(local->steps);
        if (!local->due || local->next >= horizon || count == most)
            return count;
        call_prefetch_step(&prefetch);
        reading.stream = local->due;
        take_call(&reading);
        call_reader_next(&reading.stream->reader);
    }
}
