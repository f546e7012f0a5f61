#include "analysis/trace/lane.h"

#include <fcntl.h>
#include <unistd.h>

/* A call with more operations than this loses the rest. */
enum { BUFFER_BYTES = 8192, OPERATIONS_MAX = 1 << 22, WARM_BYTES = 192 };

struct lane_buffer {
    struct format_trace_decoder decoder;
    uint8_t bytes[BUFFER_BYTES];
};

static bool begin_piece(struct lane *lane) {
    if (lane->failed || lane->next_piece >= lane->plan->pieces)
        return false;
    const struct survey_piece *piece =
        &lane->survey->pieces.items[lane->plan->first_piece + lane->next_piece++];
    if (!lane->buffer)
        lane->buffer = memory_resize(NULL, 1, sizeof *lane->buffer);
    format_trace_decoder_reset(&lane->buffer->decoder);
    if (piece->after_gap)
        lane->operations.count = 0;
    lane->offset = piece->offset;
    lane->left = piece->size;
    return true;
}

/* Leaves a whole event between `at` and `limit`. */
static bool refill(struct lane *lane) {
    size_t kept = lane->at && lane->left ? (size_t)(lane->limit - lane->at) : 0;
    if ((!lane->at || !lane->left) && !begin_piece(lane))
        return false;
    uint8_t *bytes = lane->buffer->bytes;
    if (kept)
        memmove(bytes, lane->at, kept);
    size_t size = lane->left < BUFFER_BYTES - kept ? lane->left : BUFFER_BYTES - kept;
    int descriptor = open(lane->survey->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    lane->failed = descriptor < 0 ||
                   pread(descriptor, bytes + kept, size, (off_t)lane->offset) != (ssize_t)size;
    if (descriptor >= 0)
        close(descriptor);
    lane->offset += size;
    lane->left -= size;
    lane->at = lane->failed ? NULL : bytes;
    lane->limit = bytes + kept + size;
    lane->safe = lane->left ? lane->limit - FORMAT_TRACE_EVENT_MAX : lane->limit;
    return !lane->failed;
}

static bool find_site(const struct lane *lane, struct survey_site site, uint32_t *index) {
    size_t found = map_find(&lane->survey->sites, &site, sizeof site);
    *index = (uint32_t)found;
    return found != MAP_MISSING;
}

/* Whatever a damaged file says, no call begins before its process did, or the last call ended. */
static void set_times(struct lane *lane, uint64_t start, uint64_t end) {
    lane->start = start > lane->end ? start : lane->end;
    lane->end = end > lane->start ? end : lane->start;
}

static void add_current(struct lane *lane, enum format_trace_kind kind, int32_t peer, int32_t tag) {
    const struct format_mpi_step *step = &lane->plan->current.step;
    if (peer != FORMAT_MPI_NULL)
        array_push(&lane->operations, {kind, peer, step->call, tag, .comm = step->comm});
}

/* The call that the thread never left lasts for as long as its process is known to have lived. */
static bool take_unfinished(struct lane *lane) {
    const struct survey_lane *plan = lane->plan;
    const struct format_mpi_current *current = &plan->current;
    const struct format_mpi_step *step = &current->step;
    free(lane->buffer);
    lane->buffer = NULL;
    lane->at = NULL;
    lane->operations.count = 0;
    struct survey_site site = {plan->stream, plan->current_thread, step->stack, step->call};
    if (lane->unfinished || !plan->unfinished || !find_site(lane, site, &lane->site))
        return false;
    lane->unfinished = true;
    lane->call = step->call;
    set_times(lane, step->ticks, lane->survey->end);
    if (step->kind == FORMAT_MPI_SEND)
        add_current(lane, FORMAT_TRACE_SEND, step->peer, step->tag);
    if (step->kind == FORMAT_MPI_EXCHANGE)
        add_current(lane, FORMAT_TRACE_SEND, current->send_peer, current->send_tag);
    if (step->kind == FORMAT_MPI_RECEIVE || step->kind == FORMAT_MPI_EXCHANGE)
        add_current(lane, FORMAT_TRACE_RECEIVE, step->peer, step->tag);
    if (step->kind == FORMAT_MPI_COLLECTIVE)
        add_current(lane, FORMAT_TRACE_COLLECTIVE, FORMAT_TRACE_NOBODY, (int32_t)current->detail);
    return true;
}

static void add_operation(struct lane *lane, const struct format_trace_event *event) {
    const struct format_trace_item *item = event->item;
    if (event->kind == FORMAT_TRACE_NOTHING || lane->operations.count == OPERATIONS_MAX)
        return;
    *array_append(&lane->operations) = (struct lane_operation){
        event->kind,        (int32_t)item->peer, format_trace_made_by(item) ?: event->call,
        (int32_t)item->tag, item->comm,          item->bytes,
        item->extra,        event->request};
}

static bool name_site(struct lane *lane, struct format_trace_item *item, uint32_t call) {
    struct survey_site site = {lane->plan->stream, lane->buffer->decoder.thread, item->stack, call};
    if (find_site(lane, site, &item->key))
        return ++item->key;
    item->key = 0;
    lane->failed = true;
    return false;
}

/* Reads on to the end of a call, or else of what the buffer is sure to hold. */
static inline bool read_call(struct lane *lane) {
    struct format_trace_decoder *decoder = &lane->buffer->decoder;
    const uint8_t *at = lane->at, *safe = lane->safe, *limit = lane->limit;
    struct format_trace_event event;
    do {
        if (at >= safe || !format_trace_next(decoder, &at, limit, &event)) {
            lane->at = at;
            lane->failed |= !at;
            return false;
        }
        if (!lane->times_only || event.kind == FORMAT_TRACE_POLLS)
            add_operation(lane, &event);
    } while (!event.last);
    if (__builtin_expect(!event.item->key, 0) && !name_site(lane, event.item, event.call)) {
        lane->at = NULL;
        return false;
    }
    lane->at = at;
    lane->site = event.item->key - 1;
    lane->call = event.call;
    set_times(lane, event.start, event.end);
    return true;
}

void lane_open(struct lane *lane, const struct survey *survey, size_t index, bool times_only) {
    *lane = (struct lane){survey, &survey->lanes.items[index], times_only, .end = survey->start};
    lane_next(lane);
}

bool lane_next(struct lane *lane) {
    lane->operations.count = 0;
    while (!lane->at || !read_call(lane))
        if (!refill(lane))
            return lane->present = take_unfinished(lane);
    return lane->present = true;
}

uint32_t lane_skip(struct lane *lane, uint64_t ticks) {
    uint32_t site;
    do {
        struct format_trace_skim skim = {ticks, 0, UINT64_MAX, UINT32_MAX, lane->site + 1};
        if (lane->at) {
            lane->at =
                format_trace_skim(&lane->buffer->decoder, lane->at, lane->safe, lane->limit, &skim);
            set_times(lane, 0, skim.ticks);
        }
        site = skim.key - 1;
    } while (lane_next(lane) && lane->end <= ticks);
    return site;
}

struct lane_warming lane_warming_of(const struct lane *lane) {
    if (!lane || !lane->at)
        return (struct lane_warming){0};
    __builtin_prefetch(&lane->buffer->decoder);
    __builtin_prefetch(lane->operations.items, 1);
    return (struct lane_warming){
        lane->at, lane->limit - lane->at > WARM_BYTES ? lane->at + WARM_BYTES : lane->limit,
        lane->buffer->decoder.slots};
}

void lane_free(struct lane *lane) {
    free(lane->buffer);
    array_free(&lane->operations);
}
