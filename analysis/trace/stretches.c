/* Lays the critical path over the calls of the threads that it runs through. */
#include "analysis/trace/lane.h"
#include "analysis/trace/replay.h"
#include "common/progress.h"

enum { BOX_SEGMENTS, BOX_MORE };

struct cursor {
    struct lane lane;
    uint32_t previous; /* the site of the call before the lane's, or JOB_NONE */
};

struct tracer {
    const struct job *job;
    struct cursor **cursors; /* by member, then lane; made when the path first comes by */
    struct map index;
    struct findings findings;
};

static struct cursor *cursor_of(struct tracer *tracer, uint32_t index, uint32_t track) {
    const struct job_member *member = &tracer->job->members.items[index];
    const struct survey *survey = &member->survey;
    if (!tracer->cursors[index])
        tracer->cursors[index] = memory_zeroed(survey->lanes.count, sizeof(struct cursor));
    uint32_t lane = survey->tracks.items[track - member->first_track].lane;
    struct cursor *cursor = &tracer->cursors[index][lane];
    if (!cursor->lane.survey) {
        lane_open(&cursor->lane, survey, lane, true);
        cursor->previous = JOB_NONE;
    }
    return cursor;
}

static void add_stretch(struct tracer *tracer, struct found_stretch_key key, int64_t time) {
    if (time <= 0)
        return;
    bool added;
    size_t index = map_add(&tracer->index, &key, sizeof key, &added);
    if (added)
        array_push(&tracer->findings.stretches, {.key = key});
    findings_add(&tracer->findings.stretches.items[index].time, time);
}

/* A later reading of the member's clock that is at most `nanoseconds` later on the axis. */
static uint64_t ticks_near(const struct job *job, const struct job_member *member, uint64_t ticks,
                           int64_t nanoseconds) {
    int64_t time = job_time(job, member, ticks) + nanoseconds;
    double scale = job->clocks.items[member->clock].scale;
    uint64_t more = scale > 0 ? (uint64_t)clock_bounded((double)nanoseconds / scale) : 0;
    while (more && job_time(job, member, ticks + more) > time)
        more /= 2;
    return ticks + more;
}

static void follow(struct tracer *tracer, const struct path_segment *segment) {
    const struct job *job = tracer->job;
    uint32_t index = job->track_members.items[segment->track];
    const struct job_member *member = &job->members.items[index];
    struct cursor *cursor = cursor_of(tracer, index, (uint32_t)segment->track);
    struct lane *lane = &cursor->lane;
    struct job_span span = segment->span;
    /* Most segments are selected as a whole or not at all, which spares a search for each call. */
    int64_t selected = job_selected_time(job, member, span);
    bool whole = selected == span.to - span.from;
    while (selected && span.from < span.to) {
        uint32_t site = lane->present ? member->first_site + lane->site : JOB_NONE;
        int64_t end = lane->present ? job_time(job, member, lane->end) : span.to;
        if (end <= span.from) {
            uint64_t ticks = ticks_near(job, member, lane->end, span.from - end);
            cursor->previous = member->first_site + lane_skip(lane, ticks);
            continue;
        }
        int64_t start = lane->present ? job_time(job, member, lane->start) : span.to;
        bool inside = start <= span.from;
        struct job_span part =
            job_overlap(span, (struct job_span){span.from, inside ? end : start});
        int64_t time = whole ? part.to - part.from : job_selected_time(job, member, part);
        int64_t in_mpi = inside ? time : 0;
        if (inside && lane_inside(lane) < lane->end - lane->start)
            in_mpi = (int64_t)((double)time * (double)lane_inside(lane) /
                               (double)(lane->end - lane->start));
        add_stretch(tracer, (struct found_stretch_key){index, site, site, true}, in_mpi);
        add_stretch(
            tracer,
            (struct found_stretch_key){index, inside ? site : cursor->previous, site, false},
            time - in_mpi);
        span.from = part.to;
    }
}

static void deal(struct team *team, const struct job *job, struct path *path,
                 const uint32_t *owners, size_t block) {
    struct buffer segments = {0};
    path_read(path, block, &segments);
    buffer_each (struct path_segment, segment, &segments) {
        uint32_t owner = owners[job->track_members.items[segment->track]];
        buffer_push(team_outgoing(team, owner, BOX_SEGMENTS), struct path_segment, *segment);
    }
    for (size_t to = 0; to < team->size; to++)
        buffer_value(team_outgoing(team, to, BOX_MORE), block);
    buffer_free(&segments);
    progress_at(block);
}

static void *work(struct team *team, const void *input, void *path) {
    const struct job *job = input;
    struct tracer tracer = {job, .cursors = memory_zeroed(job->members.count, sizeof(void *))};
    uint32_t *owners = job_share(job, team->size);
    for (size_t block = 0;; block++) {
        if (path && block < ((struct path *)path)->segments.list.count)
            deal(team, job, path, owners, block);
        team->exchange(team);
        if (!team_incoming(team, 0, BOX_MORE)->size)
            break;
        buffer_each (struct path_segment, segment, team_incoming(team, 0, BOX_SEGMENTS))
            follow(&tracer, segment);
    }
    for (size_t i = 0; i < job->members.count; i++) {
        for (size_t at = 0; tracer.cursors[i] && at < job->members.items[i].survey.lanes.count;
             at++)
            lane_free(&tracer.cursors[i][at].lane);
        free(tracer.cursors[i]);
    }
    free(tracer.cursors);
    free(owners);
    map_free(&tracer.index);
    return memcpy(memory_resize(NULL, 1, sizeof tracer.findings), &tracer.findings,
                  sizeof tracer.findings);
}

const struct task path_task = {
    .name = "path",
    .input_size = sizeof(struct job),
    .pack_input = job_pack,
    .result_size = sizeof(struct findings),
    .pack_result = findings_pack,
    .free_result = findings_delete,
    .work = work,
    .add_result = findings_merge,
};

struct findings path_stretches(struct path *path, struct job *job) {
    progress_step("following the critical path", path->segments.list.count);
    struct findings *sum = task_run_on_team(&path_task, job, replay_threads(job), path);
    struct findings findings = *sum;
    free(sum);
    return findings;
}
