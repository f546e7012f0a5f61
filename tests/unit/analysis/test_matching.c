/* Matching, waits and the critical path, on jobs whose every answer is known. */
#include "analysis/trace/read/world.h"
#include "analysis/trace/replay/wait_sums.h"
#include "analysis/trace/spill/sorter.h"
#include "tests/unit/analysis/traced.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <malloc.h>

#define CALL(name, from, to, ...) ((struct forge_call){FORGE_##name, from, .end = to, __VA_ARGS__})

static struct forge_job random_job(void) {
    struct forge_job job = {5, 60000, 1, .longest_work = 20000, .chunk_size = 4096};
    forge_job(&job);
    return job;
}

static struct forge *open_rank(int rank) {
    return forge_open((struct forge_plan){.path = rank ? "1" : "0", rank, .ranks = 2});
}

static void follow_path(void *reached, const struct trace_track *track, int64_t start,
                        int64_t end) {
    (void)track;
    assert_int_equal(start, *(int64_t *)reached);
    *(int64_t *)reached = end;
}

UNIT_TEST(every_message_and_wait_of_a_random_job_is_exact) {
    struct forge_job job = random_job();
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    traced_all_matched(trace, &job);
    struct traced_errors errors = traced_errors(trace, &job);
    assert_int_equal(errors.messages, job.messages.count);
    assert_true(errors.least == 0 && errors.most == 0);
    for (int rank = 0; rank < job.ranks; rank++) {
        for (int cause = 0; cause < job.ranks; cause++) {
            assert_int_equal(traced_waited(trace, WAIT_LATE_SENDER, rank, cause),
                             job.late_sender[rank][cause]);
            assert_int_equal(traced_waited(trace, WAIT_COLLECTIVE, rank, cause),
                             job.at_collectives[rank][cause]);
        }
    }
    int64_t reached = 0;
    traced_visit(trace, (struct trace_visitor){&reached, .path = follow_path});
    assert_int_equal(reached, job.end);
    assert_int_equal(trace->path_time, job.end);
    profile_free(&profile);
    array_free(&job.messages);
}

UNIT_TEST(two_ranges_add_up_to_the_whole) {
    struct forge_job job = random_job();
    uint64_t matched = 0;
    int64_t waited = 0;
    for (int half = 0; half < 2; half++) {
        struct profile profile;
        const struct trace *trace = traced_load(&profile, half ? "half:" : ":half");
        assert_int_equal(trace->unmatched.rows.count, 0);
        assert_in_range(trace->counts.matched, job.messages.count / 3, job.messages.count * 2 / 3);
        matched += trace->counts.matched;
        waited += traced_waited(trace, WAIT_LATE_SENDER, 1, 3);
        profile_free(&profile);
    }
    assert_int_equal(matched, job.messages.count);
    assert_int_equal(waited, job.late_sender[1][3]);
    array_free(&job.messages);
}

UNIT_TEST(a_missing_rank_costs_only_its_own_messages) {
    struct forge_job job = random_job();
    uint64_t to = 0, from = 0;
    array_each (message, &job.messages) {
        to += message->to == 2;
        from += message->from == 2;
    }
    assert_int_equal(unlink("2"), 0);
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    assert_int_equal(trace->counts.unmatched_sends, to);
    assert_int_equal(trace->counts.unmatched_receives, from);
    rows_each (const struct unmatched_row, row, &trace->unmatched.rows)
        assert_true(row->peer == 2 && row->reason == UNMATCHED_NO_FILE);
    struct traced_errors errors = traced_errors(trace, &job);
    assert_int_equal(errors.messages, job.messages.count - to - from);
    assert_true(errors.least == 0 && errors.most == 0);
    assert_true(generated_warns(&profile, "rank 2 of 5 is missing"));
    profile_free(&profile);
    array_free(&job.messages);
}

static void count_late(void *count, const struct trace_message *message) {
    assert_int_equal(message->received - message->sent, 4000);
    *(uint64_t *)count += message->sent > 70000000;
}

UNIT_TEST(matching_finds_its_step_again_after_a_damaged_chunk) {
    for (int damaged = 0; damaged < 2; damaged++) {
        for (int rank = 0; rank < 2; rank++) {
            struct forge *forge =
                forge_open((struct forge_plan){rank ? "1" : "0", rank, 2, .chunk_size = 4096});
            for (int64_t time = 8000; time <= 80000000; time += 8000)
                forge_one(forge,
                          rank ? CALL(Recv, time - 800, time + 4000) : CALL(Send, time, time + 80),
                          rank ? FORMAT_TRACE_RECEIVE : FORMAT_TRACE_SEND, .comm = FORGE_WORLD,
                          .peer = !rank);
            forge_exit(forge, 90000000);
        }
        int file = open(damaged ? "1" : "0", O_WRONLY);
        assert_int_equal(pwrite(file, "damage", 6, 10000), 6);
        close(file);
        struct profile profile;
        const struct trace *trace = traced_load(&profile, NULL);
        uint64_t late = 0;
        traced_visit(trace, (struct trace_visitor){&late, .message = count_late});
        assert_int_equal(late, 1250);
        assert_int_equal(trace->unmatched.rows.count, 1);
        const struct unmatched_row *row = trace->unmatched.rows.items[0];
        assert_int_equal(row->reason, UNMATCHED_PEER_CUT);
        assert_int_equal(row->count + trace->counts.matched, 10000);
        assert_true(generated_warns(&profile, "the trace is not whole"));
        profile_free(&profile);
    }
}

UNIT_TEST(a_killed_job_keeps_its_last_calls) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = open_rank(rank);
        forge_one(forge, CALL(Barrier, 800 + 8000 * rank, 9600), FORMAT_TRACE_COLLECTIVE,
                  .comm = FORGE_WORLD);
        forge_kill(
            forge, 80000, &(struct forge_call){rank ? FORGE_Barrier : FORGE_Recv, .start = 16000},
            (struct format_mpi_step){.comm = FORGE_WORLD,
                                     .peer = 1,
                                     .tag = 1,
                                     .kind = rank ? FORMAT_MPI_COLLECTIVE : FORMAT_MPI_RECEIVE});
    }
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    assert_int_equal(traced_waited(trace, WAIT_COLLECTIVE, 0, 1), 8000);
    assert_int_equal(trace->counts.unmatched_receives, 1);
    assert_int_equal(trace->counts.incomplete_collectives, 1);
    assert_int_equal(trace->calls, 4);
    assert_int_equal(trace->end, 80000);
    rows_each (const struct unmatched_row, row, &trace->unmatched.rows)
        assert_int_equal(row->reason, UNMATCHED_PEER_CUT);
    profile_free(&profile);
}

/* Rank 0 waits for the first message, and is therefore late to receive the second. */
UNIT_TEST(a_wait_that_is_passed_on_is_told_from_its_root) {
    struct forge *first = open_rank(0), *second = open_rank(1);
    forge_one(second, CALL(Send, 80000, 80080), FORMAT_TRACE_SEND, .comm = FORGE_WORLD);
    forge_one(first, CALL(Recv, 800, 80800), FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD, .peer = 1);
    forge_one(second, CALL(Send, 80160, 88800), FORMAT_TRACE_SEND, .comm = FORGE_WORLD);
    forge_one(first, CALL(Recv, 88000, 88800), FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD,
              .peer = 1);
    forge_exit(first, 96000);
    forge_exit(second, 104000);
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    assert_int_equal(traced_waited(trace, WAIT_LATE_SENDER, 0, 1), 79200);
    assert_int_equal(traced_waited(trace, WAIT_LATE_RECEIVER, 1, 0), 7840);
    struct table waits = trace_waits(trace);
    const struct wait_row *longer = waits.rows.items[0], *shorter = waits.rows.items[1];
    assert_int_equal(longer->indirect, 0);
    assert_int_equal(shorter->indirect, 640);
    assert_string_equal(shorter->held_up_in->call, "MPI_Recv");
    table_free(&waits);
    assert_int_equal(((struct rank_row *)trace->ranks.rows.items[0])->on_path, 8000);
    assert_int_equal(((struct rank_row *)trace->ranks.rows.items[1])->on_path, 96000);
    assert_int_equal(trace->path_in_mpi, 1600);
    profile_free(&profile);
}

/* Times in ticks are twice those in nanoseconds, and a run of polls counts in units of 16. */
UNIT_TEST(polls_are_a_wait_only_if_they_fill_the_time) {
    for (uint64_t between = 800; between <= 72000; between += 71200) {
        struct forge *poller = open_rank(0), *sender = open_rank(1);
        uint64_t request = forge_one(poller, CALL(Irecv, 80, 160), FORMAT_TRACE_START_RECEIVE,
                                     .comm = FORGE_WORLD, .peer = 1);
        forge_one(poller, CALL(Test, 800, 80800), FORMAT_TRACE_POLLS, .bytes = 500,
                  .received = between / 8);
        forge_one(poller, CALL(Test, 80880, 80960), FORMAT_TRACE_COMPLETE, .peer = 1,
                  .request = request);
        forge_one(sender, CALL(Send, 80000, 80080), FORMAT_TRACE_SEND, .comm = FORGE_WORLD);
        forge_exit(poller, 96000);
        forge_exit(sender, 96000);
        struct profile profile;
        assert_int_equal(traced_waited(traced_load(&profile, NULL), WAIT_LATE_SENDER, 0, 1),
                         between == 800 ? 79200 : 0);
        profile_free(&profile);
    }
}

/* The path leaves rank 1 for all but the end, so that its many calls are passed over. */
UNIT_TEST(the_path_knows_where_it_is_after_a_long_absence) {
    enum { LAST = 80000000 };
    struct forge *late = open_rank(0);
    struct forge *busy = forge_open((struct forge_plan){"1", 1, 2, .chunk_size = 16384});
    for (int64_t time = 800; time < LAST - 8000; time += 800)
        forge_call(busy, CALL(Test, time, time + 80, .site = (uint32_t)unit_random() % FORGE_SITES),
                   NULL, 0);
    forge_one(late, CALL(Send, LAST, LAST + 80), FORMAT_TRACE_SEND, .comm = FORGE_WORLD, .peer = 1);
    forge_one(busy, CALL(Recv, LAST - 4000, LAST + 800), FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD);
    forge_call(busy, CALL(Probe, LAST + 2400, LAST + 2800), NULL, 0);
    forge_exit(late, LAST + 160);
    forge_exit(busy, LAST + 2800);
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    const struct {
        const char *from, *to;
        int64_t time;
    } expected[] = {{"MPI_Recv", "MPI_Probe", 1600},
                    {"MPI_Recv", "MPI_Recv", 800},
                    {"MPI_Probe", "MPI_Probe", 400}};
    assert_int_equal(trace->path_by_rank.rows.count, 4);
    assert_int_equal(((struct path_row *)trace->path_by_rank.rows.items[0])->time, LAST);
    for (size_t i = 0; i < 3; i++) {
        const struct path_row *row = trace->path_by_rank.rows.items[i + 1];
        assert_string_equal(row->from->call, expected[i].from);
        assert_string_equal(row->to->call, expected[i].to);
        assert_int_equal(row->time, expected[i].time);
    }
    profile_free(&profile);
}

UNIT_TEST(thinning_keeps_the_heaviest_causes_and_all_the_time) {
    enum { CAUSES = 1000, MOST = 100 };
    struct wait_sums sums = {0};
    for (uint32_t i = 0; i < 3 * CAUSES; i++) {
        uint32_t cause = i * 7 % CAUSES;
        wait_sums_add(&sums, &(struct wait_sum){{5, WAIT_COLLECTIVE, cause}, 1, .time = cause});
    }
    wait_sums_thin_out(&sums, CAUSES);
    assert_int_equal(sums.count, CAUSES);
    wait_sums_thin_out(&sums, MOST);
    wait_sum_array kept = {0};
    wait_sums_move(&sums, &kept);
    assert_int_equal(kept.count, MOST / 2 + 1);
    int64_t time = 0;
    array_each (sum, &kept) {
        bool named = sum->key.cause_site != WORLD_NONE;
        assert_true(!named || sum->key.cause_site >= CAUSES - MOST / 2);
        assert_int_equal(sum->count, named ? 3 : 3 * (CAUSES - MOST / 2));
        time += sum->time;
    }
    assert_int_equal(time, 3 * CAUSES * (CAUSES - 1) / 2);
    array_free(&kept);
}

enum { BEHIND = 400000 };

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

static void watch_memory(void *peak, const struct trace_message *message) {
    assert_int_equal(message->sent, 800 * (message->bytes + 1));
    if (message->bytes % 4096 == 0) {
        struct mallinfo2 heap = mallinfo2();
        size_t used = (size_t)heap.uordblks + (size_t)heap.hblkhd;
        *(size_t *)peak = used > *(size_t *)peak ? used : *(size_t *)peak;
    }
}

/* The first send is never waited for, and the first receive, a wildcard, only at the very end. */
UNIT_TEST(an_open_request_does_not_make_the_rest_pile_up) {
    struct forge *sender = open_rank(0), *receiver = open_rank(1);
    forge_one(sender, CALL(Isend, 800, 880), FORMAT_TRACE_START_SEND, .comm = FORGE_WORLD,
              .peer = 1);
    uint64_t request = forge_one(receiver, CALL(Irecv, 80, 160), FORMAT_TRACE_START_RECEIVE,
                                 .comm = FORGE_WORLD, .peer = FORMAT_TRACE_ANY);
    int64_t time = 1600;
    for (uint64_t i = 1; i <= BEHIND; i++, time += 800) {
        forge_one(sender, CALL(Send, time, time + 80), FORMAT_TRACE_SEND, .comm = FORGE_WORLD,
                  .peer = 1, .bytes = i);
        forge_one(receiver, CALL(Recv, time, time + 160), FORMAT_TRACE_RECEIVE, .comm = FORGE_WORLD,
                  .bytes = i);
    }
    forge_one(receiver, CALL(Wait, time, time + 80), FORMAT_TRACE_COMPLETE, .request = request);
    forge_exit(sender, time + 160);
    forge_exit(receiver, time + 160);
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    assert_int_equal(trace->counts.matched, BEHIND + 1);
    size_t peak = 0;
    traced_visit(trace, (struct trace_visitor){&peak, .message = watch_memory});
    assert_in_range(peak, 0, 100 * BEHIND);
    profile_free(&profile);
}

struct numbered {
    struct sorter_key key;
    uint64_t number;
};

static void check_order(void *previous, const void *record) {
    struct numbered *last = previous;
    const struct numbered *next = record;
    assert_true(next->key.major > last->key.major ||
                (next->key.major == last->key.major && next->number > last->number));
    *last = (struct numbered){{next->key.major, last->key.minor + 1}, next->number};
}

UNIT_TEST(the_sorter_merges_its_runs_stably_from_a_file) {
    enum { COUNT = 1500000 };
    struct sorter sorter = {sizeof(struct numbered), .run_size = 1 << 20};
    for (uint64_t i = 1; i <= COUNT; i++)
        sorter_add(&sorter, &(struct numbered){{unit_random() % 1000, 0}, i});
    struct numbered last = {0};
    struct error error;
    assert_true(sorter_drain(&sorter, check_order, &last, &error));
    assert_non_null(sorter.spool.tail);
    assert_int_equal(last.key.minor, COUNT);
    sorter_free(&sorter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(every_message_and_wait_of_a_random_job_is_exact),
        GENERATED_TEST(two_ranges_add_up_to_the_whole),
        GENERATED_TEST(a_missing_rank_costs_only_its_own_messages),
        GENERATED_TEST(matching_finds_its_step_again_after_a_damaged_chunk),
        GENERATED_TEST(a_killed_job_keeps_its_last_calls),
        GENERATED_TEST(a_wait_that_is_passed_on_is_told_from_its_root),
        GENERATED_TEST(polls_are_a_wait_only_if_they_fill_the_time),
        GENERATED_TEST(the_path_knows_where_it_is_after_a_long_absence),
        GENERATED_TEST(thinning_keeps_the_heaviest_causes_and_all_the_time),
        GENERATED_TEST(an_open_request_does_not_make_the_rest_pile_up),
        GENERATED_TEST(the_sorter_merges_its_runs_stably_from_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
