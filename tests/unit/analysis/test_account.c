/* The time account of random simulated jobs. Time passes in steps, and the simulation notes for
 * each step whether it was recorded and which threads were in MPI. That gives the true figures of
 * any cut, without the analysis's arithmetic. */
#include "tests/forge/forge.h"
#include "tests/unit/analysis/generated.h"

enum { RANKS = 3, STEPS = 400, POINTS = 8, SEEDS = 60 };

#define STEP_NS INT64_C(1000000)
#define STEP_SECONDS (STEP_NS / 1e9)

static const char *const labels[] = {"solve", "output"};

struct truth {
    double recorded, mpi, calls;
};

struct job {
    uint64_t seed;
    uint32_t threads;
    struct truth of[RANKS][POINTS + 1]; /* by interval */
};

static uint32_t below(struct job *job, uint64_t limit) {
    job->seed = job->seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((job->seed >> 32) * limit >> 32);
}

static struct forge *open_rank(int rank, int ranks) {
    char path[16];
    snprintf(path, sizeof path, "%d", rank);
    return forge_open((struct forge_plan){path, rank, .ranks = ranks});
}

/* Its calls often outlast an interval. It may be suspended, cleared, and killed inside a call. */
static void simulate_rank(struct job *job, int rank) {
    struct forge *forge = open_rank(rank, RANKS);
    struct forge_call calls[FORGE_THREADS] = {0};
    struct truth *now = job->of[rank];
    bool inside[FORGE_THREADS] = {0}, suspended = false, killed = below(job, 2);
    for (int64_t step = 1, time = STEP_NS; step <= STEPS; step++, time += STEP_NS) {
        now->recorded += suspended ? 0 : STEP_SECONDS;
        for (uint32_t thread = 0; thread < job->threads; thread++) {
            now->mpi += inside[thread] && !suspended ? STEP_SECONDS : 0;
            if (step == STEPS ? !inside[thread] || (killed && !thread) : below(job, 30) != 0)
                continue;
            if ((inside[thread] = !inside[thread])) {
                calls[thread] = (struct forge_call){FORGE_Wait, time, 0, below(job, 3), thread};
                continue;
            }
            calls[thread].end = time;
            forge_call(forge, calls[thread], NULL, 0);
            now->calls += !suspended;
        }
        if (step % (STEPS / (POINTS + 1) + 1) == 0)
            forge_point(forge, labels[(now++ - job->of[rank]) % 2], time);
        if (below(job, suspended ? 30 : 150) == 0) {
            forge_control(forge, suspended ? FORMAT_CONTROL_RESTART : FORMAT_CONTROL_SUSPEND, time);
            suspended = !suspended;
        }
        if (below(job, 3 * STEPS) == 0) {
            forge_control(forge, FORMAT_CONTROL_CLEAR, time);
            memset(job->of[rank], 0, sizeof job->of[rank]);
        }
    }
    if (killed)
        forge_kill(forge, STEPS * STEP_NS, inside[0] ? calls : NULL, (struct format_mpi_step){0});
    else
        forge_exit(forge, STEPS * STEP_NS);
}

static void assert_fraction(double value) {
    assert_true(isnan(value) || (value >= 0 && value <= 1 + 1e-9));
}

static void assert_efficiency(struct efficiency efficiency) {
    assert_fraction(efficiency.load_balance);
    assert_fraction(efficiency.communication);
    assert_fraction(efficiency.parallel);
}

/* Holds a cut to the truth. It has every `stride`th interval from `first` up to `last`. */
static void check_cut(const struct job *job, const char *calipers, const char *phase, int first,
                      int last, int stride) {
    struct profile profile;
    generated_load(&profile, calipers,
                   (struct profile_options){.read.phase = phase, .phases = true});
    struct truth all = {0};
    double outside = 0, in_phases = 0, in_sites = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        for (const struct truth *part = job->of[rank] + first; part < job->of[rank] + last;
             part += stride) {
            all = (struct truth){all.recorded + part->recorded, all.mpi + part->mpi,
                                 all.calls + part->calls};
            outside += fmax(part->recorded - part->mpi, 0);
        }
    }
    const struct mpi_summary *summary = generated_summary(&profile);
    assert_near(generated_total(&profile)->seconds, all.mpi);
    assert_int_equal(generated_total(&profile)->calls, (uint64_t)all.calls);
    assert_near(summary->times.recorded_seconds, all.recorded);
    assert_near(summary->outside.sum, outside);
    assert_near(summary->outside.sum + summary->communicating.sum, all.recorded);
    assert_fraction(times_mpi_share(&summary->times));
    assert_fraction(summary->imbalance.fraction);
    assert_efficiency(summary->efficiency);
    rows_each (const struct mpi_row, site, &results_table(generated_mpi(&profile), "sites")->rows)
        in_sites += site->share;
    assert_near(in_sites, all.mpi > 0);
    rows_each (const struct time_row, row, &profile.phases.rows) {
        in_phases += row->times.mpi_seconds;
        assert_fraction(times_in_mpi(&row->times) / row->times.recorded_seconds);
        assert_efficiency(efficiency_of_ranks(row));
    }
    assert_near(in_phases, all.mpi);
    profile_free(&profile);
}

static void the_parts_of_any_cut_add_up_to_the_whole(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct job job = {seed, .threads = 1 + seed % FORGE_THREADS};
        for (int rank = 0; rank < RANKS; rank++)
            simulate_rank(&job, rank);
        int point = 1 + (int)below(&job, POINTS);
        char before[16], after[16];
        snprintf(before, sizeof before, ":%d", point);
        snprintf(after, sizeof after, "%d:", point);
        check_cut(&job, NULL, NULL, 0, POINTS + 1, 1);
        check_cut(&job, before, NULL, 0, point, 1);
        check_cut(&job, after, NULL, point, POINTS + 1, 1);
        check_cut(&job, NULL, labels[0], 1, POINTS + 1, 2);
        check_cut(&job, NULL, labels[1], 2, POINTS + 1, 2);
    }
}

/* In each of 100 steps, it works for `work` tenths and then waits. Its disk is full after `cut`
 * steps, and its second half is a phase. */
static void write_steady_rank(int rank, int ranks, int64_t work, int64_t cut) {
    struct forge *forge = open_rank(rank, ranks);
    for (int64_t step = 0, time = 0; step < 100; step++, time += 10 * STEP_NS) {
        if (step == cut)
            forge_cut(forge, time + 1);
        if (step == 50)
            forge_point(forge, "late", time);
        struct forge_call call = {FORGE_Wait, time + work * STEP_NS, .end = time + 10 * STEP_NS};
        forge_call(forge, call, NULL, 0);
    }
    forge_exit(forge, 1000 * STEP_NS);
}

static void ranks_are_compared_over_what_they_share(void **state) {
    (void)state;
    for (int64_t work = 4; work <= 8; work += 4) {
        write_steady_rank(0, 4, work, 20);
        write_steady_rank(1, 4, 4, 70);
        write_steady_rank(2, 4, 4, 100);
        write_steady_rank(3, 4, 4, 0);
        struct profile profile;
        generated_load(&profile, NULL, (struct profile_options){.phases = true});
        const struct mpi_summary *summary = generated_summary(&profile);
        assert_near(summary->shared_seconds, 0.2);
        assert_int_equal(summary->skipped, 1);
        assert_near(summary->efficiency.load_balance, work == 4 ? 1 : 2 / 3.0);
        assert_near(summary->efficiency.communication, (double)work / 10);
        assert_near(summary->imbalance.fraction, work == 4 ? 0 : 0.8 / 3);
        assert_near(efficiency_of_ranks(profile.phases.rows.items[1]).load_balance, 1);
        profile_free(&profile);
    }
}

/* Both ranks work for 100 steps. Rank 1 is then suspended for 100, while rank 0 works or waits. */
static void a_suspension_makes_no_imbalance(void **state) {
    (void)state;
    const int64_t part = 100 * STEP_NS;
    for (int waits = 0; waits < 2; waits++) {
        struct forge *first = open_rank(0, 2), *second = open_rank(1, 2);
        forge_control(second, FORMAT_CONTROL_SUSPEND, part);
        if (waits)
            forge_call(first, (struct forge_call){FORGE_Wait, part, .end = 2 * part}, NULL, 0);
        forge_exit(first, 2 * part);
        forge_exit(second, 2 * part);
        struct profile profile;
        generated_load(&profile, NULL, (struct profile_options){0});
        assert_near(generated_summary(&profile)->shared_seconds, 0.1);
        assert_near(generated_summary(&profile)->efficiency.parallel, 1);
        assert_near(generated_summary(&profile)->imbalance.fraction, 0);
        profile_free(&profile);
    }
}

static void a_released_file_warns_only_where_its_time_has_moved(void **state) {
    (void)state;
    for (int spans = 0; spans < 2; spans++) {
        struct generated file = generated_start("mpi", 0, 1);
        generated_point(&file, FORMAT_CALIPER_POLL, NULL, TICKS_PER_SECOND, 0);
        generated_call(&file, CALL_SEND, spans ? 3 * TICKS_PER_SECOND / 2 : 1000, 8);
        generated_exit(&file, 2 * TICKS_PER_SECOND, 0);
        generated_write(&file);
        for (int cut = 0; cut < 2; cut++) {
            struct profile profile;
            generated_load(&profile, cut ? "0:1" : NULL, (struct profile_options){0});
            assert_int_equal(generated_warns(&profile, "a call's whole time"), spans && cut);
            if (spans && !cut)
                assert_near(times_mpi_share(&generated_summary(&profile)->times), 0.75);
            profile_free(&profile);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GENERATED_TEST(the_parts_of_any_cut_add_up_to_the_whole),
        GENERATED_TEST(ranks_are_compared_over_what_they_share),
        GENERATED_TEST(a_suspension_makes_no_imbalance),
        GENERATED_TEST(a_released_file_warns_only_where_its_time_has_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
