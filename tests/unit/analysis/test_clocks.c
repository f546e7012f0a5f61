/* Hosts whose clocks are far apart, drift and wander. */
#include "analysis/trace/clocks/clock.h"
#include "tests/unit/analysis/traced.h"
#include "tests/unit/unit.h"

/* The job lasts for many seconds, in which 100 ppm is a thousand latencies. */
static struct forge_job job_on(int ranks, int hosts, double wander) {
    struct forge_job job = {ranks, 2500 * ranks, 7, .longest_work = 4000000};
    for (int rank = 0; rank < ranks; rank++) {
        int host = rank % hosts;
        job.hosts[rank] = (struct forge_host){host, 900.0 * host, host % 2 ? 3600 : -0.25 * host,
                                              ((host + 1) % 3 - 1) * 100e-6, host % 2 ? wander : 0};
    }
    forge_job(&job);
    return job;
}

static void check_fit(int ranks, int hosts) {
    struct forge_job job = job_on(ranks, hosts, 0);
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    assert_true(job.end > 3000000000);
    traced_all_matched(trace, &job);
    assert_int_equal(warnings_count(&profile.warnings), 0);
    assert_int_equal(trace->clocks.rows.count, hosts);
    assert_int_equal(trace->repaired, 0);
    for (int host = 0; host < hosts; host++) {
        const struct clock_row *clock = trace->clocks.rows.items[host];
        assert_int_equal(clock->ranks, ranks / hosts);
        assert_true(fabs(clock->drift - job.hosts[host].drift) < 1e-6);
        assert_true(fabs(clock->offset - job.hosts[host].wall_error) < 1e-4);
    }
    struct traced_errors errors = traced_errors(trace, &job);
    assert_int_equal(errors.messages, job.messages.count);
    assert_true(errors.shortest > 0);
    assert_true((double)(errors.most - errors.least) <= 2 * trace->clock_error * 1e9);
    assert_true(trace->clock_error * 1e9 < 3 * FORGE_LATENCY_NS);
    double waited = (double)traced_waited(trace, WAIT_LATE_SENDER, 0, 1);
    assert_true(fabs(waited / (double)job.late_sender[0][1] - 1) < 0.01);
    profile_free(&profile);
    array_free(&job.messages);
}

UNIT_TEST(two_hosts_are_put_on_one_axis) {
    check_fit(4, 2);
}

UNIT_TEST(many_hosts_are_put_on_one_axis) {
    check_fit(12, 12);
}

UNIT_TEST(a_clock_that_no_line_fits_is_repaired) {
    const double wander = 50e-6;
    struct forge_job job = job_on(4, 4, wander);
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    traced_all_matched(trace, &job);
    assert_true(trace->repaired > 100);
    assert_true(trace->largest_repair > 0 && trace->largest_repair < 2 * wander);
    struct traced_errors errors = traced_errors(trace, &job);
    assert_true((double)(errors.most - errors.least) <= 2 * trace->clock_error * 1e9);
    assert_true(trace->clock_error < 4 * wander);
    profile_free(&profile);
    array_free(&job.messages);
}

/* With a wall clock that is an hour behind, the message would arrive long before it was sent. */
UNIT_TEST(one_message_bounds_one_side_only) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = forge_open((struct forge_plan){
            rank ? "1" : "0", rank, 2, .host = {rank, .wall_error = -3600.0 * rank}});
        forge_one(forge, ((struct forge_call){rank ? FORGE_Recv : FORGE_Send, 800, .end = 8000}),
                  rank ? FORMAT_TRACE_RECEIVE : FORMAT_TRACE_SEND, .comm = FORGE_WORLD,
                  .peer = !rank);
        forge_exit(forge, 16000);
    }
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    assert_int_equal(trace->counts.matched, 1);
    assert_int_equal(trace->counts.backwards, 0);
    assert_true(isinf(trace->clock_error));
    assert_true(generated_warns(&profile, "rank 1: too few messages tie this clock"));
    profile_free(&profile);
}

static void a_host_that_has_been_up_for_years_keeps_every_tick(void **state) {
    (void)state;
    const struct clock clock = {.origin = (UINT64_C(1) << 58) + 1, .scale = 1};
    for (int64_t ticks = -3; ticks < 100; ticks++)
        assert_int_equal(clock_time(&clock, clock.origin + (uint64_t)ticks), ticks);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(two_hosts_are_put_on_one_axis),
        GENERATED_TEST(many_hosts_are_put_on_one_axis),
        GENERATED_TEST(a_clock_that_no_line_fits_is_repaired),
        GENERATED_TEST(one_message_bounds_one_side_only),
        cmocka_unit_test(a_host_that_has_been_up_for_years_keeps_every_tick)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
