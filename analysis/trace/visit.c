/* Replays the trace once more, and passes its selected events to a visitor, with their names. */
#include "analysis/trace/segment_sums.h"
#include "common/progress.h"

const char *const trace_gap_names[TRACE_GAP_KINDS] = {"not recorded", "not selected"};

struct visit {
    const struct trace *trace;
    const struct world *world;
    const struct trace_visitor *visitor;
    struct segment_sums *sums; /* NULL unless the visit also fills trace.by_segment */
    struct time_span chosen;   /* from the first to the last moment that the user asked for */
    int64_t *reached;          /* for each track, the time until which its gaps have been passed */
    int64_t *active;           /* the same for its activities */
};

static const struct trace_track *track_of(const struct visit *visit, uint32_t site) {
    return &visit->trace->tracks.items[visit->world->sites.items[site].track];
}

static const struct world_member *member_of(const struct visit *visit,
                                            const struct trace_track *track) {
    return &visit->world->members.items[visit->world->track_members.items[track->id]];
}

/* Passes the track's gaps that start before a time. */
static void visit_gaps(const struct visit *visit, const struct trace_track *track, int64_t until) {
    const struct world_member *member = member_of(visit, track);
    struct time_span life =
        time_overlap(visit->chosen, (struct time_span){track->start, track->end});
    int64_t *reached = &visit->reached[track->id];
    *reached = *reached > life.from ? *reached : life.from;
    while (visit->visitor->gap && *reached < until && *reached < life.to) {
        struct stretch traced =
            world_stretch_at(visit->world, member, &member->index.selected, *reached + 1);
        struct stretch chosen =
            world_stretch_at(visit->world, member, &member->index.chosen, *reached + 1);
        struct trace_gap gap = {track, chosen.selected ? TRACE_NOT_RECORDED : TRACE_NOT_SELECTED,
                                *reached,
                                time_overlap(life, time_overlap(traced.span, chosen.span)).to};
        if (!traced.selected)
            visit->visitor->gap(visit->visitor->context, &gap);
        *reached = gap.end;
    }
}

/* Passes the parts of the track's activities that lie between its last call and a time. */
static void visit_activities(const struct visit *visit, const struct trace_track *track,
                             int64_t until) {
    /* Looking a little beyond the chosen time shows whether an activity goes on there. */
    struct time_span rest =
        time_overlap((struct time_span){visit->active[track->id], until},
                     (struct time_span){visit->chosen.from - 1, visit->chosen.to + 1});
    for (struct activity found;
         activity_store_next(&visit->trace->state->activities, track->id, &rest, &found);) {
        struct selected_parts parts =
            world_selected_parts(visit->world, member_of(visit, track), found.span);
        for (struct time_span part; world_next_part(&parts, &part);) {
            visit_gaps(visit, track, part.from);
            visit->visitor->call(
                visit->visitor->context,
                &(struct trace_call){
                    track, trace_activity_site(visit->trace, found.site), .start = part.from,
                    .end = part.to,
                    .began_earlier =
                        found.span.from<part.from, .ended_later = found.span.to> part.to});
        }
    }
}

static void visit_call(const void *context, const struct dated_call *call,
                       const struct call_reader *reader) {
    const struct visit *visit = context;
    const struct trace_track *track = track_of(visit, call->site);
    if (!visit->visitor->call || !track->shown)
        return;
    if (visit->trace->has_activities) {
        int64_t margin = call->start == call->end; /* the exports draw such a call wider */
        visit_activities(visit, track, call->start - margin);
        visit->active[track->id] = call->end + margin;
    }
    const struct call_item *polls = call_reader_polls(reader);
    struct time_span span = {call->start, call->end};
    struct selected_parts parts = world_selected_parts(visit->world, member_of(visit, track), span);
    /* A call that takes no time has no parts. */
    for (bool instant = call->selected && call->start == call->end;
         instant || world_next_part(&parts, &span); instant = false) {
        visit_gaps(visit, track, span.from);
        visit->visitor->call(
            visit->visitor->context,
            &(struct trace_call){.track = track,
                                 .site = trace_site_of(visit->trace, call->site),
                                 .start = span.from,
                                 .end = span.to,
                                 .polls = polls ? polls->bytes : 0,
                                 .unfinished = reader->unfinished,
                                 .began_earlier =
                                     call->start<span.from, .ended_later = call->end> span.to});
    }
}

/* Returns where and when a non-blocking half was posted, or else completed. */
static struct trace_moment moment_of(const struct visit *visit, const struct half *half,
                                     bool posting) {
    int64_t time = posting ? half->posted : half->done;
    if (half->post_site == half->done_site ||
        !(half->flags & (posting ? HALF_POST_SELECTED : HALF_SELECTED)) ||
        !world_window_holds(visit->world, time))
        return (struct trace_moment){0};
    return (struct trace_moment){track_of(visit, posting ? half->post_site : half->done_site),
                                 time};
}

static void visit_message(const void *context, const struct half *send,
                          const struct half *receive) {
    const struct visit *visit = context;
    /* A message that seems to arrive before it was sent is shown as taking no time. */
    int64_t received = receive->done > send->posted ? receive->done : send->posted;
    struct trace_message message = {.from = track_of(visit, send->post_site),
                                    .to = track_of(visit, receive->done_site),
                                    .send_site = trace_site_of(visit->trace, send->post_site),
                                    .receive_site = trace_site_of(visit->trace, receive->done_site),
                                    .sent = send->posted,
                                    .received = received,
                                    .comm = send->comm,
                                    .bytes = receive->bytes,
                                    .tag = send->tag,
                                    .send_completed = moment_of(visit, send, false),
                                    .receive_posted = moment_of(visit, receive, true)};
    if (visit->visitor->message && send->flags & HALF_POST_SELECTED &&
        receive->flags & HALF_SELECTED && message.from->shown && message.to->shown &&
        message.sent >= visit->world->window.from && message.received <= visit->world->window.to)
        visit->visitor->message(visit->visitor->context, &message);
}

static void visit_collective(const void *context, const struct dated_call *call,
                             const struct pending *part) {
    const struct visit *visit = context;
    const struct trace_track *track = track_of(visit, call->site);
    if (!visit->visitor->collective || !call->selected || !track->shown)
        return;
    const struct world_member *member = member_of(visit, track);
    struct time_span span = time_overlap(
        (struct time_span){call->start, call->end},
        world_stretch_at(visit->world, member, &member->index.selected, call->end).span);
    struct trace_collective collective = {.track = track,
                                          .kind = part->collective,
                                          .start = span.from,
                                          .end = span.to,
                                          .comm = part->half.comm,
                                          .sent = part->half.bytes,
                                          .received = part->received,
                                          .root = part->half.peer < 0 ? -1 : part->half.peer,
                                          .blocking = part->half.post_site == call->site,
                                          .posted = moment_of(visit, &part->half, true)};
    visit->visitor->collective(visit->visitor->context, &collective);
}

static void visit_wait(const void *context, const struct wait *whole, struct time_span span) {
    const struct visit *visit = context;
    struct wait_key key = whole->key;
    struct trace_wait wait = {.kind = key.kind,
                              .track = track_of(visit, key.site),
                              .cause = track_of(visit, key.cause_site),
                              .site = trace_site_of(visit->trace, key.site),
                              .cause_site = trace_site_of(visit->trace, key.cause_site),
                              .start = span.from,
                              .end = span.to};
    if (visit->visitor->wait)
        visit->visitor->wait(visit->visitor->context, &wait);
    if (visit->sums)
        segment_sums_add_wait(visit->sums, whole, span);
}

static void visit_points(const struct visit *visit, size_t number) {
    const struct world_member *member = &visit->world->members.items[number];
    if (!member->shown || !index_track_count(&member->index))
        return;
    array_each (point, &visit->trace->state->processes.items[number]->points) {
        uint64_t ticks = member->index.start + point->ticks;
        int64_t time = world_time(visit->world, member, ticks);
        /* A point is shown if the interval on either side of it is chosen. */
        int64_t edge = world_time(visit->world, member, index_rounded(ticks));
        const tick_span_array *chosen = &member->index.chosen;
        if (world_window_holds(visit->world, time) &&
            (world_stretch_at(visit->world, member, chosen, edge).selected ||
             world_stretch_at(visit->world, member, chosen, time + 1).selected))
            visit->visitor->point(visit->visitor->context,
                                  &visit->trace->tracks.items[member->first_track], point, time);
    }
}

/* A thread without calls or activities has no track, and its samples are left out. */
static void visit_samples(const struct visit *visit) {
    const struct trace_state *state = visit->trace->state;
    size_t next = 0;
    array_each (member, &visit->world->members) {
        const struct rank_index *index = &member->index;
        uint32_t track = 0;
        for (size_t i = 0;
             member->shown && i < index->samples.count && next < state->sample_places.count; i++) {
            const struct index_sample *sample = &index->samples.items[i];
            const struct place *place = state->sample_places.items[next++];
            if (!i || sample->thread != sample[-1].thread)
                track = index_track_of(index, sample->thread);
            if (place && track < index_track_count(index))
                visit->visitor->sample(
                    visit->visitor->context,
                    &(struct trace_sample){&visit->trace->tracks.items[member->first_track + track],
                                           place, world_time(visit->world, member, sample->ticks),
                                           sample->periods});
        }
    }
}

static void visit_path(const struct visit *visit, const struct path_segment *piece) {
    const struct world *world = visit->world;
    uint32_t number = world->track_members.items[piece->track];
    const struct world_member *member = &world->members.items[number];
    struct selected_parts parts = world_selected_parts(world, member, piece->span);
    for (struct time_span part; member->shown && world_next_part(&parts, &part);) {
        if (visit->visitor->path)
            visit->visitor->path(visit->visitor->context, &visit->trace->tracks.items[piece->track],
                                 part.from, part.to);
        if (visit->sums)
            segment_sums_add_path(visit->sums, number, part);
    }
}

static struct time_span chosen_span(const struct world *world) {
    struct time_span all = {CLOCK_TIME_MAX, 0};
    array_each (member, &world->members) {
        const tick_span_array *chosen = &member->index.chosen;
        if (!member->shown || !chosen->count)
            continue;
        int64_t from = world_time(world, member, chosen->items[0].from);
        int64_t to = world_time(world, member, chosen->items[chosen->count - 1].to);
        all = (struct time_span){from < all.from ? from : all.from, to > all.to ? to : all.to};
    }
    return time_overlap(all, world->window);
}

static bool visit_all(const struct trace *trace, const struct trace_visitor *visitor,
                      struct segment_sums *sums, struct error *error) {
    struct trace_state *state = trace->state;
    struct visit visit = {trace,
                          &state->world,
                          visitor,
                          sums,
                          chosen_span(&state->world),
                          memory_zeroed(trace->tracks.count, sizeof *visit.reached),
                          memory_zeroed(trace->tracks.count, sizeof *visit.active)};
    for (size_t i = 0; visitor->point && i < state->world.members.count; i++)
        visit_points(&visit, i);
    if (visitor->sample)
        visit_samples(&visit);
    progress_step("reading the timeline", state->world.calls);
    struct replay_observer observer = {&visit, visit_call, visit_message, visit_collective,
                                       visit_wait};
    struct replay_totals *totals = replay_observe(&state->world, &observer);
    progress_end();
    array_each (track, &trace->tracks) {
        if (track->shown && visitor->call)
            visit_activities(&visit, track, INT64_MAX);
        if (track->shown)
            visit_gaps(&visit, track, INT64_MAX);
    }
    free(visit.reached);
    free(visit.active);
    bool ok = true;
    for (size_t i = 0; i < totals->members.count; i++)
        if (totals->members.items[i].failed)
            ok = error_set(error, "%s: it changed or went away while it was being read",
                           state->processes.items[i]->file);
    task_free_result(&replay_task, totals);
    struct buffer pieces = {0};
    for (size_t i = 0; (visitor->path || sums) && i < path_blocks(&state->path); i++) {
        path_read(&state->path, i, &pieces);
        buffer_each (struct path_segment, piece, &pieces)
            visit_path(&visit, piece);
    }
    buffer_free(&pieces);
    return ok && spool_check(&state->path.segments, error) &&
           spool_check(&state->activities.spool, error);
}

bool trace_visit(const struct trace *trace, const struct trace_visitor *visitor,
                 struct error *error) {
    return visit_all(trace, visitor, NULL, error);
}

bool trace_visit_and_sum(struct trace *trace, const struct trace_visitor *visitor,
                         struct error *error) {
    struct segment_sums sums = segment_sums_start(trace);
    bool ok = visit_all(trace, visitor, &sums, error);
    segment_sums_finish(&sums);
    return ok;
}

void trace_comm_ranks(const struct trace *trace, uint64_t comm, trace_rank_list *ranks) {
    const struct world *world = &trace->state->world;
    const struct world_group *group = world_group_of(world, comm);
    ranks->count = 0;
    for (size_t i = 0; group && i < group->members.count; i++)
        array_push(ranks, world->members.items[group->members.items[i].number].rank);
}
