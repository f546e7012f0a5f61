#include "analysis/trace/job.h"

#include "common/order.h"
#include "format/trace_decoder.h"

/* Adds the members in a stored list. `seen` keeps a damaged list from naming one twice. */
static void add_side(struct job *job, const struct map *lists, uint32_t list, uint32_t side,
                     uint32_t *seen) {
    const uint8_t *at = map_key(lists, list), *end = at + lists->entries.items[list].size;
    int64_t ranks = (int64_t)job->by_rank.count, budget = 2 * ranks;
    for (struct format_members_run run; format_members_next(&at, end, &run);) {
        /* Ranks beyond the last member come first in a falling run. */
        int64_t i =
            run.stride < 0 && run.first >= ranks ? (run.first - ranks) / -run.stride + 1 : 0;
        for (; i < run.count && budget > 0; i++, budget--) {
            int64_t rank = run.first + i * run.stride;
            if (rank >= ranks || (i && (rank < 0 || !run.stride)))
                break;
            uint32_t member = job_member_of(job, (int32_t)rank);
            if (member == JOB_NONE || seen[member] == job->groups.count + 1)
                continue;
            seen[member] = (uint32_t)job->groups.count + 1;
            array_push(&job->group_members, 2 * member + side);
        }
    }
}

static int compare_numbers(const void *left, const void *right) {
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_comms(struct job *job, struct survey *survey, struct map *lists, struct map *pairs,
                      uint32_t *seen) {
    array_each (comm, &survey->comms) {
        bool added;
        map_add(&job->comm_index, &comm->id, sizeof comm->id, &added);
        if (!added)
            continue;
        uint32_t sides[] = {comm->group, comm->remote};
        bool inter = survey->groups.entries.items[comm->remote].size;
        for (size_t i = 0; i < 2; i++)
            sides[i] = (uint32_t)map_add(lists, map_key(&survey->groups, sides[i]),
                                         survey->groups.entries.items[sides[i]].size, NULL);
        array_push(&job->comm_groups, (uint32_t)map_add(pairs, sides, sizeof sides, &added));
        if (!added)
            continue;
        size_t first = job->group_members.count;
        for (uint32_t side = 0; side < 2; side++)
            add_side(job, lists, sides[side], side, seen);
        size_t count = job->group_members.count - first;
        if (count)
            qsort(job->group_members.items + first, count, sizeof(uint32_t), compare_numbers);
        array_push(&job->groups, {(uint32_t)first, (uint32_t)count, inter});
    }
    array_free(&survey->comms);
    map_free(&survey->groups);
}

/* The longest life gives the best rate. MPI_Init ends at about one moment on all hosts, which is a
 * safer start than their wall clocks. */
static void add_clocks(struct job *job) {
    struct map ids = {0};
    ARRAY(const struct survey *) longest = {0};
    array_each (member, &job->members) {
        const struct survey *survey = &member->survey;
        bool added;
        member->clock = (uint32_t)map_add(&ids, survey->clock_id, strlen(survey->clock_id), &added);
        const struct survey **best = array_entry(&longest, member->clock);
        if (added || survey->end - survey->start > (*best)->end - (*best)->start)
            *best = survey;
    }
    array_each (item, &longest) {
        const struct survey *survey = *item;
        struct clock clock = {.origin = (double)survey->started_mpi,
                              .scale = survey->tick_seconds * 1e9};
        if (!(clock.scale > 1e-3 && clock.scale < 1e3))
            clock.scale = 1;
        clock.wall = (double)(int64_t)(survey->realtime_ns - longest.items[0]->realtime_ns) -
                     (double)clock_time(&clock, survey->start);
        array_push(&job->clocks, clock);
    }
    array_free(&longest);
    map_free(&ids);
}

void job_number(struct job *job) {
    uint32_t index = 0;
    array_each (member, &job->members) {
        while (job->by_rank.count < (size_t)member->rank)
            array_push(&job->by_rank, JOB_NONE);
        array_push(&job->by_rank, index);
        member->first_site = (uint32_t)job->sites.count;
        member->first_track = (uint32_t)job->track_members.count;
        array_each (track, &member->survey.site_tracks)
            array_push(&job->sites, {index, member->first_track + *track});
        for (size_t i = 0; i < member->survey.tracks.count; i++)
            array_push(&job->track_members, index);
        job->calls += member->survey.calls;
        index++;
    }
    struct map lists = {0}, pairs = {0};
    uint32_t *seen = memory_zeroed(job->members.count, sizeof *seen);
    array_each (member, &job->members)
        add_comms(job, &member->survey, &lists, &pairs, seen);
    free(seen);
    map_free(&lists);
    map_free(&pairs);
    add_clocks(job);
    job->window = (struct job_span){0, CLOCK_TIME_MAX};
}

#define JOB_LISTS(X) X(by_rank) X(sites) X(track_members) X(comm_groups) X(groups) X(group_members)

void job_pack(struct buffer *buffer, void *value) {
    struct job *job = value;
    buffer_value(buffer, *job);
    buffer_array(buffer, &job->members);
    array_each (member, &job->members)
        survey_pack(buffer, &member->survey);
    buffer_array(buffer, &job->clocks);
    array_each (clock, &job->clocks)
        buffer_array(buffer, &clock->repairs);
    buffer_map(buffer, &job->comm_index);
#define X(name) buffer_array(buffer, &job->name);
    JOB_LISTS(X)
#undef X
}

void job_free(struct job *job) {
    buffer_free_owned(job_pack, job);
}

const struct job_group *job_group_of(const struct job *job, uint64_t comm) {
    size_t index = map_find(&job->comm_index, &comm, sizeof comm);
    return index == MAP_MISSING ? NULL : &job->groups.items[job->comm_groups.items[index]];
}

uint32_t *job_share(const struct job *job, size_t workers) {
    uint32_t *owners = memory_zeroed(job->members.count, sizeof *owners);
    uint64_t before = 0;
    for (size_t i = 0; i < job->members.count; i++) {
        uint64_t calls = job->members.items[i].survey.calls;
        owners[i] = (uint32_t)((before + calls / 2) * workers / (job->calls + 1));
        before += calls;
    }
    return owners;
}

bool job_selects_until(const struct job_member *member, uint64_t ticks, uint64_t *until) {
    const struct survey_span *spans = member->survey.selected.items;
    size_t count = member->survey.selected.count;
    size_t after = order_first_after(count, i, spans[i].from < ticks);
    bool selected = after && ticks <= spans[after - 1].to;
    *until = selected        ? spans[after - 1].to + 1
             : after < count ? spans[after].from + 1
                             : UINT64_MAX;
    return selected;
}

bool job_selects(const struct job_member *member, uint64_t ticks) {
    uint64_t until;
    return job_selects_until(member, ticks, &until);
}

struct job_span job_selected_span(const struct job *job, const struct job_member *member,
                                  size_t index) {
    const struct survey_span *span = &member->survey.selected.items[index];
    return job_overlap(job->window, (struct job_span){job_time(job, member, span->from),
                                                      job_time(job, member, span->to)});
}

size_t job_first_span(const struct job *job, const struct job_member *member, int64_t time) {
    const struct survey_span *spans = member->survey.selected.items;
    return order_first_after(member->survey.selected.count, i,
                             job_time(job, member, spans[i].to) <= time);
}

int64_t job_selected_time(const struct job *job, const struct job_member *member,
                          struct job_span span) {
    int64_t time = 0;
    for (size_t at = job_first_span(job, member, span.from); at < member->survey.selected.count;
         at++) {
        struct job_span part = job_overlap(span, job_selected_span(job, member, at));
        if (part.from >= span.to)
            break;
        time += part.from < part.to ? part.to - part.from : 0;
    }
    return time;
}
