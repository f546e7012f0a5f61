/* The findings on simulated series: every steady rise gets one, with the true gain or rate, and no
 * healthy shape does. */
#include "analysis/diagnostics/trends.h"
#include "common/scratch.h"
#include "tests/unit/unit.h"

enum { BINS = 150, ROUNDS = 2000 };

#define WIDTH 0.064
#define SECONDS (BINS * WIDTH)

struct run {
    struct series_row bins[SERIES_BINS];
    double core_wait;
};

static double between(double low, double high) {
    return low + (high - low) * (double)(unit_random() >> 11) / 0x1p53;
}

static void set_bin(struct run *run, int bin, double calls_per_second, double bytes) {
    run->bins[bin] = (struct series_row){
        .seconds = WIDTH, .calls = calls_per_second * WIDTH, .memory = bytes * WIDTH};
}

/* Returns the one finding, or a zeroed one. */
static struct finding finding_of(const struct run *run) {
    static const struct process process = {.program = "app", .rank = -1};
    struct profile profile = {.series.processes = 1};
    struct part part = {.times = table_make(&time_shape, "process")};
    struct findings findings = {0};
    table_add(&part.times, &(struct time_row){.times.core_wait_seconds = run->core_wait});
    outline_add(&part.outlines, &process, run->bins, WIDTH);
    series_findings(&profile, &part, &findings);
    assert_in_range(findings.list.count, 0, 1);
    struct finding found = findings.list.count ? findings.list.items[0] : (struct finding){0};
    array_free(&findings.list);
    part_free(&part);
    return found;
}

/* The cost of a step grows from 1 to `factor`, in proportion to the steps taken. */
static void slow_down(struct run *run, double factor, double noise) {
    for (int i = 0; i < BINS; i++) {
        double cost = sqrt(1 + (factor * factor - 1) * (i + 0.5) / BINS);
        set_bin(run, i, 1e4 / cost * between(1 - noise, 1 + noise), 1e8);
    }
}

UNIT_TEST(a_slowdown_has_its_true_gain) {
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = {0};
        double factor = between(2, 10);
        slow_down(&run, factor, 0.05);
        struct finding found = finding_of(&run);
        assert_non_null(found.kind);
        assert_string_equal(found.kind, "slowdown");
        assert_true(fabs(found.gain - (1 - 2 / (1 + factor))) < 0.1);
        assert_true(found.gain_error < 0.1);
        assert_true(found.brief && strlen(found.brief) <= 170);
    }
}

UNIT_TEST(a_machine_that_gets_busier_is_no_slowdown) {
    struct run run = {.core_wait = SECONDS / 2};
    slow_down(&run, 3, 0);
    for (int i = 0; i < BINS; i++)
        run.bins[i].cpu = run.bins[i].calls / 1e4;
    assert_null(finding_of(&run).kind);
}

UNIT_TEST(more_work_is_a_slowdown_on_a_busy_machine_too) {
    struct run run = {.core_wait = SECONDS / 2};
    slow_down(&run, 3, 0);
    for (int i = 0; i < BINS; i++)
        run.bins[i].cpu = WIDTH / 2;
    assert_non_null(finding_of(&run).kind);
}

UNIT_TEST(a_leak_has_its_true_rate) {
    struct run run = {0};
    for (int i = 0; i < BINS; i++)
        set_bin(&run, i, 1e4, i < 5 ? 1e8 * i : 5e8 + 2e7 * i * WIDTH);
    struct finding found = finding_of(&run);
    assert_string_equal(found.kind, "memory_growth");
    assert_non_null(strstr(found.text, "by 20.0 MB per second"));
}

/* Each phase is slower and larger than the last, which is the hardest case. */
UNIT_TEST(a_few_phases_are_no_trend) {
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = {0};
        double phases = floor(between(1, 5)), noise = between(0, 0.2);
        double cost = 1, bytes = 1e8, end = 0;
        for (int i = 0, phase = 0; i < BINS; i++) {
            if (i >= end && phase++ < phases) {
                end += BINS / phases * between(0.5, 1.5);
                cost *= between(1, 2);
                bytes += between(0, 1e8);
            }
            set_bin(&run, i, 1e4 / cost * between(1 - noise, 1 + noise), bytes);
        }
        assert_null(finding_of(&run).kind);
    }
}

UNIT_TEST(a_long_start_up_is_no_growth) {
    for (int end = 1; end < BINS * 7 / 10; end++) {
        struct run run = {0};
        for (int i = 0; i < BINS; i++)
            set_bin(&run, i, i < end ? 0 : 1e4, 1e9 * fmin(i + 1, end) / end);
        assert_null(finding_of(&run).kind);
    }
}

/* The machine's speed jumps between full and a third, and stays for a while. */
UNIT_TEST(a_noisy_machine_is_no_slowdown) {
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = {0};
        double speed = 1, stay = between(1, 40);
        for (int i = 0; i < BINS; i++) {
            speed = between(0, stay) < 1 ? between(0.33, 1) : speed;
            set_bin(&run, i, 1e4 * speed * between(0.9, 1.1), 1e8);
        }
        assert_null(finding_of(&run).kind);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_has_its_true_gain),
        cmocka_unit_test(a_machine_that_gets_busier_is_no_slowdown),
        cmocka_unit_test(more_work_is_a_slowdown_on_a_busy_machine_too),
        cmocka_unit_test(a_leak_has_its_true_rate),
        cmocka_unit_test(a_few_phases_are_no_trend),
        cmocka_unit_test(a_long_start_up_is_no_growth),
        cmocka_unit_test(a_noisy_machine_is_no_slowdown)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_free();
    return failed;
}
