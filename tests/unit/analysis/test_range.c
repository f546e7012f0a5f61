/* The caliper-range parser, and that ranges divide a run without loss or overlap. */
#include "tests/unit/analysis/generated.h"

static void expect_bound(const struct range_bound *bound, const char *expected) {
    char *text = bound->numbered ? memory_printf("#%ju", (uintmax_t)bound->number)
                                 : memory_printf("%s", bound->label ? bound->label : "");
    assert_string_equal(text, expected);
    free(text);
}

static void parses_numbers_labels_and_blanks(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"1:2", "#1", "#2"},
        {"3", "", "#3"},
        {":", "", ""},
        {"solve:", "solve", ""},
        {":out put", "", "out put"},
        {"2nd:007", "2nd", "#7"},
        {"a\\:\\:b:\\12", "a::b", "12"},
        {"-1:x\\", "-1", "x\\"},
        {"0:99999999999999999999999", "#0", "#18446744073709551615"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct range range;
        struct error error;
        assert_true(range_parse(&range, cases[i][0], &error));
        expect_bound(&range.from, cases[i][1]);
        expect_bound(&range.to, cases[i][2]);
        range_free(&range);
    }
}

static void refuses_what_is_no_range(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"", "not a range"},
                                           {"solve", "-phase"},
                                           {"1:2:3", "more than one colon"},
                                           {"::", "colon"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct range range;
        struct error error;
        assert_false(range_parse(&range, cases[i][0], &error));
        assert_non_null(strstr(error.text, cases[i][1]));
    }
}

static const char *const labels[] = {"setup", "solve", NULL};

static void write_random_rank(int rank, unsigned intervals, unsigned *seed) {
    struct generated file = generated_start("mpi+usertime", rank, 3);
    uint64_t ticks = 0, user_us = 0;
    for (unsigned i = 0; i < intervals; i++) {
        if (i)
            generated_point(&file, FORMAT_CALIPER_USER, labels[i % 3], ticks, user_us);
        for (int rows = rand_r(seed) % 4; rows; rows--) {
            generated_call(&file, CALL_SEND, (uint64_t)rand_r(seed) % 9999, (uint64_t)rand_r(seed));
            generated_samples(&file, 0, 1 + (uint64_t)rand_r(seed) % 9);
        }
        if (rand_r(seed) % 3 == 0)
            generated_add(&file, CONTROL, control, 1 + (uint64_t)rand_r(seed) % 2, ticks + 50000);
        ticks += 100000 + 2 * (uint64_t)(rand_r(seed) % 100000000);
        user_us += (uint64_t)rand_r(seed) % 1000;
    }
    file.last_seen = ticks;
    if (rank != 1)
        generated_exit(&file, ticks, user_us);
    generated_write(&file);
}

enum { FIGURES = 8 };

static void add_figures(double *sum, double sign, const char *calipers, const char *phase) {
    struct profile profile;
    generated_load(&profile, calipers, (struct profile_options){.read.phase = phase});
    assert_int_equal(profile.processes.count, 3);
    const struct mpi_row *total = generated_total(&profile);
    const struct times *times = &generated_summary(&profile)->times;
    struct weight samples = profile_sampled(&profile)->total;
    double figures[FIGURES] = {
        (double)total->calls,    (double)total->bytes_sent,
        total->seconds,          times->seconds,
        times->recorded_seconds, (double)samples.count,
        samples.value,           (double)profile.processes.items[0]->usage.user_us};
    for (size_t i = 0; i < FIGURES; i++)
        sum[i] += sign * figures[i];
    profile_free(&profile);
}

static void expect_zero(const double *sum) {
    for (size_t i = 0; i < FIGURES; i++)
        assert_near(sum[i], 0);
}

/* One rank has no end, so the last range also holds an open interval. */
static void adjacent_ranges_add_up_to_the_whole(void **state) {
    (void)state;
    for (unsigned round = 0; round < 40; round++) {
        unsigned seed = round, intervals = 1 + (unsigned)rand_r(&seed) % 30;
        for (int rank = 0; rank < 3; rank++)
            write_random_rank(rank, intervals, &seed);
        double sum[FIGURES] = {0};
        add_figures(sum, -1, NULL, NULL);
        assert_true(sum[3] < 0);
        for (unsigned from = 0, to; from < intervals; from = to) {
            to = from + 1 + (unsigned)rand_r(&seed) % 8;
            char calipers[32];
            snprintf(calipers, sizeof calipers, "%u:%u", from, to);
            add_figures(sum, 1, calipers, NULL);
        }
        expect_zero(sum);
    }
}

static void a_phase_is_the_sum_of_its_intervals(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int rank = 0; rank < 3; rank++)
        write_random_rank(rank, 8, &seed);
    double sum[FIGURES] = {0};
    add_figures(sum, -1, NULL, "solve");
    add_figures(sum, 1, "1:2", NULL);
    add_figures(sum, 1, "4:5", NULL);
    add_figures(sum, 1, "7:", NULL);
    expect_zero(sum);
    add_figures(sum, -1, "solve:solve", NULL);
    add_figures(sum, 1, "1:4", NULL);
    expect_zero(sum);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parses_numbers_labels_and_blanks),
        cmocka_unit_test(refuses_what_is_no_range),
        GENERATED_TEST(adjacent_ranges_add_up_to_the_whole),
        GENERATED_TEST(a_phase_is_the_sum_of_its_intervals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
