#include "analysis/trace/predict/gaps.h"

void gaps_open(struct gaps *gaps, const struct world *world, const struct world_member *member) {
    size_t tracks = member->index.tracks.count;
    int64_t start = world_time(world, member, member->index.start);
    *gaps = (struct gaps){world,
                          member,
                          memory_zeroed(tracks, sizeof *gaps->tracks),
                          WORLD_NONE,
                          WORLD_NONE,
                          .within_mpi = true,
                          .stretch.span = {INT64_MIN, INT64_MIN},
                          .busy_until = start};
    for (size_t i = 0; i < tracks; i++)
        gaps->tracks[i] = (struct gap_track){start, .site = WORLD_NONE};
}

void gaps_free(struct gaps *gaps) {
    free(gaps->tracks);
    array_free(&gaps->ended);
    array_free(&gaps->followed);
}

static void follow(struct gaps *gaps, struct gap *gap, uint32_t track) {
    const struct gap_track *other = &gaps->tracks[track];
    bool in_call = other->end > gap->span.to;
    int64_t time = in_call ? gaps->latest_start : other->end;
    if (time < gap->idle_since || time > gap->span.to)
        return;
    array_push(&gaps->followed, {track, in_call});
    if (time >= gap->span.from) {
        gap->span.from = time;
        gap->sites[0] = other->site;
    }
}

/* Threads take turns, as one sequence, until two of them are in MPI at once. From then on each goes
 * its own way, except that a new thread starts from the latest call, and that the main thread joins
 * a thread that has made its last call. */
static void follow_others(struct gaps *gaps, struct gap *gap) {
    gaps->followed.count = 0;
    if (gaps->latest != WORLD_NONE && gaps->latest != gap->track &&
        !(gaps->concurrent && gaps->tracks[gap->track].begun))
        follow(gaps, gap, gaps->latest);
    if (gap->track != gaps->main)
        return;
    array_each (track, &gaps->ended)
        if (gaps->concurrent && gaps->tracks[*track].end <= gap->span.to)
            follow(gaps, gap, *track);
    array_keep(&gaps->ended, track, gaps->tracks[*track].end > gap->span.to);
}

/* Completes a gap that has its track, its call and that call's site. */
static inline void close_gap(struct gaps *gaps, struct gap *gap) {
    struct gap_track *track = &gaps->tracks[gap->track];
    gap->sites[0] = track->site;
    gap->idle_since = track->end;
    gap->call.from = gap->call.from > track->end ? gap->call.from : track->end;
    gap->call.to = gap->call.to > gap->call.from ? gap->call.to : gap->call.from;
    gap->span = (struct time_span){track->end, gap->call.from};
    gap->first = gaps->main == WORLD_NONE;
    if (gap->first)
        gaps->main = gap->track;
    if (gaps->member->index.tracks.count > 1)
        follow_others(gaps, gap);
    gap->work = gaps_selected_time(gaps, gap->span);
    if (track->polled && gap->work) {
        double polled = (double)track->polled / (double)(gap->span.to - gap->span.from);
        gap->work = polled < 1 ? (int64_t)((double)gap->work * (1 - polled)) : 0;
    }
    gap->within_mpi = gaps->within_mpi;
    *track = (struct gap_track){gap->call.to, gap->sites[1], .begun = true};
    gaps->latest = gap->track;
    gaps->latest_start = gap->call.from;
}

static void note_overlap(struct gaps *gaps, uint32_t track, const struct dated_call *call) {
    gaps->concurrent |= track != gaps->busy && call->waiting_since < gaps->busy_until;
    if (call->end > gaps->busy_until) {
        gaps->busy = track;
        gaps->busy_until = call->end;
    }
}

/* Whether a loop of polls before the reader's call was waiting for what that call found. */
static bool ends_polling(const struct call_reader *reader) {
    enum format_trace_kind kind =
        reader->items.count ? reader->items.items->kind : FORMAT_TRACE_NOTHING;
    return kind == FORMAT_TRACE_COMPLETE || kind == FORMAT_TRACE_PROBE ||
           kind == FORMAT_TRACE_MATCHED || kind == FORMAT_TRACE_RECEIVE;
}

bool gaps_take(struct gaps *gaps, const struct call_reader *reader, const struct dated_call *call,
               struct gap *gap) {
    const struct rank_index *index = reader->index;
    uint32_t number = index->site_tracks.items[reader->site];
    struct gap_track *track = &gaps->tracks[number];
    bool threaded = index->tracks.count > 1, spun = call->waiting_since < call->start;
    if (threaded)
        note_overlap(gaps, number, call);
    if (call_reader_polls(reader)) {
        int64_t inside = call_reader_time_in_mpi(reader, call->end - call->start);
        track->spun = spun ? track->spun : 0;
        time_add(&track->spun, inside);
        time_add(&track->polled, inside);
        return false;
    }
    gap->track = number;
    gap->sites[1] = reader->site;
    gap->call = (struct time_span){call->start, call->end};
    if (spun && ends_polling(reader)) {
        gap->call.from = call->waiting_since;
        track->polled -= track->spun;
    }
    close_gap(gaps, gap);
    if (call->startup) {
        gap->within_mpi &= !gap->first;
        gaps->within_mpi = gap->first;
    } else {
        gaps->within_mpi = true;
    }
    if (threaded && number != gaps->main && reader->end >= index->tracks.items[number].end)
        array_push(&gaps->ended, number);
    return true;
}

bool gaps_end(struct gaps *gaps, struct gap *gap) {
    if (gaps->main == WORLD_NONE)
        return false;
    int64_t end = world_time(gaps->world, gaps->member, gaps->member->index.end);
    *gap = (struct gap){gaps->main, .sites[1] = WORLD_NONE, .call = {end, end}};
    close_gap(gaps, gap);
    return true;
}

void gap_reader_open(struct gap_reader *reader, const struct world *world,
                     const struct world_member *member) {
    size_t streams = member->index.streams.count;
    *reader = (struct gap_reader){.streams = memory_zeroed(streams, sizeof *reader->streams)};
    gaps_open(&reader->gaps, world, member);
    for (size_t i = 0; i < streams; i++)
        call_reader_open(&reader->streams[i].reader, &member->index, i, false);
}

/* Moves to the next call, in the same order as the replay. */
static struct gap_stream *next_call(struct gap_reader *reader) {
    struct gap_stream *best = NULL,
                      *end = reader->streams + reader->gaps.member->index.streams.count;
    if (reader->current)
        call_reader_next(&reader->current->reader);
    for (struct gap_stream *stream = reader->streams; stream < end; stream++)
        if (stream->reader.present && (!best || stream->reader.start < best->reader.start))
            best = stream;
    return reader->current = best;
}

bool gap_reader_next(struct gap_reader *reader, struct gap *gap) {
    struct gaps *gaps = &reader->gaps;
    if (reader->over)
        return false;
    for (struct gap_stream *stream; (stream = next_call(reader));) {
        const struct call_reader *calls = &stream->reader;
        struct dated_call call = {.startup = index_call_type(calls->index, calls->call)->startup,
                                  .start = world_time(gaps->world, gaps->member, calls->start),
                                  .end = world_time(gaps->world, gaps->member, calls->end)};
        call.waiting_since = spin_follow(&stream->spin, calls, &call);
        if (gaps_take(gaps, calls, &call, gap))
            return true;
    }
    reader->over = true;
    return gaps_end(gaps, gap);
}

void gap_reader_free(struct gap_reader *reader) {
    for (size_t i = 0; reader->streams && i < reader->gaps.member->index.streams.count; i++)
        call_reader_free(&reader->streams[i].reader);
    free(reader->streams);
    gaps_free(&reader->gaps);
}
