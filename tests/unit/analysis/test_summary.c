/* The summary of simulated jobs, whose troubles and gains are known exactly. */
#include "analysis/summary.h"
#include "tests/forge/forge.h"
#include "tests/unit/analysis/generated.h"

enum { RANKS = 4, LATENCY_NS = 1000 };

#define MS INT64_C(1000000)

/* In each step the ranks work, and then meet in one or more reductions. */
struct job {
    int steps, reductions;
    int64_t (*work)(int rank, int step);
    int ranks_per_host;
    uint64_t bytes;
    int64_t transfer_ns;
    enum forge_call_name call; /* in place of the reductions, unless it is 0 */
};

static void simulate_rank(const struct job *job, int rank) {
    char path[16];
    snprintf(path, sizeof path, "%d", rank);
    struct forge_host host = {.number = job->ranks_per_host ? rank / job->ranks_per_host : 0};
    struct forge *forge = forge_open((struct forge_plan){path, rank, RANKS, .host = host});
    int64_t now = 0;
    int32_t ordinal = 0;
    for (int step = 0; step < job->steps; step++) {
        int64_t start = now + job->work(rank, step), longest = 0;
        for (int other = 0; other < RANKS; other++)
            longest = job->work(other, step) > longest ? job->work(other, step) : longest;
        now += longest;
        for (int i = 0; i < (job->reductions ?: 1); i++, start = now) {
            now += job->transfer_ns ?: LATENCY_NS;
            forge_one(forge,
                      ((struct forge_call){job->call ?: FORGE_Allreduce, start, now, .site = 1}),
                      .kind = FORMAT_TRACE_COLLECTIVE, .comm = FORGE_WORLD,
                      .peer = FORMAT_TRACE_NOBODY, .tag = ordinal++, .bytes = job->bytes ?: 8);
        }
    }
    forge_exit(forge, now);
}

static int64_t even(int rank, int step) {
    (void)rank;
    (void)step;
    return 10 * MS;
}

/* The kind is NULL for a run without findings. */
static void expect(const struct job *job, enum trace_need trace, const char *kind, double gain,
                   const int *ranks) {
    for (int rank = 0; rank < RANKS; rank++)
        simulate_rank(job, rank);
    struct profile profile;
    generated_load(&profile, NULL, (struct profile_options){.trace = trace});
    struct run_summary summary = summary_make(&profile, &profile.whole);
    const struct time_account *account = &summary.advice.account;
    double shares = 0;
    for (enum time_kind time = 0; time < TIME_KIND_COUNT; time++)
        shares += account_share(account, account->seconds[time]);
    assert_near(shares, 1);
    assert_int_equal(account->measured[TIME_MPI_WAIT], trace != TRACE_UNWANTED);
    if (trace != TRACE_UNWANTED && job->work != even && kind)
        assert_float_equal(account_share(account, account->seconds[TIME_MPI_WAIT]), gain, 0.02);
    assert_int_equal(summary.healthy, !kind);
    assert_int_equal(summary.advice.findings.list.count, kind != NULL);
    array_each (finding, &summary.advice.findings.list) {
        assert_string_equal(finding->kind, kind);
        assert_float_equal(finding->gain, gain, 0.02);
        assert_true(finding->advice && (finding->place || strcmp(kind, "slow_host") == 0));
        for (size_t i = 0; ranks && (!i || ranks[i - 1] >= 0); i++)
            assert_int_equal(finding->ranks[i], ranks[i]);
    }
    summary_free(&summary);
    profile_free(&profile);
}

static void expect_either_way(const struct job *job, const char *kind, double gain,
                              const int *ranks) {
    expect(job, TRACE_UNWANTED, kind, gain, ranks);
    expect(job, TRACE_REQUIRED, kind, gain, ranks);
}

static int64_t nearly_even(int rank, int step) {
    return 10 * MS + (rank + step) % RANKS * MS / 4;
}

static int64_t last_two_slow(int rank, int step) {
    (void)step;
    return rank < 2 ? 10 * MS : 20 * MS;
}

static int64_t in_turn(int rank, int step) {
    return step % RANKS == rank ? 10 * MS : 2 * MS;
}

static void a_small_jitter_is_healthy(void **state) {
    (void)state;
    expect_either_way(&(struct job){100, .work = nearly_even}, NULL, 0, NULL);
}

static void an_uneven_load_names_the_busy_ranks(void **state) {
    (void)state;
    expect_either_way(&(struct job){100, .work = last_two_slow}, "load_imbalance", 0.25,
                      (int[]){2, 3, -1});
}

static void a_host_is_slow_only_if_all_its_ranks_are(void **state) {
    (void)state;
    expect(&(struct job){100, .work = last_two_slow, .ranks_per_host = 2}, TRACE_UNWANTED,
           "slow_host", 0.5, (int[]){2, 3, -1});
    expect(&(struct job){100, .work = last_two_slow, .ranks_per_host = 3}, TRACE_UNWANTED,
           "load_imbalance", 0.25, NULL);
    expect(&(struct job){100, .work = last_two_slow, .ranks_per_host = 1}, TRACE_UNWANTED,
           "load_imbalance", 0.25, NULL);
}

static void ranks_that_take_turns_are_serialised(void **state) {
    (void)state;
    expect_either_way(&(struct job){100, .work = in_turn}, "serialised", 0.6, NULL);
}

/* Each call waits, so that the shortest one tells nothing about the network. */
static void a_wait_in_every_call_is_no_latency(void **state) {
    (void)state;
    expect(&(struct job){100, .work = even, .transfer_ns = 10 * MS, .call = FORGE_Bcast},
           TRACE_UNWANTED, "serialised", 0.5, NULL);
    expect(&(struct job){100, .work = even, .transfer_ns = 10 * MS, .call = FORGE_Ssend},
           TRACE_UNWANTED, "serialised", 0.5, NULL);
}

static void many_tiny_reductions_are_small_messages(void **state) {
    (void)state;
    expect_either_way(&(struct job){100, 2000, even, .transfer_ns = 5000}, "small_messages", 0.5,
                      NULL);
}

/* They are neither tiny, nor a wait. */
static void large_transfers_are_only_the_hottest_code(void **state) {
    (void)state;
    expect_either_way(&(struct job){100, .work = even, .bytes = 50000000, .transfer_ns = 30 * MS},
                      "hot_function", 0.75, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(a_small_jitter_is_healthy),
        GENERATED_TEST(an_uneven_load_names_the_busy_ranks),
        GENERATED_TEST(a_host_is_slow_only_if_all_its_ranks_are),
        GENERATED_TEST(ranks_that_take_turns_are_serialised),
        GENERATED_TEST(a_wait_in_every_call_is_no_latency),
        GENERATED_TEST(many_tiny_reductions_are_small_messages),
        GENERATED_TEST(large_transfers_are_only_the_hottest_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
