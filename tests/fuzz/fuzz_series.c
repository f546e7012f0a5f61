/* Mutated series, through ssdump's printer and all the way to prof's reports and findings. */
#include "analysis/load.h"
#include "format/series.h"
#include "prof/reports/reports.h"
#include "ssdump/print.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/format/specimen.h"

enum { SERIES = 3, READINGS = 60 };

struct file {
    struct specimen start;
    struct series_chunk {
        struct format_chunk header;
        struct format_series series;
        uint64_t padding;
    } chunks[SERIES];
};

__attribute__((constructor)) static void discard_output(void) {
    if (!freopen("/dev/null", "w", stdout))
        abort();
}

/* The amounts grow ever more slowly, so that some files get as far as a finding. */
static void build(struct file *file) {
    uint64_t step = UINT64_C(1) << fuzz_below(56), end = READINGS * step;
    specimen_build(&file->start);
    for (uint32_t i = 0; i < SERIES; i++) {
        struct series_chunk *chunk = &file->chunks[i];
        *chunk = (struct series_chunk){{FORMAT_CHUNK_MAGIC, sizeof *chunk, FORMAT_CHUNK_STATE,
                                        (uint16_t)(FORMAT_STATE_PROCESS_SERIES + i), i}};
        for (uint64_t at = 1; at <= READINGS; at++)
            format_series_add(&chunk->series, (at - 1) * step, at * step,
                              fuzz_below(100) * step / 99, at * (3 * READINGS - at) << 16);
        chunk->series.call_ticks = fuzz_below(2) * fuzz_below(READINGS) * step;
        chunk->header.checksum = format_chunk_checksum(&chunk->header);
    }
    struct specimen_chunk *log = file->start.chunks;
    log->header.used = 0;
    for (uint64_t point = 0; point < 3; point++)
        specimen_log(log, FORMAT_RECORD_CALIPER,
                     &(struct format_caliper_record){.number = point,
                                                     .kind = FORMAT_CALIPER_USER,
                                                     .label = {"a", point % 2},
                                                     .ticks = point * end / 2,
                                                     .user_us = point * fuzz_below(1000)});
}

void fuzz_round(void) {
    static struct file files[2];
    char *paths[2];
    for (size_t i = 0; i < 2; i++) {
        struct file *file = &files[i];
        build(file);
        if (fuzz_below(2))
            fuzz_mutate(&file->start, sizeof file->start);
        for (struct series_chunk *chunk = file->chunks; chunk < file->chunks + SERIES; chunk++) {
            fuzz_mutate(&chunk->series, fuzz_below(2) ? sizeof chunk->series : 40);
            print_state(&(struct print_style){fuzz_below(50) ? PRINT_BRIEF : PRINT_EXPANDED},
                        &chunk->header, &chunk->series, sizeof chunk->series);
        }
        specimen_seal(&file->start);
        static int descriptors[2];
        descriptors[i] = descriptors[i] ?: memfd_create("series", 0);
        if (pwrite(descriptors[i], file, sizeof *file, 0) != sizeof *file)
            abort();
        paths[i] = memory_printf("/proc/self/fd/%d", descriptors[i]);
    }

    struct request request = {.series = true, .profile.runs.sum = true};
    request.profile.segments = !fuzz_below(4);
    request.profile.read.phase = fuzz_below(4) ? NULL : "a";
    struct profile profile;
    struct error error;
    if (profile_load(&profile, (const char *const *)paths, 2, &request.profile, &error)) {
        struct report report = {&request, &profile, .view = {&profile, &request.filter}};
        struct json json = {.out = stdout};
        if (series_count(&profile.series) > SERIES_BINS)
            abort();
        series_text(&report, stdout);
        series_csv(&report, stdout);
        json_object(&json, NULL);
        series_json(&report, &json);
        json_end(&json);
    }
    profile_free(&profile);
    scratch_free();
    free(paths[0]);
    free(paths[1]);
}
