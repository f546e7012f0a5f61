/* The predictions for small jobs of two ranks, whose answers can be worked out by hand. */
#include "tests/unit/analysis/traced.h"
#include "tests/unit/unit.h"

#define MS INT64_C(1000000)

enum { LARGE_BYTES = 1 << 20, LATENCY = 8000 };

static struct forge *ranks[2];
static volatile int calls;

/* These only lend their names to the samples. */
__attribute__((noinline)) static void relax(void) {
    calls += 1;
}

__attribute__((noinline)) static void update(void) {
    calls += 2;
}

static void start_job(int64_t period) {
    for (int rank = 0; rank < 2; rank++) {
        ranks[rank] = forge_open((struct forge_plan){
            rank ? "1" : "0", rank, 2, .program = forge_this_program(), .period = period});
        forge_call(ranks[rank], (struct forge_call){FORGE_Init, .end = 0}, NULL, 0);
    }
}

static void end_job(int64_t first, int64_t second) {
    forge_exit(ranks[0], first);
    forge_exit(ranks[1], second);
}

static void work(int rank, forge_function *function, int64_t from, int64_t to) {
    forge_samples(ranks[rank], 0, from, to, (forge_function *[]){function, NULL});
}

static struct forge_call call(enum forge_call_name name, int64_t start, int64_t end) {
    return (struct forge_call){name, start, .end = end};
}

static uint64_t message(int rank, struct forge_call own, enum format_trace_kind kind,
                        uint64_t bytes) {
    return forge_one(ranks[rank], own, kind, .comm = FORGE_WORLD, .peer = !rank,
                     .tag = (int32_t)own.thread, .bytes = bytes);
}

/* The ranks enter at those times. Returns when they leave. */
static int64_t barrier(int ordinal, int64_t first, int64_t second) {
    int64_t end = (first > second ? first : second) + LATENCY;
    for (int rank = 0; rank < 2; rank++)
        forge_one(ranks[rank], call(FORGE_Barrier, rank ? second : first, end),
                  FORMAT_TRACE_COLLECTIVE, .comm = FORGE_WORLD, .peer = FORMAT_TRACE_NOBODY,
                  .tag = ordinal);
    return end;
}

static struct prediction predict_part(const char *change, struct profile_options options) {
    struct profile profile;
    options.trace = TRACE_REQUIRED;
    array_push(&options.whatif, change);
    generated_load(&profile, NULL, options);
    struct prediction prediction = *(struct prediction *)profile.trace->whatif.rows.items[0];
    profile_free(&profile);
    array_free(&options.whatif);
    return prediction;
}

static struct prediction predict(const char *change) {
    return predict_part(change, (struct profile_options){0});
}

#define assert_ms(seconds, ms) assert_float_equal((float)(1e3 * (seconds)), (float)(ms), 0.2f)

static void the_second_path_takes_over(void **state) {
    (void)state;
    start_job(MS);
    work(0, relax, 0, 100 * MS);
    work(1, update, 0, 70 * MS);
    work(1, relax, 70 * MS, 100 * MS); /* it spins in the barrier */
    int64_t end = barrier(0, 100 * MS, 70 * MS);
    end_job(end, end);
    assert_ms(predict("relax=1.25x").seconds, 80);
    assert_ms(predict("relax=10x").seconds, 70);
    assert_ms(predict("update=10x").seconds, 100);
    assert_ms(predict("update=0.5x").seconds, 140);
    assert_ms(predict("balance").seconds, 85);
    assert_ms(predict("relax=2x,balance").seconds, 60);

    struct profile profile;
    generated_load(&profile, NULL, (struct profile_options){.trace = TRACE_REQUIRED});
    assert_near(profile.trace->network.seconds, 0.1);
    profile_free(&profile);
}

static void a_loop_of_polls_is_waiting(void **state) {
    (void)state;
    start_job(MS);
    work(0, relax, 0, 100 * MS);
    message(0, call(FORGE_Send, 100 * MS, 100 * MS), FORMAT_TRACE_SEND, 8);
    work(1, update, 0, 10 * MS);
    uint64_t request =
        message(1, call(FORGE_Irecv, 10 * MS, 10 * MS), FORMAT_TRACE_START_RECEIVE, 0);
    for (int64_t time = 10 * MS; time < 100 * MS; time += 8000)
        forge_poll(ranks[1], call(FORGE_Test, time, time + 4000));
    work(1, update, 10 * MS, 100 * MS);
    forge_one(ranks[1], call(FORGE_Test, 100 * MS, 100 * MS + LATENCY), FORMAT_TRACE_COMPLETE,
              .request = request);
    end_job(100 * MS, 100 * MS + LATENCY);
    assert_ms(predict("relax=4x").seconds, 25);
    assert_ms(predict("update=0.2x").seconds, 100);
    assert_ms(predict("balance").seconds, 55);
}

/* Rank 0 sends after 40 ms, and then works for 60 ms. */
static void send_to_receiver_at(int64_t posted, int64_t sent, uint64_t bytes) {
    start_job(MS);
    work(0, relax, 0, 40 * MS);
    message(0, call(FORGE_Send, 40 * MS, sent), FORMAT_TRACE_SEND, bytes);
    work(1, update, 0, posted);
    int64_t received = (posted > 40 * MS ? posted : 40 * MS) + LATENCY;
    message(1, call(FORGE_Recv, posted, received), FORMAT_TRACE_RECEIVE, bytes);
    end_job(sent + 60 * MS, received);
}

static void a_send_needs_its_receiver_if_it_is_large_or_waited(void **state) {
    (void)state;
    send_to_receiver_at(30 * MS, 40 * MS + LATENCY, 8);
    assert_ms(predict("relax=4x").seconds, 70);
    send_to_receiver_at(30 * MS, 40 * MS + LATENCY, LARGE_BYTES);
    assert_ms(predict("relax=4x").seconds, 90);
    send_to_receiver_at(50 * MS, 40 * MS + LATENCY, LARGE_BYTES);
    assert_ms(predict("relax=4x").seconds, 70);
    send_to_receiver_at(50 * MS, 50 * MS + LATENCY, 8);
    assert_ms(predict("relax=4x").seconds, 110);
    assert_ms(predict("update=2x").seconds, 100);
    assert_ms(predict("network").seconds, 110);
}

/* Rank 1 posts its receive at once, but the data moves only when it waits, after 80 ms. */
static void a_send_can_wait_for_its_receiver_to_enter_mpi(void **state) {
    (void)state;
    start_job(MS);
    uint64_t request = message(1, call(FORGE_Irecv, 0, 0), FORMAT_TRACE_START_RECEIVE, 0);
    message(0, call(FORGE_Send, 10 * MS, 81 * MS), FORMAT_TRACE_SEND, LARGE_BYTES);
    work(1, relax, 0, 80 * MS);
    forge_one(ranks[1], call(FORGE_Wait, 80 * MS, 81 * MS), FORMAT_TRACE_COMPLETE,
              .request = request);
    end_job(181 * MS, 81 * MS);
    assert_ms(predict("relax=2x").seconds, 141);
    assert_ms(predict("network").seconds, 110);
}

static void a_nonblocking_collective_can_wait_likewise(void **state) {
    (void)state;
    start_job(MS);
    for (int rank = 0; rank < 2; rank++) {
        uint64_t request =
            forge_one(ranks[rank], call(FORGE_Iallreduce, 0, 0), FORMAT_TRACE_START_COLLECTIVE,
                      .comm = FORGE_WORLD, .peer = FORMAT_TRACE_NOBODY, .bytes = 8, .received = 8);
        work(rank, rank ? relax : update, 0, rank ? 80 * MS : 10 * MS);
        forge_one(ranks[rank], call(FORGE_Wait, rank ? 80 * MS : 10 * MS, 81 * MS),
                  FORMAT_TRACE_COMPLETE, .request = request);
    }
    end_job(181 * MS, 81 * MS);
    assert_ms(predict("relax=2x").seconds, 141);
    assert_ms(predict("network").seconds, 110);
}

static void only_the_selection_changes(void **state) {
    (void)state;
    start_job(MS);
    int64_t now = 0;
    for (int step = 0; step < 4; step++) {
        for (int rank = 0; rank < 2; rank++)
            forge_point(ranks[rank], step % 2 ? "odd" : "even", now);
        work(0, relax, now, now + (step % 2 ? 100 : 40) * MS);
        now = barrier(step, now + (step % 2 ? 100 : 40) * MS, now + 30 * MS);
    }
    end_job(now, now);
    struct prediction odd = predict_part("relax=2x", (struct profile_options){.read.phase = "odd"});
    assert_ms(odd.measured_seconds, 200);
    assert_ms(odd.seconds, 100);
    assert_ms(predict_part("relax=2x", (struct profile_options){.read.phase = "even"}).seconds, 60);
    assert_ms(predict_part("balance", (struct profile_options){.read.phase = "odd"}).seconds, 130);
    struct profile_options inside_a_wait = {.window = {true, 0.08, 0.12}};
    assert_ms(predict_part("relax=2x", inside_a_wait).seconds, 20);
}

/* Rank 0 has 20 ms of extra work before a message, and both ranks have 20 ms after it. */
static void balancing_moves_the_work_that_is_uneven(void **state) {
    (void)state;
    start_job(0);
    message(0, call(FORGE_Send, 21 * MS, 21 * MS), FORMAT_TRACE_SEND, 8);
    message(1, call(FORGE_Send, MS, MS), FORMAT_TRACE_SEND, 8);
    for (int rank = 0; rank < 2; rank++)
        message(rank, call(FORGE_Recv, rank ? MS : 21 * MS, 21 * MS), FORMAT_TRACE_RECEIVE, 8);
    int64_t end = barrier(0, 41 * MS, 41 * MS);
    end_job(end, end);
    assert_ms(predict("balance").seconds, 31);
}

static void ranks_that_take_turns_gain_nothing_from_balancing(void **state) {
    (void)state;
    start_job(0);
    message(0, call(FORGE_Send, 30 * MS, 30 * MS), FORMAT_TRACE_SEND, 8);
    message(1, call(FORGE_Recv, 0, 30 * MS), FORMAT_TRACE_RECEIVE, 8);
    int64_t end = barrier(0, 30 * MS, 60 * MS);
    end_job(end, end);
    assert_ms(predict("balance").seconds, 60);
}

static void sleep_keeps_its_length(void **state) {
    (void)state;
    start_job(MS);
    work(0, relax, 0, 50 * MS);
    int64_t end = barrier(0, 100 * MS, MS);
    end_job(end, end);
    assert_ms(predict("relax=2x").seconds, 75);
}

/* The calls and the times are the same throughout, so only the samples' dates show that some rank
 * is always in the function that stays as it is. */
static void the_mix_of_functions_can_change(void **state) {
    (void)state;
    start_job(MS);
    int64_t now = 0;
    for (int step = 0; step < 40; step++) {
        for (int rank = 0; rank < 2; rank++)
            work(rank, (step < 20) == rank ? relax : update, now, now + 10 * MS);
        now = barrier(step, now + 10 * MS, now + 10 * MS);
    }
    end_job(now, now);
    assert_ms(predict("relax=2x").seconds, (double)now / MS);
}

/* Steps are much shorter than the time between samples, and 60% of each is in `relax`. */
static void the_error_covers_the_truth(void **state) {
    (void)state;
    enum { RUNS = 40, STEPS = 2000 };
    unsigned seed = 1;
    int covered = 0;
    for (int run = 0; run < RUNS; run++) {
        int64_t now = 0, total = 0;
        start_job(4 * MS);
        for (int step = 0; step < STEPS; step++) {
            int64_t length = 200000 + 40 * (rand_r(&seed) % 5000);
            work(0, relax, now, now + length * 3 / 5);
            work(0, update, now + length * 3 / 5, now + length);
            now = barrier(step, now + length, now);
            total += length;
        }
        end_job(now, now);
        struct prediction prediction = predict("relax=2x");
        double truth = trace_seconds(now - total * 3 / 10);
        covered += fabs(prediction.seconds - truth) <= prediction.error_seconds;
        assert_true(prediction.error_seconds < 0.08 * prediction.measured_seconds);
    }
    assert_in_range(covered, RUNS * 9 / 10, RUNS);
}

/* A second thread of rank 1 waits for rank 0, while the main thread makes a call of its own or not,
 * and then joins the second. */
static void the_main_thread_waits_for_the_others(void **state) {
    (void)state;
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        start_job(MS);
        work(0, relax, 0, 100 * MS);
        forge_one(ranks[0], call(FORGE_Send, 100 * MS, 100 * MS), FORMAT_TRACE_SEND,
                  .comm = FORGE_WORLD, .peer = 1, .tag = 1);
        if (overlaps)
            forge_call(ranks[1], call(FORGE_Wait, 20 * MS, 20 * MS + 8), NULL, 0);
        message(1, (struct forge_call){FORGE_Recv, 10 * MS, 100 * MS + LATENCY, .thread = 1},
                FORMAT_TRACE_RECEIVE, 0);
        end_job(100 * MS, 110 * MS);
        assert_ms(predict("relax=1x").seconds, 110);
        assert_ms(predict("relax=2x").seconds, 60);
        assert_ms(predict("relax=50x").seconds, overlaps ? 30 : 20);
    }
}

/* The receive of a large send stays open for more calls than the leader keeps. */
static void an_open_request_holds_nothing_up(void **state) {
    (void)state;
    enum { STEPS = 400000, WORK = 1600 };
    start_job(0);
    uint64_t request = message(1, call(FORGE_Irecv, 0, 0), FORMAT_TRACE_START_RECEIVE, 0);
    message(0, call(FORGE_Send, 0, MS), FORMAT_TRACE_SEND, LARGE_BYTES);
    int64_t now = MS;
    for (int step = 0; step < STEPS; step++)
        now = barrier(step, now + WORK, now + WORK);
    forge_one(ranks[1], call(FORGE_Wait, now, now), FORMAT_TRACE_COMPLETE, .request = request);
    end_job(now, now);
    struct prediction prediction = predict("network");
    assert_ms(prediction.seconds, 1 + (double)STEPS * WORK / MS);
    assert_ms(prediction.error_seconds, 1);
    /* Rank 0 also takes over half of what rank 1 did during the send. */
    assert_ms(predict("balance,network").seconds, 1e3 * prediction.seconds + 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(the_second_path_takes_over),
        GENERATED_TEST(a_loop_of_polls_is_waiting),
        GENERATED_TEST(a_send_needs_its_receiver_if_it_is_large_or_waited),
        GENERATED_TEST(a_send_can_wait_for_its_receiver_to_enter_mpi),
        GENERATED_TEST(a_nonblocking_collective_can_wait_likewise),
        GENERATED_TEST(only_the_selection_changes),
        GENERATED_TEST(balancing_moves_the_work_that_is_uneven),
        GENERATED_TEST(ranks_that_take_turns_gain_nothing_from_balancing),
        GENERATED_TEST(sleep_keeps_its_length),
        GENERATED_TEST(the_mix_of_functions_can_change),
        GENERATED_TEST(the_error_covers_the_truth),
        GENERATED_TEST(the_main_thread_waits_for_the_others),
        GENERATED_TEST(an_open_request_holds_nothing_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
