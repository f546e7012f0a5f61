/* The errors of sampled shares, and the findings that rest on samples. */
#include "tests/unit/analysis/generated.h"

/* Draws many runs in which a function has a known share, and counts how often the error holds it.
 */
static void the_error_holds_the_true_share_nineteen_times_in_twenty(void **state) {
    (void)state;
    enum { RUNS = 2000 };
    const double shares[] = {0.01, 0.1, 0.5, 0.97};
    const uint64_t counts[] = {30, 300};
    unsigned seed = 1;
    for (size_t i = 0; i < 8; i++) {
        struct metric metric = {.total.count = counts[i / 4]};
        int held = 0;
        for (int run = 0; run < RUNS; run++) {
            double hits = 0;
            for (uint64_t sample = 0; sample < metric.total.count; sample++)
                hits += rand_r(&seed) < shares[i % 4] * RAND_MAX;
            double seen = hits / (double)metric.total.count;
            held += fabs(seen - shares[i % 4]) <= metric_share_error(&metric, seen);
        }
        assert_true(held >= 0.93 * RUNS);
    }
    assert_float_equal((float)metric_share_error(&(struct metric){.total.count = 9596}, 0.5), 0.01f,
                       1e-4f);
}

static const char *finding_for(uint64_t first, uint64_t second) {
    struct generated file = generated_start("usertime", -1, -1);
    generated_add(&file, OBJECT, object, .id = 1, .path = format_text_of("/nowhere/app"));
    generated_add(&file, FRAME, frame, 1, 0, 1, 0x10);
    generated_add(&file, FRAME, frame, 2, 0, 1, 0x20);
    generated_samples(&file, 1, first);
    generated_samples(&file, 2, second);
    generated_exit(&file, TICKS_PER_SECOND, 0);
    generated_write(&file);
    struct profile profile;
    struct findings findings = {0};
    generated_load(&profile, NULL, (struct profile_options){0});
    findings_of_experiment(&findings, profile_sampled(&profile)->results);
    const char *text = findings.list.items[0].text;
    array_free(&findings.list);
    profile_free(&profile);
    return text;
}

static void no_finding_rests_on_a_handful_of_samples(void **state) {
    (void)state;
    assert_non_null(strstr(finding_for(4, 1), "too few samples"));
    assert_null(strstr(finding_for(30, 5), "app+0x20"));
    assert_non_null(strstr(finding_for(75, 25), "75.0% (+/- 9.4) of the CPU time is in app+0x10, "
                                                "25.0% (+/- 9.4) in app+0x20"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_error_holds_the_true_share_nineteen_times_in_twenty),
        GENERATED_TEST(no_finding_rests_on_a_handful_of_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
