/* Opens a file and reads its header. */
#include "format/checksum.h"
#include "format/reader/private.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

size_t reader_fetch_whole(struct format_reader *reader, uint64_t offset, void *out, size_t size) {
    /* A running process writes data before its length, so reads must stay in their order. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    size_t done = 0;
    while (done < size) {
        ssize_t got =
            pread(reader->descriptor, (char *)out + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            reader->read_error = errno;
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    return done;
}

size_t reader_fetch(struct format_reader *reader, uint64_t offset, void *out, size_t size) {
    uint64_t end = reader->copy ? reader->file_size : reader->limit;
    uint64_t left = offset < end ? end - offset : 0;
    size = size < left ? size : left;
    if (!reader->copy)
        return reader_fetch_whole(reader, reader->base + offset, out, size);
    if (size)
        memcpy(out, reader->copy + offset, size);
    return size;
}

static void take_size(struct format_reader *reader, uint64_t whole_size) {
    uint64_t left = whole_size > reader->base ? whole_size - reader->base : 0;
    reader->whole_size = whole_size;
    reader->file_size = left < reader->limit ? left : reader->limit;
}

static bool take_status(struct format_summary *summary, const struct format_header *header) {
    const struct format_status *best = NULL;
    for (const struct format_status *copy = header->status; copy < header->status + 2; copy++)
        if (copy->checksum == format_status_checksum(copy) &&
            (!best || copy->sequence > best->sequence))
            best = copy;
    struct format_status *status = &summary->status;
    *status = best ? *best : (struct format_status){.rank = -1, .ranks = -1};
    if (status->ending > FORMAT_ENDING_SHUTDOWN)
        status->ending = FORMAT_ENDING_NONE;
    if (status->rank < 0)
        status->rank = -1;
    if (status->ranks <= 0 || status->ranks <= status->rank)
        status->ranks = -1;
    return best;
}

static void take_heartbeat(struct format_summary *summary, const struct format_header *header) {
    for (const struct format_heartbeat *copy = header->heartbeat; copy < header->heartbeat + 2;
         copy++)
        if (copy->checksum == format_heartbeat_checksum(copy) &&
            copy->at.monotonic_ns > summary->last_seen.monotonic_ns)
            summary->last_seen = copy->at;
}

static void take_header(struct format_reader *reader, const struct format_header *header) {
    reader->status_lost = !take_status(&reader->summary, header);
    take_heartbeat(&reader->summary, header);
}

void reader_refresh(struct format_reader *reader) {
    /* A busy writer can change both copies of the status during one read, but is unlikely to do so
     * several times in a row. */
    struct format_header header;
    for (int tries = 0; tries < 4; tries++) {
        if (reader_fetch(reader, 0, &header, sizeof header) == sizeof header)
            take_header(reader, &header);
        if (!reader->status_lost)
            break;
    }
    /* Read the size after the status, so that a growing file never seems shorter than its status
     * says. */
    struct stat file;
    if (fstat(reader->descriptor, &file) == 0)
        take_size(reader, (uint64_t)file.st_size);
}

bool reader_may_grow(const struct format_reader *reader) {
    uint32_t ending = reader->summary.status.ending;
    return ending == FORMAT_ENDING_NONE || ending == FORMAT_ENDING_EXEC;
}

static bool is_regular(const struct stat *file, struct error *error) {
    const char *kind = S_ISDIR(file->st_mode)    ? "a directory"
                       : S_ISFIFO(file->st_mode) ? "a pipe"
                       : S_ISSOCK(file->st_mode) ? "a socket"
                                                 : "a device";
    return S_ISREG(file->st_mode) || error_set(error, "is %s, not an experiment file", kind);
}

static bool open_regular(struct format_reader *reader, const char *path, bool *foreign,
                         struct error *error) {
    /* Merely opening a pipe or a device has side effects, so check the file's type first. */
    struct stat file;
    *foreign = stat(path, &file) == 0 && !is_regular(&file, error);
    if (*foreign)
        return false;
    reader->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (reader->descriptor < 0 || fstat(reader->descriptor, &file) != 0)
        return error_set(error, "cannot be opened: %s", strerror(errno));
    take_size(reader, (uint64_t)file.st_size);
    *foreign = !is_regular(&file, error);
    return !*foreign;
}

static bool has_magic(const struct format_header *header, size_t size, struct error *error) {
    static const struct format_header blank;
    if (!size)
        return error_set(error, "is empty; if a run left it, its disk may have been full");
    if (!memcmp(header->magic, FORMAT_MAGIC,
                size < sizeof header->magic ? size : sizeof header->magic))
        return true;
    if (memcmp((const char *)header, (const char *)&blank, size) == 0)
        return error_set(error, "is not an experiment file: it starts with zeros; if a run left "
                                "it, its data never reached this disk, or is still on its way: "
                                "on NFS, that of a running or killed job takes half a minute");
    if (memcmp(header->magic, "\x1f\x8b", 2) == 0)
        return error_set(error, "is not an experiment file but compressed; gunzip it first");
    return error_set(error, "is not an experiment file");
}

static bool header_cut(const struct format_reader *reader, size_t size, struct error *error) {
    if (reader->read_error)
        return error_set(error, "cannot be read: %s", strerror(reader->read_error));
    return error_set(error, "is truncated: it ends inside its header, after %zu bytes", size);
}

static bool header_damaged(struct error *error) {
    return error_set(error, "has a damaged header, without which its data has no meaning");
}

static bool read_header(struct format_reader *reader, bool *foreign, struct error *error) {
    struct format_header header = {0};
    size_t size = reader_fetch(reader, 0, &header, sizeof header);
    *foreign = !reader->read_error && !has_magic(&header, size, error);
    if (*foreign)
        return false;
    if (header.version > FORMAT_VERSION_AGGREGATE)
        return error_set(error,
                         "has format version %" PRIu32 ", and this ssrt (" SSRT_VERSION
                         ") reads up to version %d; use a newer ssrt",
                         header.version, FORMAT_VERSION_AGGREGATE);
    if (size < sizeof header)
        return header_cut(reader, size, error);
    if (!header.version || header.size > FORMAT_HEADER_MAX || header.size % FORMAT_ALIGN ||
        sizeof header + (uint64_t)header.process_size > header.size)
        return header_damaged(error);

    reader->header = memory_zeroed(sizeof header + header.process_size, 1);
    *reader->header = header;
    size = reader_fetch(reader, sizeof header, reader->header + 1, header.process_size);
    if (size < header.process_size)
        return header_cut(reader, sizeof header + size, error);
    struct format_record record;
    bool aggregate = header.version == FORMAT_VERSION_AGGREGATE;
    if (header.checksum != format_header_checksum(reader->header) ||
        !reader_parse_record((const uint8_t *)(reader->header + 1), size, &record) ||
        (aggregate && reader->base) ||
        record.type != (aggregate ? FORMAT_RECORD_AGGREGATE : FORMAT_RECORD_PROCESS))
        return header_damaged(error);

    struct format_summary *summary = &reader->summary;
    *summary = (struct format_summary){.version = header.version,
                                       .is_aggregate = aggregate,
                                       .container = reader->container,
                                       .base = reader->base};
    if (aggregate) {
        summary->aggregate = record.fields.aggregate;
        reader->limit = summary->aggregate.directory;
    } else {
        const struct format_process_record *process = &record.fields.process;
        summary->process = *process;
        summary->last_seen =
            (struct format_anchor){process->ticks, process->monotonic_ns, process->realtime_ns};
    }
    take_size(reader, reader->whole_size);
    take_header(reader, &header);
    if (reader->status_lost)
        reader_refresh(reader);
    return true;
}

/* If the path continues past a regular file, returns its last part, which names a member of that
 * file. */
static const char *member_name(const char *path) {
    struct stat file;
    const char *slash = strrchr(path, '/');
    return slash && slash[1] && stat(path, &file) != 0 && errno == ENOTDIR ? slash + 1 : NULL;
}

static bool open_member(struct format_reader *reader, const char *name, bool *foreign,
                        struct error *error) {
    if (!reader->summary.is_aggregate)
        return error_set(error, "cannot be opened: %s", strerror(ENOTDIR));
    if (!reader_enter_member(reader, name, error))
        return false;
    free(reader->header);
    reader->header = NULL;
    return read_header(reader, foreign, error);
}

struct format_reader *format_open(const char *path, bool *foreign, struct error *error) {
    struct format_reader *reader = memory_zeroed(1, sizeof *reader);
    const char *member = member_name(path);
    reader->descriptor = -1;
    reader->container = memory_text(path, member ? (size_t)(member - 1 - path) : strlen(path));
    reader->limit = INT64_MAX;
    bool is_foreign = false;
    if (!open_regular(reader, reader->container, &is_foreign, error) ||
        !read_header(reader, &is_foreign, error) ||
        (member && !open_member(reader, member, &is_foreign, error))) {
        format_close(reader);
        reader = NULL;
    }
    if (foreign)
        *foreign = is_foreign;
    return reader;
}

const struct format_summary *format_summary(const struct format_reader *reader) {
    return &reader->summary;
}

uint64_t format_size(const struct format_reader *reader) {
    return reader->file_size;
}

size_t format_bytes(struct format_reader *reader, uint64_t offset, void *out, size_t size) {
    return reader_fetch(reader, offset, out, size);
}

void format_close(struct format_reader *reader) {
    if (!reader)
        return;
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    free(reader->header);
    free(reader->container);
    free(reader->copy);
    free(reader);
}
