#include "analysis/trace/read/index.h"

#include "analysis/model/descriptor.h"
#include "analysis/run/liveness.h"
#include "common/order.h"
#include "format/mpi_calls.h"

#include <inttypes.h>

struct builder {
    struct rank_index *index;
    struct timeline timeline;
    struct map stream_numbers, track_numbers;
    struct index_stream *stream; /* of the chunk that is being read */
    bool in_chunk;               /* an event of that chunk has been seen */
    bool after_gap;              /* part of the stream is lost just before that chunk */
    bool resuming;               /* the next call is the first after that gap */
    uint64_t first_end;          /* the end of the earliest call, which should be MPI_Init */
    uint32_t first_call;
    uint64_t last_seen;       /* the latest time at which a thread noted that it was running */
    tick_span_array untraced; /* in any order, and they may overlap */
    struct map life_numbers;  /* numbers `lives` by thread */
    tick_span_array lives;    /* in ticks since the process started */
    size_t dated_ends; /* the late ends after this many belong to the call that is being read */
    uint64_t base;     /* the offset of this process's file within an aggregate */
    struct builder *activities; /* builds the index of the other experiment's events */
};

static uint32_t stream_of(struct builder *builder, uint32_t id) {
    bool added;
    size_t number = map_add(&builder->stream_numbers, &id, sizeof id, &added);
    if (added)
        array_push(&builder->index->streams, {.id = id});
    return (uint32_t)number;
}

/* Adds the site and its track if they are new. Returns the track's number. */
static uint32_t add_site(struct builder *builder, uint32_t stream, struct index_site site) {
    struct rank_index *index = builder->index;
    bool added;
    size_t number = map_add(&index->sites, &site, sizeof site, &added);
    if (added) {
        uint32_t key[] = {stream, site.thread};
        size_t track = map_add(&builder->track_numbers, key, sizeof key, &added);
        if (added)
            array_push(&index->tracks, {stream, site.thread, 0});
        array_push(&index->site_tracks, (uint32_t)track);
    }
    return index->site_tracks.items[number];
}

static void note_gap(struct rank_index *index, uint64_t ticks) {
    if (ticks < index->whole_until)
        index->whole_until = ticks;
}

static uint32_t stream_number(const struct builder *builder) {
    return (uint32_t)(builder->stream - builder->index->streams.items);
}

static void begin_chunk(struct builder *builder, uint64_t sequence) {
    struct index_stream *stream = builder->stream;
    builder->in_chunk = true;
    builder->resuming = builder->after_gap = stream->broken || sequence != stream->sequence + 1;
    if (builder->after_gap)
        note_gap(builder->index, stream->end);
    stream->sequence = sequence;
}

static void add_late_end(struct rank_index *index, const struct format_trace_item *item,
                         enum format_trace_kind kind, uint64_t request) {
    if (index->late_ends.count == INDEX_LATE_ENDS_MAX)
        index->more_late_ends = true;
    else
        array_push(&index->late_ends, {request, .bytes = item->bytes, (int32_t)item->peer,
                                       (int32_t)item->tag, .kind = kind});
}

/* A call's times come with its last item, so the requests that it ends are dated afterwards. */
static void date_late_ends(struct builder *builder, struct index_site site, uint64_t ticks) {
    struct rank_index *index = builder->index;
    for (; builder->dated_ends < index->late_ends.count; builder->dated_ends++) {
        struct index_late_end *end = &index->late_ends.items[builder->dated_ends];
        end->ticks = ticks;
        end->site = (uint32_t)map_find(&index->sites, &site, sizeof site);
    }
}

/* Handles a call whose site the decoder has not seen in this chunk, and returns its track. A
 * chunk's first call is one of these, and so is every call that may be earlier than the one before
 * it. */
static uint32_t note_new_site(struct builder *builder, struct index_site site,
                              struct tick_span call) {
    if (builder->resuming) {
        array_push(&builder->index->resumed, call.from);
        array_push(&builder->untraced, {builder->stream->end, call.from});
    }
    builder->resuming = false;
    if (call.to < builder->first_end) {
        builder->first_end = call.to;
        builder->first_call = site.call;
    }
    return add_site(builder, stream_number(builder), site);
}

/* `key` is the track of the calls plus 1, as the decoder keeps it for each site. */
static void count_calls(struct builder *builder, uint32_t calls, uint32_t key, uint64_t end) {
    struct index_stream *stream = builder->stream;
    builder->index->calls += calls;
    stream->calls += calls;
    if (stream->calls % INDEX_LATE_CALLS == 0) {
        stream->requests[2] = stream->requests[1];
        stream->requests[1] = stream->requests[0];
    }
    stream->end = end > stream->end ? end : stream->end;
    builder->index->tracks.items[key - 1].end = stream->end;
}

static void take_event(struct builder *builder, const struct format_trace_event *event) {
    struct rank_index *index = builder->index;
    struct index_stream *stream = builder->stream;
    struct format_trace_item *item = event->item;
    if (!builder->in_chunk)
        begin_chunk(builder, event->sequence);
    if (event->kind >= FORMAT_TRACE_START_SEND)
        stream->requests[0] = event->request + 1;
    else if (event->kind >= FORMAT_TRACE_COMPLETE &&
             (event->request < stream->requests[2] ||
              event->request >> FORMAT_TRACE_STREAM_SHIFT != stream->id))
        add_late_end(index, item, event->kind, event->request);
    if (!event->last)
        return;
    struct index_site site = {stream->id, event->thread, item->stack, event->call};
    if (!item->key)
        item->key = 1 + note_new_site(builder, site, (struct tick_span){event->start, event->end});
    if (builder->dated_ends < index->late_ends.count)
        date_late_ends(builder, site, event->end);
    count_calls(builder, 1, item->key, event->end);
}

/* A fast path: skips the calls for which take_event() would do nothing but count. */
static const uint8_t *skim_events(struct builder *builder, struct format_trace_decoder *decoder,
                                  const uint8_t *at, const uint8_t *end) {
    struct index_stream *stream = builder->stream;
    uint64_t first = (uint64_t)stream->id << FORMAT_TRACE_STREAM_SHIFT;
    uint64_t next_request = decoder->next_request;
    struct format_trace_skim skim = {UINT64_MAX,
                                     stream->requests[2] > first ? stream->requests[2] : first,
                                     first + (UINT64_C(1) << FORMAT_TRACE_STREAM_SHIFT) - 1,
                                     .calls = INDEX_LATE_CALLS - stream->calls % INDEX_LATE_CALLS};
    if (first >> FORMAT_TRACE_STREAM_SHIFT != stream->id ||
        skim.first_request > skim.last_request ||
        builder->dated_ends < builder->index->late_ends.count)
        return at;
    at = format_trace_skim(decoder, at, end - FORMAT_TRACE_SHORT_MAX, &skim);
    if (decoder->next_request != next_request)
        stream->requests[0] = decoder->next_request;
    if (skim.calls)
        count_calls(builder, skim.calls, skim.key, skim.ticks);
    return at;
}

/* Returns the number of valid bytes at the start of the part. */
static size_t take_events(struct builder *builder, const struct format_trace_part *part) {
    struct format_trace_decoder decoder;
    struct format_trace_event event;
    format_trace_decoder_reset(&decoder);
    const uint8_t *at = part->bytes, *good = at, *end = at + part->size;
    for (; at < end && format_trace_next(&decoder, &at, end, &event); good = at) {
        take_event(builder, &event);
        if (end - at > FORMAT_TRACE_SHORT_MAX && *at)
            at = skim_events(builder, &decoder, at, end);
    }
    return at ? part->size : (size_t)(good - part->bytes);
}

static size_t add_chunk(struct builder *builder, const struct format_trace_part *part) {
    struct rank_index *index = builder->index;
    uint32_t stream = stream_of(builder, part->stream);
    builder->stream = &index->streams.items[stream];
    size_t good = take_events(builder, part);
    if (builder->in_chunk)
        array_push(&index->extents,
                   {builder->base + part->offset, (uint32_t)good, stream, builder->after_gap});
    builder->stream->broken = !part->whole || good < part->size;
    /* A call may continue in its stream's next chunk, which need not be the next in the file. The
     * late ends of such a call cannot be dated, and are dropped. */
    index->more_late_ends |= builder->dated_ends < index->late_ends.count;
    index->late_ends.count = builder->dated_ends;
    builder->in_chunk = false;
    return good;
}

static size_t on_trace(void *context, const struct format_trace_part *part) {
    struct builder *builder = context;
    if (part->type == descriptor_of_activities()->activities->chunk_type)
        return add_chunk(builder->activities, part);
    return part->type ? part->size : add_chunk(builder, part);
}

static void add_call(struct rank_index *index, const struct format_mpi_call_record *record) {
    if (record->number >= FORMAT_TRACE_CALLS)
        return;
    if (record->number >= index->call_types.count)
        array_extend(&index->call_types, record->number + 1 - index->call_types.count);
    char *name = memory_text(record->name.data, record->name.size);
    unsigned classes = mpi_call_classes(name);
    index->call_types.items[record->number] = (struct index_call){
        (uint8_t)mpi_call_collective_op(name), classes & (CLASS_INITIALIZES | CLASS_FINALIZES),
        classes & CLASS_FILE, classes & CLASS_SYNCHRONIZES};
    free(name);
}

static void add_comm(struct rank_index *index, const struct format_communicator_record *record) {
    struct buffer group = {0};
    buffer_push(&group, uint32_t, (uint32_t)record->members.size);
    buffer_bytes(&group, (void *)record->members.data, record->members.size);
    buffer_bytes(&group, (void *)record->remote.data, record->remote.size);
    array_push(&index->comms,
               {record->id, (uint32_t)map_add(&index->groups, group.bytes, group.size, NULL)});
    buffer_free(&group);
}

/* Until a record says otherwise, a thread lives as long as its process. */
static struct tick_span *life_of(struct builder *builder, uint64_t thread) {
    bool added;
    size_t number = map_add(&builder->life_numbers, &thread, sizeof thread, &added);
    if (added)
        array_push(&builder->lives, {0, UINT64_MAX});
    return &builder->lives.items[number];
}

static void on_record(void *context, const struct format_record *record) {
    struct builder *builder = context;
    struct rank_index *index = builder->index;
    const union format_fields *fields = &record->fields;
    timeline_add(&builder->timeline, record);
    if (record->type == FORMAT_RECORD_MPI_CALL)
        add_call(index, &fields->mpi_call);
    else if (record->type == FORMAT_RECORD_COMMUNICATOR)
        add_comm(index, &fields->communicator);
    else if (record->type == FORMAT_RECORD_TRACE_STOP)
        index->stopped = index->start + fields->trace_stop.ticks;
    else if (record->type == FORMAT_RECORD_THREAD)
        life_of(builder, fields->thread.number)->from = fields->thread.ticks;
    else if (record->type == FORMAT_RECORD_THREAD_END)
        life_of(builder, fields->thread_end.number)->to = fields->thread_end.ticks;
    else if (record->type == FORMAT_RECORD_SAMPLE)
        array_push(&index->samples,
                   {index->start + fields->sample.ticks, (uint32_t)fields->sample.thread,
                    record->stream, (uint32_t)fields->sample.stack,
                    (uint32_t)fields->sample.periods});
    else if (record->type == FORMAT_RECORD_CONTROL &&
             fields->control.kind == FORMAT_CONTROL_SUSPEND)
        note_gap(index, index->start + fields->control.ticks);
}

/* Each of a thread's unfinished events lasts until the next one, which lies inside it. */
static void add_unfinished(struct builder *builder, const struct format_chunk *chunk,
                           const void *payload, size_t size) {
    struct activity_event events[ACTIVITY_UNFINISHED_MAX];
    size_t count = descriptor_of_activities()->activities->unfinished(chunk, payload, size, events);
    for (size_t i = 0; i < count && !builder->index->stopped; i++) {
        struct activity_event event = events[i];
        event.start = index_rounded(event.start);
        event.end = i + 1 < count ? index_rounded(events[i + 1].start) : 0;
        if ((event.start | event.end) >> FORMAT_TRACE_TICKS_BITS)
            return;
        builder->last_seen = event.start > builder->last_seen ? event.start : builder->last_seen;
        add_site(builder->activities, stream_of(builder->activities, event.stream),
                 (struct index_site){event.stream, event.thread, event.stack, event.call});
        array_push(&builder->index->unfinished, event);
    }
}

/* Notes the call that a thread was in when its process was last seen. */
static void on_state(void *context, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    struct builder *builder = context;
    struct rank_index *index = builder->index;
    const struct format_mpi_thread *state = payload;
    add_unfinished(builder, chunk, payload, size);
    if (chunk->type != FORMAT_STATE_MPI_THREAD || size < sizeof *state)
        return;
    if (state->seen_ticks > builder->last_seen)
        builder->last_seen = state->seen_ticks;
    if (!format_mpi_inside(state) || index->stopped)
        return;
    const struct format_mpi_current *current = format_mpi_current_of(state);
    uint32_t number = stream_of(builder, chunk->stream);
    struct index_stream *stream = &index->streams.items[number];
    /* The runtime traces a call just before it marks it as ended, so it may be traced already. */
    if (current->step.ticks < stream->end || current->step.ticks >> FORMAT_TRACE_TICKS_BITS)
        return;
    stream->unfinished = true;
    stream->current = *current;
    stream->current_thread = state->thread;
    stream->end = current->step.ticks;
    uint32_t track = add_site(
        builder, number,
        (struct index_site){chunk->stream, state->thread, current->step.stack, current->step.call});
    index->tracks.items[track].end = stream->end;
    index->calls++;
}

static void on_damage(void *context, const char *message) {
    struct rank_index *index = ((struct builder *)context)->index;
    if (!index->problem)
        index->problem = memory_text(message, strlen(message));
}

static int compare_extents(const void *left, const void *right) {
    const struct index_extent *a = left, *b = right;
    return ORDER(a->stream, b->stream) ?: ORDER(a->offset, b->offset);
}

static int compare_samples(const void *left, const void *right) {
    const struct index_sample *a = left, *b = right;
    return ORDER(a->thread, b->thread) ?: ORDER(a->ticks, b->ticks);
}

/* Also orders spans by their starts. */
static int compare_ticks(const void *left, const void *right) {
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_late_ends(const void *left, const void *right) {
    const struct index_late_end *a = left, *b = right;
    return ORDER(a->request, b->request) ?: ORDER(a->ticks, b->ticks);
}

static void choose_spans(struct rank_index *index, const struct timeline *timeline,
                         const struct read_options *options) {
    struct selection selection;
    struct error ignored;
    if (!range_select(&options->range, options->phase, timeline, &selection, &ignored))
        return;
    const struct point *points = timeline->points.items;
    for (size_t i = selection.first; i < selection.last; i++) {
        struct tick_span span = {i ? index_rounded(index->start + points[i].ticks) : index->start,
                                 i + 1 < timeline->intervals
                                     ? index_rounded(index->start + points[i + 1].ticks)
                                     : index->end};
        size_t count = index->chosen.count;
        if (!selection_holds(&selection, timeline, i) || span.from >= span.to ||
            span.to > index->end)
            continue;
        if (count && index->chosen.items[count - 1].to >= span.from)
            index->chosen.items[count - 1].to = span.to;
        else
            array_push(&index->chosen, span);
    }
}

/* Fills `selected` and `traced_until`. The last untraced span must have no end. */
static void select_spans(struct rank_index *index, tick_span_array *untraced) {
    array_keep(untraced, span, span->from < span->to);
    array_sort(untraced, compare_ticks);
    const tick_span_array *chosen = &index->chosen;
    uint64_t from = index->start;
    size_t first = 0;
    array_each (gap, untraced) {
        if (from < gap->from)
            index->traced_until = gap->from;
        while (first < chosen->count && chosen->items[first].to <= from)
            first++;
        for (size_t i = first;
             from < gap->from && i < chosen->count && chosen->items[i].from < gap->from; i++) {
            struct tick_span span = chosen->items[i];
            array_push(&index->selected, {span.from > from ? span.from : from,
                                          span.to < gap->from ? span.to : gap->from});
        }
        from = gap->to > from ? gap->to : from;
    }
}

static uint64_t bounded(uint64_t ticks) {
    return ticks >> FORMAT_TRACE_TICKS_BITS ? UINT64_C(1) << FORMAT_TRACE_TICKS_BITS : ticks;
}

/* Notes the times that were cleared or suspended, and all that follows the trace. A trace that
 * stopped early ends with its last call, because the next one was lost and its start is unknown.
 * That call cannot have begun before its thread's last activity ended. */
static void note_untraced(struct builder *builder, bool lost_end) {
    const struct rank_index *index = builder->index;
    uint64_t from = 0, end = lost_end ? index->last_start : index->end;
    array_each (activities, &index->activities)
        array_each (track, &activities->tracks)
            if (track->thread == index_thread_of(index, 0) && track->end > end && lost_end)
                end = track->end;
    array_each (recording, &builder->timeline.recordings) {
        array_push(&builder->untraced, {from, index->start + bounded(recording->start)});
        from = index->start + bounded(recording->end);
    }
    end = index->stopped && index->stopped < end ? index->stopped : end;
    array_push(&builder->untraced, {from < end ? from : end, UINT64_MAX});
}

/* A process without an end lasted until it was last seen, as in the profile. */
static void finish_timeline(struct builder *builder, const struct format_summary *summary) {
    struct timeline *timeline = &builder->timeline;
    timeline_finish(timeline, summary, false);
    if (builder->last_seen > builder->index->start)
        timeline_extend(timeline, (double)(builder->last_seen - builder->index->start) *
                                      timeline->tick_seconds);
    if (timeline->ending == ENDING_UNFINISHED && liveness_running(&summary->process))
        timeline_extend(timeline, liveness_age(&summary->process));
}

static void assign_extents(struct rank_index *index) {
    array_sort(&index->extents, compare_extents);
    for (size_t i = index->extents.count; i--;) {
        struct index_stream *stream = &index->streams.items[index->extents.items[i].stream];
        stream->first_extent = (uint32_t)i;
        stream->extents++;
    }
}

static int compare_threads(const void *left, const void *right) {
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void builder_free(struct builder *builder) {
    array_free(&builder->untraced);
    array_free(&builder->lives);
    map_free(&builder->life_numbers);
    timeline_free(&builder->timeline);
    map_free(&builder->stream_numbers);
    map_free(&builder->track_numbers);
}

static void keep_activities(struct builder *builder) {
    struct rank_index *index = builder->index, *own = builder->activities->index;
    if (!own->tracks.count)
        return buffer_free_owned(index_pack, own);
    own->file = memory_printf("%s", index->file);
    own->start = index->start;
    assign_extents(own);
    array_each (track, &own->tracks) {
        builder->last_seen = track->end > builder->last_seen ? track->end : builder->last_seen;
        if (index_track_of(index, track->thread) == index_track_count(index))
            array_push(&index->other_threads, track->thread);
    }
    array_sort(&index->other_threads, compare_threads);
    array_push(&index->activities, *own);
}

/* The main thread stands for its process, from the start to the end. */
static void list_lives(struct builder *builder) {
    struct rank_index *index = builder->index;
    uint64_t length = index->end - index->start;
    for (size_t track = 0; track < index_track_count(index); track++) {
        uint32_t thread = index_thread_of(index, track);
        struct tick_span life = thread ? *life_of(builder, thread) : (struct tick_span){0, length};
        life.to = life.to < length ? life.to : length;
        life.from = life.from < life.to ? life.from : life.to;
        array_push(&index->lives, {index->start + life.from, index->start + life.to});
    }
}

static void finish(struct builder *builder, const struct format_summary *summary) {
    struct rank_index *index = builder->index;
    const struct format_process_record *process = &summary->process;
    struct timeline *timeline = &builder->timeline;
    keep_activities(builder);
    finish_timeline(builder, summary);
    struct format_text machine = process->boot_id.size ? process->boot_id : process->host;
    index->clock_id = memory_printf("%" PRIu64 " %" PRIu64 " %.*s", process->clock,
                                    process->time_namespace, (int)machine.size, machine.data);
    index->realtime_ns = process->realtime_ns;
    index->tick_seconds = timeline->tick_seconds;
    index->killed = timeline->ending == ENDING_UNFINISHED || timeline->ending == ENDING_SIGNAL;
    index->end = bounded(index->start + bounded(timeline->end_ticks));
    index->started_mpi = index->start;
    if (builder->first_end != UINT64_MAX && index_call_type(index, builder->first_call)->startup)
        index->started_mpi = builder->first_end;
    if (index->stopped)
        note_gap(index, index->stopped);
    if (summary->status.flags & FORMAT_STATUS_CUT_SHORT)
        note_gap(index, index->start + summary->status.cut_ticks);

    assign_extents(index);
    bool damaged_end = false;
    array_each (stream, &index->streams) {
        index->last_start = stream->end > index->last_start ? stream->end : index->last_start;
        if (stream->broken || (index->problem && !index->resumed.count)) {
            note_gap(index, stream->end);
            damaged_end = true;
        }
    }
    if (index->end < index->last_start)
        index->end = index->last_start;
    index->truncated = index->stopped || summary->status.flags & FORMAT_STATUS_CUT_SHORT;
    note_untraced(builder, index->truncated || damaged_end);
    list_lives(builder);
    array_sort(&index->samples, compare_samples);
    array_sort(&index->resumed, compare_ticks);
    array_sort(&index->late_ends, compare_late_ends);
}

static void *read_index(const char *file, const void *options) {
    struct rank_index *index = memory_zeroed(1, sizeof *index);
    *index =
        (struct rank_index){.file = memory_text(file, strlen(file)), .whole_until = UINT64_MAX};
    struct builder activities = {.index = &(struct rank_index){0}};
    struct builder builder = {index, .first_end = UINT64_MAX, .activities = &activities};
    struct error error;
    struct format_reader *reader = format_open(file, NULL, &error);
    if (!reader) {
        on_damage(&builder, error.text);
        return index;
    }
    free(index->file);
    index->file = memory_printf("%s", format_summary(reader)->container);
    activities.base = builder.base = format_summary(reader)->base;
    index->start = bounded(format_summary(reader)->process.ticks);
    format_read(reader, &(struct format_visitor){&builder, .record = on_record, .state = on_state,
                                                 .damage = on_damage, .trace = on_trace});
    finish(&builder, format_summary(reader));
    choose_spans(index, &builder.timeline, options);
    select_spans(index, &builder.untraced);
    format_close(reader);
    builder_free(&builder);
    builder_free(&activities);
    return index;
}

static void pack_own_blocks(struct buffer *buffer, struct rank_index *index) {
    buffer_value(buffer, *index);
    buffer_text(buffer, &index->file);
    buffer_text(buffer, &index->problem);
    buffer_text(buffer, &index->clock_id);
    buffer_array(buffer, &index->chosen);
    buffer_array(buffer, &index->selected);
    buffer_array(buffer, &index->resumed);
    buffer_array(buffer, &index->late_ends);
    buffer_array(buffer, &index->extents);
    buffer_array(buffer, &index->streams);
    buffer_array(buffer, &index->tracks);
    buffer_array(buffer, &index->site_tracks);
    buffer_array(buffer, &index->call_types);
    buffer_array(buffer, &index->samples);
    buffer_array(buffer, &index->comms);
    buffer_map(buffer, &index->sites);
    buffer_map(buffer, &index->groups);
    buffer_array(buffer, &index->unfinished);
    buffer_array(buffer, &index->other_threads);
    buffer_array(buffer, &index->lives);
    buffer_array(buffer, &index->activities);
}

void index_pack(struct buffer *buffer, void *value) {
    struct rank_index *index = value;
    pack_own_blocks(buffer, index);
    array_each (activities, &index->activities)
        pack_own_blocks(buffer, activities);
}

const struct task index_task = {
    .name = "index",
    .input_size = sizeof(struct read_options),
    .pack_input = read_options_pack,
    .result_size = sizeof(struct rank_index),
    .pack_result = index_pack,
    .read_file = read_index,
};
