/* A small experiment file that holds SPECIMEN_SAMPLES samples: two logs, a gap, a stale table and a
 * current one. Each source has a digit of its own, so a sum tells which were read. */
#ifndef TESTS_UNIT_FORMAT_SPECIMEN_H
#define TESTS_UNIT_FORMAT_SPECIMEN_H

#include "format/checksum.h"
#include "format/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SPECIMEN_SAMPLES = 111, SPECIMEN_CHUNKS = 6, SPECIMEN_CHUNK = 192 };

struct specimen {
    struct format_header header;
    uint8_t process[128];
    struct specimen_chunk {
        struct format_chunk header;
        uint64_t payload[(SPECIMEN_CHUNK - sizeof(struct format_chunk)) / 8];
    } chunks[SPECIMEN_CHUNKS];
};

/* Makes every checksum match whatever the bytes now are. */
static inline void specimen_seal(struct specimen *file) {
    if (file->header.process_size <= sizeof file->process)
        file->header.checksum = format_header_checksum(&file->header);
    file->header.status[0].checksum = format_status_checksum(&file->header.status[0]);
    for (size_t i = 0; i < SPECIMEN_CHUNKS; i++) {
        struct format_chunk *chunk = &file->chunks[i].header;
        if (chunk->magic)
            chunk->checksum = format_chunk_checksum(chunk);
        if (chunk->used <= sizeof file->chunks[i].payload)
            chunk->seal =
                (uint64_t)chunk->used << 32 | format_crc32(0, file->chunks[i].payload, chunk->used);
    }
}

static inline void specimen_log(struct specimen_chunk *chunk, enum format_record_type type,
                                const void *fields) {
    uint8_t *start = (uint8_t *)chunk->payload;
    chunk->header.used =
        (uint32_t)(format_record_encode(start + chunk->header.used, type, fields) - start);
}

static inline void specimen_build(struct specimen *file) {
    *file = (struct specimen){.header = {.magic = FORMAT_MAGIC,
                                         .version = FORMAT_VERSION,
                                         .size = offsetof(struct specimen, chunks)}};
    struct format_process_record process = {
        .program = {"app", 3}, .experiments = {"usertime", 8}, .origin = {"m", 1}};
    file->header.process_size =
        (uint32_t)(format_record_encode(file->process, FORMAT_RECORD_PROCESS, &process) -
                   file->process);
    file->header.status[0] =
        (struct format_status){.sequence = 1, .size = sizeof *file, .rank = -1, .ranks = -1};
    struct specimen_chunk *chunks = file->chunks;
    for (uint32_t i = 0; i < SPECIMEN_CHUNKS; i++)
        if (i != 3)
            chunks[i].header =
                (struct format_chunk){.magic = FORMAT_CHUNK_MAGIC,
                                      .size = SPECIMEN_CHUNK,
                                      .kind = i < 3 ? FORMAT_CHUNK_LOG : FORMAT_CHUNK_TABLE,
                                      .stream = i > 0};
    specimen_log(chunks, FORMAT_RECORD_SAMPLER,
                 &(struct format_sampler_record){{"usertime", 8}, {"seconds", 7}, 1000});
    for (uint64_t point = 0; point < 3; point++)
        specimen_log(chunks, FORMAT_RECORD_CALIPER,
                     &(struct format_caliper_record){.number = point,
                                                     .kind = point ? FORMAT_CALIPER_USER : 0,
                                                     .label = {"a\n", point},
                                                     .ticks = point,
                                                     .monotonic_ns = point});
    specimen_log(chunks + 1, FORMAT_RECORD_FRAME, &(struct format_frame_record){.id = 1});
    for (uint64_t i = 0; i < 2; i++) {
        specimen_log(chunks + 1 + i, FORMAT_RECORD_ROWS,
                     &(struct format_rows_record){.serial = i + 1,
                                                  .interval = i,
                                                  .values = 2,
                                                  .count = 1,
                                                  .rows = {i ? "\1\0\12\12" : "\1\0\1\1", 4}});
        uint64_t count = i ? 100 : 10,
                 table[] = {(i + 2) << 32 | 1, 2, i + 1, 0, 1, 0, 1, 7, 7, count, count};
        memcpy(chunks[4 + i].payload, table, sizeof table);
    }
    specimen_seal(file);
}

/* The path of a file in memory that holds these bytes, until the next call. */
static inline const char *specimen_path(const void *bytes, size_t size) {
    static int file;
    static char path[32];
    file = file ? file : memfd_create("specimen", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

#endif
