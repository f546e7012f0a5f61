/* Profiles of generated files, where every figure is known exactly. */
#include "tests/unit/analysis/generated.h"

#include <errno.h>

#define SECONDS(count) ((count)*TICKS_PER_SECOND)

static const struct profile_options plain;

/* It runs for 11 s, of which one is MPI_Init. */
static struct generated rank_sending_for(int rank, int ranks, uint64_t seconds) {
    struct generated file = generated_start("mpi", rank, ranks);
    generated_call(&file, CALL_INIT, SECONDS(1), 0);
    if (seconds)
        generated_call(&file, CALL_SEND, SECONDS(seconds), 8);
    generated_exit(&file, SECONDS(11), 0);
    return file;
}

static void spreads_count_a_rank_without_the_call_as_zero(void **state) {
    (void)state;
    const uint64_t seconds[] = {2, 6, 0, 4};
    for (int rank = 0; rank < 4; rank++) {
        struct generated file = rank_sending_for(rank, 4, seconds[rank]);
        generated_write(&file);
    }
    struct profile profile;
    generated_load(&profile, NULL, plain);
    const struct mpi_row *send = results_table(generated_mpi(&profile), "calls")->rows.items[0];
    assert_string_equal(send->call, "MPI_Send");
    assert_near(send->per_rank.min, 0);
    assert_near(send->per_rank.mean, 3);
    assert_near(send->per_rank.max, 6);
    assert_int_equal(send->per_rank.least->rank, 2);
    assert_int_equal(send->per_rank.most->rank, 1);
    assert_near(send->min_seconds, 2);
    assert_near(times_mpi_share(&generated_summary(&profile)->times), 0.3);
    assert_true(generated_summary(&profile)->imbalance.fraction > 0);
    assert_int_equal(generated_summary(&profile)->outside.most->rank, 2);
    assert_near(generated_summary(&profile)->imbalance.fraction, 0.3);
    assert_int_equal(warnings_count(&profile.warnings), 0);
    profile_free(&profile);
}

static void waiting_in_finalize_is_an_imbalance(void **state) {
    (void)state;
    for (int rank = 0; rank < 2; rank++) {
        struct generated file = generated_start("mpi", rank, 2);
        generated_add(&file, MPI_CALL, mpi_call, 9, format_text_of("MPI_Finalize"));
        generated_call(&file, 9, SECONDS(rank ? 6 : 1), 0);
        generated_exit(&file, SECONDS(11), 0);
        generated_write(&file);
    }
    struct profile profile;
    generated_load(&profile, NULL, plain);
    assert_near(generated_summary(&profile)->imbalance.fraction, 0.25);
    assert_string_equal(generated_summary(&profile)->imbalance.site->call, "MPI_Finalize");
    profile_free(&profile);
}

static void missing_ranks_are_folded_and_unselected_ones_are_not_missing(void **state) {
    (void)state;
    for (int rank = 0; rank < 300; rank++) {
        struct generated file = rank_sending_for(rank, 1000, 1);
        file.process.selected_ranks = format_text_of("0-299,500");
        generated_add(&file, WARNING, warning, format_text_of("it rained"));
        if (rank < 7 || rank > 9)
            generated_write(&file);
        else
            array_free(&file.log);
    }
    struct profile profile;
    generated_load(&profile, NULL, plain);
    assert_true(generated_warns(&profile, "ranks 7-9,500 of 1000 are missing"));
    assert_true(generated_warns(&profile, "ranks 0-6,10-299: it rained"));
    assert_int_equal(warnings_count(&profile.warnings), 2);
    assert_near(generated_summary(&profile)->imbalance.fraction, 0);
    for (size_t i = 1; i < profile.processes.count; i++)
        assert_true(profile.processes.items[i - 1]->rank < profile.processes.items[i]->rank);
    profile_free(&profile);
}

static void cleared_suspended_and_lost_time_is_not_recorded_time(void **state) {
    (void)state;
    struct generated file = generated_start("mpi", 0, 1);
    file.status.clears = 1;
    generated_add(&file, CONTROL, control, FORMAT_CONTROL_CLEAR, SECONDS(2));
    generated_add(&file, CONTROL, control, FORMAT_CONTROL_SUSPEND, SECONDS(3));
    generated_add(&file, CONTROL, control, FORMAT_CONTROL_RESTART, SECONDS(6));
    generated_call(&file, CALL_SEND, SECONDS(1), 0);
    file.status.flags |= FORMAT_STATUS_CUT_SHORT;
    file.status.error = ENOSPC;
    file.status.cut_ticks = SECONDS(9);
    file.status.ending = FORMAT_ENDING_EXIT;
    file.last_seen = SECONDS(20);
    generated_write(&file);
    struct profile profile;
    generated_load(&profile, NULL, plain);
    assert_near(generated_summary(&profile)->times.seconds, 20);
    assert_near(generated_summary(&profile)->times.recorded_seconds, 4);
    assert_near(times_mpi_share(&generated_summary(&profile)->times), 0.25);
    assert_true(generated_warns(&profile, strerror(ENOSPC)));
    profile_free(&profile);
}

static void an_unfinished_file_on_nfs_may_be_stale(void **state) {
    (void)state;
    struct generated file = generated_start("mpi", 0, 1);
    file.process.file_system = 0x6969;
    generated_point(&file, FORMAT_CALIPER_EXEC, NULL, SECONDS(1), 0);
    generated_call(&file, CALL_SEND, SECONDS(1), 0);
    file.last_seen = SECONDS(5);
    generated_write(&file);
    struct profile profile;
    generated_load(&profile, "1:", plain);
    assert_int_equal(profile.processes.items[0]->ending, ENDING_UNFINISHED);
    assert_near(generated_summary(&profile)->times.seconds, 4);
    assert_int_equal(generated_total(&profile)->calls, 1);
    assert_true(generated_warns(&profile, "stale"));
    profile_free(&profile);
}

/* Two addresses call each other, deeper than a recursive walk could follow. */
static void recursion_counts_once(void **state) {
    (void)state;
    enum { DEPTH = 200000 };
    struct generated file = generated_start("usertime", -1, -1);
    generated_add(&file, OBJECT, object, .id = 1, .path = format_text_of("/nowhere/app"));
    for (uint64_t id = 1; id <= DEPTH; id++)
        generated_add(&file, FRAME, frame, id, id - 1, 1, 0x10 + id % 2);
    generated_samples(&file, DEPTH, 70);
    generated_samples(&file, 1, 30);
    generated_exit(&file, SECONDS(5), 5000000);
    generated_write(&file);
    struct profile profile;
    generated_load(&profile, NULL, plain);
    const struct metric *samples = profile_sampled(&profile);
    struct metric_tables tables = metric_tables_make(false);
    metric_tables_add(&tables, samples, &results_table(samples->results, "stacks")->rows);
    table_sort(&tables.functions, &tables.functions.rows, "-exclusive");
    struct metric_row *const *rows = (struct metric_row **)tables.functions.rows.items;
    assert_int_equal(tables.functions.rows.count, 2);
    assert_string_equal(rows[0]->keys.site->function->name, "app+0x10");
    assert_int_equal(rows[0]->inclusive_count, 70);
    assert_int_equal(rows[1]->exclusive_count, 30);
    assert_int_equal(rows[1]->inclusive_count, 100);
    assert_int_equal(tables.calls.rows.count, 2);
    rows_each (const struct metric_row, call, &tables.calls.rows)
        assert_int_equal(call->inclusive_count, 70);
    metric_tables_free(&tables);
    assert_true(generated_warns(&profile, "only 1.00 s of 5.00 s of CPU time"));
    assert_true(generated_warns(&profile, "/nowhere/app cannot be read"));
    profile_free(&profile);
}

static void points_that_differ_or_lack_are_warned_of(void **state) {
    (void)state;
    const char *const labels[] = {"solve", "output"};
    for (int rank = 0; rank < 2; rank++) {
        struct generated file = generated_start("mpi", rank, 2);
        generated_point(&file, FORMAT_CALIPER_USER, labels[rank], SECONDS(1), 0);
        generated_call(&file, CALL_SEND, 1, 0);
        generated_exit(&file, SECONDS(2), 0);
        generated_write(&file);
    }
    struct profile profile;
    generated_load(&profile, "1:2", plain);
    assert_true(generated_warns(&profile, "caliper point 1 differs"));
    profile_free(&profile);
    generated_load(&profile, NULL, (struct profile_options){.read.phase = "output"});
    assert_true(generated_warns(&profile, "rank 0: left out: no caliper point labelled"));
    assert_int_equal(generated_total(&profile)->calls, 1);
    profile_free(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(spreads_count_a_rank_without_the_call_as_zero),
        GENERATED_TEST(waiting_in_finalize_is_an_imbalance),
        GENERATED_TEST(missing_ranks_are_folded_and_unselected_ones_are_not_missing),
        GENERATED_TEST(cleared_suspended_and_lost_time_is_not_recorded_time),
        GENERATED_TEST(an_unfinished_file_on_nfs_may_be_stale),
        GENERATED_TEST(recursion_counts_once),
        GENERATED_TEST(points_that_differ_or_lack_are_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
