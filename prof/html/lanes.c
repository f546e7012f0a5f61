#include "prof/html/lanes.h"

#include "common/order.h"

enum { LANES_MAX = 2048, BINS_MAX = 512000, BINS_PER_LANE_MAX = 32000, EVENTS_MAX = 120000 };

/* From this size on, the sheet of causes takes no new row. Each site's main cause has one. */
enum { CAUSE_CELLS = 500000 };

struct wait_row {
    struct row_keys keys;
    const char *kind, *call;
    const struct process *cause;
    const char *cause_call;
    const struct place *cause_place;
    double seconds, indirect, caused, on_path;
    uint64_t count;
};

// clang-format off
static const struct shape wait_shape = SHAPE(wait_row,
    COLUMN(wait_row, kind, TEXT, KEY),
    COLUMN(wait_row, call, TEXT, KEY),
    COLUMN(wait_row, cause, PROCESS, KEY),
    COLUMN(wait_row, cause_call, TEXT, KEY),
    COLUMN(wait_row, cause_place, PLACE, KEY),
    COLUMN(wait_row, seconds, SECONDS, SUM),
    COLUMN(wait_row, indirect, SECONDS, SUM),
    COLUMN(wait_row, caused, SECONDS, SUM),
    COLUMN(wait_row, on_path, SECONDS, SUM),
    COLUMN(wait_row, count, COUNT, SUM));
// clang-format on

/* From this time on, a process is in that segment. */
struct turn {
    int64_t time;
    uint32_t segment;
};

typedef ARRAY(struct turn) turn_array;

struct walk {
    struct lanes *lanes;
    const struct segments *segments;
    uint32_t *first_tracks; /* of each track's process */
    turn_array *turns;      /* by first track */
};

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

static void keep(struct lanes *lanes, enum lane_event_kind kind, struct lane_event event) {
    struct lane_events *events = &lanes->events[kind];
    if (events->seen++ > events->list.count && event.end - event.start <= events->shortest)
        return;
    array_push(&events->list, event);
    if (events->list.count == 2 * (size_t)EVENTS_MAX)
        keep_longest(events, EVENTS_MAX);
}

/* A weighted majority vote, which needs no count for each site. */
static void vote(struct lane_bin *bin, uint32_t site, float time) {
    bin->lead += bin->site == site ? time : -time;
    if (bin->lead < 0) {
        bin->site = site;
        bin->lead = -bin->lead;
    }
}

static void add_event(struct lanes *lanes, enum lane_event_kind kind, struct lane_event event) {
    const struct trace *trace = lanes->trace;
    keep(lanes, kind, event);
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
        *(kind == LANE_CALLS   ? &bin->in_mpi
          : kind == LANE_WAITS ? &bin->waiting
                               : &bin->on_path) += time;
        if (kind == LANE_CALLS)
            vote(bin, event.site, time);
        from = until;
    }
}

/* The index of the first turn after a time. */
static size_t next_turn(const turn_array *turns, int64_t time) {
    return order_first_after(turns->count, i, turns->items[i].time <= time);
}

static uint32_t segment_before(const turn_array *turns, size_t turn) {
    return turns->count ? turns->items[turn ? turn - 1 : 0].segment : 0;
}

/* A time window may start within an interval, whose point is then not visited. */
static struct turn first_turn(const struct walk *walk, const struct trace_track *track) {
    const struct process *process = track->process;
    const struct point *points = process->points.items;
    double seconds = (double)(walk->lanes->trace->start - track->start) / 1e9;
    size_t index = order_first_after(process->points.count - 1, i,
                                     (double)points[i + 1].ticks * process->tick_seconds < seconds);
    return (struct turn){INT64_MIN, segments_find(walk->segments, &points[index])};
}

static void on_point(void *context, const struct trace_track *track, const struct point *point,
                     int64_t time) {
    struct walk *walk = context;
    const struct segments *segments = walk->segments;
    turn_array *turns = &walk->turns[track->id];
    uint32_t segment = segments_find(segments, point);
    if (!turns->count || turns->items[turns->count - 1].segment != segment)
        array_push(turns, {time, segment});

    const struct point *marks = segments->marks.items;
    size_t index = order_first_after(segments->marks.count, i, marks[i].number < point->number);
    if (index == segments->marks.count || marks[index].number != point->number)
        return;
    struct lane_mark *mark = &walk->lanes->marks.items[index];
    mark->earliest = mark->seen && mark->earliest < time ? mark->earliest : time;
    mark->latest = mark->seen && mark->latest > time ? mark->latest : time;
    mark->seen = true;
}

static void on_call(void *context, const struct trace_call *call) {
    add_event(((struct walk *)context)->lanes, LANE_CALLS,
              (struct lane_event){call->start, call->end, call->track->id, call->site->id,
                                  .amount = call->polls, .tag = call->unfinished});
}

static void on_message(void *context, const struct trace_message *message) {
    add_event(((struct walk *)context)->lanes, LANE_MESSAGES,
              (struct lane_event){message->sent, message->received, message->from->id,
                                  message->send_site->id, message->to->id,
                                  message->receive_site->id, message->bytes, message->tag});
}

static void on_wait(void *context, const struct trace_wait *wait) {
    struct walk *walk = context;
    struct lanes *lanes = walk->lanes;
    add_event(walk->lanes, LANE_WAITS,
              (struct lane_event){wait->start, wait->end, wait->track->id, wait->site->id,
                                  wait->cause->id, wait->cause_site->id, wait->kind, 0});
    const turn_array *turns = &walk->turns[walk->first_tracks[wait->track->id]];
    uint32_t segment = segment_before(turns, next_turn(turns, wait->start));
    struct wait_row row = {{wait->track->process, wait->site->place, .segment = segment},
                           wait_kind_name(wait->kind),
                           wait->site->call,
                           wait->cause->process,
                           wait->cause_site->call,
                           wait->cause_site->place,
                           (double)(wait->end - wait->start) / 1e9,
                           .count = 1,
                           .indirect = (double)wait->indirect / 1e9};
    if (lanes->causes.rows.count < CAUSE_CELLS || table_find(&lanes->causes, &row))
        table_add(&lanes->causes, &row);
    else
        lanes->causes_cut = true;
    table_add(&lanes->waits, &row);
    table_add(&lanes->kinds, &row);
    table_add(&lanes->ranks, &row);
    table_add(&lanes->ranks,
              &(struct wait_row){{row.cause, .segment = segment}, .caused = row.seconds});
}

static void on_path(void *context, const struct trace_track *track, int64_t start, int64_t end) {
    struct walk *walk = context;
    add_event(walk->lanes, LANE_PATH, (struct lane_event){start, end, .track = track->id});
    const turn_array *turns = &walk->turns[walk->first_tracks[track->id]];
    for (size_t turn = next_turn(turns, start); start < end; turn++) {
        int64_t until =
            turn < turns->count && turns->items[turn].time < end ? turns->items[turn].time : end;
        table_add(&walk->lanes->ranks,
                  &(struct wait_row){{track->process, .segment = segment_before(turns, turn)},
                                     .on_path = (double)(until - start) / 1e9});
        start = until;
    }
}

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
    const struct trace *trace = profile->trace;
    const struct segments *segments = &profile->options.read.segments;
    *lanes = (struct lanes){
        .trace = trace,
        .waits = table_make(&wait_shape, "segment kind call place"),
        .causes = table_make(&wait_shape, "segment kind call place cause cause_call cause_place"),
        .kinds = table_make(&wait_shape, "segment kind"),
        .ranks = table_make(&wait_shape, "segment process")};
    lay_out(lanes);
    array_extend(&lanes->marks, segments->marks.count);
    size_t tracks = trace->tracks.count;
    struct walk walk = {lanes, segments, memory_zeroed(tracks, sizeof *walk.first_tracks),
                        memory_zeroed(tracks, sizeof *walk.turns)};
    for (uint32_t i = 0; i < tracks; i++) {
        const struct trace_track *track = &trace->tracks.items[i];
        bool same = i && track->process == track[-1].process;
        walk.first_tracks[i] = same ? walk.first_tracks[i - 1] : i;
        if (!same && track->process->points.count)
            array_push(&walk.turns[i], first_turn(&walk, track));
    }
    bool ok =
        trace_visit(trace,
                    &(struct trace_visitor){&walk, .call = on_call, .message = on_message,
                                            .wait = on_wait, .path = on_path, .point = on_point},
                    error);
    for (size_t i = 0; i < tracks; i++)
        array_free(&walk.turns[i]);
    free(walk.turns);
    free(walk.first_tracks);
    lanes_trim(lanes, EVENTS_MAX);
    return ok;
}

void lanes_trim(struct lanes *lanes, size_t most) {
    for (size_t kind = 0; kind < LANE_EVENT_KINDS; kind++) {
        keep_longest(&lanes->events[kind], most);
        array_sort(&lanes->events[kind].list, compare_times);
    }
}

bool lanes_summarised(const struct lanes *lanes) {
    for (size_t kind = 0; kind < LANE_EVENT_KINDS; kind++)
        if (lanes->events[kind].seen > lanes->events[kind].list.count)
            return true;
    return lanes->tracks_per_lane > 1;
}

void lanes_free(struct lanes *lanes) {
    for (size_t kind = 0; kind < LANE_EVENT_KINDS; kind++)
        array_free(&lanes->events[kind].list);
    table_free(&lanes->waits);
    table_free(&lanes->causes);
    table_free(&lanes->kinds);
    table_free(&lanes->ranks);
    array_free(&lanes->of_track);
    array_free(&lanes->bins);
    array_free(&lanes->marks);
}
