/* Makes the activities of a process's threads from their events in the trace. A thread records only
 * its own time. So a worker's waits at the start and the end of a region follow from the events of
 * the thread that opened it, and the last to reach a barrier from those of the whole team. */
#include "analysis/experiments/omp/omp.h"
#include "format/trace.h"

/* The kinds of activity are those of enum format_omp_kind, and one more. */
enum { CLOSING = FORMAT_OMP_REGION, WORK = FORMAT_OMP_BODY, STARTING = FORMAT_OMP_KINDS };

static const struct activity_kind kinds[] = {
    [STARTING] = {"OpenMP team start", SITE_WAIT},
    [WORK] = {"OpenMP region", SITE_REGION},
    [CLOSING] = {"OpenMP closing barrier", SITE_BARRIER},
    [FORMAT_OMP_BARRIER] = {"OpenMP barrier", SITE_BARRIER},
    [FORMAT_OMP_TASKWAIT] = {"OpenMP taskwait", SITE_WAIT},
    [FORMAT_OMP_CRITICAL] = {"OpenMP critical", SITE_WAIT},
    [FORMAT_OMP_LOCK] = {"OpenMP lock", SITE_WAIT},
    [FORMAT_OMP_ORDERED] = {"OpenMP ordered", SITE_WAIT},
};

/* In a team's id: a worker's state does not tell the level at which its region was opened. */
enum { UNKNOWN_LEVEL = 0xff };

struct arrival {
    uint32_t track;
    uint64_t ticks;
};

/* The latest region that one thread opened at one level. */
struct team {
    uint64_t serial; /* numbers the process's regions from 1; 0 once the region has ended */
    struct arrival opener;
    struct arrival last_done;    /* the latest to leave the body */
    struct arrival last_waiting; /* the latest to reach an inner barrier */
    struct arrival awaited;      /* the last to reach the latest barrier that any thread has left */
    uint64_t first_left;         /* when the first thread left that barrier */
    struct arrival absent;       /* when the process ends: a thread that is not at a barrier */
    ARRAY(uint32_t) workers;
};

struct thread {
    uint64_t serial;                     /* of the region in which it last was a worker */
    uint64_t reached;                    /* the end of its latest activity */
    struct activity_name region, joined; /* the innermost that it is in; that of `serial` */
    struct activity_event unfinished;    /* the innermost such event, if it has any */
};

struct following {
    const struct activity_sink *sink;
    struct thread *threads;
    size_t thread_count;
    struct map ids;
    ARRAY(struct team) teams;
    uint64_t serials;
};

static size_t list_unfinished(const struct format_chunk *chunk, const void *payload, size_t size,
                              struct activity_event *events) {
    struct format_omp_thread state;
    if (chunk->type != FORMAT_STATE_OMP_THREAD || size < sizeof state)
        return 0;
    memcpy(&state, payload, sizeof state);
    size_t count = 0;
    uint32_t depth = state.depth < FORMAT_OMP_LEVELS ? state.depth : FORMAT_OMP_LEVELS;
    uint64_t team = 0;
    for (uint32_t i = 0; i <= 2 * depth; i++) {
        const struct format_omp_stretch *stretch = i == 2 * depth ? &state.wait
                                                   : i % 2        ? &state.levels[i / 2].body
                                                                  : &state.levels[i / 2].region;
        const struct format_omp_key *key = &stretch->keys.parts;
        if (!format_omp_is_open(stretch) || key->kind >= FORMAT_OMP_KINDS)
            continue;
        if (key->kind == FORMAT_OMP_BODY && key->other != chunk->stream)
            team = format_omp_team_id(key->other, UNKNOWN_LEVEL);
        else if (i < 2 * depth)
            team = format_omp_team_id(chunk->stream, i / 2);
        events[count++] = (struct activity_event){
            chunk->stream,      state.thread,  format_omp_event_stack(key), key->kind,
            .unfinished = true, .group = team, .start = stretch->start};
    }
    return count;
}

static void *open_process(const struct activity_sink *sink, size_t tracks) {
    struct following *following = memory_zeroed(1, sizeof *following);
    following->sink = sink;
    following->thread_count = tracks;
    following->threads = memory_zeroed(tracks, sizeof *following->threads);
    return following;
}

/* If the level is unknown, it is that of the team which the thread is in, or else the innermost. */
static struct team *team_of(struct following *following, const struct activity_event *event) {
    uint64_t id = event->group, first = id - UNKNOWN_LEVEL;
    for (uint64_t at = first;
         (uint8_t)event->group == UNKNOWN_LEVEL && at < first + FORMAT_OMP_LEVELS; at++) {
        uint64_t serial = INDEXED_ENTRY(&following->ids, &following->teams, at)->serial;
        id = serial ? at : id;
        if (serial && serial == following->threads[event->track].serial)
            break;
    }
    return INDEXED_ENTRY(&following->ids, &following->teams, id);
}

/* Adds a wait at the start or the end of a region, from the track's latest activity on. */
static void add_wait(struct following *following, uint32_t track, uint32_t kind, uint64_t until) {
    struct thread *thread = &following->threads[track];
    const struct activity_name *region = &thread->joined;
    if (until <= thread->reached)
        return;
    following->sink->add(following->sink->context, track, thread->reached, until,
                         (struct activity_name){region->stream, region->stack, kind}, region);
    thread->reached = until;
}

static void release(struct following *following, uint32_t track, struct arrival cause) {
    if (cause.track != track)
        following->sink->release(following->sink->context, track, cause.track, cause.ticks);
}

/* A worker that is in the team already comes back from the closing barrier, to run a task. */
static void join(struct following *following, struct team *team,
                 const struct activity_event *event) {
    struct thread *thread = &following->threads[event->track];
    following->sink->is_worker(following->sink->context, event->track);
    if (!team->serial)
        return;
    if (thread->serial == team->serial)
        return add_wait(following, event->track, CLOSING, event->start);
    thread->serial = team->serial;
    thread->joined = thread->region;
    thread->reached = team->opener.ticks > thread->reached ? team->opener.ticks : thread->reached;
    array_push(&team->workers, event->track);
    add_wait(following, event->track, STARTING, event->start);
    release(following, event->track, team->opener);
}

static void close_team(struct following *following, struct team *team, uint64_t ticks) {
    array_each (track, &team->workers)
        if (following->threads[*track].serial == team->serial)
            add_wait(following, *track, CLOSING, ticks);
    team->serial = team->workers.count = 0;
}

static void start_event(void *state, const struct activity_event *event) {
    struct following *following = state;
    struct thread *thread = &following->threads[event->track];
    uint32_t kind = event->call & FORMAT_OMP_EVENT_KIND;
    if (kind >= FORMAT_OMP_KINDS || !kinds[kind].name)
        return;
    struct team *team = team_of(following, event);
    struct arrival now = {event->track, event->start};
    if (kind <= FORMAT_OMP_BODY)
        thread->region = (struct activity_name){event->stream, event->stack, WORK};
    if (kind == FORMAT_OMP_REGION &&
        (event->unfinished ? !team->serial : event->call & FORMAT_OMP_EVENT_FIRST)) {
        team->serial = ++following->serials;
        team->opener = team->last_done = team->last_waiting = now;
        team->first_left = team->workers.count = 0;
        kind = STARTING;
    } else if (kind == FORMAT_OMP_BODY && format_omp_team_opener(event->group) != event->stream) {
        join(following, team, event);
    } else if (kind == FORMAT_OMP_BARRIER) {
        team->last_waiting = now;
    }
    following->sink->add(following->sink->context, event->track, event->start, event->end,
                         (struct activity_name){event->stream, event->stack, kind},
                         event->group && thread->region.kind == WORK ? &thread->region : NULL);
    thread->reached = event->end;
    if (event->unfinished)
        thread->unfinished = *event;
}

/* Some threads may reach the next barrier before a slow one has left this one. So the last arrival
 * is noted when the first thread leaves. */
static void end_event(void *state, const struct activity_event *event) {
    struct following *following = state;
    uint32_t kind = event->call & FORMAT_OMP_EVENT_KIND;
    if (!(event->call & FORMAT_OMP_EVENT_LAST) || kind > FORMAT_OMP_BARRIER)
        return;
    struct team *team = team_of(following, event);
    if (kind == FORMAT_OMP_BODY) {
        team->last_done = (struct arrival){event->track, event->end};
    } else if (kind == FORMAT_OMP_REGION) {
        if (team->serial && team->last_done.ticks > event->start)
            release(following, event->track, team->last_done);
        close_team(following, team, event->end);
    } else if (kind == FORMAT_OMP_BARRIER) {
        if (event->start >= team->first_left) {
            team->first_left = event->end;
            team->awaited = team->last_waiting;
        }
        if (team->awaited.ticks > event->start)
            release(following, event->track, team->awaited);
    }
}

/* A thread that was at a barrier when its process was killed waited for one that was not. */
static void release_unfinished(struct following *following, uint64_t ticks) {
    for (int at_barrier = 0; at_barrier <= 1; at_barrier++)
        for (uint32_t track = 0; track < following->thread_count; track++) {
            const struct activity_event *event = &following->threads[track].unfinished;
            if (!event->group || (kinds[event->call].role == SITE_BARRIER) != at_barrier)
                continue;
            struct team *team = team_of(following, event);
            if (!at_barrier)
                team->absent = (struct arrival){track, ticks - (1 << FORMAT_TRACE_SHIFT)};
            else if (team->absent.ticks)
                release(following, track, team->absent);
        }
}

static void close_process(void *state, uint64_t ticks) {
    struct following *following = state;
    release_unfinished(following, ticks);
    array_each (team, &following->teams) {
        close_team(following, team, ticks);
        array_free(&team->workers);
    }
    array_free(&following->teams);
    map_free(&following->ids);
    free(following->threads);
    free(following);
}

static const struct place *locate(struct stacks *stacks, uint32_t node, uint32_t kind) {
    if (kind == STARTING || kind <= WORK)
        node = omp_locate_region(stacks, node, &(struct omp_region_row){0});
    return stacks->nodes.items[node].place;
}

const struct activity_spec omp_activities = {
    .chunk_type = FORMAT_TRACE_OF_OMP,
    .kinds = kinds,
    .unfinished = list_unfinished,
    .open = open_process,
    .start = start_event,
    .end = end_event,
    .close = close_process,
    .locate = locate,
};
