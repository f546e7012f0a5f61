#include "ssdump/print.h"

#include "common/escape.h"
#include "format/series.h"

#include <inttypes.h>
#include <string.h>

enum { BRIEF_TEXT = 60, BRIEF_BYTES = 20, BYTES_PER_LINE = 16 };

static void print_number(const struct print_style *style, uint64_t number) {
    printf(style->hex ? "0x%" PRIx64 : "%" PRIu64, number);
}

static void print_pair(const struct print_style *style, const char *name, uint64_t number) {
    printf(" %s=", name);
    print_number(style, number);
}

static void print_varying(const struct print_style *style, const char *name, uint64_t number) {
    if (!style->reproducible)
        print_pair(style, name, number);
}

/* Prints text in quotes, escaping any quote inside it. */
static void print_text(struct format_text text, size_t most) {
    size_t at = 0;
    putchar('"');
    for (size_t length; at < text.size && at < most; at += length) {
        uint32_t code;
        length = escape_decode(text.data + at, text.size - at, &code);
        length = length ? length : 1;
        char safe[8];
        escape_into(safe, sizeof safe, text.data + at, length);
        printf("%s%s", text.data[at] == '"' || text.data[at] == '\\' ? "\\" : "", safe);
    }
    fputs(at < text.size ? "\"..." : "\"", stdout);
}

static void print_bytes(const uint8_t *bytes, size_t size) {
    for (size_t line = 0; line < size; line += BYTES_PER_LINE) {
        printf("      %06zx ", line);
        for (size_t at = line; at < size && at < line + BYTES_PER_LINE; at++)
            printf(" %02x", bytes[at]);
        putchar('\n');
    }
}

static void print_value(const struct print_style *style, const struct format_field *field,
                        const void *value) {
    bool brief = style->detail == PRINT_BRIEF;
    const struct format_text *text = value;
    if (field->kind == FORMAT_FIELD_NUMBER) {
        uint64_t number = *(const uint64_t *)value;
        print_number(style, number);
        if (style->detail == PRINT_EXPANDED && !style->hex && field->varies && number > 9)
            printf(" (0x%" PRIx64 ")", number);
    } else if (field->kind == FORMAT_FIELD_TEXT) {
        print_text(*text, brief ? BRIEF_TEXT : SIZE_MAX);
    } else if (!text->size || (brief && text->size > BRIEF_BYTES)) {
        printf("<%zu bytes>", text->size);
    } else {
        for (size_t i = 0; i < text->size; i++)
            printf("%02x", (uint8_t)text->data[i]);
    }
}

static void print_fields(const struct print_style *style, const struct format_record_shape *shape,
                         const union format_fields *fields) {
    for (const struct format_field *field = shape->fields; field < shape->fields + shape->count;
         field++) {
        if (style->reproducible && field->varies)
            continue;
        printf(style->detail == PRINT_BRIEF ? " %s=" : "\n    %-21s ", field->name);
        print_value(style, field, (const char *)fields + field->offset);
    }
}

static bool only_varies(const struct format_record_shape *shape) {
    for (size_t i = 0; i < shape->count; i++)
        if (!shape->fields[i].varies)
            return false;
    return true;
}

void print_record(const struct print_style *style, uint64_t index,
                  const struct format_record *record) {
    const struct format_record_shape *shape = format_record_shape(record->type);
    /* Skip a record whose fields all vary. The number of such records varies too, which is also why
     * no index is printed. */
    if (style->reproducible && shape && only_varies(shape))
        return;
    if (!style->reproducible) {
        printf("#%" PRIu64 " @", index);
        print_number(style, record->offset);
        putchar(' ');
    }
    fputs(shape ? shape->name : "unknown", stdout);
    print_pair(style, "stream", record->stream);
    if (!shape)
        print_pair(style, "type", record->type);
    if (!shape || style->detail != PRINT_BRIEF)
        print_varying(style, "bytes", record->size);
    if (shape)
        print_fields(style, shape, &record->fields);
    putchar('\n');
    if (!style->reproducible && (style->hex || (!shape && style->detail != PRINT_BRIEF)))
        print_bytes(record->bytes, record->size);
}

void print_summary(const struct print_style *style, const struct format_summary *summary) {
    static const char *const endings[] = {[FORMAT_ENDING_NONE] = "none",
                                          [FORMAT_ENDING_EXIT] = "exit",
                                          [FORMAT_ENDING_SIGNAL] = "signal",
                                          [FORMAT_ENDING_EXEC] = "exec",
                                          [FORMAT_ENDING_SHUTDOWN] = "shutdown"};
    const struct format_status *status = &summary->status;
    printf("header version=%" PRIu32 " ending=%s", summary->version, endings[status->ending]);
    print_pair(style, "detail", status->ending_detail);
    printf(" rank=%" PRId32 " ranks=%" PRId32, status->rank, status->ranks);
    print_pair(style, "flags", status->flags);
    print_pair(style, "error", status->error);
    print_pair(style, "clears", status->clears);
    print_varying(style, "size", status->size);
    print_varying(style, "cut_ticks", status->cut_ticks);
    putchar('\n');
    if (style->reproducible)
        return;
    fputs("heartbeat", stdout);
    print_pair(style, "ticks", summary->last_seen.ticks);
    print_pair(style, "monotonic_ns", summary->last_seen.monotonic_ns);
    print_pair(style, "realtime_ns", summary->last_seen.realtime_ns);
    putchar('\n');
}

void print_chunk(const struct print_style *style, uint64_t offset,
                 const struct format_chunk *chunk) {
    if (style->reproducible || style->detail == PRINT_BRIEF)
        return;
    fputs("chunk", stdout);
    print_pair(style, "offset", offset);
    print_pair(style, "size", chunk->size);
    print_pair(style, "kind", chunk->kind);
    print_pair(style, "type", chunk->type);
    print_pair(style, "stream", chunk->stream);
    print_pair(style, "used", chunk->used);
    print_pair(style, "sealed", chunk->seal >> 32);
    putchar('\n');
}

void print_table(const struct print_style *style, const struct format_counts *first_row) {
    fputs("table", stdout);
    print_varying(style, "offset", first_row->offset);
    print_pair(style, "stream", first_row->stream);
    print_pair(style, "thread", first_row->thread);
    print_pair(style, "interval", first_row->interval);
    putchar('\n');
}

void print_row(const struct print_style *style, const struct format_counts *row) {
    const struct format_table_shape *shape = &format_table_shapes[row->table];
    printf("      %s", shape->name);
    for (size_t i = 0; i < sizeof row->key / sizeof *row->key; i++)
        print_pair(style, shape->keys[i], row->key[i]);
    for (size_t i = 0; i < shape->values; i++)
        if (!style->reproducible || !strstr(shape->value[i].name, "ticks"))
            print_pair(style, shape->value[i].name, row->values[i]);
    putchar('\n');
}

void print_event(const struct print_style *style, uint32_t stream,
                 const struct format_trace_event *event) {
    const struct format_trace_item *item = event->item;
    if (style->reproducible && event->kind == FORMAT_TRACE_POLLS)
        return;
    printf("event %s", format_trace_kind_name(event->kind));
    print_pair(style, "stream", stream);
    print_pair(style, "thread", event->thread);
    print_pair(style, "call", event->call);
    print_pair(style, "stack", item->stack);
    if (format_trace_made_by(item))
        print_pair(style, "made_by", format_trace_made_by(item));
    if (event->kind > FORMAT_TRACE_POLLS) {
        print_pair(style, "comm", item->comm);
        printf(" peer=%" PRId32 " tag=%" PRId32, (int32_t)item->peer, (int32_t)item->tag);
    }
    if (event->kind == FORMAT_TRACE_NOTHING && item->comm)
        print_pair(style, "group", item->comm);
    if (event->kind != FORMAT_TRACE_NOTHING)
        print_pair(style, event->kind == FORMAT_TRACE_POLLS ? "count" : "bytes", item->bytes);
    if (event->kind == FORMAT_TRACE_COLLECTIVE || event->kind == FORMAT_TRACE_START_COLLECTIVE)
        print_pair(style, "received", item->extra);
    if (event->kind >= FORMAT_TRACE_COMPLETE)
        print_pair(style, "request", event->request);
    if (event->last) {
        print_varying(style, "start", event->start);
        print_varying(style, "end", event->end);
    }
    puts(event->last ? "" : " ...");
}

static void print_series(const struct print_style *style, unsigned type, const void *payload) {
    struct format_series series;
    struct format_series_reading readings[FORMAT_SERIES_SLOTS + 1];
    memcpy(&series, payload, sizeof series);
    size_t count = format_series_list(&series, readings);
    bool of_process = type == FORMAT_STATE_PROCESS_SERIES;
    printf("      %s_series", of_process                        ? "process"
                              : type == FORMAT_STATE_MPI_SERIES ? "mpi"
                                                                : "io");
    print_pair(style, "step", format_series_step(&series));
    print_pair(style, "readings", count - 1);
    if (series.call_ticks)
        print_pair(style, "in_call_since", series.call_ticks);
    putchar('\n');
    for (size_t i = 1; style->detail == PRINT_EXPANDED && i < count; i++) {
        fputs("      reading", stdout);
        print_pair(style, "ticks", readings[i].ticks);
        print_pair(style, of_process ? "cpu_ns" : "call_ticks", readings[i].figures.time);
        print_pair(style, of_process ? "rss_bytes" : "calls", readings[i].figures.amount);
        putchar('\n');
    }
}

void print_state(const struct print_style *style, const struct format_chunk *chunk,
                 const void *payload, size_t size) {
    fputs("state", stdout);
    print_pair(style, "stream", chunk->stream);
    print_pair(style, "type", chunk->type);
    print_varying(style, "bytes", size);
    putchar('\n');
    if (!style->reproducible && format_is_series(chunk->type, size))
        print_series(style, chunk->type, payload);
    if (!style->reproducible && (style->hex || style->detail != PRINT_BRIEF))
        print_bytes(payload, size);
}
