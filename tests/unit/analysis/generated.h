/* Writes experiment files whose every figure the test chose, in a folder of its own. */
#ifndef TESTS_UNIT_ANALYSIS_GENERATED_H
#define TESTS_UNIT_ANALYSIS_GENERATED_H

#include "analysis/experiments/mpi/mpi.h"
#include "analysis/load.h"
#include "format/checksum.h"
#include "format/varint.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

/* The clock runs at 2 GHz, and the first anchor is not zero. */
#define TICKS_PER_SECOND UINT64_C(2000000000)
#define FIRST_TICKS UINT64_C(777000000000)
#define PERIOD_NS UINT64_C(10000000)

enum { CALL_INIT, CALL_SEND };

struct generated {
    struct format_process_record process;
    struct format_status status;
    uint64_t last_seen; /* ticks from the start */
    uint64_t points, serial;
    ARRAY(uint8_t) log;
};

#define generated_add(file, TYPE, name, ...)                                                       \
    generated_record(file, FORMAT_RECORD_##TYPE, &(struct format_##name##_record){__VA_ARGS__})

static inline void generated_record(struct generated *file, enum format_record_type type,
                                    const void *fields) {
    format_record_encode(array_extend(&file->log, format_record_size(type, fields)), type, fields);
}

static inline void generated_point(struct generated *file, enum format_caliper_kind kind,
                                   const char *label, uint64_t ticks, uint64_t user_us) {
    generated_add(file, CALIPER, caliper, .number = file->points++, .kind = kind,
                  .label = format_text_of(label), .ticks = ticks, .monotonic_ns = ticks / 2,
                  .user_us = user_us);
}

/* A rank of an MPI job, or with a rank of -1, a serial program. */
static inline struct generated generated_start(const char *experiments, int rank, int ranks) {
    struct generated file = {
        .process = {.run_id = format_text_of("run"),
                    .program = format_text_of("app"),
                    .experiments = format_text_of(experiments),
                    .origin = format_text_of("m"),
                    .boot_id = format_text_of("another host"),
                    .pid = (uint64_t)rank + 100,
                    .clock = FORMAT_CLOCK_CYCLES,
                    .ticks = FIRST_TICKS,
                    .monotonic_ns = 5,
                    .realtime_ns = 1000},
        .status = {1, .flags = rank < 0 ? 0 : FORMAT_STATUS_MPI_STARTED, .rank = rank, ranks}};
    generated_point(&file, FORMAT_CALIPER_START, NULL, 0, 0);
    if (strstr(experiments, "usertime"))
        generated_add(&file, SAMPLER, sampler, format_text_of("usertime"),
                      format_text_of("seconds"), PERIOD_NS);
    if (strstr(experiments, "mpi")) {
        generated_add(&file, MPI_CALL, mpi_call, CALL_INIT, format_text_of("MPI_Init"));
        generated_add(&file, MPI_CALL, mpi_call, CALL_SEND, format_text_of("MPI_Send"));
    }
    return file;
}

/* One row in the current interval: two keys, then the table's values. */
static inline void generated_row(struct generated *file, enum format_table_type table,
                                 const uint64_t *words) {
    uint8_t bytes[(2 + FORMAT_VALUES_MAX) * FORMAT_VARINT_MAX], *end = bytes;
    unsigned values = format_table_shapes[table].values;
    for (unsigned i = 0; i < 2 + values; i++)
        end = format_varint_put(end, words[i]);
    generated_add(file, ROWS, rows, table, ++file->serial, 0, file->points - 1, file->status.clears,
                  values, 1, {(const char *)bytes, (size_t)(end - bytes)});
}

static inline void generated_call(struct generated *file, uint64_t call, uint64_t ticks,
                                  uint64_t bytes) {
    generated_row(file, FORMAT_TABLE_MPI_CALLS,
                  (uint64_t[]){0, call, 1, ticks, ticks, ticks, bytes, 0});
}

static inline void generated_samples(struct generated *file, uint64_t stack, uint64_t count) {
    generated_row(file, FORMAT_TABLE_SAMPLES,
                  (uint64_t[]){stack, FORMAT_STACK_WHOLE, count, count});
}

static inline void generated_exit(struct generated *file, uint64_t ticks, uint64_t user_us) {
    generated_point(file, FORMAT_CALIPER_EXIT, NULL, ticks, user_us);
    file->status.ending = FORMAT_ENDING_EXIT;
}

static inline size_t generated_aligned(size_t size) {
    return (size + FORMAT_ALIGN - 1) / FORMAT_ALIGN * FORMAT_ALIGN;
}

/* Writes the file into the current directory, and frees it. */
static inline void generated_write(struct generated *file) {
    size_t process_size = format_record_size(FORMAT_RECORD_PROCESS, &file->process);
    size_t head = generated_aligned(sizeof(struct format_header) + process_size);
    size_t size = head + generated_aligned(sizeof(struct format_chunk) + file->log.count);
    uint8_t *bytes = memory_zeroed(size, 1);
    struct format_header *header = (struct format_header *)bytes;
    struct format_chunk *chunk = (struct format_chunk *)(bytes + head);

    file->status.size = size;
    file->status.checksum = format_status_checksum(&file->status);
    *header = (struct format_header){
        .version = FORMAT_VERSION,
        .size = (uint32_t)head,
        .process_size = (uint32_t)process_size,
        .status = {file->status, file->status},
        .heartbeat = {{.at = {FIRST_TICKS + file->last_seen, 5 + file->last_seen / 2, 1000}}}};
    memcpy(header->magic, FORMAT_MAGIC, sizeof header->magic);
    header->heartbeat[0].checksum = format_heartbeat_checksum(&header->heartbeat[0]);
    format_record_encode(bytes + sizeof *header, FORMAT_RECORD_PROCESS, &file->process);
    header->checksum = format_header_checksum(header);

    *chunk = (struct format_chunk){FORMAT_CHUNK_MAGIC, (uint32_t)(size - head), FORMAT_CHUNK_LOG,
                                   .used = (uint32_t)file->log.count};
    chunk->checksum = format_chunk_checksum(chunk);
    chunk->seal = (uint64_t)chunk->used << 32 | format_crc32(0, file->log.items, chunk->used);
    memcpy(bytes + head + sizeof *chunk, file->log.items, file->log.count);

    char name[32];
    snprintf(name, sizeof name, "app.m%u", (unsigned)file->process.pid);
    FILE *out = fopen(name, "w");
    assert_non_null(out);
    assert_int_equal(fwrite(bytes, 1, size, out), size);
    assert_int_equal(fclose(out), 0);
    free(bytes);
    array_free(&file->log);
}

static inline int generated_enter_folder(void **state) {
    char *folder = *state = memory_printf("%s/ssrt-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    return !mkdtemp(folder) || chdir(folder);
}

static inline int generated_remove(const char *path, const struct stat *status, int type,
                                   struct FTW *where) {
    (void)status, (void)type, (void)where;
    return remove(path);
}

static inline int generated_leave_folder(void **state) {
    int failed = chdir("/") || nftw(*state, generated_remove, 4, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

#define GENERATED_TEST(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, generated_enter_folder, generated_leave_folder)

/* Loads the folder. `calipers` may be NULL. */
static inline void generated_load(struct profile *profile, const char *calipers,
                                  struct profile_options options) {
    struct error error;
    assert_true(!calipers || range_parse(&options.read.range, calipers, &error));
    if (!profile_load(profile, NULL, 0, &options, &error))
        fail_msg("%s", error.text);
    range_free(&options.read.range);
}

static inline const struct results *generated_mpi(const struct profile *profile) {
    return profile_account(profile, ACCOUNT_MPI);
}

static inline const struct mpi_summary *generated_summary(const struct profile *profile) {
    return generated_mpi(profile)->summary;
}

static inline const struct mpi_row *generated_total(const struct profile *profile) {
    return results_total(generated_mpi(profile));
}

static inline bool generated_warns(const struct profile *profile, const char *words) {
    bool found = false;
    for (size_t i = 0; i < warnings_count(&profile->warnings); i++) {
        char *text = warnings_text(&profile->warnings, i);
        found |= strstr(text, words) != NULL;
        free(text);
    }
    return found;
}

#define assert_near(a, b) assert_float_equal((float)((a) - (b)), 0, 1e-7f)

#endif
