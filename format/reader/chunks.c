/* Finds a file's chunks, skipping unused space and damage. */
#include "format/checksum.h"
#include "format/reader/private.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { SCAN_FIRST = 4096, SCAN_MOST = 1 << 20 };

static bool is_chunk(const uint8_t *block) {
    struct format_chunk chunk;
    memcpy(&chunk, block, sizeof chunk);
    return chunk.magic == FORMAT_CHUNK_MAGIC && chunk.checksum == format_chunk_checksum(&chunk) &&
           chunk.size && chunk.size % FORMAT_ALIGN == 0 && chunk.size <= FORMAT_CHUNK_MAX;
}

static bool is_written(const uint8_t *block) {
    static const uint8_t zeros[FORMAT_ALIGN];
    return memcmp(block, zeros, sizeof zeros) != 0;
}

/* Skips a hole. A sparse file can be far too long to read through. */
static uint64_t past_hole(const struct format_reader *reader, uint64_t offset) {
    off_t data = lseek(reader->descriptor, (off_t)(reader->base + offset), SEEK_DATA);
    if (data < 0)
        return errno == ENXIO ? reader->file_size : offset;
    uint64_t aligned = ((uint64_t)data - reader->base) / FORMAT_ALIGN * FORMAT_ALIGN;
    return aligned > offset ? aligned : offset;
}

/* Returns the offset of the first wanted block from `offset` on, or the file's size if there is
 * none. */
static uint64_t scan(struct reader_pass *pass, uint64_t offset, bool (*wanted)(const uint8_t *)) {
    for (size_t step = SCAN_FIRST; offset < pass->reader->file_size;) {
        size_t size = step;
        const uint8_t *bytes = reader_load(pass, offset, &size);
        for (size_t at = 0; at + FORMAT_ALIGN <= size; at += FORMAT_ALIGN)
            if (wanted(bytes + at))
                return offset + at;
        if (size < step)
            break;
        offset += step;
        if (step < SCAN_MOST)
            step *= 4;
        else
            offset = past_hole(pass->reader, offset);
    }
    return pass->reader->file_size;
}

/* Skips unused space. A running process may create a chunk just behind the scan, which would then
 * stop inside that chunk's payload. Chunks are created in file order, so the scan is repeated until
 * it gives the same answer twice. */
static uint64_t past_zeros(struct reader_pass *pass, uint64_t offset) {
    uint64_t found = scan(pass, offset, is_written), before = UINT64_MAX;
    while (reader_may_grow(pass->reader) && found < before && found < pass->reader->file_size) {
        before = found;
        found = scan(pass, offset, is_written);
    }
    return found;
}

static bool fetch_block(struct reader_pass *pass, uint64_t offset, uint8_t block[FORMAT_ALIGN]) {
    return offset < pass->reader->file_size &&
           reader_fetch(pass->reader, offset, block, FORMAT_ALIGN) == FORMAT_ALIGN;
}

void reader_find_chunks(struct reader_pass *pass) {
    const struct format_reader *reader = pass->reader;
    uint8_t block[FORMAT_ALIGN];
    for (uint64_t offset = pass->next; fetch_block(pass, offset, block);) {
        if (!is_chunk(block)) {
            offset = past_zeros(pass, offset);
            if (!fetch_block(pass, offset, block))
                return;
        }
        struct reader_chunk chunk = {.offset = offset};
        memcpy(&chunk.header, block, sizeof chunk.header);
        if (is_chunk(block)) {
            array_push(&pass->chunks, chunk);
            offset += chunk.header.size;
        } else if (!chunk.header.magic && reader_may_grow(reader) && !reader->status_lost &&
                   offset >= reader->summary.status.size) {
            return; /* the chunk is being created, or was when the process was killed */
        } else {
            offset = scan(pass, offset + FORMAT_ALIGN, is_chunk);
            reader_damage(pass,
                          "bytes %" PRIu64 " to %" PRIu64 " are damaged and left out: "
                          "no valid chunk starts there",
                          chunk.offset, offset);
        }
        pass->next = offset;
    }
}
