/* Writes a trace as Trace Event JSON, for Perfetto. A rank is a process, calls and activities are
 * slices and messages are flows. Each thread's waits have a row of their own, as does the critical
 * path. */
#include "common/scratch.h"
#include "prof/export/trace_exports.h"

struct perfetto {
    const struct trace *trace;
    FILE *out;
    ARRAY(const char *) calls, places; /* for each of the trace's sites, as JSON strings */
    int path_pid; /* the process that shows the critical path; it is above every rank */
    uint64_t flows;
    int64_t *ends; /* of each track's last call */
};

static const char *quoted(const char *raw) {
    char *text = NULL;
    size_t size;
    struct json json = {.out = open_memstream(&text, &size)};
    if (json.out) {
        json_text(&json, NULL, raw);
        fclose(json.out);
    }
    return text ? scratch_keep(strsep(&text, "\n")) : "null";
}

/* Perfetto wants a thread's id to be unique in the trace, and not 0. */
static uint64_t tid_of(const struct perfetto *perfetto, const struct trace_track *track,
                       bool waits) {
    return (uint64_t)perfetto->path_pid + 1 + 2 * (uint64_t)track->id + waits;
}

static void print_time(FILE *out, const char *key, int64_t time) {
    time = time > 0 ? time : 0;
    fprintf(out, ",\"%s\":%" PRId64 ".%03" PRId64, key, time / 1000, time % 1000);
}

static void begin(FILE *out, char phase, int pid, uint64_t tid, int64_t time) {
    fprintf(out, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%" PRIu64, phase, pid, tid);
    print_time(out, "ts", time);
}

static void begin_on(const struct perfetto *perfetto, char phase, const struct trace_track *track,
                     int64_t time) {
    begin(perfetto->out, phase, track->rank, tid_of(perfetto, track, false), time);
}

static void on_call(void *context, const struct trace_call *recorded) {
    const struct perfetto *perfetto = context;
    struct trace_call call = trace_exports_drawn(*recorded, &perfetto->ends[recorded->track->id]);
    begin_on(perfetto, 'X', call.track, call.start);
    print_time(perfetto->out, "dur", call.end - call.start);
    fprintf(perfetto->out, ",\"cat\":\"%s\",\"name\":%s,\"args\":{\"site\":%s",
            call.site->experiment, perfetto->calls.items[call.site->id],
            perfetto->places.items[call.site->id]);
    if (call.polls)
        fprintf(perfetto->out, ",\"calls\":%" PRIu64, call.polls);
    fputs(call.unfinished ? ",\"unfinished\":true}}" : "}}", perfetto->out);
}

static void on_gap(void *context, const struct trace_gap *gap) {
    const struct perfetto *perfetto = context;
    struct trace_call drawn = trace_exports_drawn_gap(gap, &perfetto->ends[gap->track->id]);
    begin_on(perfetto, 'X', gap->track, drawn.start);
    print_time(perfetto->out, "dur", drawn.end - drawn.start);
    fprintf(perfetto->out, ",\"cat\":\"gap\",\"name\":\"%s\"}", trace_gap_names[gap->kind]);
}

/* A flow attaches to the slice around its time, and a slice does not include its end. */
static void on_message(void *context, const struct trace_message *message) {
    struct perfetto *perfetto = context;
    uint64_t id = ++perfetto->flows;
    begin_on(perfetto, 's', message->from, message->sent);
    fprintf(perfetto->out,
            ",\"cat\":\"message\",\"name\":\"message\",\"id\":%" PRIu64
            ",\"args\":{\"bytes\":%" PRIu64 ",\"tag\":%d}}",
            id, message->bytes, message->tag);
    begin_on(perfetto, 'f', message->to, message->received - (message->received > message->sent));
    fprintf(perfetto->out,
            ",\"cat\":\"message\",\"name\":\"message\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", id);
}

static void on_wait(void *context, const struct trace_wait *wait) {
    const struct perfetto *perfetto = context;
    begin(perfetto->out, 'X', wait->track->rank, tid_of(perfetto, wait->track, true), wait->start);
    print_time(perfetto->out, "dur", wait->end - wait->start);
    fprintf(perfetto->out,
            ",\"cat\":\"wait\",\"name\":\"for rank %d\",\"args\":{\"kind\":\"%s\",\"late_to\":%s,"
            "\"site\":%s}}",
            wait->cause->process->rank, wait_kind_names[wait->kind],
            perfetto->calls.items[wait->cause_site->id],
            perfetto->places.items[wait->cause_site->id]);
}

static void on_path(void *context, const struct trace_track *track, int64_t start, int64_t end) {
    const struct perfetto *perfetto = context;
    begin(perfetto->out, 'X', perfetto->path_pid, (uint64_t)perfetto->path_pid, start);
    print_time(perfetto->out, "dur", end - start);
    fprintf(perfetto->out, ",\"cat\":\"critical_path\",\"name\":\"%s",
            trace_exports_process(track));
    if (perfetto->trace->has_activities)
        fprintf(perfetto->out, " thread %" PRIu32, track->thread);
    fputs("\"}", perfetto->out);
}

static void on_point(void *context, const struct trace_track *track, const struct point *point,
                     int64_t time) {
    const struct perfetto *perfetto = context;
    const char *name = quoted(show_point(point));
    begin_on(perfetto, 'i', track, time);
    fprintf(perfetto->out,
            ",\"cat\":\"caliper\",\"name\":%s,\"s\":\"p\",\"args\":{\"number\":%" PRIu32 "}}", name,
            point->number);
}

static void print_name(FILE *out, const char *what, int pid, uint64_t tid, const char *name) {
    begin(out, 'M', pid, tid, 0);
    fprintf(out, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", what, quoted(name));
}

static void print_names(const struct perfetto *perfetto, const struct trace_track *track) {
    const struct process *process = track->process;
    uint64_t tid = tid_of(perfetto, track, false);
    if (trace_track_is_first(track))
        print_name(perfetto->out, "process", track->rank, tid,
                   scratch_printf("%s (%s)", trace_exports_process(track), process->host));
    print_name(perfetto->out, "thread", track->rank, tid,
               scratch_printf("thread %" PRIu32, track->thread));
    print_name(perfetto->out, "thread", track->rank, tid_of(perfetto, track, true),
               scratch_printf("thread %" PRIu32 " waits", track->thread));
}

bool perfetto_write(const struct view *view, FILE *out, struct error *error) {
    const struct trace *trace = view->profile->trace;
    const struct rank_row *last = trace->ranks.rows.items[trace->ranks.rows.count - 1];
    int rank = last->keys.process->rank;
    struct perfetto perfetto = {trace, out,
                                .path_pid = rank < 0 ? (int)trace->ranks.rows.count : rank + 1,
                                .ends = memory_zeroed(trace->tracks.count, sizeof *perfetto.ends)};
    array_each (site, &trace->sites) {
        array_push(&perfetto.calls, quoted(trace_exports_name(site)));
        array_push(&perfetto.places, quoted(show_site(site->place)));
    }
    fprintf(out,
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,"
            "\"ts\":0,\"name\":\"process_name\",\"args\":{\"name\":\"critical path\"}}",
            perfetto.path_pid, perfetto.path_pid);
    array_each (track, &trace->tracks)
        if (track->shown)
            print_names(&perfetto, track);
    bool ok =
        trace_visit(trace,
                    &(struct trace_visitor){&perfetto, on_call, on_message, .wait = on_wait,
                                            .path = on_path, .point = on_point, .gap = on_gap},
                    error);
    fputs("\n]}\n", out);
    free(perfetto.ends);
    array_free(&perfetto.calls);
    array_free(&perfetto.places);
    return ok;
}
