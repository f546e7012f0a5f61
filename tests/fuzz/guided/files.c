/* libFuzzer's target: any bytes as an experiment file, through the reader, ssdump's printer, the
 * trace decoder and every experiment's decoder. */
#include "analysis/model/file_data.h"
#include "format/aggregate.h"
#include "ssdump/print.h"
#include "tests/unit/format/specimen.h"

/* Almost no mutation would get past the checksums, so they are made to match. */
static void repair_checksums(uint8_t *bytes, size_t size) {
    struct format_header *header = (struct format_header *)bytes;
    if (size < sizeof *header || header->process_size > size - sizeof *header)
        return;
    header->checksum = format_header_checksum(header);
    for (size_t i = 0; i < 2; i++)
        header->status[i].checksum = format_status_checksum(&header->status[i]);
    for (size_t at = 0; at + sizeof(struct format_chunk) <= size; at += FORMAT_ALIGN) {
        struct format_chunk *chunk = (struct format_chunk *)(bytes + at);
        if (chunk->magic != FORMAT_CHUNK_MAGIC)
            continue;
        chunk->checksum = format_chunk_checksum(chunk);
        if (chunk->seal && chunk->used <= size - at - sizeof *chunk)
            chunk->seal = (uint64_t)chunk->used << 32 | format_crc32(0, chunk + 1, chunk->used);
    }
}

static void on_record(void *style, const struct format_record *record) {
    print_record(style, 0, record);
}

static void on_counts(void *style, const struct format_counts *counts) {
    print_row(style, counts);
}

static void on_state(void *style, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    print_state(style, chunk, payload, size);
}

static void on_event(void *style, uint32_t stream, const struct format_trace_event *event) {
    print_event(style, stream, event);
}

static size_t on_trace(void *style, const struct format_trace_part *part) {
    return format_trace_walk(part, style, on_event);
}

static void on_missing_member(void *context, const char *message) {
    (void)context, (void)message;
}

/* Reads a process's file, or an aggregate's log and each of its members. */
static void read_file(void *is_member, const char *path) {
    struct error error;
    struct format_reader *reader = format_open(path, NULL, &error);
    if (!reader)
        return;
    struct print_style style = {PRINT_BRIEF, false, false};
    print_summary(&style, format_summary(reader));
    format_read(reader, &(struct format_visitor){&style, .record = on_record, .counts = on_counts,
                                                 .state = on_state, .trace = on_trace});
    if (!format_summary(reader)->is_aggregate)
        file_data_free(file_data_read(path, &(struct read_options){.by_thread = true}));
    else if (!is_member)
        format_list_members(reader, reader, read_file, on_missing_member);
    format_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *bytes = memcpy(memory_zeroed(size + 1, 1), data, size);
    if (size % 2 == 0)
        repair_checksums(bytes, size);
    read_file(NULL, specimen_path(bytes, size));
    free(bytes);
    return 0;
}
