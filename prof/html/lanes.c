#include "prof/html/lanes.h"

#include "analysis/stuck/stuck.h"
#include "common/order.h"

enum { LANES_MAX = 2048, BINS_MAX = 512000, BINS_PER_LANE_MAX = 32000, EVENTS_MAX = 120000 };

static int compare_lengths(const void *left, const void *right) {
    const struct lane_event *a = left, *b = right;
    return ORDER(b->end - b->start, a->end - a->start)
               ?: ORDER(a->start, b->start) ?: ORDER(a->track, b->track);
}

static int compare_times(const void *left, const void *right) {
    const struct lane_event *a = left, *b = right;
    return ORDER(a->track, b->track) ?: ORDER(a->start, b->start) ?: ORDER(a->end, b->end);
}

static void keep_longest(struct lane_events *events, size_t most) {
    if (events->list.count <= most)
        return;
    array_sort(&events->list, compare_lengths);
    events->shortest = events->list.items[most].end - events->list.items[most].start;
    events->list.count = most;
}

/* Once any event has been dropped, a new one must be longer than that one. */
static void keep_if_long(struct lanes *lanes, enum lane_event_kind kind, struct lane_event event) {
    struct lane_events *events = &lanes->events[kind];
    if (events->seen++ > events->list.count && event.end - event.start <= events->shortest)
        return;
    array_push(&events->list, event);
    if (events->list.count == 2 * (size_t)EVENTS_MAX)
        keep_longest(events, EVENTS_MAX);
}

/* Finds the site that takes most of a bin's time in MPI. This is the Boyer-Moore majority vote with
 * weights, which needs no sum for each site. */
static void vote(struct lane_bin *bin, uint32_t site, float time) {
    bin->lead += bin->site == site ? time : -time;
    if (bin->lead < 0) {
        bin->site = site;
        bin->lead = -bin->lead;
    }
}

/* Keeps the event if it is long enough, and adds its time to the bins that it covers. */
static void add_event(struct lanes *lanes, enum lane_event_kind kind, struct lane_event event) {
    const struct trace *trace = lanes->trace;
    keep_if_long(lanes, kind, event);
    if (kind == LANE_MESSAGES || trace->end <= trace->start)
        return;
    double bins = (double)lanes->bins_per_lane, width = (double)(trace->end - trace->start) / bins;
    double from = fmax((double)(event.start - trace->start) / width, 0);
    double to = fmin((double)(event.end - trace->start) / width, bins);
    struct lane_bin *lane =
        &lanes->bins.items[lanes->of_track.items[event.track] * lanes->bins_per_lane];
    while (from < to) {
        struct lane_bin *bin = &lane[(size_t)from];
        double until = fmin(floor(from) + 1, to);
        float time = (float)((until - from) * width);
        *(kind == LANE_CALLS          ? &bin->in_mpi
          : kind == LANE_WAITS        ? &bin->waiting
          : kind == LANE_REGIONS      ? &bin->in_regions
          : kind == LANE_THREAD_WAITS ? &bin->for_threads
          : kind == LANE_GAPS         ? &bin->in_gaps
                                      : &bin->on_path) += time;
        if (kind == LANE_CALLS)
            vote(bin, event.site, time);
        from = until;
    }
}

static void on_point(void *context, const struct trace_track *track, const struct point *point,
                     int64_t time) {
    (void)track;
    struct lanes *lanes = context;
    const struct point *marks = lanes->segments->marks.items;
    size_t index = order_first_after(lanes->marks.count, i, marks[i].number < point->number);
    if (index == lanes->marks.count || marks[index].number != point->number)
        return;
    struct lane_mark *mark = &lanes->marks.items[index];
    mark->earliest = mark->seen && mark->earliest < time ? mark->earliest : time;
    mark->latest = mark->seen && mark->latest > time ? mark->latest : time;
    mark->seen = true;
}

/* Moves the start of a stuck thread's wait back to that of its last call or loop of polls. */
static void date_last_wait(struct last_wait *wait, const struct trace_call *call) {
    if (!wait->in_polls)
        wait->loop_start = call->start;
    wait->in_polls = call->polls;
    bool belongs = call->unfinished || (call->polls && call->end > wait->since);
    int64_t start = call->unfinished ? call->start : wait->loop_start;
    if (wait->stuck && belongs && start < wait->since)
        wait->since = start;
}

static void on_call(void *context, const struct trace_call *call) {
    struct lanes *lanes = context;
    enum site_role role = call->site->role;
    if (role == SITE_CALL)
        date_last_wait(&lanes->last_waits.items[call->track->id], call);
    add_event(lanes,
              role == SITE_CALL     ? LANE_CALLS
              : role == SITE_REGION ? LANE_REGIONS
                                    : LANE_THREAD_WAITS,
              (struct lane_event){call->start, call->end, .track = call->track->id,
                                  .site = call->site->id, .amount = call->polls,
                                  .tag = call->unfinished * LANE_UNFINISHED |
                                         call->began_earlier * LANE_BEGAN_EARLIER |
                                         call->ended_later * LANE_ENDED_LATER});
}

static void on_message(void *lanes, const struct trace_message *message) {
    add_event(lanes, LANE_MESSAGES,
              (struct lane_event){message->sent, message->received, .track = message->from->id,
                                  .site = message->send_site->id, .other_track = message->to->id,
                                  .other_site = message->receive_site->id, .amount = message->bytes,
                                  .tag = message->tag});
}

static void on_wait(void *lanes, const struct trace_wait *wait) {
    add_event(lanes, LANE_WAITS,
              (struct lane_event){wait->start, wait->end, .track = wait->track->id,
                                  .site = wait->site->id, .other_track = wait->cause->id,
                                  .other_site = wait->cause_site->id, .amount = wait->kind});
}

static void on_path(void *lanes, const struct trace_track *track, int64_t start, int64_t end) {
    add_event(lanes, LANE_PATH, (struct lane_event){start, end, .track = track->id});
}

static void on_gap(void *context, const struct trace_gap *gap) {
    struct lanes *lanes = context;
    lanes->last_waits.items[gap->track->id].in_polls = false;
    add_event(
        lanes, LANE_GAPS,
        (struct lane_event){gap->start, gap->end, .track = gap->track->id, .amount = gap->kind});
}

static void thin_samples(struct lanes *lanes, size_t most) {
    struct lane_events *samples = &lanes->events[LANE_SAMPLES];
    for (; samples->list.count > most; lanes->sample_step *= 2)
        array_keep(&samples->list, sample, (sample - samples->list.items) % 2 == 0);
}

static void on_sample(void *context, const struct trace_sample *sample) {
    struct lanes *lanes = context;
    struct lane_events *samples = &lanes->events[LANE_SAMPLES];
    if (samples->seen++ % lanes->sample_step)
        return;
    array_push(&samples->list, {sample->time, sample->time, .track = sample->track->id,
                                .amount = sample->periods, .place = sample->place});
    thin_samples(lanes, EVENTS_MAX);
}

/* Notes the threads that prof -stuck counts as waiting, and roughly since when. */
static void find_stuck(struct lanes *lanes, const struct stuck *stuck) {
    const struct stuck_thread *threads = stuck ? stuck->threads.items : NULL;
    size_t count = stuck ? stuck->threads.count : 0;
    array_each (track, &lanes->trace->tracks) {
        struct last_wait *wait = array_extend(&lanes->last_waits, 1);
        int rank = track->process->rank;
        for (size_t at = order_first_after(count, i, threads[i].rank < rank);
             at < count && threads[at].rank == rank; at++) {
            if (threads[at].number != track->thread || !threads[at].blocked)
                continue;
            double polled = threads[at].activity == STUCK_POLLING ? threads[at].seconds * 1e9 : 0;
            wait->stuck = true;
            wait->since = track->end - (int64_t)fmin(polled, (double)(track->end - track->start));
        }
    }
}

/* Assigns the shown tracks to lanes, and divides the lanes into bins. */
static void lay_out(struct lanes *lanes) {
    size_t shown = 0, seen = 0;
    array_each (track, &lanes->trace->tracks)
        shown += track->shown;
    lanes->tracks_per_lane = (shown + LANES_MAX - 1) / LANES_MAX ?: 1;
    lanes->count = (shown + lanes->tracks_per_lane - 1) / lanes->tracks_per_lane;
    array_each (track, &lanes->trace->tracks)
        array_push(&lanes->of_track,
                   (uint32_t)(track->shown ? seen++ / lanes->tracks_per_lane : 0));
    size_t bins = BINS_MAX / (lanes->count ?: 1);
    lanes->bins_per_lane = bins < BINS_PER_LANE_MAX ? bins : BINS_PER_LANE_MAX;
    array_extend(&lanes->bins, lanes->count * lanes->bins_per_lane);
}

bool lanes_load(struct lanes *lanes, const struct profile *profile, struct error *error) {
    *lanes = (struct lanes){
        .trace = profile->trace, .segments = &profile->options.read.segments, .sample_step = 1};
    lay_out(lanes);
    find_stuck(lanes, profile->stuck);
    array_extend(&lanes->marks, lanes->segments->marks.count);
    struct trace_visitor visitor = {lanes,           .call = on_call,    .message = on_message,
                                    .wait = on_wait, .path = on_path,    .point = on_point,
                                    .gap = on_gap,   .sample = on_sample};
    bool ok = trace_visit_and_sum(profile->trace, &visitor, error);
    lanes_trim(lanes, EVENTS_MAX);
    return ok;
}

void lanes_trim(struct lanes *lanes, size_t most) {
    thin_samples(lanes, most);
    for (size_t kind = 0; kind < LANE_EVENT_KINDS; kind++) {
        keep_longest(&lanes->events[kind], most);
        array_sort(&lanes->events[kind].list, compare_times);
    }
}

bool lanes_summarised(const struct lanes *lanes) {
    for (size_t kind = 0; kind < LANE_EVENT_KINDS; kind++)
        if (kind != LANE_SAMPLES && lanes->events[kind].seen > lanes->events[kind].list.count)
            return true;
    return lanes->tracks_per_lane > 1;
}

void lanes_free(struct lanes *lanes) {
    for (size_t kind = 0; kind < LANE_EVENT_KINDS; kind++)
        array_free(&lanes->events[kind].list);
    array_free(&lanes->of_track);
    array_free(&lanes->last_waits);
    array_free(&lanes->bins);
    array_free(&lanes->marks);
}
