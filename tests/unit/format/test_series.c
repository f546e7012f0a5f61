/* A series must give the true totals at every step, however often the step has doubled. */
#include "format/series.h"
#include "tests/unit/unit.h"

enum { CALLS = 3000, ROUNDS = 40 };

struct call {
    uint64_t start, end;
};

static uint64_t below(uint64_t limit) {
    return unit_random() % limit;
}

static struct format_series_figures truth_at(const struct call *calls, size_t count,
                                             uint64_t ticks) {
    struct format_series_figures truth = {0};
    for (const struct call *call = calls; call < calls + count && call->start < ticks; call++) {
        truth.time += (call->end < ticks ? call->end : ticks) - call->start;
        truth.amount += call->end < ticks;
    }
    return truth;
}

static void check(const struct format_series *series, const struct call *calls, size_t count) {
    struct format_series_reading readings[FORMAT_SERIES_SLOTS + 1];
    size_t listed = format_series_list(series, readings);
    uint64_t step = format_series_step(series), end = calls[count - 1].end;
    assert_int_equal(listed, (end - 1) / step + 2);
    assert_true(!series->doublings || listed > FORMAT_SERIES_SLOTS / 2);
    for (size_t i = 0; i + 1 < listed; i++) {
        struct format_series_figures truth = truth_at(calls, count, i * step);
        assert_int_equal(readings[i].ticks, i * step);
        assert_int_equal(readings[i].figures.time, truth.time);
        assert_int_equal(readings[i].figures.amount, truth.amount);
    }
    assert_int_equal(readings[listed - 1].figures.amount, count);
}

/* Some calls and pauses are so long that the step doubles several times at once. */
UNIT_TEST(every_step_has_the_true_totals) {
    static struct call calls[CALLS];
    for (int round = 0; round < ROUNDS; round++) {
        struct format_series series = {0};
        uint64_t now = 0;
        for (size_t i = 0; i < CALLS; i++) {
            uint64_t longest = UINT64_C(1) << (below(300) ? 22 : 28 + i / 150);
            calls[i].start = now + below(longest);
            now = calls[i].end = (calls[i].start + 1 + below(longest)) | 1;
            format_series_add(&series, calls[i].start, now, now - calls[i].start, i + 1);
            if (i % 100 == 99)
                check(&series, calls, i + 1);
        }
    }
}

UNIT_TEST(time_may_be_added_to_the_past) {
    struct format_series series = {0};
    struct format_series_reading readings[FORMAT_SERIES_SLOTS + 1];
    uint64_t step = format_series_step(&series);
    format_series_add(&series, 0, 4 * step, 400, 1);
    format_series_add(&series, 2 * step, 6 * step, 40, 2);
    static const uint64_t expected[] = {0, 100, 200, 310, 420, 430, 440};
    assert_int_equal(format_series_list(&series, readings), sizeof expected / sizeof *expected);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(readings[i].figures.time, expected[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_step_has_the_true_totals),
                                       cmocka_unit_test(time_may_be_added_to_the_past)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
