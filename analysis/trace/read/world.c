#include "analysis/trace/read/world.h"

#include "common/order.h"
#include "format/trace_decoder.h"

#include <sys/param.h>

enum { CALLS_PER_THREAD = 1 << 16 };

/* Each load costs three system calls, so the readers of a small job load more at once. */
enum { LOAD_BYTES_MIN = 8 << 10, LOAD_BYTES_MAX = 32 << 10, LOAD_BYTES_SHARED = 8 << 20 };

/* Adds the members in a file's list of ranks to the last group. `seen` holds, for each member, the
 * number of groups when it was last added, so that a damaged list cannot name it twice. */
static void add_side(struct world *world, const uint8_t *at, const uint8_t *end, bool side,
                     size_t *seen) {
    struct world_group *group = &world->groups.items[world->groups.count - 1];
    int64_t ranks = (int64_t)world->by_rank.count, budget = 2 * ranks;
    for (struct format_members_run run; format_members_next(&at, end, &run);) {
        /* A descending run may start with ranks above the last member, which are skipped. */
        int64_t i =
            run.stride < 0 && run.first >= ranks ? (run.first - ranks) / -run.stride + 1 : 0;
        for (; i < run.count && budget > 0; i++, budget--) {
            int64_t rank = run.first + i * run.stride;
            if (rank >= ranks || (i && (rank < 0 || !run.stride)))
                break;
            uint32_t member = world_member_of(world, (int32_t)rank);
            if (member == WORLD_NONE || seen[member] == world->groups.count)
                continue;
            seen[member] = world->groups.count;
            array_push(&group->members, {member & INT32_MAX, side});
        }
    }
}

static int compare_members(const void *left, const void *right) {
    const struct group_member *a = left, *b = right;
    return ORDER(a->number, b->number);
}

/* Moves an index's communicators to the world. `groups` numbers each struct index_group, so that
 * communicators with equal members share one group. */
static void add_comms(struct world *world, struct rank_index *index, struct map *groups,
                      size_t *seen) {
    array_each (comm, &index->comms) {
        bool added;
        map_add(&world->comms, &comm->id, sizeof comm->id, &added);
        if (!added)
            continue;
        const struct index_group *stored = map_key(&index->groups, comm->group);
        size_t size = index->groups.entries.items[comm->group].size;
        array_push(&world->comm_groups, (uint32_t)map_add(groups, stored, size, &added));
        if (!added)
            continue;
        const uint8_t *remote = stored->lists + stored->local_size,
                      *end = (const uint8_t *)stored + size;
        struct world_group *group = array_extend(&world->groups, 1);
        group->inter = remote < end;
        add_side(world, stored->lists, remote, 0, seen);
        add_side(world, remote, end, 1, seen);
        array_sort(&group->members, compare_members);
    }
    array_free(&index->comms);
    map_free(&index->groups);
}

/* A clock's rate comes from its longest-lived process, which measured it best. Its time 0 is the
 * end of MPI_Init, which is about the same moment on all hosts and so is safer than their wall
 * clocks. */
static void add_clocks(struct world *world) {
    struct map ids = {0};
    ARRAY(const struct rank_index *) longest = {0};
    array_each (member, &world->members) {
        const struct rank_index *index = &member->index;
        bool added;
        member->clock = (uint32_t)map_add(&ids, index->clock_id, strlen(index->clock_id), &added);
        const struct rank_index **best = array_entry(&longest, member->clock);
        if (added || index->end - index->start > (*best)->end - (*best)->start)
            *best = index;
    }
    array_each (item, &longest) {
        const struct rank_index *index = *item;
        struct clock clock = {.origin = index->started_mpi, .scale = index->tick_seconds * 1e9};
        if (!(clock.scale > 1e-3 && clock.scale < 1e3))
            clock.scale = 1;
        clock.wall = (double)(int64_t)(index->realtime_ns - longest.items[0]->realtime_ns) -
                     (double)clock_time(&clock, index->start);
        array_push(&world->clocks, clock);
    }
    array_free(&longest);
    map_free(&ids);
}

static void set_load_bytes(struct world *world) {
    size_t streams = 0;
    array_each (member, &world->members)
        streams += member->index.streams.count;
    size_t bytes = LOAD_BYTES_SHARED / (streams ?: 1);
    bytes = MAX(LOAD_BYTES_MIN, MIN(bytes, LOAD_BYTES_MAX));
    array_each (member, &world->members) {
        member->index.load_bytes = (uint32_t)bytes;
        array_each (activities, &member->index.activities)
            activities->load_bytes = LOAD_BYTES_MIN;
    }
}

void world_finish(struct world *world) {
    for (uint32_t number = 0; number < world->members.count; number++) {
        struct world_member *member = &world->members.items[number];
        while (world->by_rank.count < (size_t)member->rank)
            array_push(&world->by_rank, WORLD_NONE);
        array_push(&world->by_rank, number);
        member->first_site = (uint32_t)world->sites.count;
        member->first_track = (uint32_t)world->track_members.count;
        array_each (track, &member->index.site_tracks)
            array_push(&world->sites, {number, member->first_track + *track});
        for (size_t i = 0; i < index_track_count(&member->index); i++)
            array_push(&world->track_members, number);
        world->calls += member->index.calls;
        array_each (activities, &member->index.activities)
            world->activities += activities->calls + member->index.unfinished.count;
    }
    struct map groups = {0};
    size_t *seen = memory_zeroed(world->members.count, sizeof *seen);
    array_each (member, &world->members)
        add_comms(world, &member->index, &groups, seen);
    free(seen);
    map_free(&groups);
    add_clocks(world);
    set_load_bytes(world);
    world->window = (struct time_span){0, CLOCK_TIME_MAX};
}

void world_pack(struct buffer *buffer, void *value) {
    struct world *world = value;
    buffer_value(buffer, *world);
    buffer_array(buffer, &world->members);
    array_each (member, &world->members)
        index_pack(buffer, &member->index);
    buffer_array(buffer, &world->by_rank);
    buffer_array(buffer, &world->sites);
    buffer_array(buffer, &world->track_members);
    buffer_array(buffer, &world->clocks);
    array_each (clock, &world->clocks)
        buffer_array(buffer, &clock->repairs);
    buffer_map(buffer, &world->comms);
    buffer_array(buffer, &world->comm_groups);
    buffer_array(buffer, &world->groups);
    array_each (group, &world->groups)
        buffer_array(buffer, &group->members);
}

const struct world_group *world_group_of(const struct world *world, uint64_t comm) {
    size_t found = map_find(&world->comms, &comm, sizeof comm);
    return found == MAP_MISSING ? NULL : &world->groups.items[world->comm_groups.items[found]];
}

size_t world_threads(const struct world *world) {
    size_t worth = world->calls / CALLS_PER_THREAD + 1;
    return worth < world->members.count ? worth : world->members.count;
}

uint32_t *world_partition(const struct world *world, size_t workers) {
    uint32_t *owners = memory_zeroed(world->members.count, sizeof *owners);
    uint64_t before = 0;
    for (size_t i = 0; i < world->members.count; i++) {
        uint64_t calls = world->members.items[i].index.calls;
        owners[i] = (uint32_t)((before + calls / 2) * workers / (world->calls + 1));
        before += calls;
    }
    return owners;
}

const struct world_member *world_first_truncated(const struct world *world) {
    const struct world_member *first = NULL;
    array_each (member, &world->members)
        if (member->index.truncated && member->index.traced_until &&
            (!first || world_time(world, member, member->index.traced_until) <
                           world_time(world, first, first->index.traced_until)))
            first = member;
    return first;
}

int64_t world_shared_until(const struct world *world) {
    const struct world_member *first = world_first_truncated(world);
    return first ? world_time(world, first, first->index.traced_until) : CLOCK_TIME_MAX;
}

struct stretch world_stretch_at(const struct world *world, const struct world_member *member,
                                const tick_span_array *spans, int64_t time) {
    if (time <= world->window.from)
        return (struct stretch){{INT64_MIN, world->window.from}, false};
    if (time > world->window.to)
        return (struct stretch){{world->window.to, INT64_MAX}, false};
    const struct tick_span *items = spans->items;
    size_t at = order_first_after(spans->count, i, world_time(world, member, items[i].to) < time);
    int64_t from = at < spans->count ? world_time(world, member, items[at].from) : INT64_MAX;
    struct time_span span = {from, from};
    if (from < time)
        span.to = world_time(world, member, items[at].to);
    else
        span.from = at ? world_time(world, member, items[at - 1].to) : INT64_MIN;
    return (struct stretch){time_overlap(span, world->window), from < time};
}

struct selected_parts world_selected_parts(const struct world *world,
                                           const struct world_member *member,
                                           struct time_span span) {
    const struct tick_span *spans = member->index.selected.items;
    size_t first = order_first_after(member->index.selected.count, i,
                                     world_time(world, member, spans[i].to) <= span.from);
    return (struct selected_parts){world, member, time_overlap(span, world->window), first};
}

bool world_next_part(struct selected_parts *parts, struct time_span *part) {
    const struct world_member *member = parts->member;
    while (parts->next < member->index.selected.count) {
        struct tick_span ticks = member->index.selected.items[parts->next++];
        *part = time_overlap(parts->span,
                             (struct time_span){world_time(parts->world, member, ticks.from),
                                                world_time(parts->world, member, ticks.to)});
        if (part->from >= parts->span.to)
            return false;
        if (part->from < part->to)
            return true;
    }
    return false;
}

int64_t world_selected_time(const struct world *world, const struct world_member *member,
                            struct time_span span) {
    struct selected_parts parts = world_selected_parts(world, member, span);
    int64_t time = 0;
    for (struct time_span part; world_next_part(&parts, &part);)
        time += part.to - part.from;
    return time;
}
