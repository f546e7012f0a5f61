#include "analysis/trace/predict/schedule.h"

#include "analysis/trace/predict/balance.h"
#include "common/order.h"

#include <sys/param.h>

/* A request that stays open holds up the steps that follow its partner. Once more steps than these
 * are left over from a round, the next round goes on without the links that are missing. */
enum { BACKLOG_STEPS = 1 << 18, BACKLOG_STEPS_PER_TRACK = 64 };

#define INLINE static inline __attribute__((always_inline))

/* A round's steps and links do not fit in the cache, so those that come soon are prefetched. */
enum { AHEAD_BYTES = 320, AHEAD_LINKS = 16 };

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
    size_t fresh;        /* what `next` was when the round began */
    size_t first_wanted; /* in this round: the offset of the first wanted step, or SIZE_MAX */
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
    struct track *track;
};

/* Its parts are a range of the schedule's links. Those before `next` are in `latest`. */
struct group {
    size_t first, next, end;
    size_t latest; /* its place in schedule.latest */
    bool kept;     /* for the next round */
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
    struct track_lane *track_lanes; /* those of all tracks */
    uint32_t *mains;                /* by member: the track that has its first step, plus 1 */
    struct goal *goals;             /* room for one of each track */
    struct balance balance;
    bool overfull;       /* the last round left too many steps */
    int64_t overdue;     /* the steps before this time do not wait for more links */
    struct buffer links; /* those whose target has not ended, as they came */

    /* These are made anew in each round. */
    ARRAY(struct group) groups;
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
                                  memory_zeroed(tracks, lanes * sizeof(struct track_lane)),
                                  memory_zeroed(world->members.count, sizeof(uint32_t)),
                                  .overdue = INT64_MIN,
                                  .goals = memory_zeroed(tracks, sizeof(struct goal))};
    for (struct track *track = schedule->tracks; track < schedule->tracks + tracks; track++) {
        track->lanes = schedule->track_lanes + (size_t)(track - schedule->tracks) * lanes;
        track->first_wanted = SIZE_MAX;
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
            step_at(records.steps, to)->links = 0;
        struct track *track = &schedule->tracks[number];
        buffer_bytes(&track->steps, records.steps->bytes + from, to - from);
        track->last = step_at(records.steps, to - size)->number;
        uint32_t *main = &schedule->mains[schedule->world->track_members.items[number]];
        *main = *main ?: number + 1;
    }
    /* The order of the links does not matter, so the fewer are copied. */
    if (records.links->size > schedule->links.size) {
        struct buffer fewer = schedule->links;
        schedule->links = *records.links;
        *records.links = fewer;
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

/* The result has no step if that is absent, or has ended and was dropped. */
INLINE struct source find(const struct schedule *schedule, struct step_name name) {
    struct track *track = &schedule->tracks[name.track];
    size_t back = ((size_t)(track->last - name.number) + 1) * schedule->step_size;
    if (back <= track->steps.size - track->fresh)
        return (struct source){step_at(&track->steps, track->steps.size - back), track};
    return (struct source){name.number ? search(track, name.number, schedule->step_size) : NULL,
                           track};
}

INLINE void prefetch_step(const struct schedule *schedule, struct step_name name) {
    const struct track *track = &schedule->tracks[name.track];
    size_t back = (size_t)(track->last - name.number) * schedule->step_size;
    if (back < track->steps.size)
        __builtin_prefetch(
            &step_at(&track->steps, track->steps.size - back - schedule->step_size)->flags, 1);
}

INLINE struct step *find_target(const struct schedule *schedule, struct step_name name) {
    struct step *step = find(schedule, name).step;
    return step && !(step->flags & (STEP_ENDED | STEP_FIXED)) ? step : NULL;
}

static inline struct link *links_of(const struct schedule *schedule) {
    return (struct link *)schedule->links.bytes;
}

/* Keeps a link's source for the next round. */
static void want(const struct schedule *schedule, const struct link *link) {
    struct source source = find(schedule, link->from);
    if (!source.step)
        return;
    size_t offset = (size_t)((char *)source.step - source.track->steps.bytes);
    source.step->flags |= STEP_WANTED;
    source.track->first_wanted = MIN(source.track->first_wanted, offset);
}

static void add_group(struct schedule *schedule, size_t first) {
    array_push(&schedule->groups, {first, first, first, .latest = schedule->latest.count});
    for (size_t i = 0; i <= schedule->lanes; i++)
        *array_append(&schedule->latest) = INT64_MIN;
}

/* Makes the groups, and gives each step the list of the links into it. */
static void attach_links(struct schedule *schedule) {
    struct link *links = links_of(schedule);
    size_t count = schedule->links.size / sizeof *links;
    schedule->groups.count = schedule->latest.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct link *link = &links[i];
        if (i + AHEAD_LINKS < count)
            prefetch_step(schedule, link[AHEAD_LINKS].to);
        struct step *to = find_target(schedule, link->to);
        if (link->kind == LINK_PART) {
            link->group = (uint32_t)schedule->groups.count - 1;
            schedule->groups.items[link->group].end = i + 1;
        } else if (link->kind == LINK_GROUP) {
            add_group(schedule, i + 1);
        } else if (link->kind == LINK_UNKNOWN || link->kind == LINK_OPEN) {
            want(schedule, link);
            if (to)
                to->flags |= link->kind == LINK_OPEN ? STEP_OPEN : STEP_UNKNOWN;
            continue;
        }
        if (to) {
            link->next = to->links;
            to->links = (uint32_t)i + 1;
        }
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
INLINE bool holds_up(struct source source) {
    return source.track->state != TRACK_ADVANCING;
}

/* Returns a source of the group that has yet to start, if there is one. */
INLINE struct source take_group(struct schedule *schedule, struct track *track, struct group *group,
                                size_t lanes) {
    int64_t *latest = &schedule->latest.items[group->latest];
    for (; group->next < group->end; group->next++) {
        const struct link *part = &links_of(schedule)[group->next];
        struct source source = find(schedule, part->from);
        if (source.step && source.step->flags & STEP_STARTED) {
            raise_to(&latest[lanes], source.step->start);
            for (size_t i = 0; i < lanes; i++)
                raise_to(&latest[i], source.step->lanes[i].time);
        } else if (source.step && holds_up(source)) {
            if (group->next + AHEAD_LINKS < group->end)
                prefetch_step(schedule, part[AHEAD_LINKS].from);
            return source;
        }
    }
    raise_to(&track->ready, latest[lanes]);
    for (size_t i = 0; i < lanes; i++)
        raise_to(&track->lanes[i].ready, latest[i]);
    return (struct source){0};
}

/* Returns the link's source if that has yet to start. */
INLINE struct source take_link(struct schedule *schedule, struct track *track,
                               const struct step *step, const struct link *link, size_t lanes) {
    struct source source = find(schedule, link->from);
    bool progress = link->kind == LINK_PROGRESS;
    if (!source.step || (progress && source.step->start > step->end))
        return (struct source){0};
    if (!(source.step->flags & STEP_STARTED))
        return holds_up(source) ? source : (struct source){0};
    bool needless = progress && step->flags & STEP_SELECTED;
    raise_to(&track->ready, source.step->start + link->offset.measured);
    for (size_t i = 0; i < lanes; i++)
        if (!(needless && track->lanes[i].network))
            raise_to(&track->lanes[i].ready, source.step->lanes[i].time + link->offset.ideal);
    return (struct source){0};
}

/* Uses up a step's links, until one has a source that has yet to start. Returns that source. */
INLINE struct source take_links(struct schedule *schedule, struct track *track, struct step *step,
                                size_t lanes) {
    for (const struct link *link; step->links; step->links = link->next) {
        link = &links_of(schedule)[step->links - 1];
        struct source needed =
            link->kind == LINK_PART
                ? take_group(schedule, track, &schedule->groups.items[link->group], lanes)
                : take_link(schedule, track, step, link, lanes);
        if (needed.step)
            return needed;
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
    step->flags |= STEP_ENDED;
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
        struct source needed = take_links(schedule, track, step, lanes);
        if (needed.step && needed.track->state == TRACK_STUCK)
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
            *++goal = (struct goal){needed.track, needed.step};
            goal->track->state = TRACK_ADVANCING;
        } else if (goal > schedule->goals) {
            goal--;
        } else {
            return;
        }
    }
}

/* Adds the links into a step that has not ended to `kept`, and keeps their sources. */
static void keep_links(struct schedule *schedule, const struct step *step, struct buffer *kept) {
    const struct link *links = links_of(schedule);
    for (uint32_t at = step->links; at; at = links[at - 1].next) {
        size_t first = at - 1, end = at;
        if (links[first].kind == LINK_PART) {
            struct group *group = &schedule->groups.items[links[first].group];
            if (group->kept)
                continue;
            group->kept = true;
            first = group->first - 1;
            end = group->end;
        }
        for (size_t i = first; i < end; i++) {
            want(schedule, &links[i]);
            buffer_push(kept, struct link, links[i]);
        }
    }
}

/* Drops the steps that have ended, except for the wanted ones and the last, which a new thread may
 * follow. A track that had a burst of calls gives its memory back. */
static void drop_steps(struct track *track, size_t size) {
    struct buffer *steps = &track->steps;
    size_t kept = 0, next = 0, last = steps->size ? steps->size - size : 0;
    for (size_t at = MIN(track->first_wanted, MIN(track->next, last)); at < steps->size;
         at += size) {
        struct step *step = step_at(steps, at);
        if ((step->flags & (STEP_ENDED | STEP_WANTED)) == STEP_ENDED && at < last)
            continue;
        step->flags &= (uint16_t) ~(STEP_OPEN | STEP_WANTED);
        step->links = 0;
        memmove(steps->bytes + kept, step, size);
        kept += size;
        next = at < track->next ? kept : next;
    }
    if (steps->capacity > SPARE_BYTES + 8 * steps->size)
        steps->bytes = memory_resize(steps->bytes, steps->capacity = steps->size, 1);
    steps->size = kept;
    track->fresh = track->next = next;
    track->first_wanted = SIZE_MAX;
}

/* Keeps what the next round needs. Returns the number of calls that have not ended. */
static size_t carry_over(struct schedule *schedule) {
    size_t tracks = schedule->world->track_members.count, backlog = 0;
    struct buffer kept = {0};
    for (uint32_t i = 0; i < tracks; i++) {
        const struct track *track = &schedule->tracks[i];
        for (size_t at = track->next; at < track->steps.size; at += schedule->step_size) {
            const struct step *step = step_at(&track->steps, at);
            balance_keep(&schedule->balance, member_of(schedule, track), step->portion);
            keep_links(schedule, step, &kept);
            backlog += step->calls;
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
    attach_links(schedule);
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
    for (size_t i = 0; i < schedule->world->track_members.count; i++)
        buffer_free(&schedule->tracks[i].steps);
    balance_free(&schedule->balance);
    buffer_free(&schedule->links);
    array_free(&schedule->groups);
    array_free(&schedule->latest);
    free(schedule->tracks);
    free(schedule->track_lanes);
    free(schedule->mains);
    free(schedule->goals);
    free(schedule);
}
