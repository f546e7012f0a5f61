/* Hands a replay's events to a visitor, under their names. */
#include "analysis/trace/state.h"
#include "analysis/trace/worker.h"
#include "common/progress.h"

struct visit {
    const struct trace *trace;
    const struct job *job;
    const struct trace_visitor *visitor;
};

static const struct trace_track *track_of(const struct visit *visit, uint32_t site) {
    return &visit->trace->tracks.items[visit->job->sites.items[site].track];
}

static struct job_span span_of(const struct visit *visit, const struct dated_call *call) {
    return job_overlap((struct job_span){call->start, call->end}, visit->job->window);
}

void visit_call(const struct visit *visit, const struct dated_call *call, const struct lane *lane) {
    const struct trace_track *track = track_of(visit, call->site);
    if (!visit->visitor->call || !call->selected || !track->shown)
        return;
    const struct lane_operation *first = lane->operations.count ? lane->operations.items : NULL;
    struct job_span span = span_of(visit, call);
    visit->visitor->call(
        visit->visitor->context,
        &(struct trace_call){track, trace_site_of(visit->trace, call->site), span.from, span.to,
                             first && first->kind == FORMAT_TRACE_POLLS ? first->bytes : 0,
                             lane->unfinished});
}

static struct trace_moment moment_of(const struct visit *visit, const struct half *half,
                                     bool posting) {
    int64_t time = posting ? half->posted : half->done;
    if (half->post_site == half->done_site ||
        !(half->flags & (posting ? HALF_POST_SELECTED : HALF_SELECTED)) ||
        time < visit->job->window.from || time > visit->job->window.to)
        return (struct trace_moment){0};
    return (struct trace_moment){track_of(visit, posting ? half->post_site : half->done_site),
                                 time};
}

void visit_message(const struct visit *visit, const struct half *send, const struct half *receive) {
    struct trace_message message = {
        track_of(visit, send->post_site), track_of(visit, receive->done_site),
        trace_site_of(visit->trace, send->post_site),
        trace_site_of(visit->trace, receive->done_site), send->posted,
        /* The report counts those that no clock can put right. */
        receive->done > send->posted ? receive->done : send->posted, send->comm, receive->bytes,
        send->tag, moment_of(visit, send, false), moment_of(visit, receive, true)};
    if (visit->visitor->message && send->flags & HALF_POST_SELECTED &&
        receive->flags & HALF_SELECTED && message.from->shown && message.to->shown &&
        message.sent >= visit->job->window.from && message.received <= visit->job->window.to)
        visit->visitor->message(visit->visitor->context, &message);
}

void visit_collective(const struct visit *visit, const struct dated_call *call,
                      const struct pending *part) {
    const struct trace_track *track = track_of(visit, call->site);
    if (!visit->visitor->collective || !call->selected || !track->shown)
        return;
    struct job_span span = span_of(visit, call);
    visit->visitor->collective(
        visit->visitor->context,
        &(struct trace_collective){
            track, part->collective_kind, span.from, span.to, part->half.comm, part->half.bytes,
            part->received, part->half.peer < 0 ? -1 : part->half.peer,
            part->half.post_site == call->site, moment_of(visit, &part->half, true)});
}

void visit_wait(const struct visit *visit, uint32_t site, const struct cause *cause,
                struct job_span span, int64_t indirect) {
    if (visit->visitor->wait)
        visit->visitor->wait(visit->visitor->context,
                             &(struct trace_wait){cause->kind, track_of(visit, site),
                                                  track_of(visit, cause->site),
                                                  trace_site_of(visit->trace, site),
                                                  trace_site_of(visit->trace, cause->site),
                                                  span.from, span.to, indirect});
}

static void visit_points(const struct visit *visit, size_t index) {
    const struct job_member *member = &visit->job->members.items[index];
    if (!member->shown || !member->survey.tracks.count)
        return;
    array_each (point, &visit->trace->state->processes.items[index]->points) {
        uint64_t ticks = member->survey.start + point->ticks;
        int64_t time = job_time(visit->job, member, ticks);
        if ((job_selects(member, ticks) || job_selects(member, ticks + 1)) &&
            time >= visit->job->window.from && time <= visit->job->window.to)
            visit->visitor->point(visit->visitor->context,
                                  &visit->trace->tracks.items[member->first_track], point, time);
    }
}

static void visit_segment(const struct visit *visit, const struct path_segment *segment) {
    const struct job *job = visit->job;
    const struct job_member *member = &job->members.items[job->track_members.items[segment->track]];
    for (size_t at = job_first_span(job, member, segment->span.from);
         member->shown && at < member->survey.selected.count; at++) {
        struct job_span part = job_overlap(segment->span, job_selected_span(job, member, at));
        if (part.from >= segment->span.to)
            break;
        if (part.from < part.to)
            visit->visitor->path(visit->visitor->context,
                                 &visit->trace->tracks.items[segment->track], part.from, part.to);
    }
}

bool trace_visit(const struct trace *trace, const struct trace_visitor *visitor,
                 struct error *error) {
    struct trace_state *state = trace->state;
    struct visit visit = {trace, &state->job, visitor};
    for (size_t i = 0; visitor->point && i < state->job.members.count; i++)
        visit_points(&visit, i);
    progress_step("reading the timeline", state->job.calls);
    struct findings findings =
        replay_run(&state->job, (struct replay_order){.fitted = true}, NULL, &visit);
    progress_end();
    bool ok = true;
    array_each (member, &findings.members)
        if (member->failed)
            ok = error_set(error, "%s: it changed or went away while it was being read",
                           state->processes.items[member->member]->file);
    findings_free(&findings);
    struct buffer segments = {0};
    for (size_t i = 0; visitor->path && i < state->path.segments.list.count; i++) {
        path_read(&state->path, i, &segments);
        buffer_each(struct path_segment, segment, &segments) visit_segment(&visit, segment);
    }
    buffer_free(&segments);
    return ok && spool_check(&state->path.segments.spool, error);
}

void trace_comm_ranks(const struct trace *trace, uint64_t comm, trace_rank_list *ranks) {
    const struct job *job = &trace->state->job;
    const struct job_group *group = job_group_of(job, comm);
    ranks->count = 0;
    for (uint32_t i = 0; group && i < group->count; i++)
        array_push(ranks, job->members.items[job->group_members.items[group->first + i] / 2].rank);
}
