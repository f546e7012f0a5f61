/* The parts of any cut of a trace add up to the whole, and time that was not traced is no work. */
#include "tests/unit/analysis/traced.h"
#include "tests/unit/unit.h"

enum { SEEDS = 12, RANKS = 4, WINDOWS = 5 };

/* Each of two ranks in turn works for 3/4 of a step, while the other waits in a barrier. */
#define STEP INT64_C(80000)
#define WORK INT64_C(60000)
#define LATENCY (STEP - WORK)

/* Every figure that must add up. */
struct figures {
    int64_t calls, matched, collectives, cancelled, waits, indirect;
    int64_t running, communicating, path, path_in_mpi;
    struct rank_figures {
        int64_t waited, caused, on_path;
        int64_t drawn_calls, drawn_waits, drawn_path;
    } ranks[RANKS];
};

struct drawing {
    struct figures *figures;
    int64_t reached[RANKS], gaps[RANKS][TRACE_GAP_KINDS];
};

static int64_t draw(struct drawing *drawing, const struct trace_track *track, int64_t start,
                    int64_t end) {
    assert_true(drawing->reached[track->process->rank] <= start && start <= end);
    drawing->reached[track->process->rank] = end;
    return end - start;
}

static void on_call(void *context, const struct trace_call *call) {
    struct drawing *drawing = context;
    drawing->figures->ranks[call->track->process->rank].drawn_calls +=
        draw(drawing, call->track, call->start, call->end);
}

static void on_gap(void *context, const struct trace_gap *gap) {
    struct drawing *drawing = context;
    drawing->gaps[gap->track->process->rank][gap->kind] +=
        draw(drawing, gap->track, gap->start, gap->end);
}

static void on_wait(void *context, const struct trace_wait *wait) {
    struct drawing *drawing = context;
    drawing->figures->ranks[wait->track->process->rank].drawn_waits += wait->end - wait->start;
}

static void on_path(void *context, const struct trace_track *track, int64_t start, int64_t end) {
    struct drawing *drawing = context;
    drawing->figures->ranks[track->process->rank].drawn_path += end - start;
}

static struct drawing add_figures(struct figures *sum, const struct trace *trace) {
    assert_true(trace->mpi_share >= 0 && trace->mpi_share <= 1);
    assert_false(trace->waiting_share < 0 || trace->waiting_share > 1);
    assert_false(trace->efficiency.load_balance > 1 || trace->efficiency.communication > 1);
    assert_true(trace->path_in_mpi <= trace->path_time);
    sum->calls += (int64_t)trace->calls;
    sum->matched += (int64_t)trace->counts.matched;
    sum->collectives += (int64_t)trace->counts.collectives;
    sum->cancelled += (int64_t)trace->counts.cancelled;
    sum->running += trace->running;
    sum->communicating += trace->communicating;
    sum->path += trace->path_time;
    sum->path_in_mpi += trace->path_in_mpi;
    rows_each (const struct wait_site_row, site, &trace->wait_sites.rows) {
        sum->waits += (int64_t)site->all.count;
        sum->indirect += site->all.indirect;
    }
    rows_each (const struct rank_row, row, &trace->ranks.rows) {
        struct rank_figures *rank = &sum->ranks[row->keys.process->rank];
        rank->waited += row->waited > 0 ? row->waited : 0;
        rank->caused += row->caused;
        rank->on_path += row->keys.process->included ? row->on_path : 0;
    }
    struct drawing drawing = {.figures = sum};
    traced_visit(trace, (struct trace_visitor){&drawing, on_call, .wait = on_wait, .path = on_path,
                                               .gap = on_gap});
    return drawing;
}

static struct drawing add_cut(struct figures *sum, const char *calipers,
                              struct profile_options options) {
    struct profile profile;
    options.trace = TRACE_REQUIRED;
    generated_load(&profile, calipers, options);
    struct drawing drawing = add_figures(sum, profile.trace);
    profile_free(&profile);
    return drawing;
}

static struct profile_options window(int64_t from, int64_t to) {
    return (struct profile_options){
        .window = {.set = true, .from = (double)from / 1e9, .to = (double)to / 1e9}};
}

static struct forge_job random_job(uint64_t seed, struct figures *whole) {
    struct forge_job job = {RANKS, 600, seed, .longest_work = 20000,
                            .point_delay = 1003 * (int64_t)seed};
    forge_job(&job);
    array_free(&job.messages);
    *whole = (struct figures){0};
    add_cut(whole, NULL, (struct profile_options){0});
    assert_int_equal(whole->path, job.end);
    return job;
}

UNIT_TEST(windows_add_up_to_the_whole) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct figures whole, sum = {0};
        struct forge_job job = random_job(seed, &whole);
        int64_t from = 0;
        for (int64_t i = 1; i <= WINDOWS; i++) {
            int64_t to = job.end * i / WINDOWS + (int64_t)(job.seed >> 8 * i) % 256 * 100;
            add_cut(&sum, NULL, window(from, to));
            from = to;
        }
        assert_memory_equal(&sum, &whole, sizeof sum);
    }
}

UNIT_TEST(ranges_that_cut_calls_add_up_to_the_whole) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct figures whole, sum = {0};
        random_job(seed, &whole);
        add_cut(&sum, ":half", (struct profile_options){0});
        add_cut(&sum, NULL, (struct profile_options){.read.phase = "half"});
        assert_memory_equal(&sum, &whole, sizeof sum);
    }
}

UNIT_TEST(ranks_add_up_to_the_whole_and_share_its_path) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct figures whole, sum = {0};
        random_job(seed, &whole);
        for (int part = 0; part < 2; part++) {
            struct profile_options options = {0};
            options.runs.ranks = part ? "0,2-3" : "1";
            add_cut(&sum, NULL, options);
        }
        assert_memory_equal(sum.ranks, whole.ranks, sizeof sum.ranks);
        assert_int_equal(sum.communicating, whole.communicating);
        assert_int_equal(sum.path, 2 * whole.path);
    }
}

UNIT_TEST(the_calls_of_a_trace_give_the_share_of_its_profile) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct figures whole;
        random_job(seed, &whole);
        struct profile profile;
        const struct trace *trace = traced_load(&profile, NULL);
        double share = times_mpi_share(&generated_summary(&profile)->times);
        assert_true(fabs(trace->mpi_share - share) < 1e-9);
        assert_true(fabs((double)whole.communicating / (double)whole.running - share) < 1e-9);
        profile_free(&profile);
    }
}

static struct forge *open_rank(int rank) {
    return forge_open((struct forge_plan){.path = rank ? "1" : "0", rank, .ranks = 2});
}

static void take_steps(struct forge *forge, int rank, int first, int last) {
    for (int step = first; step < last; step++) {
        struct forge_call call = {FORGE_Barrier, step * STEP + (step % 2 == rank ? WORK : 0),
                                  .end = (step + 1) * STEP};
        forge_one(forge, call, FORMAT_TRACE_COLLECTIVE, .comm = FORGE_WORLD, .tag = step);
    }
}

UNIT_TEST(a_window_inside_a_wait_has_the_path_on_the_late_rank) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = open_rank(rank);
        take_steps(forge, rank, 0, 4);
        forge_exit(forge, 4 * STEP);
    }
    for (int step = 0; step < 4; step++) {
        struct figures cut = {0};
        add_cut(&cut, NULL, window(step * STEP + WORK / 4, step * STEP + WORK / 2));
        assert_in_range(cut.ranks[step % 2].on_path, WORK / 4 - 1, WORK / 4 + 1);
        assert_int_equal(cut.ranks[1 - step % 2].waited, cut.path);
        assert_int_equal(cut.ranks[1 - step % 2].on_path + cut.path_in_mpi, 0);
    }
}

UNIT_TEST(a_suspension_is_in_no_share_and_on_no_path) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = open_rank(rank);
        take_steps(forge, rank, 0, 4);
        forge_control(forge, FORMAT_CONTROL_SUSPEND, 4 * STEP);
        forge_control(forge, FORMAT_CONTROL_RESTART, 50 * STEP);
        take_steps(forge, rank, 50, 56);
        forge_exit(forge, 56 * STEP);
    }
    struct figures whole = {0};
    struct drawing drawing = add_cut(&whole, NULL, (struct profile_options){0});
    assert_int_equal(whole.running, 20 * STEP);
    assert_int_equal(whole.communicating, 10 * (STEP + LATENCY));
    assert_int_equal(whole.path, 10 * STEP);
    assert_int_equal(whole.path_in_mpi, 10 * LATENCY);
    for (int rank = 0; rank < 2; rank++)
        assert_int_equal(drawing.gaps[rank][TRACE_NOT_RECORDED], 46 * STEP);
}

UNIT_TEST(the_path_stops_where_the_first_trace_does) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = open_rank(rank);
        int steps = rank ? 30 : 10;
        take_steps(forge, rank, 0, steps);
        forge_stop_trace(forge, (steps + 1) * STEP);
        forge_exit(forge, 100 * STEP);
    }
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    struct figures whole = {0};
    struct drawing drawing = add_figures(&whole, trace);
    assert_int_equal(whole.running, 40 * STEP);
    assert_int_equal(whole.communicating, 20 * (STEP + LATENCY));
    assert_true(fabs(trace->waiting_share - (double)WORK / (2 * STEP)) < 1e-9);
    assert_int_equal(whole.path, 10 * STEP);
    assert_int_equal(whole.path_in_mpi, 10 * LATENCY);
    assert_int_equal(drawing.gaps[0][TRACE_NOT_RECORDED], 90 * STEP);
    assert_int_equal(drawing.gaps[1][TRACE_NOT_RECORDED], 70 * STEP);
    profile_free(&profile);
}

UNIT_TEST(a_call_under_way_is_time_in_mpi_and_the_path_is_on_the_rank_that_works) {
    for (int stuck = 0; stuck < 2; stuck++) {
        for (int rank = 0; rank < 2; rank++) {
            struct forge *forge = open_rank(rank);
            take_steps(forge, rank, 0, 2);
            struct forge_call inside = {FORGE_Barrier, .start = 2 * STEP};
            forge_kill(forge, 50 * STEP, rank == stuck ? &inside : NULL,
                       (struct format_mpi_step){
                           .comm = FORGE_WORLD, .tag = 2, .kind = FORMAT_MPI_COLLECTIVE});
        }
        struct figures cut = {0};
        add_cut(&cut, NULL, window(10 * STEP, 20 * STEP));
        assert_in_range(cut.communicating, 10 * STEP - 1, 10 * STEP + 1);
        assert_int_equal(cut.ranks[stuck].drawn_calls, cut.communicating);
        assert_int_equal(cut.ranks[!stuck].on_path, cut.communicating);
    }
}

UNIT_TEST(the_path_leaves_a_thread_at_its_start) {
    for (int rank = 0; rank < 2; rank++) {
        struct forge *forge = open_rank(rank);
        take_steps(forge, rank, 0, 2);
        forge_thread(forge, 1, 3 * STEP, 5 * STEP);
        forge_call(forge, (struct forge_call){FORGE_Test, 4 * STEP, 5 * STEP, .thread = 1}, NULL,
                   0);
        forge_exit(forge, 5 * STEP);
    }
    struct profile profile;
    const struct trace *trace = traced_load(&profile, NULL);
    int64_t on_thread = 0;
    rows_each (const struct path_row, row, &trace->path_by_rank.rows)
        on_thread += row->main_thread == 1 ? row->thread_time : 0;
    assert_int_equal(on_thread, 2 * STEP);
    assert_int_equal(trace->path_time, 5 * STEP);
    assert_int_equal(trace->path_in_mpi, STEP + 2 * LATENCY);
    profile_free(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(windows_add_up_to_the_whole),
        GENERATED_TEST(ranges_that_cut_calls_add_up_to_the_whole),
        GENERATED_TEST(ranks_add_up_to_the_whole_and_share_its_path),
        GENERATED_TEST(the_calls_of_a_trace_give_the_share_of_its_profile),
        GENERATED_TEST(a_window_inside_a_wait_has_the_path_on_the_late_rank),
        GENERATED_TEST(a_suspension_is_in_no_share_and_on_no_path),
        GENERATED_TEST(the_path_leaves_a_thread_at_its_start),
        GENERATED_TEST(the_path_stops_where_the_first_trace_does),
        GENERATED_TEST(a_call_under_way_is_time_in_mpi_and_the_path_is_on_the_rank_that_works)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
