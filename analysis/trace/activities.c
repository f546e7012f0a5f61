/* Has the experiment that recorded them make activities of each member's events. It gets the events
 * of all streams in the order of time. The waits that it finds become edges of the critical path.
 */
#include "analysis/trace/state.h"
#include "common/progress.h"

struct source {
    struct call_reader reader;
    size_t next_unfinished;
    struct activity_event event;
    bool started; /* the event's start has been passed on */
};

struct sweep {
    struct trace_state *state;
    const struct world_member *member;
    const struct rank_index *index; /* of the member's activities */
    uint32_t number;
    ARRAY(uint32_t) tracks;       /* the member's track for each of the index's */
    ARRAY(struct source *) queue; /* a heap, with the source that is due first on top */
    struct buffer edges;
};

static uint32_t site_of(struct sweep *sweep, struct activity_name name) {
    struct activity_site site = {sweep->number, name};
    return (uint32_t)map_add(&sweep->state->activities.sites, &site, sizeof site, NULL);
}

static int64_t time_of(const struct sweep *sweep, uint64_t ticks) {
    return world_time(&sweep->state->world, sweep->member, ticks);
}

static void on_activity(void *context, uint32_t track, uint64_t start, uint64_t end,
                        struct activity_name name, const struct activity_name *region) {
    struct sweep *sweep = context;
    struct activity activity = {
        {time_of(sweep, start), time_of(sweep, end)}, site_of(sweep, name), WORLD_NONE};
    if (region)
        activity.region = region->kind == name.kind ? activity.site : site_of(sweep, *region);
    activity_store_add(&sweep->state->activities, sweep->member->first_track + track, activity);
}

static void on_release(void *context, uint32_t track, uint32_t cause, uint64_t ticks) {
    struct sweep *sweep = context;
    uint32_t first = sweep->member->first_track;
    buffer_push(&sweep->edges, struct path_edge,
                (struct path_edge){time_of(sweep, ticks), first + track, first + cause});
    path_add_edges(&sweep->state->path, &sweep->edges);
    buffer_clear(&sweep->edges);
}

static void on_worker(void *context, uint32_t track) {
    struct sweep *sweep = context;
    sweep->state->activities.tracks.items[sweep->member->first_track + track].is_worker = true;
}

/* Takes the stream's next unfinished event, less what the trace already has of it. */
static bool take_unfinished(const struct sweep *sweep, struct source *source) {
    const struct rank_index *index = &sweep->member->index;
    while (source->next_unfinished < index->unfinished.count) {
        struct activity_event event = index->unfinished.items[source->next_unfinished++];
        event.start = event.start > source->event.end ? event.start : source->event.end;
        event.end = event.end ?: index->end;
        if (event.stream != source->reader.stream->id || event.start > event.end)
            continue;
        event.track = index_track_of(index, event.thread);
        source->event = event;
        return true;
    }
    return false;
}

static bool take_event(const struct sweep *sweep, struct source *source) {
    struct call_reader *reader = &source->reader;
    source->started = false;
    if (!reader->present)
        return take_unfinished(sweep, source);
    const struct index_site *site = map_key(&sweep->index->sites, reader->site);
    source->event =
        (struct activity_event){site->stream_id,
                                site->thread,
                                site->stack,
                                site->call,
                                sweep->tracks.items[sweep->index->site_tracks.items[reader->site]],
                                .group = reader->items.count ? reader->items.items[0].comm : 0,
                                reader->start,
                                reader->end};
    call_reader_next(reader);
    return true;
}

/* At equal times, an end comes before a start. */
static uint64_t due(const struct source *source) {
    return source->started ? 2 * source->event.end : 2 * source->event.start + 1;
}

static void sift_down(struct sweep *sweep, size_t at) {
    struct source **queue = sweep->queue.items;
    for (size_t child; (child = 2 * at + 1) < sweep->queue.count; at = child) {
        child += child + 1 < sweep->queue.count && due(queue[child + 1]) < due(queue[child]);
        if (due(queue[at]) <= due(queue[child]))
            return;
        struct source *swapped = queue[at];
        queue[at] = queue[child];
        queue[child] = swapped;
    }
}

static void pass_events(struct sweep *sweep, const struct activity_spec *spec) {
    const struct rank_index *index = &sweep->member->index;
    struct activity_sink sink = {sweep, on_activity, on_release, on_worker};
    void *state = spec->open(&sink, index_track_count(index));
    for (size_t i = sweep->queue.count / 2; i--;)
        sift_down(sweep, i);
    for (; sweep->queue.count; sift_down(sweep, 0)) {
        struct source *source = sweep->queue.items[0];
        (source->started ? spec->end : spec->start)(state, &source->event);
        if (!source->started)
            source->started = true;
        else if (!take_event(sweep, source))
            sweep->queue.items[0] = sweep->queue.items[--sweep->queue.count];
    }
    spec->close(state, index->end);
}

static bool follow_member(struct trace_state *state, uint32_t number) {
    const struct world_member *member = &state->world.members.items[number];
    struct sweep sweep = {state, member, member->index.activities.items, .number = number};
    array_each (track, &sweep.index->tracks)
        array_push(&sweep.tracks, index_track_of(&member->index, track->thread));
    struct source *sources = memory_zeroed(sweep.index->streams.count, sizeof *sources);
    for (size_t i = 0; i < sweep.index->streams.count; i++) {
        call_reader_open(&sources[i].reader, sweep.index, i, false);
        if (take_event(&sweep, &sources[i]))
            array_push(&sweep.queue, &sources[i]);
    }
    pass_events(&sweep, descriptor_of_activities()->activities);
    for (uint32_t i = 0; i < index_track_count(&member->index); i++)
        activity_store_flush(&state->activities, member->first_track + i);
    bool ok = true;
    for (size_t i = 0; i < sweep.index->streams.count; i++) {
        ok &= !sources[i].reader.failed;
        call_reader_free(&sources[i].reader);
    }
    free(sources);
    array_free(&sweep.tracks);
    array_free(&sweep.queue);
    buffer_free(&sweep.edges);
    return ok;
}

bool trace_follow_activities(struct trace_state *state, struct replay_totals *totals,
                             struct error *error) {
    const struct world *world = &state->world;
    if (!world->activities)
        return true;
    array_extend(&state->activities.tracks, world->track_members.count);
    progress_step("following the threads", world->members.count);
    for (uint32_t i = 0; i < world->members.count; i++) {
        if (world->members.items[i].index.activities.count)
            totals->members.items[i].failed |= !follow_member(state, i);
        progress_at(i);
    }
    return spool_check(&state->activities.spool, error) && path_sort_edges(&state->path, error);
}
