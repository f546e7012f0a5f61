#include "analysis/trace/path/path.h"

#include "analysis/trace/spill/sorter.h"
#include "common/progress.h"

#include <sys/param.h>

enum { BLOCK_ITEMS = 1 << 15, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

void path_add_edges(struct path *path, const struct buffer *edges) {
    size_t count = path->edges.size / sizeof(struct path_edge);
    int64_t latest = count ? path->latest.items[path->latest.count - 1] : INT64_MIN;
    buffer_each (struct path_edge, edge, edges) {
        latest = edge->time > latest ? edge->time : latest;
        *array_entry(&path->latest, count++ / BLOCK_ITEMS) = latest;
    }
    spool_write(&path->edges, edges->bytes, edges->size);
}

static void append_block(struct spool *spool, size_t item_size, size_t block, struct buffer *to) {
    size_t size = BLOCK_ITEMS * item_size, offset = block * size;
    size = spool->size - offset < size ? spool->size - offset : size;
    spool_read(spool, offset, buffer_extend(to, size), size);
}

bool path_read_blame(struct path *path, size_t block, struct buffer *waits) {
    buffer_clear(waits);
    if (block * BLOCK_ITEMS * sizeof(struct path_blame) < path->blame.size)
        append_block(&path->blame, sizeof(struct path_blame), block, waits);
    return waits->size;
}

/* An edge fits in a sorter's key. */
static void add_sorted(void *path, const void *record) {
    const struct sorter_key *key = record;
    struct path_edge edge = {(int64_t)(key->major + (uint64_t)INT64_MIN),
                             (uint32_t)(key->minor >> 32), (uint32_t)key->minor};
    path_add_edges(path, &(struct buffer){(char *)&edge, .size = sizeof edge});
}

bool path_sort_edges(struct path *path, struct error *error) {
    struct sorter sorter = {.record_size = sizeof(struct sorter_key)};
    struct buffer edges = {0};
    for (size_t block = 0; block < path->latest.count; block++) {
        buffer_clear(&edges);
        append_block(&path->edges, sizeof(struct path_edge), block, &edges);
        buffer_each (struct path_edge, edge, &edges)
            sorter_add(&sorter, &(struct sorter_key){(uint64_t)edge->time - (uint64_t)INT64_MIN,
                                                     (uint64_t)edge->track << 32 | edge->cause});
    }
    bool ok = spool_check(&path->edges, error);
    spool_free(&path->edges);
    path->latest.count = 0;
    progress_step("sorting the waits", sorter.count);
    ok = ok && sorter_drain(&sorter, add_sorted, path, error);
    sorter_free(&sorter);
    buffer_free(&edges);
    return ok;
}

/* Moves the edges that are later than `after` to `due`, and returns the span of their times. */
static struct time_span take_due(struct buffer *edges, int64_t after, struct buffer *due) {
    struct time_span times = {INT64_MAX, INT64_MIN};
    buffer_clear(due);
    struct path_edge *kept = (struct path_edge *)edges->bytes,
                     *taken = buffer_extend(due, edges->size);
    buffer_each (struct path_edge, edge, edges) {
        if (edge->time <= after) {
            *kept++ = *edge;
            continue;
        }
        times = (struct time_span){MIN(times.from, edge->time), MAX(times.to, edge->time)};
        *taken++ = *edge;
    }
    edges->size = (size_t)((char *)kept - edges->bytes);
    due->size -= edges->size;
    return times;
}

/* Sorts the latest edge first. One thread does this for every wait of the run, so it is a radix
 * sort. */
static void sort_edges(struct buffer *edges, struct time_span times, struct buffer *spare) {
    uint64_t latest = (uint64_t)times.to, range = edges->size ? latest - (uint64_t)times.from : 0;
    for (unsigned shift = 0; shift < 64 && range >> shift; shift += RADIX_BITS) {
        size_t starts[RADIX + 1] = {0};
        struct path_edge *sorted = buffer_extend(spare, edges->size);
        buffer_each (struct path_edge, edge, edges)
            starts[((latest - (uint64_t)edge->time) >> shift) % RADIX + 1]++;
        for (size_t i = 1; i < RADIX; i++)
            starts[i] += starts[i - 1];
        buffer_each (struct path_edge, edge, edges)
            sorted[starts[((latest - (uint64_t)edge->time) >> shift) % RADIX]++] = *edge;
        buffer_move(edges, spare);
    }
}

static void add_segment(struct path *path, uint32_t track, int64_t from, int64_t to) {
    if (from < to)
        spool_write(&path->segments, &(struct path_segment){{from, to}, track, WORLD_NONE},
                    sizeof(struct path_segment));
}

/* Returns the track that was busy last, not counting a call that never returned, and sets the end
 * of its trace. If such a call lasted longer, it becomes the path's last segment. If a trace ran
 * out of room, the path ends with it, because nothing tells who waited for that rank afterwards. */
static uint32_t find_end(struct path *path, const struct world *world, int64_t *end) {
    const struct world_member *truncated = world_first_truncated(world);
    uint32_t last = WORLD_NONE, longest = WORLD_NONE;
    int64_t latest = INT64_MIN, longest_end = INT64_MIN;
    array_each (member, &world->members) {
        const struct rank_index *index = &member->index;
        const struct index_track *track = index->tracks.items;
        if (!index_track_count(index) || (truncated && member != truncated))
            continue;
        array_each (other, &index->tracks)
            track = other->end > track->end ? other : track;
        bool stuck = index->tracks.count && index->streams.items[track->stream].unfinished;
        int64_t busy = world_time(world, member,
                                  stuck && track->end < index->traced_until ? track->end
                                                                            : index->traced_until);
        uint32_t number = member->first_track +
                          (index->tracks.count ? (uint32_t)(track - index->tracks.items) : 0);
        int64_t until = world_time(world, member, index->traced_until);
        if (busy > latest) {
            latest = busy;
            last = number;
            *end = until;
        }
        if (until > longest_end) {
            longest_end = until;
            longest = number;
        }
    }
    add_segment(path, longest, *end, longest_end);
    return last;
}

/* The walk has come back to the time `to` on `track`. Before `born` it must leave that track. */
struct walk {
    uint32_t track;
    int64_t to, born;
};

/* Returns 0 for a main thread, which the walk can follow to the start. */
static int64_t birth_of(const struct world *world, uint32_t track) {
    const struct world_member *member = &world->members.items[world->track_members.items[track]];
    return index_thread_of(&member->index, track - member->first_track)
               ? world_life(world, track).from
               : 0;
}

static void cross(struct path *path, const struct world *world, struct walk *walk, int64_t time,
                  uint32_t track) {
    add_segment(path, walk->track, time, walk->to);
    *walk = (struct walk){track, time, birth_of(world, track)};
}

/* The files do not say which thread made another, so the path takes it to be the main thread. */
static void leave_if_unborn(struct path *path, const struct world *world, struct walk *walk,
                            int64_t time) {
    if (time >= walk->born || walk->born <= 0)
        return;
    const struct world_member *member =
        &world->members.items[world->track_members.items[walk->track]];
    uint32_t main_track = index_track_of(&member->index, 0);
    if (main_track < index_track_count(&member->index))
        cross(path, world, walk, walk->born < walk->to ? walk->born : walk->to,
              member->first_track + main_track);
    walk->born = 0;
}

/* An edge may lie in a later block than its time suggests. Such an edge stays in `edges` until no
 * unread block can hold a later one. */
bool path_walk(struct path *path, const struct world *world, struct error *error) {
    struct walk walk = {0};
    walk.track = find_end(path, world, &walk.to);
    if (walk.track == WORLD_NONE)
        return true;
    walk.born = birth_of(world, walk.track);
    struct buffer edges = {0}, due = {0}, spare = {0};
    for (size_t block = path->latest.count; block-- && !path->edges.error;) {
        int64_t latest_unread = block ? path->latest.items[block - 1] : INT64_MIN;
        append_block(&path->edges, sizeof(struct path_edge), block, &edges);
        sort_edges(&due, take_due(&edges, latest_unread, &due), &spare);
        buffer_each (struct path_edge, edge, &due) {
            leave_if_unborn(path, world, &walk, edge->time);
            if (edge->track == walk.track && edge->time < walk.to && edge->time > 0)
                cross(path, world, &walk, edge->time, edge->cause);
        }
    }
    leave_if_unborn(path, world, &walk, 0);
    int64_t start = world_life(world, walk.track).from;
    add_segment(path, walk.track, start > 0 ? start : 0, walk.to);
    bool ok = spool_check(&path->edges, error) && spool_check(&path->segments, error);
    buffer_free(&edges);
    buffer_free(&due);
    buffer_free(&spare);
    spool_free(&path->edges);
    return ok;
}

size_t path_blocks(const struct path *path) {
    return (path->segments.size / sizeof(struct path_segment) + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
}

void path_read(struct path *path, size_t block, struct buffer *segments) {
    buffer_clear(segments);
    append_block(&path->segments, sizeof(struct path_segment), path_blocks(path) - 1 - block,
                 segments);
    struct path_segment *items = (struct path_segment *)segments->bytes;
    size_t count = segments->size / sizeof *items;
    for (size_t i = 0; i < count / 2; i++) {
        struct path_segment swapped = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = swapped;
    }
}

void path_free(struct path *path) {
    spool_free(&path->edges);
    array_free(&path->latest);
    spool_free(&path->segments);
    spool_free(&path->blame);
}
