#include "tools/ssaggregate/writer.h"

#include <inttypes.h>

enum { HEADER_BYTES = sizeof(struct format_header) + FORMAT_ALIGN, COPY_BYTES = 1 << 20 };

static bool read_status(struct member *member, struct error *error) {
    struct format_reader *reader = format_open(member->path, NULL, error);
    if (!reader)
        return error_wrap(error, "%s", member->path);
    member->entry.size = format_size(reader);
    member->sequence = format_summary(reader)->status.sequence;
    member->last_seen_ns = format_summary(reader)->last_seen.monotonic_ns;
    format_close(reader);
    return true;
}

/* Files in different folders may have the same name, so the later ones get a number. */
static void choose_name(struct writer *writer, struct member *member) {
    enum { SUFFIX_MAX = sizeof ".4294967295" };
    const char *base = names_base(member->path);
    char *name = member->entry.name;
    snprintf(name, sizeof member->entry.name, "%s", base);
    for (unsigned copy = 2;; copy++) {
        bool added;
        map_add(&writer->names, name, strlen(name), &added);
        if (added)
            return;
        memset(name, 0, sizeof member->entry.name);
        snprintf(name, sizeof member->entry.name, "%.*s.%u", FORMAT_MEMBER_NAME_MAX - SUFFIX_MAX,
                 base, copy);
    }
}

bool writer_add(struct writer *writer, const char *path, struct error *error) {
    struct member *member = array_extend(&writer->members, 1);
    member->path = path;
    choose_name(writer, member);
    return read_status(member, error);
}

static void write_header(FILE *out, const struct format_aggregate_record *record) {
    struct {
        struct format_header header;
        uint8_t record[HEADER_BYTES - sizeof(struct format_header)];
    } start = {{.version = FORMAT_VERSION_AGGREGATE, .size = HEADER_BYTES}, {0}};
    struct format_header *header = &start.header;
    memcpy(header->magic, FORMAT_MAGIC, sizeof header->magic);
    header->process_size = (uint32_t)format_record_size(FORMAT_RECORD_AGGREGATE, record);
    format_record_encode(start.record, FORMAT_RECORD_AGGREGATE, record);
    header->checksum = format_header_checksum(header);
    header->status[0] = (struct format_status){.sequence = 1,
                                               .size = record->directory,
                                               .ending = FORMAT_ENDING_EXIT,
                                               .rank = -1,
                                               .ranks = -1};
    header->status[0].checksum = format_status_checksum(&header->status[0]);
    header->status[1] = header->status[0];
    fwrite(&start, sizeof start, 1, out);
}

static void pad(FILE *out, uint64_t written) {
    static const uint8_t zeros[FORMAT_ALIGN];
    fwrite(zeros, 1, aggregate_align(written) - written, out);
}

static bool copy(const struct member *member, uint8_t *buffer, FILE *out, struct error *error) {
    struct format_reader *reader = format_open(member->path, NULL, error);
    if (!reader)
        return error_wrap(error, "%s", member->path);
    uint64_t size = member->entry.size, done = 0;
    for (size_t got = 1; got && done < size && !ferror(out); done += got) {
        got =
            format_bytes(reader, done, buffer, size - done < COPY_BYTES ? size - done : COPY_BYTES);
        fwrite(buffer, 1, got, out);
    }
    format_close(reader);
    struct member now = *member;
    if (!read_status(&now, error))
        return false;
    if (now.entry.size != size || now.sequence != member->sequence ||
        now.last_seen_ns != member->last_seen_ns)
        return error_set(error, "%s is still being written; wait for the job, or end it",
                         member->path);
    return done == size || ferror(out) ||
           error_set(error, "%s cannot be read past byte %" PRIu64, member->path, done);
}

static int compare_members(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    return strcmp(a->entry.name, b->entry.name);
}

bool writer_write(struct writer *writer, const struct name_table *table, FILE *out,
                  struct error *error) {
    struct format_aggregate_record record = {writer->members.count,
                                             HEADER_BYTES + table->chunks.count};
    write_header(out, &record);
    if (table->chunks.count)
        fwrite(table->chunks.items, 1, table->chunks.count, out);

    uint64_t written = record.directory + record.members * sizeof(struct format_member);
    uint64_t end = written;
    array_sort(&writer->members, compare_members);
    array_each (member, &writer->members) {
        member->entry.offset = aggregate_align(end);
        member->entry.checksum = format_member_checksum(&member->entry);
        fwrite(&member->entry, sizeof member->entry, 1, out);
        end = member->entry.offset + member->entry.size;
    }

    uint8_t *buffer = memory_resize(NULL, COPY_BYTES, 1);
    bool ok = true;
    for (size_t i = 0; ok && !ferror(out) && i < writer->members.count; i++) {
        const struct member *member = &writer->members.items[i];
        pad(out, written);
        ok = copy(member, buffer, out, error);
        written = member->entry.offset + member->entry.size;
    }
    free(buffer);
    return ok;
}

void writer_free(struct writer *writer) {
    array_free(&writer->members);
    map_free(&writer->names);
}
