#include "libssrt/capture/omp/thread.h"

#include "libssrt/capture/omp/trace.h"

#include <limits.h>

/* What omp_interrupt() returns for the closing barrier. For another wait, it returns the site and
 * the kind. */
enum { AT_CLOSING_BARRIER = 1, KIND_BITS = 8 };

/* Whether frames can be recorded. They are needed even while recording is suspended, because a
 * region that begins then may still be open when it restarts. */
SSRT_INLINE bool can_name(struct omp_thread *own, uint64_t now) {
    return ssrt_ready(own->recorder, now) || ssrt_recorder_follow(own->recorder);
}

SSRT_INLINE uint32_t site_of(struct omp_thread *own, uint64_t now, uintptr_t address) {
    return address && can_name(own, now) ? ssrt_native_site(own->recorder, address) : 0;
}

/* A state chunk takes room in the file, so a thread gets one only when it first needs it. */
static void publish_state(struct omp_thread *own) {
    own->state = ssrt_state_chunk(own->recorder, FORMAT_STATE_OMP_THREAD, sizeof *own->state)
                     ?: &own->unpublished;
    own->state->thread = own->recorder->thread;
}

SSRT_INLINE struct format_omp_thread *state_of(struct omp_thread *own) {
    if (!SSRT_LIKELY(own->state))
        publish_state(own);
    return own->state;
}

SSRT_INLINE void set_depth(struct omp_thread *own, unsigned depth) {
    __atomic_store_n(&own->state->depth, own->depth = depth, __ATOMIC_RELEASE);
}

SSRT_INLINE void set_activity(struct omp_thread *own, enum format_activity activity) {
    if (own->depth)
        ssrt_stack_set_root(ssrt_stack_root_with(own->levels[own->depth - 1].root, activity));
}

SSRT_INLINE void begin(struct format_omp_stretch *stretch, struct format_omp_key key,
                       uint64_t now) {
    stretch->start = 0;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    stretch->keys.parts = key;
    stretch->end = 0;
    __atomic_store_n(&stretch->start, now, __ATOMIC_RELEASE);
}

SSRT_INLINE void add_row(struct omp_thread *own, union format_omp_keys keys, uint64_t count,
                         uint64_t ticks) {
    ssrt_count(own->recorder, FORMAT_TABLE_OMP, keys.words[0], keys.words[1],
               (const uint64_t[FORMAT_VALUES_MAX]){count, ticks});
}

/* The stretch is marked as ended first, so that a kill cannot leave its time counted twice. */
SSRT_INLINE void end(struct omp_thread *own, struct format_omp_stretch *stretch, uint64_t count,
                     uint64_t now) {
    struct ssrt_recorder *recorder = own->recorder;
    uint64_t start = stretch->start, ticks = now > start ? now - start : 0;
    __atomic_store_n(&stretch->end, start + ticks, __ATOMIC_RELEASE);
    bool ready = ssrt_ready(recorder, now), spans = ssrt_spans(recorder, start);
    if (spans)
        ssrt_record_span(recorder, (struct format_span_record){
                                       FORMAT_TABLE_OMP, 0, stretch->keys.words[0],
                                       stretch->keys.words[1], start, start + ticks, ticks});
    if (ready)
        add_row(own, stretch->keys, count, spans ? 0 : ticks);
    if (own->traces && (ready || (spans && ssrt_recorder_follow(recorder))))
        omp_trace(own, stretch, count);
}

/* Counts the time in MPI since the last call of this for the innermost region, if there is one. */
SSRT_INLINE void count_mpi(struct omp_thread *own, uint64_t now) {
    const struct ssrt_recorder *mpi = ssrt_self->of[MODULE_MPI];
    uint64_t before = own->mpi_ticks;
    if (!mpi || (own->mpi_ticks = mpi->ticks_in_calls(mpi)) <= before || !own->depth ||
        !ssrt_ready(own->recorder, now))
        return;
    const struct format_omp_key *body = &own->state->levels[own->depth - 1].body.keys.parts;
    add_row(own, (union format_omp_keys){{body->region, 0, FORMAT_OMP_MPI, body->number, 0}}, 0,
            own->mpi_ticks - before);
}

static void record_family(struct omp_thread *own, enum omp_family family) {
    static const char names[][9] = {"libgomp", "libomp", "libiomp5"};
    if (ssrt_record(own->recorder, FORMAT_RECORD_OMP_RUNTIME,
                    &(struct format_omp_runtime_record){format_text_of(names[family])}))
        own->families |= 1u << family;
}

static void record_binding(struct omp_thread *own, unsigned number) {
    uint64_t mask[128];
    struct format_omp_binding_record record = {.number = number};
    for (long at = sys(sched_getaffinity, 0, sizeof mask, mask) / 8; at-- > 0;)
        for (unsigned bit = 64; bit--;)
            if (mask[at] >> bit & 1) {
                record.cpus++;
                record.first_cpu = (uint64_t)at * 64 + bit;
            }
    own->has_binding = true;
    ssrt_record(own->recorder, FORMAT_RECORD_OMP_BINDING, &record);
}

/* A region that is nested too deeply is only counted. Its time is work of the enclosing one. */
static void skip_region(struct omp_thread *own, uintptr_t address, uint64_t now) {
    own->skipped++;
    if (address && ssrt_ready(own->recorder, now))
        add_row(own,
                (union format_omp_keys){
                    {ssrt_native_site(own->recorder, address), 0, FORMAT_OMP_REGION, 0, 1}},
                1, 0);
}

struct omp_team *omp_open(struct omp_thread *own, const struct omp_team *given,
                          enum omp_family family, uintptr_t caller) {
    struct format_omp_thread *state = state_of(own);
    uint64_t now = ssrt_ticks();
    if (!SSRT_LIKELY(given->address && own->depth < FORMAT_OMP_LEVELS && !own->skipped)) {
        skip_region(own, given->address, now);
        return NULL;
    }
    count_mpi(own, now);
    struct omp_level *level = &own->levels[own->depth];
    struct format_omp_key key = {.kind = FORMAT_OMP_REGION,
                                 .other = own->depth ? level[-1].threads : 0};
    if (SSRT_LIKELY(can_name(own, now))) {
        key.region = ssrt_native_site(own->recorder, given->address);
        key.site = ssrt_stack_of_caller(own->recorder, caller, UINT_MAX).id;
        if (!SSRT_LIKELY(own->families & 1u << family))
            record_family(own, family);
    }
    size_t outer = FORMAT_OMP_LEVELS + ssrt_table_hash(key.site, key.region) % OMP_OUTER_TEAMS;
    struct omp_team *team = level->team = &own->teams[own->depth ?: outer];
    struct ssrt_stack_root root = ssrt_stack_root_at(own->recorder, key.site, &level->open_root);
    if (team->first_word != given->first_word || team->address != given->address ||
        team->data != given->data || team->runtime != given->runtime ||
        team->root.word != root.word || team->outer_threads != key.other)
        *team = (struct omp_team){
            given->first_word, given->address, given->data, given->runtime, own, root, key.other};
    __atomic_store_n(&level->open_root, root.word, __ATOMIC_RELAXED);

    level->root = level->outer_root = ssrt_self->stack_root;
    level->address = given->address;
    level->team_id = format_omp_team_id(own->recorder->log.stream, own->depth);
    level->threads = key.other ?: 1;
    state->levels[own->depth].body.start = 0;
    begin(&state->levels[own->depth].region, key, now);
    set_depth(own, own->depth + 1);
    set_activity(own, FORMAT_ACTIVITY_WAIT);
    return team;
}

void omp_close(struct omp_thread *own) {
    if (own->skipped) {
        own->skipped--;
    } else if (omp_own_team(own)) {
        struct omp_level *level = &own->levels[own->depth - 1];
        omp_end_body(own);
        __atomic_store_n(&level->open_root, 0, __ATOMIC_RELAXED);
        end(own, &own->state->levels[own->depth - 1].region, 1, ssrt_ticks());
        own->recorder->events++;
        set_depth(own, own->depth - 1);
        ssrt_stack_set_root(level->outer_root);
    }
}

struct omp_team *omp_own_team(struct omp_thread *own) {
    bool opened = own->depth && !own->skipped &&
                  format_omp_is_open(&own->state->levels[own->depth - 1].region);
    return opened ? own->levels[own->depth - 1].team : NULL;
}

void omp_begin_body(struct omp_thread *own, const struct omp_team *team, unsigned number,
                    unsigned size) {
    struct format_omp_thread *state = state_of(own);
    uint64_t now = ssrt_ticks();
    struct format_omp_key key = {.kind = FORMAT_OMP_BODY,
                                 .number = number & 0xffffff,
                                 .other = (uint32_t)(team->root.word >> SSRT_ROOT_STREAM_SHIFT)};
    if (team->opener != own) { /* a worker has left every other region */
        own->depth = own->skipped = 0;
        count_mpi(own, now);
        key.region = site_of(own, now, team->address);
        own->levels->root = team->root;
        own->levels->address = team->address;
        unsigned slot = (unsigned)(team - team->opener->teams);
        own->levels->team_id = format_omp_team_id(key.other, slot < FORMAT_OMP_LEVELS ? slot : 0);
        set_depth(own, 1);
    } else if (omp_own_team(own) == team) {
        struct format_omp_key *region = &state->levels[own->depth - 1].region.keys.parts;
        region->number = size & 0xffffff;
        key.region = region->region;
    } else {
        return;
    }
    own->levels[own->depth - 1].threads = (team->outer_threads ?: 1) * size;
    if (!SSRT_LIKELY(own->has_binding) && size > 1 && !team->outer_threads && can_name(own, now))
        record_binding(own, number);
    begin(&state->levels[own->depth - 1].body, key, now);
    set_activity(own, FORMAT_ACTIVITY_WORK);
}

/* The innermost region's body, or NULL. */
SSRT_INLINE struct format_omp_stretch *body_of(struct omp_thread *own) {
    return own->depth ? &own->state->levels[own->depth - 1].body : NULL;
}

void omp_end_body(struct omp_thread *own) {
    struct format_omp_stretch *body = own->skipped ? NULL : body_of(own);
    if (!body || !format_omp_is_open(body))
        return;
    uint64_t now = ssrt_ticks();
    set_activity(own, FORMAT_ACTIVITY_WAIT);
    count_mpi(own, now);
    end(own, body, 1, now);
}

SSRT_INLINE void begin_wait(struct omp_thread *own, struct format_omp_key key, uint64_t now) {
    const struct format_omp_stretch *body = body_of(own);
    if (body && format_omp_is_open(body)) {
        key.region = body->keys.parts.region;
        key.number = body->keys.parts.number;
    }
    begin(&state_of(own)->wait, key, now);
    set_activity(own, FORMAT_ACTIVITY_WAIT);
}

void omp_begin_wait(struct omp_thread *own, enum format_omp_kind kind, uintptr_t address,
                    uintptr_t holder) {
    if (kind < FORMAT_OMP_CRITICAL && (!own->depth || own->skipped))
        return;
    uint64_t now = ssrt_ticks();
    count_mpi(own, now);
    own->first_holder = holder;
    begin_wait(own,
               (struct format_omp_key){.site = site_of(own, now, address),
                                       .kind = kind & 0xff,
                                       .other = site_of(own, now, holder)},
               now);
}

void omp_end_wait(struct omp_thread *own, uint64_t now, uintptr_t holder) {
    if (!own->state || !format_omp_is_open(&own->state->wait))
        return;
    if (holder != own->first_holder)
        own->state->wait.keys.parts.other = site_of(own, now, holder);
    set_activity(own, FORMAT_ACTIVITY_WORK);
    end(own, &own->state->wait, 1, now);
}

uint64_t omp_interrupt(struct omp_thread *own) {
    struct format_omp_stretch *body = body_of(own);
    if (!body)
        return 0;
    struct format_omp_stretch *wait = &own->state->wait;
    set_activity(own, FORMAT_ACTIVITY_WORK);
    if (format_omp_is_open(wait)) {
        end(own, wait, 0, ssrt_ticks());
        return (uint64_t)wait->keys.parts.site << KIND_BITS | wait->keys.parts.kind;
    }
    if (!body->start || !body->end)
        return 0;
    begin(body, body->keys.parts, ssrt_ticks());
    return AT_CLOSING_BARRIER;
}

void omp_resume(struct omp_thread *own, uint64_t interrupted) {
    if (interrupted == AT_CLOSING_BARRIER) {
        omp_end_body(own);
    } else if (interrupted && own->depth) {
        own->first_holder = 0;
        begin_wait(own,
                   (struct format_omp_key){.site = (uint32_t)(interrupted >> KIND_BITS),
                                           .kind = (uint8_t)interrupted},
                   ssrt_ticks());
    }
}

/* A reused recorder keeps its state chunk, in which omp_thread_end() left nothing open. */
void omp_thread_start(struct ssrt_recorder *recorder) {
    struct omp_thread *own = (struct omp_thread *)recorder->state;
    own->recorder = recorder;
    own->has_binding = false;
    own->traces = recorder->trace.refill;
    recorder->trace_type = FORMAT_TRACE_OF_OMP;
    own->mpi_ticks = own->next_address = 0;
    if (own->state)
        own->state->thread = recorder->thread;
    ssrt_stack_set_root((struct ssrt_stack_root){0});
}

void omp_thread_end(struct ssrt_recorder *recorder) {
    struct omp_thread *own = (struct omp_thread *)recorder->state;
    own->skipped = 0;
    omp_end_wait(own, ssrt_ticks(), own->first_holder);
    while (omp_own_team(own))
        omp_close(own);
    omp_end_body(own);
    if (own->state)
        set_depth(own, 0);
}
