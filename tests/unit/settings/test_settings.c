#include "settings/launcher.h"
#include "settings/ranks.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define P SETTINGS_PREFIX
#define ENVIRONMENT(...) ((char *[]){__VA_ARGS__, NULL})

static struct settings settings;
static char said[SETTINGS_MESSAGE_SIZE];
static int complaints;

static void complain(const char *message) {
    snprintf(said, sizeof said, "%s", message);
    complaints++;
}

static int complaints_on(char *const *environment) {
    complaints = 0;
    settings_read(&settings, environment, complain);
    return complaints;
}

UNIT_TEST(values_arrive) {
    assert_false(complaints_on(ENVIRONMENT(
        P "EXPERIMENT_TYPE=usertime,mpi", P "INTERVAL=2.5ms", P "MAX_SIZE=1.5G", P "TRACE_FORK=oFF",
        P "INIT_DEFERRED_SIG=sigrtmin+3", P "POLLPOINT_CALIPER_POINT=2,0.25")));
    assert_string_equal(settings.type, "mpi+usertime");
    assert_string_equal(settings.marching_orders, "ut,2500,2:cu");
    assert_int_equal(settings.interval_ns, 2500000);
    assert_int_equal(settings.max_size, 3u << 29);
    assert_int_equal(settings.init_signal, SIGRTMIN + 3);
    assert_int_equal(settings.poll_ns, 250000000);
    assert_true(settings.deferred && settings.trace_exec && !settings.trace_fork);
    assert_false(complaints_on(ENVIRONMENT(P "MARCHING_ORDERS=ut:cu")));
    assert_string_equal(settings.type, "usertime");
    assert_int_equal(settings.interval_ns, 30000000);
}

UNIT_TEST(values_arrive_as_people_type_them) {
    assert_false(complaints_on(ENVIRONMENT(
        P "MAX_SIZE= 1,5 gigabytes", P "TRACE_FORK=No\r", P "SHUTDOWN_SIG= SIGRTMIN + 3 ",
        P "POLLPOINT_CALIPER_POINT=2 , 1.5 min", P "TRACE_MPI_RANKS=0, 4 - 7 9", P "DEPTH= 3",
        P "HWC_COUNTER_OVERFLOW=2.5e6", P "HWC_COUNTER_NUMBER= papi_tot_ins ")));
    assert_int_equal(settings.max_size, 3u << 29);
    assert_false(settings.trace_fork);
    assert_int_equal(settings.shutdown_signal, SIGRTMIN + 3);
    assert_int_equal(settings.poll_ns, 90000000000);
    assert_string_equal(settings.ranks, "0,4-7,9");
    assert_int_equal(settings.depth, 3);
    assert_int_equal(settings.overflow, 2500000);
    assert_string_equal(settings.counter, "PAPI_TOT_INS");
}

UNIT_TEST(each_sampler_has_its_orders) {
    static char *const cases[][4] = {
        {P "EXPERIMENT_TYPE=fpcsampx", P "INTERVAL=2ms", "fpcsampx", "pc,4,2000,0:cu"},
        {P "EXPERIMENT_TYPE=mpi,mpi_trace", P "MARCHING_ORDERS=pc,2,500,0:cu", "mpi_trace+pcsamp",
         "pc,2,500,0:cu"},
        {P "EXPERIMENT_TYPE=totaltime", P "MARCHING_ORDERS=ut,900,2:cu", "totaltime",
         "ut,900,2:cu"},
        {P "EXPERIMENT_TYPE=gi_hwc", P "HWC_COUNTER_NUMBER=X", "gi_hwc",
         "hwc,PAPI_TOT_INS,20000003:cu"},
        {P "EXPERIMENT_TYPE=prof_hwctime", P "HWC_COUNTER_OVERFLOW=77", "prof_hwctime",
         "hwct,PAPI_TOT_CYC,77,2:cu"},
        {P "HWC_COUNTER_NUMBER=X", P "MARCHING_ORDERS=hwc,perf::Y,9:cu", "prof_hwc",
         "hwc,perf::Y,9:cu"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(complaints_on(ENVIRONMENT(cases[i][0], cases[i][1])));
        assert_string_equal(settings.type, cases[i][2]);
        assert_string_equal(settings.marching_orders, cases[i][3]);
    }
    assert_string_equal(settings.counter, "perf::Y");
    assert_int_equal(settings.overflow, 9);
}

UNIT_TEST(a_bad_value_gets_one_message) {
    static char *const cases[][2] = {{P "EXPERIMENT_TYPE=ideal,io", "cannot share a run"},
                                     {P "EXPERIMENT_TYPE=pcsamp,totaltime", "cannot share a run"},
                                     {P "EXPERIMENT_TYPE=\033", "\"\\x1b\""},
                                     {P "MARCHING_ORDERS=pc,2,10,0:cu", "interval"},
                                     {P "MARCHING_ORDERS=hwct,perf::X,9999999999,2:cu", "overflow"},
                                     {P "HWC_COUNTER_OVERFLOW=0", "from 1"},
                                     {P "MARCHING_ORDERS=ut,5:cu", "form"},
                                     {P "INTERVAL=4", "unit"},
                                     {P "HWC_COUNTER_OVERFLOW=1.000", "from 1"},
                                     {P "MARCHING_ORDERS=ut,10 000,2:cu", "form"},
                                     {P "DEPTH=65", "1 to 64"},
                                     {P "MAX_SIZE=99999999T", "size"},
                                     {P "SHUTDOWN_SIG=KILL", "caught"},
                                     {P "SHUTDOWN_SIG=33", "C library"},
                                     {P "SHUTDOWN_SIG=SEGV", "faults"},
                                     {P "SHUTDOWN_SIG=SIGUSR1", "already"},
                                     {P "TRACE_MPI_RANKS=7-4", "lower"},
                                     {P "TRACE_MPI_RANKS=1,", "commas"},
                                     {P "VERBOS=1", "_VERBOS is ignored"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(complaints_on(ENVIRONMENT(cases[i][0], P "CALIPER_POINT_SIG=USR1")), 1);
        assert_non_null(strstr(said, cases[i][1]));
    }
}

UNIT_TEST(a_rank_list_holds_exactly_its_ranges) {
    for (int round = 0; round < 1000; round++) {
        int first = (int)(unit_random() % 50), last = first + (int)(unit_random() % 9),
            lone = round % 64;
        char list[40];
        snprintf(list, sizeof list, "%d-%d,%d", first, last, lone);
        assert_null(ranks_check(list));
        for (int rank = -1; rank < 64; rank++)
            assert_int_equal(ranks_contain(list, rank),
                             rank == lone || (rank >= first && rank <= last));
    }
}

static bool same_run(char *const *one, char *const *other) {
    char ids[2][SETTINGS_RUN_ID_SIZE];
    launcher_run_id(one, ids[0]);
    launcher_run_id(other, ids[1]);
    return strcmp(ids[0], ids[1]) == 0;
}

UNIT_TEST(only_a_launched_slurm_step_is_a_run) {
    char **batch = ENVIRONMENT("SLURM_JOB_ID=7", "SLURM_PROCID=0");
    char **shell =
        ENVIRONMENT("SLURM_JOB_ID=7", "SLURM_PROCID=0", "SLURM_STEP_ID=0", "SLURM_PTY_PORT=1");
    char **step = ENVIRONMENT("SLURM_JOB_ID=7", "SLURM_PROCID=3", "SLURM_STEP_ID=0");
    assert_int_equal(launcher_rank(batch), -1);
    assert_int_equal(launcher_rank(step), 3);
    assert_false(same_run(batch, batch) || same_run(shell, shell));
    assert_true(same_run(step, ENVIRONMENT("SLURM_JOB_ID=7", "SLURM_STEP_ID=0")));
    assert_false(same_run(step, ENVIRONMENT("SLURM_JOB_ID=7", "SLURM_STEP_ID=1")));
}

static void assert_launch(char *const *environment, int rank, int ranks, const char *id) {
    char made[SETTINGS_RUN_ID_SIZE];
    launcher_run_id(environment, made);
    assert_int_equal(launcher_rank(environment), rank);
    assert_int_equal(launcher_ranks(environment), ranks);
    if (id)
        assert_string_equal(made, id);
    else
        assert_false(same_run(environment, environment));
}

#define SLURM_TASK(step, rank, ranks)                                                              \
    "SLURM_JOB_ID=7", ("SLURM_STEP_ID=" #step), ("SLURM_PROCID=" #rank),                           \
        ("SLURM_STEP_NUM_TASKS=" #ranks)

/* What Slurm's plugins pmi2, pmix and cray_shasta give to an interactive shell. */
#define SLURM_SHELL                                                                                \
    "SLURM_PTY_PORT=1", "PMI_RANK=0", "PMI_SIZE=1", "PMI_JOBID=7.0", "PMIX_RANK=0",                \
        "PMIX_NAMESPACE=slurm.pmix.7.0", "PALS_RANKID=0", "PALS_APID=7.0"

UNIT_TEST(each_launcher_gives_its_rank_size_and_id) {
    assert_launch(ENVIRONMENT(SLURM_TASK(0, 0, 1), SLURM_SHELL), -1, -1, NULL);
    assert_launch(ENVIRONMENT(SLURM_TASK(1, 3, 4), SLURM_SHELL), 3, 4, "slurm:7:1");
    assert_launch(ENVIRONMENT("OMPI_COMM_WORLD_RANK=5", "OMPI_COMM_WORLD_SIZE=8",
                              "PMIX_NAMESPACE=99", SLURM_TASK(1, 1, 2)),
                  5, 8, "pmix:99");
    assert_launch(ENVIRONMENT("PMI_RANK=5", "PMI_SIZE=8", "MPI_LOCALRANKID=1",
                              "I_MPI_HYDRA_UUID=ab-cd", SLURM_TASK(1, 1, 2), SLURM_SHELL),
                  5, 8, "impi:ab-cd");
    assert_launch(ENVIRONMENT("MPIRUN_RANK=2", "MPIRUN_NPROCS=3", "PMI_ID=2"), 2, 3, NULL);
    assert_launch(ENVIRONMENT("FLUX_TASK_RANK=2", "FLUX_JOB_SIZE=3", "FLUX_JOB_ID=fA",
                              "FLUX_JOB_ID_PATH=/fB/fA", "PALS_RANKID=2", "PALS_APID=1"),
                  2, 3, "flux:fA:/fB/fA");
    assert_launch(ENVIRONMENT("FLUX_TASK_RANK=0", "FLUX_JOB_SIZE=1", "FLUX_JOB_ID=fA"), 0, 1, NULL);
    assert_launch(ENVIRONMENT("PALS_RANKID=6", "PALS_APID=ab-cd"), 6, -1, "pals:ab-cd");
    assert_launch(ENVIRONMENT("PMI_RANK=1", "PMI_SIZE=2"), 1, 2, NULL);
    assert_launch(ENVIRONMENT("PMIX_RANK=1", "PMIX_NAMESPACE=job"), 1, -1, "pmix:job");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_arrive),
                                       cmocka_unit_test(values_arrive_as_people_type_them),
                                       cmocka_unit_test(each_sampler_has_its_orders),
                                       cmocka_unit_test(a_bad_value_gets_one_message),
                                       cmocka_unit_test(a_rank_list_holds_exactly_its_ranges),
                                       cmocka_unit_test(only_a_launched_slurm_step_is_a_run),
                                       cmocka_unit_test(each_launcher_gives_its_rank_size_and_id)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
