#include "analysis/trace/read/call_reader.h"

#include <fcntl.h>
#include <unistd.h>

enum { PREFETCH_BYTES = 256 };

/* A call with more items than this loses the rest. */
enum { ITEMS_MAX = 1 << 22 };

struct call_buffer {
    struct format_trace_decoder decoder;
    uint8_t bytes[]; /* as many as the index's `load_bytes` */
};

static bool begin_extent(struct call_reader *reader) {
    if (reader->failed || reader->next_extent >= reader->stream->extents)
        return false;
    const struct index_extent *extent =
        &reader->index->extents.items[reader->stream->first_extent + reader->next_extent++];
    if (!reader->buffer)
        reader->buffer = memory_resize(NULL, 1, sizeof *reader->buffer + reader->index->load_bytes);
    format_trace_decoder_reset(&reader->buffer->decoder);
    if (extent->after_gap)
        reader->items.count = 0;
    reader->offset = extent->offset;
    reader->left = extent->size;
    return true;
}

/* Loads more bytes, so that a whole event lies at `at`. Returns false if there are no more. */
static bool refill(struct call_reader *reader) {
    size_t kept = reader->at && reader->left ? (size_t)(reader->limit - reader->at) : 0;
    if ((!reader->at || !reader->left) && !begin_extent(reader))
        return false;
    uint8_t *bytes = reader->buffer->bytes;
    if (kept)
        memmove(bytes, reader->at, kept);
    size_t room = reader->index->load_bytes - kept;
    size_t size = reader->left < room ? reader->left : room;
    int descriptor = open(reader->index->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    reader->failed = descriptor < 0 ||
                     pread(descriptor, bytes + kept, size, (off_t)reader->offset) != (ssize_t)size;
    if (descriptor >= 0)
        close(descriptor);
    reader->offset += size;
    reader->left -= size;
    reader->at = reader->failed ? NULL : bytes;
    reader->limit = bytes + kept + size;
    reader->safe = reader->left ? reader->limit - FORMAT_TRACE_EVENT_MAX : reader->limit;
    return !reader->failed;
}

static bool find_site(const struct call_reader *reader, struct index_site site, uint32_t *number) {
    size_t found = map_find(&reader->index->sites, &site, sizeof site);
    *number = (uint32_t)found;
    return found != MAP_MISSING;
}

/* Even in a damaged file, no call starts before its process or overlaps the call before it. */
static void set_times(struct call_reader *reader, uint64_t start, uint64_t end) {
    reader->start = start > reader->end ? start : reader->end;
    reader->end = end > reader->start ? end : reader->start;
}

static void add_current(struct call_reader *reader, enum format_trace_kind kind, int32_t peer,
                        int32_t tag) {
    const struct format_mpi_step *step = &reader->stream->current.step;
    if (peer != FORMAT_MPI_NULL)
        array_push(&reader->items, {kind, peer, step->call, tag, .comm = step->comm});
}

/* At the end of the stream, makes up the call that the thread never left, if there is one. That
 * call lasts until its process was last seen. */
static bool take_unfinished(struct call_reader *reader) {
    const struct index_stream *stream = reader->stream;
    const struct format_mpi_current *current = &stream->current;
    const struct format_mpi_step *step = &current->step;
    free(reader->buffer);
    reader->buffer = NULL;
    reader->at = NULL;
    reader->items.count = 0;
    struct index_site site = {stream->id, stream->current_thread, step->stack, step->call};
    if (reader->unfinished || !stream->unfinished || !find_site(reader, site, &reader->site))
        return false;
    reader->unfinished = true;
    reader->call = step->call;
    set_times(reader, step->ticks, reader->index->end);
    if (step->kind == FORMAT_MPI_SEND)
        add_current(reader, FORMAT_TRACE_SEND, step->peer, step->tag);
    if (step->kind == FORMAT_MPI_EXCHANGE)
        add_current(reader, FORMAT_TRACE_SEND, current->send_peer, current->send_tag);
    if (step->kind == FORMAT_MPI_RECEIVE || step->kind == FORMAT_MPI_EXCHANGE)
        add_current(reader, FORMAT_TRACE_RECEIVE, step->peer, step->tag);
    if (step->kind == FORMAT_MPI_COLLECTIVE)
        add_current(reader, FORMAT_TRACE_COLLECTIVE, FORMAT_TRACE_NOBODY, (int32_t)current->detail);
    return true;
}

static inline struct call_item item_of(const struct format_trace_item *item, uint64_t request) {
    return (struct call_item){format_trace_kind_of(item),
                              (int32_t)item->peer,
                              format_trace_made_by(item) ?: format_trace_call_of(item),
                              (int32_t)item->tag,
                              item->comm,
                              item->bytes,
                              item->extra,
                              request};
}

static inline bool is_empty(const struct format_trace_item *item) {
    return format_trace_kind_of(item) == FORMAT_TRACE_NOTHING && !item->comm;
}

static void add_item(struct call_reader *reader, const struct format_trace_event *event) {
    if (!is_empty(event->item) && reader->items.count < ITEMS_MAX)
        *array_append(&reader->items) = item_of(event->item, event->request);
}

/* Keeps the site's number, plus 1, in the decoder's item, which spares later calls the look-up. */
static bool cache_site(struct call_reader *reader, struct format_trace_item *item, uint32_t call) {
    struct index_site site = {reader->stream->id, reader->buffer->decoder.thread, item->stack,
                              call};
    if (find_site(reader, site, &item->key))
        return ++item->key;
    item->key = 0;
    reader->failed = true;
    return false;
}

/* Decodes up to the end of a call. Returns false if the buffer must be refilled first. */
static inline bool read_call(struct call_reader *reader) {
    struct format_trace_decoder *decoder = &reader->buffer->decoder;
    const uint8_t *at = reader->at, *safe = reader->safe, *limit = reader->limit;
    struct format_trace_event event;
    do {
        if (at >= safe || !format_trace_next(decoder, &at, limit, &event)) {
            reader->at = at;
            reader->failed |= !at;
            return false;
        }
        if (!reader->times_only || event.kind == FORMAT_TRACE_POLLS)
            add_item(reader, &event);
    } while (!event.last);
    if (__builtin_expect(!event.item->key, 0) && !cache_site(reader, event.item, event.call)) {
        reader->at = NULL;
        return false;
    }
    reader->at = at;
    reader->site = event.item->key - 1;
    reader->call = event.call;
    set_times(reader, event.start, event.end);
    return true;
}

void call_reader_open(struct call_reader *reader, const struct rank_index *index, size_t stream,
                      bool times_only) {
    *reader =
        (struct call_reader){index, &index->streams.items[stream], times_only, .end = index->start};
    call_reader_next(reader);
}

/* Reads the next call, or the rest of it, whatever it takes. */
__attribute__((noinline)) static bool read_any(struct call_reader *reader) {
    while (!reader->at || !read_call(reader)) {
        if (!refill(reader)) {
            reader->quick = NULL;
            return reader->present = take_unfinished(reader);
        }
    }
    reader->quick = reader->left ? reader->safe : reader->limit - FORMAT_TRACE_SHORT_MAX;
    return reader->present = true;
}

/* Whether the next item is predicted by its slot, and can be taken without further checks. */
FORMAT_TRACE_INLINE bool is_quick(const struct call_reader *reader) {
    return __builtin_expect(reader->at < reader->quick, 1) && __builtin_expect(*reader->at, 1) &&
           __builtin_expect(reader->items.count < reader->items.capacity, 1);
}

FORMAT_TRACE_INLINE void take_quick(struct call_reader *reader,
                                    struct format_trace_decoder *decoder,
                                    struct format_trace_item *slot) {
    slot->tag += slot->tag_step;
    if (__builtin_expect(!is_empty(slot), 1))
        reader->items.items[reader->items.count++] =
            item_of(slot, format_trace_request(decoder, slot));
}

/* Takes a call's last item and its times, if it has a known site and short times. */
FORMAT_TRACE_INLINE bool end_quick(struct call_reader *reader, struct format_trace_decoder *decoder,
                                   struct format_trace_item *slot) {
    uint64_t start, end = decoder->clock;
    const uint8_t *next = format_trace_short_times(reader->at + 1, &end, &start);
    if (__builtin_expect(!next, 0) || __builtin_expect(!slot->key, 0) ||
        __builtin_expect(end > FORMAT_TRACE_CLOCK_MAX, 0))
        return false;
    reader->at = next;
    decoder->clock = end;
    set_times(reader, start << FORMAT_TRACE_SHIFT, end << FORMAT_TRACE_SHIFT);
    reader->site = slot->key - 1;
    reader->call = format_trace_call_of(slot);
    take_quick(reader, decoder, slot);
    return true;
}

bool call_reader_next(struct call_reader *reader) {
    reader->items.count = 0;
    if (__builtin_expect(!reader->quick, 0) || __builtin_expect(reader->times_only, 0))
        return read_any(reader);
    struct format_trace_decoder *decoder = &reader->buffer->decoder;
    for (; is_quick(reader); reader->at++) {
        struct format_trace_item *slot = decoder->slots + *reader->at;
        if (!(slot->what & FORMAT_TRACE_MORE))
            return end_quick(reader, decoder, slot) ? true : read_any(reader);
        take_quick(reader, decoder, slot);
    }
    return read_any(reader);
}

uint32_t call_reader_skip(struct call_reader *reader, uint64_t ticks) {
    uint32_t site;
    do {
        struct format_trace_skim skim = {ticks, .key = reader->site + 1};
        if (reader->quick) {
            reader->at =
                format_trace_skim_times(&reader->buffer->decoder, reader->at, reader->quick, &skim);
            set_times(reader, 0, skim.ticks);
        }
        site = skim.key - 1;
    } while (call_reader_next(reader) && reader->end <= ticks);
    return site;
}

struct call_prefetch call_prefetch_begin(const struct call_reader *reader) {
    if (!reader || !reader->at)
        return (struct call_prefetch){0};
    const struct format_trace_decoder *decoder = &reader->buffer->decoder;
    memory_prefetch(reader->at, PREFETCH_BYTES);
    memory_prefetch(reader->items.items, PREFETCH_BYTES);
    __builtin_prefetch(reader->stream);
    __builtin_prefetch(reader->index->call_types.items);
    return (struct call_prefetch){(const char *)decoder,
                                  (const char *)(decoder->slots + FORMAT_TRACE_SLOTS)};
}

void call_reader_free(struct call_reader *reader) {
    free(reader->buffer);
    array_free(&reader->items);
}
