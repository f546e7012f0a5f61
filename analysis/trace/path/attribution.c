#include "analysis/trace/path/attribution.h"

#include "analysis/trace/read/call_reader.h"
#include "common/progress.h"

/* TOPIC_MORE is empty when the leader has no more segments. */
enum { TOPIC_SEGMENTS, TOPIC_MORE };

struct cursor {
    struct call_reader reader;
    uint32_t previous; /* the site of the call before the reader's, or WORLD_NONE */
};

/* Only the leader has these. */
struct sources {
    struct path *path;
    struct activity_store *activities;
    const struct path_cutter *cutter;
};

/* A segment of the path that lies in one part of the run, and in one activity or none. */
struct piece {
    struct path_segment segment;
    uint64_t part;
};

struct attribution {
    const struct world *world;
    struct cursor **cursors; /* by member, then stream; each is opened when the path reaches it */
    struct map codes;        /* numbers the rows of `times` */
    path_time_array *times;
};

static struct cursor *cursor_of(struct attribution *attribution, uint32_t number, uint32_t track) {
    const struct world_member *member = &attribution->world->members.items[number];
    struct cursor **cursors = &attribution->cursors[number];
    if (!*cursors)
        *cursors = memory_zeroed(member->index.streams.count, sizeof **cursors);
    uint32_t stream = member->index.tracks.items[track - member->first_track].stream;
    struct cursor *cursor = *cursors + stream;
    if (!cursor->reader.index) {
        call_reader_open(&cursor->reader, &member->index, stream, true);
        cursor->previous = WORLD_NONE;
    }
    return cursor;
}

static void add_time(struct attribution *attribution, struct path_code code, int64_t time,
                     struct time_span span) {
    if (time <= 0)
        return;
    struct path_time *row =
        array_entry(attribution->times, map_add(&attribution->codes, &code, sizeof code, NULL));
    row->code = code;
    time_add(&row->time, time);
    if (span.to - span.from > row->longest.to - row->longest.from)
        row->longest = span;
}

static struct time_span first_selected(const struct world *world, const struct world_member *member,
                                       struct time_span span) {
    struct selected_parts parts = world_selected_parts(world, member, span);
    world_next_part(&parts, &span);
    return span;
}

/* Returns a reading of the member's clock that is at most `nanoseconds` after `ticks` in shared
 * time, and usually close to that. */
static uint64_t ticks_after(const struct world *world, const struct world_member *member,
                            uint64_t ticks, int64_t nanoseconds) {
    int64_t time = world_time(world, member, ticks) + nanoseconds;
    double scale = world->clocks.items[member->clock].scale;
    uint64_t more = scale > 0 ? (uint64_t)clock_bounded((double)nanoseconds / scale) : 0;
    while (more && world_time(world, member, ticks + more) > time)
        more /= 2;
    return ticks + more;
}

static void attribute_piece(struct attribution *attribution, const struct piece *piece) {
    const struct path_segment *segment = &piece->segment;
    const struct world *world = attribution->world;
    uint32_t number = world->track_members.items[segment->track];
    const struct world_member *member = &world->members.items[number];
    uint32_t track = segment->track;
    struct path_code outside = {track, WORLD_NONE,        WORLD_NONE,
                                false, segment->activity, (uint32_t)piece->part};
    struct time_span span = segment->span;
    /* Most segments are selected as a whole or not at all, which spares a search for each call. */
    int64_t selected = world_selected_time(world, member, span);
    bool whole = selected == span.to - span.from;
    if (track - member->first_track >= member->index.tracks.count)
        return add_time(attribution, outside, selected, first_selected(world, member, span));
    struct cursor *cursor = cursor_of(attribution, number, track);
    struct call_reader *reader = &cursor->reader;
    while (selected && span.from < span.to) {
        uint32_t site = reader->present ? member->first_site + reader->site : WORLD_NONE;
        int64_t end = reader->present ? world_time(world, member, reader->end) : span.to;
        if (end <= span.from) {
            uint64_t ticks = ticks_after(world, member, reader->end, span.from - end);
            cursor->previous = member->first_site + call_reader_skip(reader, ticks);
            continue;
        }
        int64_t start = reader->present ? world_time(world, member, reader->start) : span.to;
        bool inside = start <= span.from;
        struct time_span part =
            time_overlap(span, (struct time_span){span.from, inside ? end : start});
        int64_t time = whole ? part.to - part.from : world_selected_time(world, member, part);
        int64_t in_mpi = inside ? call_reader_time_in_mpi(reader, time) : 0;
        uint32_t previous = inside ? site : cursor->previous;
        struct time_span shown = whole ? part : first_selected(world, member, part);
        add_time(attribution, (struct path_code){track, site, site, true, WORLD_NONE, outside.part},
                 in_mpi, shown);
        if (segment->activity == WORLD_NONE) {
            outside.from = previous;
            outside.to = site;
        }
        add_time(attribution, outside, time - in_mpi, shown);
        span.from = part.to;
    }
}

/* Cuts the segment wherever an activity starts or ends. */
static void send_pieces(struct buffer *out, struct activity_store *activities,
                        struct path_segment rest, uint32_t part) {
    int64_t from = rest.span.from;
    for (struct activity found; activity_store_next(activities, rest.track, &rest.span, &found);
         from = found.span.to) {
        if (from < found.span.from)
            buffer_push(out, struct piece,
                        (struct piece){{{from, found.span.from}, rest.track, WORLD_NONE}, part});
        buffer_push(out, struct piece, (struct piece){{found.span, rest.track, found.site}, part});
    }
    if (rest.span.from < rest.span.to)
        buffer_push(out, struct piece, (struct piece){rest, part});
}

static void send_segment(struct buffer *out, const struct sources *sources, uint32_t member,
                         struct path_segment segment) {
    const struct path_cutter *cutter = sources->cutter;
    for (int64_t end = segment.span.to; segment.span.from < end;
         segment.span.from = segment.span.to) {
        int64_t until = end;
        uint32_t part =
            cutter ? cutter->part_at(cutter->context, member, segment.span.from, &until) : 0;
        segment.span.to = until < end ? until : end;
        send_pieces(out, sources->activities, segment, part);
    }
}

/* The leader sends each segment of a block to the worker that reads its member. */
static void send_block(struct team *team, const struct world *world, const uint32_t *owners,
                       const struct sources *sources, size_t block) {
    struct buffer segments = {0};
    path_read(sources->path, block, &segments);
    buffer_each (struct path_segment, segment, &segments) {
        uint32_t member = world->track_members.items[segment->track];
        send_segment(team_outgoing(team, owners[member], TOPIC_SEGMENTS), sources, member,
                     *segment);
    }
    for (size_t to = 0; to < team->size; to++)
        buffer_value(team_outgoing(team, to, TOPIC_MORE), block);
    buffer_free(&segments);
    progress_at(block);
}

static void *work(struct team *team, const void *input, void *context) {
    const struct sources *sources = context;
    const struct world *world = input;
    struct attribution attribution = {world, memory_zeroed(world->members.count, sizeof(void *)),
                                      .times = memory_zeroed(1, sizeof(path_time_array))};
    uint32_t *owners = world_partition(world, team->size);
    for (size_t block = 0;; block++) {
        if (sources && block < path_blocks(sources->path))
            send_block(team, world, owners, sources, block);
        team->exchange(team);
        if (!team_incoming(team, 0, TOPIC_MORE)->size)
            break;
        buffer_each (struct piece, piece, team_incoming(team, 0, TOPIC_SEGMENTS))
            attribute_piece(&attribution, piece);
    }
    for (size_t i = 0; i < world->members.count; i++) {
        struct cursor *cursors = attribution.cursors[i];
        for (size_t at = 0; cursors && at < world->members.items[i].index.streams.count; at++)
            call_reader_free(&cursors[at].reader);
        free(cursors);
    }
    free(attribution.cursors);
    free(owners);
    map_free(&attribution.codes);
    return attribution.times;
}

static void pack_times(struct buffer *buffer, void *times) {
    buffer_array(buffer, (path_time_array *)times);
}

static void add_times(void *sum, const void *times) {
    array_each (row, (const path_time_array *)times)
        array_push((path_time_array *)sum, *row);
}

const struct task attribution_task = {
    .name = "attribution",
    .input_size = sizeof(struct world),
    .pack_input = world_pack,
    .result_size = sizeof(path_time_array),
    .pack_result = pack_times,
    .work = work,
    .add_result = add_times,
};

path_time_array *path_attribute(struct path *path, struct activity_store *activities,
                                const struct path_cutter *cutter, const struct world *world) {
    progress_step("following the critical path", path_blocks(path));
    return task_run_on_team(&attribution_task, world, world_threads(world),
                            &(struct sources){path, activities, cutter});
}
