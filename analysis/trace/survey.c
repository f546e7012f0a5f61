#include "analysis/trace/survey.h"

#include "analysis/experiments/mpi/mpi_profile.h"
#include "analysis/trace/kinds.h"
#include "common/order.h"

#include <inttypes.h>

struct reading {
    struct survey *survey;
    struct timeline timeline;
    struct map lane_index, track_index;
    struct survey_lane *lane; /* of the chunk that is being read */
    bool in_chunk, after_gap, resuming;
    uint64_t first_end; /* of the earliest call */
    uint32_t first_call;
    size_t dated_ends; /* the late ends after these belong to the call that is being read */
    uint64_t base;     /* of an aggregate's member, which the pieces' offsets include */
};

static uint32_t lane_of(struct reading *reading, uint32_t stream) {
    bool added;
    size_t index = map_add(&reading->lane_index, &stream, sizeof stream, &added);
    if (added)
        array_push(&reading->survey->lanes, {.stream = stream});
    return (uint32_t)index;
}

/* Gives the site's track. */
static uint32_t add_site(struct reading *reading, uint32_t lane, struct survey_site site) {
    struct survey *survey = reading->survey;
    bool added;
    size_t index = map_add(&survey->sites, &site, sizeof site, &added);
    if (added) {
        uint32_t key[] = {lane, site.thread};
        size_t track = map_add(&reading->track_index, key, sizeof key, &added);
        if (added)
            array_push(&survey->tracks, {lane, site.thread, 0});
        array_push(&survey->site_tracks, (uint32_t)track);
    }
    return survey->site_tracks.items[index];
}

static void interrupt(struct survey *survey, uint64_t ticks) {
    if (ticks < survey->whole_until)
        survey->whole_until = ticks;
}

static uint32_t lane_number(const struct reading *reading) {
    return (uint32_t)(reading->lane - reading->survey->lanes.items);
}

static void begin_chunk(struct reading *reading, uint64_t sequence) {
    struct survey_lane *lane = reading->lane;
    reading->in_chunk = true;
    reading->resuming = reading->after_gap = lane->broken || sequence != lane->sequence + 1;
    if (reading->after_gap)
        interrupt(reading->survey, lane->end);
    lane->sequence = sequence;
}

static void add_late_end(struct survey *survey, const struct format_trace_item *item,
                         enum format_trace_kind kind, uint64_t request) {
    if (survey->late_ends.count == SURVEY_LATE_ENDS_MAX)
        survey->more_late_ends = true;
    else
        array_push(&survey->late_ends, {request, .bytes = item->bytes, (int32_t)item->peer,
                                        (int32_t)item->tag, .kind = kind});
}

static void date_late_ends(struct reading *reading, struct survey_site site, uint64_t ticks) {
    struct survey *survey = reading->survey;
    for (; reading->dated_ends < survey->late_ends.count; reading->dated_ends++) {
        struct survey_late_end *end = &survey->late_ends.items[reading->dated_ends];
        end->ticks = ticks;
        end->site = (uint32_t)map_find(&survey->sites, &site, sizeof site);
    }
}

/* A chunk's first call comes here, and so does each that may lie before the one that it follows. */
static uint32_t meet_site(struct reading *reading, struct survey_site site,
                          struct survey_span call) {
    if (reading->resuming)
        array_push(&reading->survey->resumed, call.from);
    reading->resuming = false;
    if (call.to < reading->first_end) {
        reading->first_end = call.to;
        reading->first_call = site.call;
    }
    return add_site(reading, lane_number(reading), site);
}

static void count_calls(struct reading *reading, uint32_t calls, uint32_t key, uint64_t end) {
    struct survey_lane *lane = reading->lane;
    reading->survey->calls += calls;
    lane->calls += calls;
    if (lane->calls % SURVEY_LATE_CALLS == 0) {
        lane->requests[2] = lane->requests[1];
        lane->requests[1] = lane->requests[0];
    }
    lane->end = end > lane->end ? end : lane->end;
    reading->survey->tracks.items[key - 1].end = lane->end;
}

static void take_event(struct reading *reading, const struct format_trace_event *event) {
    struct survey *survey = reading->survey;
    struct survey_lane *lane = reading->lane;
    struct format_trace_item *item = event->item;
    if (!reading->in_chunk)
        begin_chunk(reading, event->sequence);
    if (event->kind >= FORMAT_TRACE_START_SEND)
        lane->requests[0] = event->request + 1;
    else if (event->kind >= FORMAT_TRACE_COMPLETE &&
             (event->request < lane->requests[2] ||
              event->request >> FORMAT_TRACE_STREAM_SHIFT != lane->stream))
        add_late_end(survey, item, event->kind, event->request);
    if (!event->last)
        return;
    struct survey_site site = {lane->stream, event->thread, item->stack, event->call};
    if (!item->key)
        item->key = 1 + meet_site(reading, site, (struct survey_span){event->start, event->end});
    if (reading->dated_ends < survey->late_ends.count)
        date_late_ends(reading, site, event->end);
    count_calls(reading, 1, item->key, event->end);
}

/* Passes over the calls for which take_event() would only count. */
static const uint8_t *skim_events(struct reading *reading, struct format_trace_decoder *decoder,
                                  const uint8_t *at, const uint8_t *end) {
    struct survey_lane *lane = reading->lane;
    uint64_t first = (uint64_t)lane->stream << FORMAT_TRACE_STREAM_SHIFT;
    uint64_t next_request = decoder->next_request;
    struct format_trace_skim skim = {UINT64_MAX,
                                     lane->requests[2] > first ? lane->requests[2] : first,
                                     first + (UINT64_C(1) << FORMAT_TRACE_STREAM_SHIFT) - 1,
                                     .calls = SURVEY_LATE_CALLS - lane->calls % SURVEY_LATE_CALLS};
    if (first >> FORMAT_TRACE_STREAM_SHIFT != lane->stream ||
        skim.first_request > skim.last_request ||
        reading->dated_ends < reading->survey->late_ends.count)
        return at;
    at = format_trace_skim(decoder, at, end, end, &skim);
    if (decoder->next_request != next_request)
        lane->requests[0] = decoder->next_request;
    if (skim.calls)
        count_calls(reading, skim.calls, skim.key, skim.ticks);
    return at;
}

/* Gives the number of good bytes. */
static size_t take_events(struct reading *reading, const struct format_trace_part *part) {
    struct format_trace_decoder decoder;
    struct format_trace_event event;
    format_trace_decoder_reset(&decoder);
    const uint8_t *at = part->bytes, *good = at, *end = at + part->size;
    for (; at < end && format_trace_next(&decoder, &at, end, &event); good = at) {
        take_event(reading, &event);
        if (at < end && *at)
            at = skim_events(reading, &decoder, at, end);
    }
    return at ? part->size : (size_t)(good - part->bytes);
}

static size_t on_trace(void *context, const struct format_trace_part *part) {
    struct reading *reading = context;
    struct survey *survey = reading->survey;
    uint32_t lane = lane_of(reading, part->stream);
    reading->lane = &survey->lanes.items[lane];
    size_t good = take_events(reading, part);
    if (reading->in_chunk)
        array_push(&survey->pieces,
                   {reading->base + part->offset, (uint32_t)good, lane, reading->after_gap});
    reading->lane->broken = !part->whole || good < part->size;
    /* A call may go on in its stream's next chunk, which need not be the next one read. */
    survey->more_late_ends |= reading->dated_ends < survey->late_ends.count;
    survey->late_ends.count = reading->dated_ends;
    reading->in_chunk = false;
    return good;
}

static void add_call(struct survey *survey, const struct format_mpi_call_record *record) {
    if (record->number >= FORMAT_TRACE_CALLS)
        return;
    if (record->number >= survey->startup.count) {
        array_extend(&survey->collective_kinds, record->number + 1 - survey->startup.count);
        array_extend(&survey->startup, record->number + 1 - survey->startup.count);
    }
    char *name = memory_text(record->name.data, record->name.size);
    survey->collective_kinds.items[record->number] = (uint8_t)collective_kind_of(name);
    survey->startup.items[record->number] = mpi_is_startup_call(name);
    free(name);
}

static uint32_t add_group(struct survey *survey, struct format_text list) {
    return (uint32_t)map_add(&survey->groups, list.data, list.size, NULL);
}

static void on_record(void *context, const struct format_record *record) {
    struct reading *reading = context;
    struct survey *survey = reading->survey;
    const union format_fields *fields = &record->fields;
    timeline_add(&reading->timeline, record);
    if (record->type == FORMAT_RECORD_MPI_CALL)
        add_call(survey, &fields->mpi_call);
    else if (record->type == FORMAT_RECORD_COMMUNICATOR)
        array_push(&survey->comms,
                   {fields->communicator.id, add_group(survey, fields->communicator.members),
                    add_group(survey, fields->communicator.remote)});
    else if (record->type == FORMAT_RECORD_TRACE_STOP)
        survey->stopped = survey->start + fields->trace_stop.ticks;
    else if (record->type == FORMAT_RECORD_SAMPLE)
        array_push(&survey->samples,
                   {survey->start + fields->sample.ticks, (uint32_t)fields->sample.thread,
                    record->stream, (uint32_t)fields->sample.stack,
                    (uint32_t)fields->sample.periods});
    else if (record->type == FORMAT_RECORD_CONTROL &&
             fields->control.kind == FORMAT_CONTROL_SUSPEND)
        interrupt(survey, survey->start + fields->control.ticks);
}

static void on_state(void *context, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    struct reading *reading = context;
    struct survey *survey = reading->survey;
    const struct format_mpi_thread *state = payload;
    if (chunk->type != FORMAT_STATE_MPI_THREAD || size < sizeof *state ||
        !format_mpi_inside(state) || survey->stopped)
        return;
    const struct format_mpi_current *current = format_mpi_current_of(state);
    uint32_t index = lane_of(reading, chunk->stream);
    struct survey_lane *lane = &survey->lanes.items[index];
    /* A call is traced just before it is shown as ended. */
    if (current->step.ticks < lane->end || current->step.ticks >> FORMAT_TRACE_TICKS_BITS)
        return;
    lane->unfinished = true;
    lane->current = *current;
    lane->current_thread = state->thread;
    lane->end = current->step.ticks;
    uint32_t track = add_site(reading, index,
                              (struct survey_site){chunk->stream, state->thread,
                                                   current->step.stack, current->step.call});
    survey->tracks.items[track].end = lane->end;
    survey->calls++;
}

static void on_damage(void *context, const char *message) {
    struct survey *survey = ((struct reading *)context)->survey;
    if (!survey->problem)
        survey->problem = memory_text(message, strlen(message));
}

static int compare_pieces(const void *left, const void *right) {
    const struct survey_piece *a = left, *b = right;
    return ORDER(a->lane, b->lane) ?: ORDER(a->offset, b->offset);
}

static int compare_samples(const void *left, const void *right) {
    const struct survey_sample *a = left, *b = right;
    return ORDER(a->thread, b->thread) ?: ORDER(a->ticks, b->ticks);
}

static int compare_ticks(const void *left, const void *right) {
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_late_ends(const void *left, const void *right) {
    const struct survey_late_end *a = left, *b = right;
    return ORDER(a->request, b->request) ?: ORDER(a->ticks, b->ticks);
}

static void select_spans(struct survey *survey, const struct timeline *timeline,
                         const struct read_options *options) {
    struct selection selection;
    struct error ignored;
    if (!range_select(&options->range, options->phase, timeline, &selection, &ignored))
        return;
    uint64_t cleared = timeline->recordings.count ? timeline->recordings.items[0].start : 0;
    const struct point *points = timeline->points.items;
    for (size_t i = selection.first; i < selection.last; i++) {
        struct survey_span span = {
            survey->start + (points[i].ticks > cleared ? points[i].ticks : cleared),
            i + 1 < timeline->points.count ? survey->start + points[i + 1].ticks : survey->end};
        size_t count = survey->selected.count;
        if (!selection_holds(&selection, timeline, i) || span.from >= span.to ||
            span.to > survey->end)
            continue;
        if (count && survey->selected.items[count - 1].to >= span.from)
            survey->selected.items[count - 1].to = span.to;
        else
            array_push(&survey->selected, span);
    }
}

static uint64_t bounded(uint64_t ticks) {
    return ticks >> FORMAT_TRACE_TICKS_BITS ? UINT64_C(1) << FORMAT_TRACE_TICKS_BITS : ticks;
}

static void finish(struct reading *reading, const struct format_summary *summary) {
    struct survey *survey = reading->survey;
    const struct format_process_record *process = &summary->process;
    struct timeline *timeline = &reading->timeline;
    timeline_finish(timeline, summary, false);
    struct format_text machine = process->boot_id.size ? process->boot_id : process->host;
    survey->clock_id = memory_printf("%" PRIu64 " %" PRIu64 " %.*s", process->clock,
                                     process->time_namespace, (int)machine.size, machine.data);
    survey->realtime_ns = process->realtime_ns;
    survey->tick_seconds = timeline->tick_seconds;
    survey->killed = timeline->ending == ENDING_UNFINISHED || timeline->ending == ENDING_SIGNAL;
    survey->end = bounded(survey->start + bounded(timeline->end_ticks));
    survey->started_mpi = survey->start;
    if (reading->first_end != UINT64_MAX && reading->first_call < survey->startup.count &&
        survey->startup.items[reading->first_call])
        survey->started_mpi = reading->first_end;
    if (survey->stopped)
        interrupt(survey, survey->stopped);
    if (summary->status.flags & FORMAT_STATUS_CUT_SHORT)
        interrupt(survey, survey->start + summary->status.cut_ticks);

    array_sort(&survey->pieces, compare_pieces);
    for (size_t i = survey->pieces.count; i--;) {
        struct survey_lane *lane = &survey->lanes.items[survey->pieces.items[i].lane];
        lane->first_piece = (uint32_t)i;
        lane->pieces++;
    }
    array_each (lane, &survey->lanes) {
        survey->last_start = lane->end > survey->last_start ? lane->end : survey->last_start;
        if (lane->broken || (survey->problem && !survey->resumed.count))
            interrupt(survey, lane->end);
    }
    if (survey->end < survey->last_start)
        survey->end = survey->last_start;
    array_sort(&survey->samples, compare_samples);
    array_sort(&survey->resumed, compare_ticks);
    array_sort(&survey->late_ends, compare_late_ends);
}

void survey_read(struct survey *survey, const char *file, const struct read_options *options) {
    *survey = (struct survey){.file = memory_text(file, strlen(file)), .whole_until = UINT64_MAX};
    struct reading reading = {survey, .first_end = UINT64_MAX};
    struct error error;
    struct format_reader *reader = format_open(file, NULL, &error);
    if (!reader) {
        on_damage(&reading, error.text);
        return;
    }
    free(survey->file);
    survey->file = memory_printf("%s", format_summary(reader)->container);
    reading.base = format_summary(reader)->base;
    survey->start = bounded(format_summary(reader)->process.ticks);
    format_read(reader, &(struct format_visitor){&reading, .record = on_record, .state = on_state,
                                                 .damage = on_damage, .trace = on_trace});
    finish(&reading, format_summary(reader));
    select_spans(survey, &reading.timeline, options);
    format_close(reader);
    timeline_free(&reading.timeline);
    map_free(&reading.lane_index);
    map_free(&reading.track_index);
}
