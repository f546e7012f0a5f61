#include "analysis/trace/predict/schedule.h"

#include "analysis/trace/predict/balance.h"
#include "common/order.h"

/* A request that stays open holds up the steps that follow its partner. Once more steps than these
 * are left over from a round, the next round goes on without the links that are missing. */
enum { BACKLOG_STEPS = 1 << 18, BACKLOG_STEPS_PER_TRACK = 64 };

#define INLINE static inline __attribute__((always_inline))

/* A round's steps do not fit in the cache, so a track's later steps are prefetched. */
enum { AHEAD_BYTES = 320, TARGET_AHEAD_BYTES = 1280 };

/* A track may keep this much more memory than it needs. */
enum { SPARE_BYTES = 1 << 16 };

enum {
    STEP_STARTED = STEP_LEADER_FLAGS, /* each lane's `time` is now the start in that lane */
    STEP_ENDED = 2 * STEP_LEADER_FLAGS,
    STEP_UNKNOWN = 4 * STEP_LEADER_FLAGS, /* it lacks a link */
    STEP_OPEN = 8 * STEP_LEADER_FLAGS,    /* in this round: it may get more links */
    STEP_WANTED = 16 * STEP_LEADER_FLAGS, /* in this round: a link leads from it, or may come to */
};

struct track {
    struct buffer steps; /* in order: ended ones that are wanted, then all from `next` on */
    size_t next;         /* the offset of the first step that has not ended */
    uint32_t last;       /* the number of the last step */
    enum { TRACK_IDLE, TRACK_ADVANCING, TRACK_STUCK } state;
    int64_t ready;   /* for the step under way: the latest start of itself and its sources so far */
    int64_t unknown; /* the time in steps that lack a link */

    struct track_lane {
        int64_t shift; /* by how much the track is later than it was measured */
        int64_t saved; /* of its selected time */
        int64_t ready;
        bool network;
    } * lanes;
};

struct source {
    struct step *step;
    uint32_t track;
};

struct group {
    const struct link *link; /* its LINK_GROUP */
    size_t first, next,
        end;       /* its range of schedule.sources; those before `next` are in `latest` */
    size_t latest; /* its place in schedule.latest */
    bool kept;     /* for the next round */
};

/* A link into a step. It leads from `source`, or from a group if that has no step. */
struct edge {
    struct step *step;
    uint32_t from;      /* a track, or a group */
    uint32_t next : 31; /* the step's next edge, or 0 */
    uint32_t progress : 1;
};

struct goal {
    struct track *track;
    const struct step *step; /* the one that must start, or NULL to go as far as possible */
};

struct schedule {
    const struct world *world;
    const struct plan *plan;
    size_t lanes, step_size;
    struct track *tracks;
    uint32_t *mains;    /* by member: the track that has its first step, plus 1 */
    struct goal *goals; /* room for one of each track */
    struct balance balance;
    bool overfull;       /* the last round left too many steps */
    int64_t overdue;     /* the steps before this time do not wait for more links */
    struct buffer links; /* those whose target has not ended, as they came */

    /* These are made anew in each round. */
    ARRAY(struct edge) edges; /* item 0 is unused */
    ARRAY(struct group) groups;
    ARRAY(struct source) sources;
    ARRAY(int64_t) latest; /* for each group, its latest start in each lane, and then as measured */
};

struct schedule *schedule_new(const struct world *world, const struct plan *plan) {
    size_t lanes = plan->lanes.count, tracks = world->track_members.count;
    struct schedule *schedule = memory_zeroed(1, sizeof *schedule);
    *schedule = (struct schedule){world,
                                  plan,
                                  lanes,
                                  plan_step_size(plan),
                                  memory_zeroed(tracks, sizeof(struct track)),
                                  memory_zeroed(world->members.count, sizeof(uint32_t)),
                                  .overdue = INT64_MIN,
                                  .goals = memory_zeroed(tracks, sizeof(struct goal))};
    for (struct track *track = schedule->tracks; track < schedule->tracks + tracks; track++) {
        track->lanes = memory_zeroed(lanes, sizeof *track->lanes);
        for (size_t i = 0; i < lanes; i++)
            track->lanes[i].network = plan->lanes.items[i].network;
    }
    balance_open(&schedule->balance, lanes, world->members.count);
    return schedule;
}

const struct plan *schedule_plan(const struct schedule *schedule) {
    return schedule->plan;
}

static inline struct step *step_at(const struct buffer *steps, size_t offset) {
    return (struct step *)(steps->bytes + offset);
}

void schedule_add(struct schedule *schedule, struct step_buffers records) {
    size_t size = schedule->step_size;
    for (size_t from = 0, to = 0; from < records.steps->size; from = to) {
        uint32_t number = step_at(records.steps, from)->track;
        for (; to < records.steps->size && step_at(records.steps, to)->track == number; to += size)
            step_at(records.steps, to)->edges = 0;
        struct track *track = &schedule->tracks[number];
        buffer_bytes(&track->steps, records.steps->bytes + from, to - from);
        track->last = step_at(records.steps, to - size)->number;
        uint32_t *main = &schedule->mains[schedule->world->track_members.items[number]];
        *main = *main ?: number + 1;
    }
    buffer_bytes(&schedule->links, records.links->bytes, records.links->size);
    balance_add(&schedule->balance, records.portions);
}

__attribute__((noinline)) static struct step *search(const struct track *track, uint32_t number,
                                                     size_t size) {
    const struct buffer *steps = &track->steps;
    size_t at =
        size * order_first_after(steps->size / size, i, step_at(steps, i * size)->number < number);
    return at < steps->size && step_at(steps, at)->number == number ? step_at(steps, at) : NULL;
}

/* Returns NULL if the step has ended and was dropped. */
INLINE struct step *find(const struct schedule *schedule, struct step_name name) {
    const struct track *track = &schedule->tracks[name.track];
    size_t back = ((size_t)(track->last - name.number) + 1) * schedule->step_size;
    if (back <= track->steps.size - track->next)
        return step_at(&track->steps, track->steps.size - back);
    return search(track, name.number, schedule->step_size);
}

INLINE struct step *find_target(const struct schedule *schedule, struct step_name name) {
    struct step *step = find(schedule, name);
    if (step)
        __builtin_prefetch((char *)step + TARGET_AHEAD_BYTES, 1);
    return step && !(step->flags & (STEP_ENDED | STEP_FIXED)) ? step : NULL;
}

INLINE void add_edge(struct schedule *schedule, struct step *to, struct edge edge) {
    edge.next = to->edges & INT32_MAX;
    *array_append(&schedule->edges) = edge;
    to->edges = (uint32_t)schedule->edges.count - 1;
}

static void add_group(struct schedule *schedule, const struct link *link) {
    size_t first = schedule->sources.count, latest = schedule->latest.count;
    array_push(&schedule->groups, {link, first, first, first, .latest = latest});
    for (size_t i = 0; i <= schedule->lanes; i++)
        *array_append(&schedule->latest) = INT64_MIN;
}

static inline void attach(struct schedule *schedule, const struct link *link) {
    struct step *from = link->from.number ? find(schedule, link->from) : NULL;
    struct step *to = link->to.number ? find_target(schedule, link->to) : NULL;
    switch (link->kind) {
    case LINK_NEEDS:
        if (from && to)
            add_edge(schedule, to, (struct edge){from, link->from.track, .progress = false});
        break;
    case LINK_PROGRESS:
        if (from && to && from->start <= to->end)
            add_edge(schedule, to, (struct edge){from, link->from.track, .progress = true});
        break;
    case LINK_GROUP:
        add_group(schedule, link);
        break;
    case LINK_SOURCE:
        if (from) {
            *array_append(&schedule->sources) = (struct source){from, link->from.track};
            schedule->groups.items[schedule->groups.count - 1].end++;
        }
        break;
    case LINK_TARGET:
        if (to)
            add_edge(schedule, to, (struct edge){.from = (uint32_t)schedule->groups.count - 1});
        break;
    default:
        if (from)
            from->flags |= STEP_WANTED;
        if (to)
            to->flags |= link->kind == LINK_OPEN ? STEP_OPEN : STEP_UNKNOWN;
    }
}

/* A damaged file or an extreme change must not overflow a sum. */
static inline int64_t bounded(int64_t time) {
    return time > CLOCK_TIME_MAX ? CLOCK_TIME_MAX : time < -CLOCK_TIME_MAX ? -CLOCK_TIME_MAX : time;
}

static inline uint32_t member_of(const struct schedule *schedule, const struct track *track) {
    return schedule->world->track_members.items[track - schedule->tracks];
}

/* The functions from here to advance() take the number of lanes, so that the compiler can make a
 * faster copy of them for the ideal network alone, which every replay predicts. */
INLINE bool start_step(struct schedule *schedule, struct track *track, struct step *step,
                       size_t lanes) {
    const int64_t *portion = NULL;
    if (lanes > 1 && step->portion &&
        !(portion = balance_work(&schedule->balance, member_of(schedule, track), step->portion)))
        return false;
    for (size_t i = 0; i < lanes; i++) {
        struct track_lane *lane = &track->lanes[i];
        int64_t added = step->lanes[i].time;
        if (portion)
            added += clock_bounded(step->lanes[lanes + i].share * (double)portion[i] + 0.5);
        if (added) {
            lane->shift = bounded(lane->shift + added);
            lane->saved = bounded(lane->saved - added);
        }
        lane->ready = step->lanes[i].time = step->start + lane->shift;
    }
    track->ready = step->start;
    step->flags |= STEP_STARTED;
    return true;
}

INLINE void raise_to(int64_t *latest, int64_t time) {
    *latest = time > *latest ? time : *latest;
}

/* Whether a step must wait for a source to start. Only a damaged trace has a cycle of links, which
 * leads back to a track that is advancing. That link is ignored. */
INLINE bool holds_up(const struct schedule *schedule, struct source source) {
    return !(source.step->flags & STEP_STARTED) &&
           schedule->tracks[source.track].state != TRACK_ADVANCING;
}

/* Returns a source of the group that has yet to start, if there is one. */
INLINE struct source take_group(struct schedule *schedule, struct track *track, struct group *group,
                                size_t lanes) {
    int64_t *latest = &schedule->latest.items[group->latest];
    for (; group->next < group->end; group->next++) {
        struct source source = schedule->sources.items[group->next];
        if (holds_up(schedule, source))
            return source;
        if (!(source.step->flags & STEP_STARTED))
            continue;
        raise_to(&latest[lanes], source.step->start);
        for (size_t i = 0; i < lanes; i++)
            raise_to(&latest[i], source.step->lanes[i].time);
    }
    raise_to(&track->ready, latest[lanes]);
    for (size_t i = 0; i < lanes; i++)
        raise_to(&track->lanes[i].ready, latest[i]);
    return (struct source){0};
}

/* Uses up a step's edges, until one has a source that has yet to start. Returns that source. */
INLINE struct source take_edges(struct schedule *schedule, struct track *track, struct step *step,
                                size_t lanes) {
    for (const struct edge *edge; step->edges; step->edges = edge->next) {
        edge = &schedule->edges.items[step->edges];
        struct source source = {edge->step, edge->from};
        if (!source.step) {
            source = take_group(schedule, track, &schedule->groups.items[edge->from], lanes);
            if (source.step)
                return source;
        } else if (source.step->flags & STEP_STARTED) {
            bool needless = edge->progress && step->flags & STEP_SELECTED;
            raise_to(&track->ready, source.step->start);
            for (size_t i = 0; i < lanes; i++)
                if (!(needless && track->lanes[i].network))
                    raise_to(&track->lanes[i].ready, source.step->lanes[i].time);
        } else if (holds_up(schedule, source)) {
            return source;
        }
    }
    return (struct source){0};
}

static int64_t selected_time(const struct schedule *schedule, const struct track *track,
                             struct time_span span) {
    const struct world *world = schedule->world;
    return world_selected_time(world, &world->members.items[member_of(schedule, track)], span);
}

/* Only selected time is changed. So whatever a call gains comes from its selected part, if it has
 * one. */
INLINE void end_step(struct schedule *schedule, struct track *track, struct step *step,
                     size_t lanes) {
    int64_t came = track->ready < step->end ? track->ready : step->end;
    int64_t transfer = step->end - came, selected = step->end - step->start;
    uint32_t flags = step->flags;
    if (!(flags & STEP_SELECTED)) {
        bool partly = flags & STEP_PARTLY_SELECTED;
        transfer = partly ? selected_time(schedule, track, (struct time_span){came, step->end}) : 0;
        selected =
            partly ? selected_time(schedule, track, (struct time_span){step->start, step->end}) : 0;
    }
    if (flags & (STEP_UNKNOWN | STEP_OPEN | STEP_FIXED | STEP_NO_NETWORK)) {
        time_add(&track->unknown, flags & (STEP_UNKNOWN | STEP_OPEN) ? transfer : 0);
        transfer = 0;
    }
    for (size_t i = 0; i < lanes; i++) {
        struct track_lane *lane = &track->lanes[i];
        int64_t shift = lane->ready - came - (lane->network ? transfer : 0);
        int64_t gain = lane->shift - shift;
        if (selected)
            lane->saved = bounded(lane->saved + (gain < selected ? gain : selected));
        lane->shift = flags & STEP_ALIGNS ? 0 : bounded(shift);
    }
    step->flags = flags | STEP_ENDED;
}

/* Advances a track towards a goal. Returns the source that it needs next, if that stops it. */
INLINE struct source pursue(struct schedule *schedule, struct goal goal, size_t lanes) {
    struct track *track = goal.track;
    for (; track->next < track->steps.size; track->next += schedule->step_size) {
        struct step *step = step_at(&track->steps, track->next);
        __builtin_prefetch((char *)step + AHEAD_BYTES, 1);
        if (!(step->flags & STEP_STARTED) && !start_step(schedule, track, step, lanes))
            break;
        if (step == goal.step) {
            track->state = TRACK_IDLE;
            return (struct source){0};
        }
        if (step->flags & STEP_OPEN && step->end >= schedule->overdue)
            break;
        struct source needed = take_edges(schedule, track, step, lanes);
        if (needed.step && schedule->tracks[needed.track].state == TRACK_STUCK)
            break;
        if (needed.step)
            return needed;
        end_step(schedule, track, step, lanes);
    }
    track->state = TRACK_STUCK;
    return (struct source){0};
}

/* A chain of links can run through every track, so this search keeps its own stack. A track is on
 * it at most once. */
INLINE void advance(struct schedule *schedule, struct track *track, size_t lanes) {
    struct goal *goal = schedule->goals;
    track->state = TRACK_ADVANCING;
    for (*goal = (struct goal){track, NULL};;) {
        struct source needed = pursue(schedule, *goal, lanes);
        if (needed.step) {
            *++goal = (struct goal){&schedule->tracks[needed.track], needed.step};
            goal->track->state = TRACK_ADVANCING;
        } else if (goal > schedule->goals) {
            goal--;
        } else {
            return;
        }
    }
}

/* Adds the links into a step that has not ended to `kept`, and marks their sources. */
static void keep_edges(struct schedule *schedule, const struct step *step, uint32_t track,
                       struct buffer *kept) {
    for (uint32_t at = step->edges; at; at = schedule->edges.items[at].next) {
        const struct edge *edge = &schedule->edges.items[at];
        if (edge->step) {
            edge->step->flags |= STEP_WANTED;
            buffer_push(kept, struct link,
                        (struct link){edge->progress ? (uint32_t)LINK_PROGRESS : LINK_NEEDS,
                                      {edge->from, edge->step->number},
                                      {track, step->number}});
            continue;
        }
        struct group *group = &schedule->groups.items[edge->from];
        if (group->kept)
            continue;
        group->kept = true;
        for (size_t i = group->first; i < group->end; i++)
            schedule->sources.items[i].step->flags |= STEP_WANTED;
        const struct link *link = group->link;
        do
            buffer_push(kept, struct link, *link++);
        while ((const char *)link < schedule->links.bytes + schedule->links.size &&
               link->kind > LINK_GROUP);
    }
}

/* Drops the steps that have ended, except for the wanted ones and the last, which a new thread may
 * follow. A track that had a burst of calls gives its memory back. */
static void drop_steps(struct track *track, size_t size) {
    struct buffer *steps = &track->steps;
    size_t kept = 0, next = 0;
    for (size_t at = 0; at < steps->size; at += size) {
        struct step *step = step_at(steps, at);
        if ((step->flags & (STEP_ENDED | STEP_WANTED)) == STEP_ENDED && at + size < steps->size)
            continue;
        step->flags &= ~(uint32_t)(STEP_OPEN | STEP_WANTED);
        step->edges = 0;
        memmove(steps->bytes + kept, step, size);
        kept += size;
        next = at < track->next ? kept : next;
    }
    if (steps->capacity > SPARE_BYTES + 8 * steps->size)
        steps->bytes = memory_resize(steps->bytes, steps->capacity = steps->size, 1);
    steps->size = kept;
    track->next = next;
}

/* Keeps what the next round needs. Returns the number of steps that have not ended. */
static size_t carry_over(struct schedule *schedule) {
    size_t tracks = schedule->world->track_members.count, backlog = 0;
    struct buffer kept = {0};
    for (uint32_t i = 0; i < tracks; i++) {
        const struct track *track = &schedule->tracks[i];
        for (size_t at = track->next; at < track->steps.size;
             at += schedule->step_size, backlog++) {
            const struct step *step = step_at(&track->steps, at);
            balance_keep(&schedule->balance, member_of(schedule, track), step->portion);
            keep_edges(schedule, step, i, &kept);
        }
    }
    for (size_t i = 0; i < tracks; i++) {
        drop_steps(&schedule->tracks[i], schedule->step_size);
        schedule->tracks[i].state = TRACK_IDLE;
    }
    buffer_clear(&schedule->links);
    buffer_bytes(&schedule->links, kept.bytes, kept.size);
    buffer_free(&kept);
    balance_forget(&schedule->balance);
    return backlog;
}

void schedule_advance(struct schedule *schedule, int64_t floor) {
    size_t tracks = schedule->world->track_members.count;
    schedule->edges.count = schedule->groups.count = schedule->sources.count =
        schedule->latest.count = 0;
    array_extend(&schedule->edges, 1);
    buffer_each (struct link, link, &schedule->links)
        attach(schedule, link);
    balance_update(&schedule->balance, schedule->overfull);
    for (size_t i = 0; i < tracks; i++)
        if (schedule->lanes == 1)
            advance(schedule, &schedule->tracks[i], 1);
        else
            advance(schedule, &schedule->tracks[i], schedule->lanes);
    schedule->overfull = carry_over(schedule) > BACKLOG_STEPS + BACKLOG_STEPS_PER_TRACK * tracks;
    if (schedule->overfull)
        schedule->overdue = floor;
}

int64_t schedule_saved(const struct schedule *schedule, uint32_t member, size_t lane) {
    uint32_t main = schedule->mains[member];
    return main ? schedule->tracks[main - 1].lanes[lane].saved : 0;
}

int64_t schedule_unknown(const struct schedule *schedule) {
    int64_t most = 0;
    for (size_t i = 0; i < schedule->world->track_members.count; i++)
        most = schedule->tracks[i].unknown > most ? schedule->tracks[i].unknown : most;
    return most;
}

void schedule_free(struct schedule *schedule) {
    if (!schedule)
        return;
    for (size_t i = 0; i < schedule->world->track_members.count; i++) {
        buffer_free(&schedule->tracks[i].steps);
        free(schedule->tracks[i].lanes);
    }
    balance_free(&schedule->balance);
    buffer_free(&schedule->links);
    array_free(&schedule->edges);
    array_free(&schedule->groups);
    array_free(&schedule->sources);
    array_free(&schedule->latest);
    free(schedule->tracks);
    free(schedule->mains);
    free(schedule->goals);
    free(schedule);
}
