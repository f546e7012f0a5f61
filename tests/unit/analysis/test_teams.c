/* The answer does not depend on how many workers find it. */
#include "tests/unit/analysis/traced.h"
#include "tests/unit/unit.h"

#include <sched.h>

enum { RANKS = 4 };

static void load_on_one_core(struct profile *profile) {
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    traced_load(profile, NULL);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}

static uint32_t id_of(const struct call_site *site) {
    return site ? site->id : UINT32_MAX;
}

static void expect_one_answer(uint64_t backwards) {
    struct profile alone, together;
    load_on_one_core(&alone);
    const struct trace *a = alone.trace, *b = traced_load(&together, NULL);
    assert_int_equal(a->unmatched.rows.count + b->unmatched.rows.count, 0);
    assert_int_equal(a->counts.backwards, backwards);
    assert_int_equal(b->counts.backwards, backwards);
    assert_int_equal(a->counts.matched, b->counts.matched);
    struct table waits[] = {trace_waits(a), trace_waits(b)};
    assert_int_equal(waits[0].rows.count, waits[1].rows.count);
    for (size_t i = 0; i < waits[0].rows.count; i++) {
        const struct wait_row *left = waits[0].rows.items[i], *right = waits[1].rows.items[i];
        assert_int_equal(left->time, right->time);
        assert_int_equal(left->indirect, right->indirect);
        assert_int_equal(id_of(left->cause_call), id_of(right->cause_call));
        assert_int_equal(id_of(left->held_up_in), id_of(right->held_up_in));
    }
    table_free(&waits[0]);
    table_free(&waits[1]);
    profile_free(&alone);
    profile_free(&together);
}

static struct forge_call on_any_thread(enum forge_call_name name, int64_t start, int64_t end) {
    return (struct forge_call){name, start, end, (uint32_t)unit_random() % 2,
                               (uint32_t)unit_random() % 2};
}

static void exchange_on_threads(int messages) {
    static const char *const paths[RANKS] = {"0", "1", "2", "3"};
    struct forge *forges[RANKS];
    int64_t times[RANKS] = {0};
    for (int rank = 0; rank < RANKS; rank++)
        forges[rank] = forge_open((struct forge_plan){paths[rank], rank, .ranks = RANKS});
    for (int i = 0; i < messages; i++) {
        int from = (int)(unit_random() % RANKS);
        int to = (from + 1 + (int)(unit_random() % (RANKS - 1))) % RANKS;
        int64_t sent = times[from] + 100 + (int64_t)(unit_random() % 300);
        int64_t posted = times[to] + 100 + (int64_t)(unit_random() % 300);
        int64_t end = (sent > posted ? sent : posted) + 2000;
        forge_one(forges[from], on_any_thread(FORGE_Send, sent, end), FORMAT_TRACE_SEND,
                  .comm = FORGE_WORLD, .peer = to);
        forge_one(forges[to], on_any_thread(FORGE_Recv, posted, end), FORMAT_TRACE_RECEIVE,
                  .comm = FORGE_WORLD, .peer = from);
        times[from] = times[to] = end;
    }
    for (int rank = 0; rank < RANKS; rank++)
        forge_exit(forges[rank], times[rank] + 1000);
}

UNIT_TEST(threads_that_wait_on_one_line_name_one_detour) {
    enum { JOBS = 12, MESSAGES = 40000 };
    for (int job = 0; job < JOBS; job++) {
        exchange_on_threads(MESSAGES);
        expect_one_answer(0);
    }
}

UNIT_TEST(calls_dated_before_their_process_find_their_partners) {
    enum { MESSAGES = 5 };
    struct forge *sender = forge_open((struct forge_plan){"0", 0, 2, .host = {.uptime = 100}});
    struct forge *receiver = forge_open((struct forge_plan){"1", 1, 2, .host = {.uptime = 100}});
    for (int64_t i = 0; i < MESSAGES; i++) {
        forge_one(sender, ((struct forge_call){FORGE_Send, 1000 + 100 * i, .end = 1050 + 100 * i}),
                  FORMAT_TRACE_SEND, .comm = FORGE_WORLD, .peer = 1);
        forge_one(receiver,
                  ((struct forge_call){FORGE_Recv, 100 * i - 9000, .end = 100 * i - 8950}),
                  FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD);
    }
    forge_exit(sender, 20000);
    forge_exit(receiver, 20000);
    expect_one_answer(MESSAGES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(threads_that_wait_on_one_line_name_one_detour),
        GENERATED_TEST(calls_dated_before_their_process_find_their_partners)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
