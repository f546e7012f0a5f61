#include "libssrt/store/file.h"

#include "format/checksum.h"
#include "libssrt/base/clock.h"
#include "libssrt/base/message.h"
#include "libssrt/base/origin.h"
#include "libssrt/base/process.h"
#include "libssrt/store/disk.h"
#include "libssrt/store/extent.h"

#include <errno.h>
#include <string.h>

struct format_status file_status = {.flags = FORMAT_STATUS_SPANS, .rank = -1, .ranks = -1};
static struct format_header *header;
static enum file_state state;

enum file_state file_state(void) {
    return __atomic_load_n(&state, __ATOMIC_ACQUIRE);
}

static void set_state(enum file_state new_state) {
    __atomic_store_n(&state, new_state, __ATOMIC_RELEASE);
    if (new_state != FILE_OPEN)
        __atomic_store_n(&process->live.epoch, 0, __ATOMIC_RELEASE);
}

static size_t aligned(size_t size) {
    return (size + FORMAT_ALIGN - 1) & ~(size_t)(FORMAT_ALIGN - 1);
}

static void complain(const char *verb, int error, const char *outcome) {
    if (origin_claim_first_error())
        message(MESSAGE_FATAL, verb, disk_path(), ": ", message_cause(error), outcome);
}

void file_fail(int error) {
    if (state != FILE_OPEN)
        return;
    set_state(FILE_CUT_SHORT);
    file_status.flags |= FORMAT_STATUS_CUT_SHORT;
    file_status.error = (uint32_t)error;
    uint64_t now = ssrt_ticks();
    file_status.cut_ticks = ssrt_ticks_since_start(now);
    process_set_boundary(now);
    file_publish_status();
    extent_sync();
    complain("cannot write to ", error,
             error == ENOENT || error == ESTALE
                 ? ". The file or its directory was removed or moved during the run."
                 : ". Recording has stopped; the file keeps what came before.");
}

static void check(int error) {
    if (error)
        file_fail(error);
}

static void fill_header(struct format_header *new_header, size_t size,
                        const struct format_process_record *record) {
    new_header->version = FORMAT_VERSION;
    new_header->size = (uint32_t)size;
    new_header->process_size = (uint32_t)format_record_size(FORMAT_RECORD_PROCESS, record);
    format_record_encode((uint8_t *)(new_header + 1), FORMAT_RECORD_PROCESS, record);
    memcpy(new_header->magic, FORMAT_MAGIC, sizeof new_header->magic);
    new_header->checksum = format_header_checksum(new_header);
}

void file_create(const char *folder, const char *name, const struct format_process_record *record) {
    size_t size = aligned(sizeof *header + format_record_size(FORMAT_RECORD_PROCESS, record));
    void *memory = NULL;
    disk_name(folder, name);
    int error = extent_take(size, &memory);
    if (error) {
        disk_remove();
        set_state(FILE_NONE);
        complain("cannot create ", error, ". The program runs on unmeasured.");
        return;
    }
    fill_header(memory, size, record);
    __atomic_store_n(&header, memory, __ATOMIC_RELEASE);
    if (!disk_is_mapped())
        file_status.flags |= FORMAT_STATUS_PLAIN_WRITES;
    file_publish_status();
    set_state(FILE_OPEN);
    message(MESSAGE_DETAIL, "writing ", disk_path());
}

void file_publish_status(void) {
    if (!header)
        return;
    file_status.sequence++;
    file_status.size = extent_file_size();
    file_status.checksum = format_status_checksum(&file_status);
    header->status[file_status.sequence & 1] = file_status;
}

void file_heartbeat(const struct format_anchor *now) {
    static unsigned turn;
    struct format_header *mapped = __atomic_load_n(&header, __ATOMIC_ACQUIRE);
    struct format_heartbeat beat = {.at = *now};
    beat.checksum = format_heartbeat_checksum(&beat);
    if (mapped)
        mapped->heartbeat[turn++ & 1] = beat;
}

struct format_chunk *file_chunk(enum format_chunk_kind kind, uint16_t type, uint32_t stream,
                                size_t payload) {
    size_t size = aligned(sizeof(struct format_chunk) + payload);
    void *memory = NULL;
    if (state == FILE_OPEN)
        check(size > FORMAT_CHUNK_MAX ? EFBIG : extent_take(size, &memory));
    struct format_chunk *chunk = memory;
    if (!chunk)
        return NULL;
    *chunk = (struct format_chunk){
        .size = (uint32_t)size, .kind = (uint16_t)kind, .type = type, .stream = stream};
    chunk->checksum = format_chunk_checksum(chunk);
    __atomic_store_n(&chunk->magic, FORMAT_CHUNK_MAGIC, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE); /* a reader sees that before the status counts it */
    file_publish_status();
    return chunk;
}

void file_release(struct format_chunk *chunk) {
    check(extent_release(chunk, chunk->size));
}

void file_sync(void) {
    if (state == FILE_OPEN || state == FILE_CUT_SHORT)
        check(extent_sync());
}

void file_prepare_for_exit(void) {
    if (state != FILE_OPEN && state != FILE_CUT_SHORT)
        return;
    file_publish_status();
    check(extent_trim());
    file_sync();
}

void file_remove(void) {
    if (state == FILE_OPEN || state == FILE_CUT_SHORT)
        disk_remove();
    set_state(FILE_NONE);
}

void file_after_fork(void) {
    extent_after_fork();
    header = NULL;
    state = FILE_POSTPONED;
    file_status = (struct format_status){
        .flags = FORMAT_STATUS_SPANS, .rank = file_status.rank, .ranks = file_status.ranks};
}
