/* The analysis's look-ups in the table of MPI calls. */
#include "format/mpi_calls.h"
#include "tests/unit/unit.h"

#include <stdio.h>

#define NAME(name, ...) "MPI_" #name,
static const char *const names[CALL_COUNT] = {CALLS(NAME)};

UNIT_TEST(every_name_leads_to_its_row) {
    for (unsigned id = 0; id < CALL_COUNT; id++)
        assert_int_equal(mpi_call_find(names[id]), id);
}

UNIT_TEST(an_unknown_name_has_no_class) {
    static const char *const unknown[] = {NULL, "", "Send", "MPI_", "MPI_Sen", "PMPI_Bcast"};
    for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++) {
        assert_int_equal(mpi_call_find(unknown[i]), CALL_COUNT);
        assert_int_equal(mpi_call_classes(unknown[i]), 0);
        assert_int_equal(mpi_call_collective_op(unknown[i]), COLLECTIVE_OP_NONE);
    }
}

UNIT_TEST(classes_do_not_follow_from_a_prefix) {
    assert_int_equal(mpi_call_classes("MPI_Init_thread"), CLASS_INITIALIZES);
    assert_int_equal(mpi_call_classes("MPI_Initialized"), 0);
    assert_true(mpi_call_classes("MPI_Session_finalize") & CLASS_FINALIZES);
    assert_int_equal(mpi_call_classes("MPI_Finalized"), 0);
    assert_true(mpi_call_classes("MPI_Testany") & CLASS_POLLS);
    assert_int_equal(mpi_call_classes("MPI_Test_cancelled"), CLASS_TESTS);
    assert_int_equal(mpi_call_classes("MPI_Ibcast"), CLASS_COLLECTIVE | CLASS_STARTS);
}

UNIT_TEST(each_operation_has_all_its_forms) {
    unsigned forms[COLLECTIVE_OP_COUNT] = {0};
    for (unsigned id = 0; id < CALL_COUNT; id++)
        forms[mpi_call_collective_op(names[id])]++;
    for (unsigned op = COLLECTIVE_OP_NONE + 1; op < COLLECTIVE_OP_COUNT; op++)
        assert_int_equal(forms[op], op == COLLECTIVE_OP_BARRIER ? 3 : 6);
    assert_int_equal(mpi_call_collective_op("MPI_Bcast_init_c"), COLLECTIVE_OP_BCAST);
    assert_int_equal(mpi_call_collective_op("MPI_Ireduce_scatter"), COLLECTIVE_OP_REDUCE_SCATTER);
    assert_int_equal(mpi_call_collective_op("MPI_Reduce_local"), COLLECTIVE_OP_NONE);
}

UNIT_TEST(a_large_count_form_is_the_same_call) {
    for (unsigned id = 0; id < CALL_COUNT; id++) {
        char large[64];
        snprintf(large, sizeof large, "%s_c", names[id]);
        if (mpi_call_find(large) == CALL_COUNT)
            continue;
        assert_true(mpi_calls_are_same(names[id], large));
        assert_int_equal(mpi_call_classes(names[id]), mpi_call_classes(large));
    }
    assert_false(mpi_calls_are_same("MPI_Bcast", "MPI_Ibcast"));
    assert_true(mpi_calls_are_same("MPI_Unknown", "MPI_Unknown"));
    assert_false(mpi_calls_are_same("MPI_Unknown", "MPI_Other"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_leads_to_its_row),
        cmocka_unit_test(an_unknown_name_has_no_class),
        cmocka_unit_test(classes_do_not_follow_from_a_prefix),
        cmocka_unit_test(each_operation_has_all_its_forms),
        cmocka_unit_test(a_large_count_form_is_the_same_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
