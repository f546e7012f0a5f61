#include "analysis/run/jobs.h"
#include "tests/unit/unit.h"

/* A process with a run id of its own. Times are in milliseconds. */
struct life {
    int rank, ranks;
    uint64_t start, end;
    const char *program;
    uint32_t ending;
};

/* `expected` has a letter for each process, which is the same for those of one job, or '?' for one
 * that is ambiguous. */
static void check(enum join_rule rule, const char *expected, const struct life *lives) {
    enum { MOST = 8, MILLISECOND = 1000000 };
    struct process processes[MOST];
    process_array all = {0};
    size_t count = strlen(expected);
    for (size_t i = 0; i < count; i++) {
        const struct life *life = &lives[i];
        processes[i] = (struct process){
            .run_id = memory_printf("%zu", i),
            .program = (char *)life->program,
            .experiments = "mpi",
            .selected_ranks = "",
            .started_ns = life->start * MILLISECOND,
            .seen_ns = life->end * MILLISECOND,
            .status = {.rank = life->rank, .ranks = life->ranks, .ending = life->ending}};
        array_push(&all, &processes[i]);
    }
    jobs_join(&all, JOIN_EVIDENT);
    jobs_join(&all, rule);
    for (size_t i = 0; i < count; i++) {
        size_t members = 0;
        for (size_t j = 0; j < count; j++) {
            bool same = i == j || (expected[i] == expected[j] && expected[i] != '?');
            assert_int_equal(strcmp(processes[i].run_id, processes[j].run_id) == 0, same);
            members += same;
        }
        assert_int_equal(processes[i].joined, members > 1);
        assert_int_equal(processes[i].ambiguous, expected[i] == '?');
    }
    array_each (process, &all)
        free((*process)->run_id);
    array_free(&all);
}

#define APP(rank, ranks, start, end)                                                               \
    { rank, ranks, start, end, "app", FORMAT_ENDING_EXIT }
#define CHECK(rule, expected, ...) check(rule, expected, (const struct life[]){__VA_ARGS__})

UNIT_TEST(ranks_that_ran_together_are_one_job) {
    CHECK(JOIN_EVIDENT, "aaa", APP(2, 4, 5, 90), APP(0, 4, 0, 50), APP(1, 4, 60, 99));
    CHECK(JOIN_EVIDENT, "aa", APP(0, -1, 0, 50), APP(1, -1, 10, 50));
    CHECK(JOIN_EVIDENT, "aa", {0, 2, 0, 1, "app", FORMAT_ENDING_NONE},
          {1, 2, 300, 301, "app", FORMAT_ENDING_NONE});
}

UNIT_TEST(other_programs_sizes_and_times_are_not) {
    CHECK(JOIN_EVIDENT, "ab", APP(0, 2, 0, 50), {1, 2, 0, 50, "other", FORMAT_ENDING_EXIT});
    CHECK(JOIN_EVIDENT, "ab", APP(0, 2, 0, 50), APP(1, 3, 0, 50));
    CHECK(JOIN_EVIDENT, "ab", APP(0, 2, 0, 50), APP(1, 2, 51, 99));
    CHECK(JOIN_EVIDENT, "abcd", APP(0, 1, 0, 50), APP(0, 1, 0, 50), APP(-1, -1, 0, 50),
          APP(-1, -1, 0, 50));
}

UNIT_TEST(a_repeated_rank_begins_another_job) {
    CHECK(JOIN_EVIDENT, "aabb", APP(0, 2, 0, 50), APP(1, 2, 1, 60), APP(0, 2, 55, 99),
          APP(1, 2, 61, 99));
    CHECK(JOIN_EVIDENT, "aabb", APP(0, 2, 0, 9000), APP(1, 2, 9, 9000), APP(1, 2, 5000, 9000),
          APP(0, 2, 5009, 9000));
}

UNIT_TEST(jobs_that_start_at_once_are_not_guessed_at) {
    CHECK(JOIN_POSSIBLE, "????aa", APP(0, 2, 0, 50), APP(1, 2, 1, 50), APP(0, 2, 2, 50),
          APP(1, 2, 3, 50), APP(0, 2, 70, 99), APP(1, 2, 71, 99));
}

UNIT_TEST(a_sum_needs_neither_one_program_nor_one_time) {
    CHECK(JOIN_POSSIBLE, "aabc", APP(0, 2, 0, 50), {1, 2, 900, 950, "other", FORMAT_ENDING_EXIT},
          APP(0, 2, 9000, 9050), APP(1, 3, 0, 50));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_that_ran_together_are_one_job),
        cmocka_unit_test(other_programs_sizes_and_times_are_not),
        cmocka_unit_test(a_repeated_rank_begins_another_job),
        cmocka_unit_test(jobs_that_start_at_once_are_not_guessed_at),
        cmocka_unit_test(a_sum_needs_neither_one_program_nor_one_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
