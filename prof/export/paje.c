/* Writes a trace in Paje's format, sorted by time: hosts, ranks and threads are containers, calls
 * and activities are states, messages are links, and caliper points are events. */
#include "analysis/trace/spill/sorter.h"
#include "common/escape.h"
#include "common/progress.h"
#include "common/scratch.h"
#include "common/text.h"
#include "prof/export/trace_exports.h"

enum {
    CONTAINER_TYPE,
    STATE_TYPE,
    EVENT_TYPE,
    LINK_TYPE,
    VALUE,
    CREATE,
    DESTROY,
    PUSH,
    POP,
    POINT,
    START_LINK,
    END_LINK,
    EVENTS
};

#define TIMED "Time date,Type string,Container string"

static const struct {
    const char *name, *fields;
} definitions[EVENTS] = {
    [CONTAINER_TYPE] = {"DefineContainerType", "Alias string,Type string,Name string"},
    [STATE_TYPE] = {"DefineStateType", "Alias string,Type string,Name string"},
    [EVENT_TYPE] = {"DefineEventType", "Alias string,Type string,Name string"},
    [LINK_TYPE] = {"DefineLinkType", "Alias string,Type string,StartContainerType string,"
                                     "EndContainerType string,Name string"},
    [VALUE] = {"DefineEntityValue", "Alias string,Type string,Name string,Color color"},
    [CREATE] = {"CreateContainer", TIMED ",Alias string,Name string"},
    [DESTROY] = {"DestroyContainer", "Time date,Type string,Name string"},
    [PUSH] = {"PushState", TIMED ",Value string,Site string,Calls int"},
    [POP] = {"PopState", TIMED},
    [POINT] = {"NewEvent", TIMED ",Value string"},
    [START_LINK] = {"StartLink", TIMED ",Value string,StartContainer string,Key string,"
                                       "Bytes string,Tag int"},
    [END_LINK] = {"EndLink", TIMED ",Value string,EndContainer string,Key string"},
};

/* A line of the file, as it is sorted. `key.major` is its time. */
struct event {
    struct sorter_key key;
    uint32_t kind, track;
    uint64_t subject; /* a site's id, a link's key or a point's number in `points` */
    uint64_t amount;  /* calls or bytes */
    int64_t tag;
};

struct paje {
    const struct trace *trace;
    FILE *out;
    struct sorter sorter;
    int64_t first, last;
    uint64_t links;
    ARRAY(const char *) states; /* for each site and kind of gap, the fields Value and Site */
    ARRAY(const char *) points; /* their quoted names */
    struct map hosts;
};

/* Paje has no way to put a quote in a string, and no empty string. */
static const char *quoted(const char *raw) {
    char *safe = escape_text(raw, strlen(raw));
    struct text text = {0};
    text_add(&text, "\"%s", *safe ? "" : " ");
    for (const char *at = safe; *at; at++)
        text_add(&text, *at == '"' ? "\\x%02x" : "%c", *at);
    text_add(&text, "\"");
    free(safe);
    return scratch_keep(text_take(&text));
}

static void begin_line(FILE *out, uint32_t kind, int64_t time) {
    fprintf(out, "%" PRIu32 " %" PRId64 ".%09" PRId64, kind, time / 1000000000, time % 1000000000);
}

static void add(struct paje *paje, int64_t time, struct event event) {
    time = time > 0 ? time : 0;
    paje->first = time < paje->first ? time : paje->first;
    paje->last = time > paje->last ? time : paje->last;
    event.key.major = (uint64_t)time;
    sorter_add(&paje->sorter, &event);
}

static void on_call(void *paje, const struct trace_call *call) {
    add(paje, call->start,
        (struct event){.kind = PUSH,
                       .track = call->track->id,
                       .subject = call->site->id,
                       .amount = call->polls ?: 1});
    add(paje, call->end, (struct event){.kind = POP, .track = call->track->id});
}

/* A gap's state follows those of the sites. */
static void on_gap(void *context, const struct trace_gap *gap) {
    struct paje *paje = context;
    add(paje, gap->start,
        (struct event){.kind = PUSH,
                       .track = gap->track->id,
                       .subject = paje->trace->sites.count + gap->kind});
    add(paje, gap->end, (struct event){.kind = POP, .track = gap->track->id});
}

static void on_message(void *context, const struct trace_message *message) {
    struct paje *paje = context;
    uint64_t key = paje->links++;
    add(paje, message->sent,
        (struct event){.kind = START_LINK,
                       .track = message->from->id,
                       .subject = key,
                       .amount = message->bytes,
                       .tag = message->tag});
    add(paje, message->received,
        (struct event){.kind = END_LINK, .track = message->to->id, .subject = key});
}

static void on_point(void *context, const struct trace_track *track, const struct point *point,
                     int64_t time) {
    struct paje *paje = context;
    add(paje, time,
        (struct event){.kind = POINT, .track = track->id, .subject = paje->points.count});
    array_push(&paje->points, quoted(show_point(point)));
}

static void print_event(void *context, const void *record) {
    const struct paje *paje = context;
    const struct event *event = record;
    FILE *out = paje->out;
    begin_line(out, event->kind, (int64_t)event->key.major);
    if (event->kind == PUSH) {
        fprintf(out, " S t%" PRIu32 " %s %" PRIu64 "\n", event->track,
                paje->states.items[event->subject], event->amount);
    } else if (event->kind == POP) {
        fprintf(out, " S t%" PRIu32 "\n", event->track);
    } else if (event->kind == START_LINK) {
        fprintf(out, " L 0 message t%" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRId64 "\n",
                event->track, event->subject, event->amount, event->tag);
    } else if (event->kind == END_LINK) {
        fprintf(out, " L 0 message t%" PRIu32 " %" PRIu64 "\n", event->track, event->subject);
    } else {
        fprintf(out, " E r%d %s\n", paje->trace->tracks.items[event->track].rank,
                paje->points.items[event->subject]);
    }
}

static void print_header(const struct trace *trace, FILE *out) {
    for (int kind = 0; kind < EVENTS; kind++) {
        fprintf(out, "%%EventDef Paje%s %d\n", definitions[kind].name, kind);
        for (const char *at = definitions[kind].fields; *at; at += *at == ',') {
            int length = (int)strcspn(at, ",");
            fprintf(out, "%% %.*s\n", length, at);
            at += length;
        }
        fputs("%EndEventDef\n", out);
    }
    fprintf(out, "%d H 0 Host\n%d R H Rank\n%d T R Thread\n", CONTAINER_TYPE, CONTAINER_TYPE,
            CONTAINER_TYPE);
    fprintf(out, "%d S T \"%s\"\n%d E R \"Caliper point\"\n%d L 0 T T Message\n", STATE_TYPE,
            trace->has_activities ? "Activity" : "MPI call", EVENT_TYPE, LINK_TYPE);
}

static const char *colour_of(const struct call_site *site) {
    if (site->role != SITE_CALL)
        return site->role == SITE_REGION ? "0.35 0.70 0.45" : "0.85 0.55 0.75";
    const char *call = site->call;
    unsigned classes = mpi_call_classes(call);
    bool waits = classes & CLASS_COMPLETES && !(classes & CLASS_POLLS);
    return mpi_call_collective_op(call) != COLLECTIVE_OP_NONE ? "0.55 0.35 0.75"
           : waits || classes & CLASS_TESTS                   ? "0.85 0.30 0.25"
           : classes & (CLASS_RECEIVES | CLASS_PROBES)        ? "0.95 0.65 0.15"
           : classes & CLASS_SENDS                            ? "0.20 0.50 0.85"
                                                              : "0.55 0.55 0.55";
}

static void print_values(struct paje *paje) {
    struct map calls = {0};
    array_each (site, &paje->trace->sites) {
        bool added;
        const char *name = trace_exports_name(site);
        size_t value = map_add(&calls, name, strlen(name), &added);
        if (added)
            fprintf(paje->out, "%d c%zu S %s \"%s\"\n", VALUE, value, quoted(name),
                    colour_of(site));
        const char *place = quoted(show_site(site->place));
        array_push(&paje->states, scratch_printf("c%zu %s", value, place));
    }
    for (int kind = 0; kind < TRACE_GAP_KINDS; kind++) {
        fprintf(paje->out, "%d g%d S \"%s\" \"0.90 0.90 0.90\"\n", VALUE, kind,
                trace_gap_names[kind]);
        array_push(&paje->states, scratch_printf("g%d \"-\"", kind));
    }
    map_free(&calls);
}

static void create_containers(struct paje *paje, const struct trace_track *track) {
    const struct process *process = track->process;
    FILE *out = paje->out;
    bool added;
    size_t host = map_add(&paje->hosts, process->host, strlen(process->host), &added);
    if (added) {
        begin_line(out, CREATE, paje->first);
        fprintf(out, " H 0 h%zu %s\n", host, quoted(process->host));
    }
    if (trace_track_is_first(track)) {
        begin_line(out, CREATE, paje->first);
        fprintf(out, " R h%zu r%d \"%s\"\n", host, track->rank, trace_exports_process(track));
    }
    begin_line(out, CREATE, paje->first);
    fprintf(out, " T r%d t%" PRIu32 " \"%s thread %" PRIu32 "\"\n", track->rank, track->id,
            trace_exports_process(track), track->thread);
}

static void destroy_containers(const struct paje *paje) {
    for (size_t i = paje->trace->tracks.count; i--;) {
        const struct trace_track *track = &paje->trace->tracks.items[i];
        if (!track->shown)
            continue;
        begin_line(paje->out, DESTROY, paje->last);
        fprintf(paje->out, " T t%zu\n", i);
        if (!trace_track_is_first(track))
            continue;
        begin_line(paje->out, DESTROY, paje->last);
        fprintf(paje->out, " R r%d\n", track->rank);
    }
    for (size_t host = 0; host < map_count(&paje->hosts); host++) {
        begin_line(paje->out, DESTROY, paje->last);
        fprintf(paje->out, " H h%zu\n", host);
    }
}

bool paje_write(const struct view *view, FILE *out, struct error *error) {
    const struct trace *trace = view->profile->trace;
    struct paje paje = {trace, out, .sorter.record_size = sizeof(struct event),
                        .first = trace->start > 0 ? trace->start : 0, .last = trace->end};
    bool ok = trace_visit(
        trace,
        &(struct trace_visitor){&paje, on_call, on_message, .point = on_point, .gap = on_gap},
        error);
    if (ok) {
        print_header(trace, out);
        print_values(&paje);
        array_each (track, &trace->tracks)
            if (track->shown)
                create_containers(&paje, track);
        progress_step("writing the Paje trace", paje.sorter.count);
        ok = sorter_drain(&paje.sorter, print_event, &paje, error);
        progress_end();
        destroy_containers(&paje);
    }
    sorter_free(&paje.sorter);
    array_free(&paje.states);
    array_free(&paje.points);
    map_free(&paje.hosts);
    return ok;
}
