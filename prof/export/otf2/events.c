/* Writes an archive's events, track by track, so that only one writer is open at a time. */
#include "analysis/trace/spill/sorter.h"
#include "common/progress.h"
#include "common/scratch.h"
#include "prof/export/otf2/archive.h"

/* Events with the same time are written in three steps: the kinds before CALL, which belong to the
 * end of a call; then CALL itself; then the kinds after it, which belong to the start of a call. */
enum event_kind {
    RECEIVE,
    RECEIVE_COMPLETE,
    SEND_COMPLETE,
    COLLECTIVE_END,
    COLLECTIVE_COMPLETE,
    POINT,
    CALL,
    SEND,
    SEND_REQUEST,
    RECEIVE_REQUEST,
    COLLECTIVE_BEGIN,
    COLLECTIVE_REQUEST,
};

/* `key.major` is the track, and `key.minor` is 4 * time + step. */
struct event {
    struct sorter_key key;
    uint32_t kind;
    uint32_t subject;  /* a site's id, a string or a communicator */
    uint32_t peer;     /* or a collective's root */
    uint32_t tag;      /* or a collective's operation */
    uint64_t amount;   /* bytes, or a call's number of polls */
    uint64_t received; /* bytes, or a call's end */
    uint64_t request;
};

struct writing {
    struct archive *archive;
    struct sorter sorter;
    uint64_t requests;
    int64_t *ends; /* of each track's last call */

    OTF2_AttributeList *attributes;
    OTF2_EvtWriter *writer;
    uint64_t next_track; /* the track of `writer`, plus 1 */
    bool in_call;
    uint32_t region;
    uint64_t call_end;
};

static uint64_t stamp(struct archive *archive, int64_t time) {
    time = time > 0 ? time : 0;
    archive->first = time < archive->first ? time : archive->first;
    archive->last = time > archive->last ? time : archive->last;
    return (uint64_t)time;
}

static void add(struct writing *writing, const struct trace_track *track, int64_t time,
                enum event_kind kind, struct event event) {
    uint64_t step = kind < CALL ? 0 : kind == CALL ? 1 : 2;
    event.key = (struct sorter_key){track->id, 4 * stamp(writing->archive, time) + step};
    event.kind = kind;
    sorter_add(&writing->sorter, &event);
}

static void on_call(void *context, const struct trace_call *recorded) {
    struct writing *writing = context;
    struct trace_call call = trace_exports_drawn(*recorded, &writing->ends[recorded->track->id]);
    add(writing, call.track, call.start, CALL,
        (struct event){.subject = call.site->id,
                       .amount = call.polls,
                       .received = stamp(writing->archive, call.end)});
}

/* A gap is written like a call, with a subject that follows the sites. */
static void on_gap(void *context, const struct trace_gap *gap) {
    struct writing *writing = context;
    struct trace_call drawn = trace_exports_drawn_gap(gap, &writing->ends[gap->track->id]);
    add(writing, gap->track, drawn.start, CALL,
        (struct event){.subject = (uint32_t)writing->archive->trace->sites.count + gap->kind,
                       .received = stamp(writing->archive, drawn.end)});
}

/* In OTF2 a request belongs to one location. So an operation that was posted and completed on
 * different threads is written as a blocking one. */
static bool has_request(struct trace_moment other, const struct trace_track *track,
                        int64_t length) {
    return other.track == track && length > 0;
}

static void on_message(void *context, const struct trace_message *message) {
    struct writing *writing = context;
    OTF2_CommRef comm = archive_comm(writing->archive, message->comm);
    struct event send = {.subject = comm,
                         .peer = archive_member(writing->archive, message->to->process->rank),
                         .tag = (uint32_t)message->tag,
                         .amount = message->bytes,
                         .request = ++writing->requests};
    struct event receive = send;
    receive.peer = archive_member(writing->archive, message->from->process->rank);
    receive.request = ++writing->requests;
    struct trace_moment completed = message->send_completed, posted = message->receive_posted;
    bool request = has_request(completed, message->from, completed.time - message->sent);
    add(writing, message->from, message->sent, request ? SEND_REQUEST : SEND, send);
    if (request)
        add(writing, message->from, completed.time, SEND_COMPLETE, send);
    request = has_request(posted, message->to, message->received - posted.time);
    if (request)
        add(writing, message->to, posted.time, RECEIVE_REQUEST, receive);
    add(writing, message->to, message->received, request ? RECEIVE_COMPLETE : RECEIVE, receive);
}

static void on_collective(void *context, const struct trace_collective *part) {
    struct writing *writing = context;
    bool posted = has_request(part->posted, part->track, part->end - part->posted.time);
    int64_t start = posted ? part->posted.time : part->start;
    if (part->kind == COLLECTIVE_OP_NONE || start == part->end)
        return;
    OTF2_CommRef comm = archive_comm(writing->archive, part->comm);
    struct event event = {.subject = comm,
                          .peer = archive_member(writing->archive, part->root),
                          .tag = archive_collectives[part->kind].operation,
                          .amount = part->sent,
                          .received = part->received,
                          .request = ++writing->requests};
    add(writing, part->track, start, part->blocking ? COLLECTIVE_BEGIN : COLLECTIVE_REQUEST, event);
    add(writing, part->track, part->end, part->blocking ? COLLECTIVE_END : COLLECTIVE_COMPLETE,
        event);
}

static void on_point(void *context, const struct trace_track *track, const struct point *point,
                     int64_t time) {
    struct writing *writing = context;
    const char *name = show_point(point);
    add(writing, track, time, POINT,
        (struct event){.subject = archive_string(writing->archive, name)});
}

static void leave_call(struct writing *writing) {
    if (writing->in_call)
        OTF2_EvtWriter_Leave(writing->writer, NULL, writing->call_end, writing->region);
    writing->in_call = false;
}

static void enter_call(struct writing *writing, const struct event *event, uint64_t time) {
    if (event->subject < writing->archive->trace->sites.count)
        OTF2_AttributeList_AddSourceCodeLocationRef(writing->attributes, ARCHIVE_SITE_ATTRIBUTE,
                                                    event->subject);
    if (event->amount)
        OTF2_AttributeList_AddUint64(writing->attributes, ARCHIVE_CALLS_ATTRIBUTE, event->amount);
    writing->in_call = true;
    writing->region = writing->archive->regions.items[event->subject];
    writing->call_end = event->received;
    OTF2_EvtWriter_Enter(writing->writer, writing->attributes, time, writing->region);
}

/* Closes the current writer and opens that of `track`. Every shown track in between gets a file
 * too, even though it has no events. */
static void go_to_track(struct writing *writing, uint64_t track) {
    struct archive *archive = writing->archive;
    for (; writing->next_track <= track && !archive->failed; writing->next_track++) {
        if (writing->writer) {
            leave_call(writing);
            OTF2_EvtWriter_GetNumberOfEvents(writing->writer,
                                             &archive->event_counts[writing->next_track - 1]);
            OTF2_Archive_CloseEvtWriter(archive->handle, writing->writer);
        }
        bool shown = writing->next_track < archive->trace->tracks.count &&
                     archive->trace->tracks.items[writing->next_track].shown;
        writing->writer =
            shown ? OTF2_Archive_GetEvtWriter(archive->handle,
                                              archive->locations.items[writing->next_track])
                  : NULL;
    }
}

static void write_operation(OTF2_EvtWriter *out, const struct event *e, uint64_t time) {
    OTF2_CollectiveOp operation = (OTF2_CollectiveOp)e->tag;
    switch (e->kind) {
    case SEND:
        OTF2_EvtWriter_MpiSend(out, NULL, time, e->peer, e->subject, e->tag, e->amount);
        break;
    case SEND_REQUEST:
        OTF2_EvtWriter_MpiIsend(out, NULL, time, e->peer, e->subject, e->tag, e->amount,
                                e->request);
        break;
    case SEND_COMPLETE:
        OTF2_EvtWriter_MpiIsendComplete(out, NULL, time, e->request);
        break;
    case RECEIVE:
        OTF2_EvtWriter_MpiRecv(out, NULL, time, e->peer, e->subject, e->tag, e->amount);
        break;
    case RECEIVE_REQUEST:
        OTF2_EvtWriter_MpiIrecvRequest(out, NULL, time, e->request);
        break;
    case RECEIVE_COMPLETE:
        OTF2_EvtWriter_MpiIrecv(out, NULL, time, e->peer, e->subject, e->tag, e->amount,
                                e->request);
        break;
    case COLLECTIVE_BEGIN:
        OTF2_EvtWriter_MpiCollectiveBegin(out, NULL, time);
        break;
    case COLLECTIVE_END:
        OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, time, operation, e->subject, e->peer, e->amount,
                                        e->received);
        break;
    case COLLECTIVE_REQUEST:
        OTF2_EvtWriter_NonBlockingCollectiveRequest(out, NULL, time, e->request);
        break;
    case COLLECTIVE_COMPLETE:
        OTF2_EvtWriter_NonBlockingCollectiveComplete(out, NULL, time, operation, e->subject,
                                                     e->peer, e->amount, e->received, e->request);
        break;
    default:
        OTF2_EvtWriter_ParameterString(out, NULL, time, ARCHIVE_POINT_PARAMETER, e->subject);
    }
}

static void write_event(void *context, const void *record) {
    struct writing *writing = context;
    const struct event *event = record;
    uint64_t time = event->key.minor / 4;
    go_to_track(writing, event->key.major);
    if (writing->archive->failed)
        return;
    if (event->kind == CALL || time > writing->call_end)
        leave_call(writing);
    if (event->kind == CALL)
        enter_call(writing, event, time);
    else
        write_operation(writing->writer, event, time);
}

void archive_write_events(struct archive *archive) {
    struct writing writing = {archive, .sorter.record_size = sizeof(struct event),
                              .ends =
                                  memory_zeroed(archive->trace->tracks.count, sizeof *writing.ends),
                              .attributes = OTF2_AttributeList_New()};
    bool ok = trace_visit(archive->trace,
                          &(struct trace_visitor){&writing, on_call, on_message, on_collective,
                                                  .point = on_point, .gap = on_gap},
                          archive->error);
    if (ok) {
        OTF2_Archive_OpenEvtFiles(archive->handle);
        progress_step("writing the OTF2 archive", writing.sorter.count);
        ok = sorter_drain(&writing.sorter, write_event, &writing, archive->error);
        progress_end();
        go_to_track(&writing, archive->trace->tracks.count);
        OTF2_Archive_CloseEvtFiles(archive->handle);
    }
    archive->failed |= !ok;
    sorter_free(&writing.sorter);
    free(writing.ends);
    OTF2_AttributeList_Delete(writing.attributes);
}
