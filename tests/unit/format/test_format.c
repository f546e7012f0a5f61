#include "format/varint.h"
#include "tests/unit/format/specimen.h"
#include "tests/unit/unit.h"

#include <zlib.h>

static struct specimen file;
static int damages;

static void add(void *samples, const struct format_counts *counts) {
    *(uint64_t *)samples += counts->values[FORMAT_SAMPLES_COUNT];
}

static void note(void *context, const char *message) {
    (void)context;
    damages += *message != '\0';
}

static uint64_t samples_in(size_t size) {
    struct error error;
    uint64_t samples = 0;
    struct format_reader *reader = format_open(specimen_path(&file, size), NULL, &error);
    damages = !reader;
    if (reader)
        format_read(reader, &(struct format_visitor){&samples, .counts = add, .damage = note});
    format_close(reader);
    return samples;
}

UNIT_TEST(rows_count_once_unless_cleared) {
    specimen_build(&file);
    assert_int_equal(samples_in(sizeof file), SPECIMEN_SAMPLES);
    assert_false(damages);
    file.chunks[1].header.seal = 0;
    assert_int_equal(samples_in(sizeof file), SPECIMEN_SAMPLES);
    file.header.status[0].clears = 1;
    specimen_seal(&file);
    assert_int_equal(samples_in(sizeof file), 0);
    assert_false(damages);
}

UNIT_TEST(every_truncation_is_reported) {
    specimen_build(&file);
    for (size_t size = 0; size < sizeof file; size++) {
        assert_in_range(samples_in(size), size >= offsetof(struct specimen, chunks[3]) ? 11 : 0,
                        SPECIMEN_SAMPLES);
        assert_int_equal(damages, 1);
    }
}

UNIT_TEST(a_flipped_bit_costs_at_most_its_log) {
    specimen_build(&file);
    for (size_t bit = 0; bit < 8 * (sizeof file.chunks[1].header + file.chunks[1].header.used);
         bit++) {
        uint8_t *byte = (uint8_t *)&file.chunks[1] + bit / 8;
        *byte ^= (uint8_t)(1 << bit % 8);
        uint64_t samples = samples_in(sizeof file);
        assert_true(samples == SPECIMEN_SAMPLES || (samples == SPECIMEN_SAMPLES - 1 && damages));
        *byte ^= (uint8_t)(1 << bit % 8);
    }
}

UNIT_TEST(encodings_round_trip_and_checksums_match_zlib) {
    for (int round = 0; round < 5000; round++) {
        uint8_t bytes[100] = {0};
        struct format_thread_end_record record = {.ticks = unit_random() >> round % 64,
                                                  .name = {"abcdefghij", (size_t)round % 11}};
        size_t size =
            (size_t)(format_record_encode(bytes, FORMAT_RECORD_THREAD_END, &record) - bytes);
        assert_int_equal(size, format_record_size(FORMAT_RECORD_THREAD_END, &record));
        union format_fields fields;
        assert_true(format_record_decode(FORMAT_RECORD_THREAD_END, bytes + 2, size - 2, &fields));
        assert_int_equal(fields.thread_end.ticks, record.ticks);
        assert_int_equal(fields.thread_end.name.size, record.name.size);
        assert_int_equal(format_crc32((uint32_t)round, bytes, size),
                         crc32((uLong)round, bytes, (uInt)size));
    }
}

UNIT_TEST(long_checksums_match_zlib_at_any_alignment) {
    static uint8_t bytes[40000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)unit_random();
    for (int round = 0; round < 2000; round++) {
        size_t from = unit_random() % 32,
               size = (sizeof bytes - 32 - unit_random() % 9999) >> round % 9;
        uint32_t before = (uint32_t)unit_random();
        assert_int_equal(format_crc32(before, bytes + from, size),
                         crc32(before, bytes + from, (uInt)size));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_checksums_match_zlib_at_any_alignment),
        cmocka_unit_test(rows_count_once_unless_cleared),
        cmocka_unit_test(every_truncation_is_reported),
        cmocka_unit_test(a_flipped_bit_costs_at_most_its_log),
        cmocka_unit_test(encodings_round_trip_and_checksums_match_zlib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
