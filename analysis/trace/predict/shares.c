#include "analysis/trace/predict/shares.h"

#include "common/order.h"

#include <math.h>

enum {
    BLOCK_PERIODS = 8, /* this many samples can show that the mix of functions has changed */
    DIFFERENT_SIGMAS = 3,
    RARE_PERIODS = 2, /* code with at most this many samples stands for the code with none */
};

/* Consecutive gaps between the same two sites. A sample's value is the share of its time that the
 * change adds: -0.5 in a function that becomes twice as fast, and 0 in any other. */
struct block {
    int64_t until;                /* the end of its last gap */
    double work;                  /* in nanoseconds */
    double periods, sum, squares; /* of its samples, and of their values */
    double added, error;          /* the estimate for its work, and the standard error of that */
};

struct series {
    ARRAY(struct block) blocks; /* in order; neighbours differ in their mix */
    struct block open;          /* the latest gaps, which have few samples so far */
    double least, most;         /* the bounds of a sample's value */
};

static void add_block(struct block *sum, const struct block *more) {
    sum->until = more->until;
    sum->work += more->work;
    sum->periods += more->periods;
    sum->sum += more->sum;
    sum->squares += more->squares;
}

static bool differ(const struct block *a, const struct block *b) {
    if (a->periods < 1 || b->periods < 1 || fmax(a->periods, b->periods) < BLOCK_PERIODS)
        return false;
    double periods = a->periods + b->periods, mean = (a->sum + b->sum) / periods;
    double variance = (a->squares + b->squares) / periods - mean * mean;
    return fabs(a->sum / a->periods - b->sum / b->periods) >
           DIFFERENT_SIGMAS * sqrt(fmax(variance, 1e-12) * (1 / a->periods + 1 / b->periods));
}

static void close_block(struct series *series) {
    struct block *last =
        series->blocks.count ? &series->blocks.items[series->blocks.count - 1] : NULL;
    if (last && !differ(last, &series->open))
        add_block(last, &series->open);
    else
        array_push(&series->blocks, series->open);
    series->open = (struct block){0};
}

static void add_gap(struct series *series, const struct block *gap) {
    if (gap->periods >= BLOCK_PERIODS && series->open.work > 0)
        close_block(series);
    add_block(&series->open, gap);
    if (series->open.periods >= BLOCK_PERIODS)
        close_block(series);
}

/* A function that another calls gets the speed-up of both. */
static double value_of(const struct change *change, uint32_t functions) {
    double kept = 1;
    for (functions &= change->functions; functions; functions &= functions - 1)
        kept *= change->kept[__builtin_ctz(functions)];
    return kept - 1;
}

static struct series *series_of(struct shares *shares, const struct gap *gap) {
    const struct plan *plan = shares->plan;
    bool added;
    size_t pair = map_add(&shares->pairs, gap->sites, sizeof gap->sites, &added);
    for (size_t i = 0; added && i < plan->changes.count; i++) {
        const struct change *change = &plan->changes.items[i];
        uint32_t slower = 0;
        for (unsigned at = 0; at < PLAN_FUNCTIONS_MAX; at++)
            slower |= change->kept[at] > 1 ? 1U << at : 0;
        array_push(&shares->series, {.least = value_of(change, ~slower), value_of(change, slower)});
    }
    return &shares->series.items[pair * plan->changes.count];
}

/* Takes the gap and its samples. A sample inside a call is in no gap, so spinning is never work. */
static void take_gap(struct shares *shares, struct gaps *gaps, const struct gap *gap,
                     const uint32_t *functions, size_t *next_sample) {
    const struct rank_index *index = &gaps->member->index;
    const struct index_sample *samples = index->samples.items;
    uint32_t thread = index->tracks.items[gap->track].thread;
    size_t first = *next_sample, end = first;
    for (; end < index->samples.count && samples[end].thread == thread; end++) {
        int64_t time = world_time(gaps->world, gaps->member, samples[end].ticks);
        if (time > gap->span.to)
            break;
        first = time <= gap->span.from ? end + 1 : first;
    }
    *next_sample = end;
    struct series *series = series_of(shares, gap);
    for (size_t i = 0; i < shares->plan->changes.count; i++) {
        const struct change *change = &shares->plan->changes.items[i];
        if (!change->functions)
            continue;
        struct block block = {gap->span.to, .work = (double)gap->work};
        for (size_t at = first; at < end; at++) {
            int64_t time = world_time(gaps->world, gaps->member, samples[at].ticks);
            if (functions[at] & PLAN_IN_POLL || !world_selects(gaps->world, gaps->member, time))
                continue;
            double value = value_of(change, functions[at]), periods = samples[at].periods;
            shares->functions_at_work |= functions[at];
            block.periods += periods;
            block.sum += periods * value;
            block.squares += periods * value * value;
        }
        add_gap(&series[i], &block);
    }
}

/* A sampler of CPU time does not see a thread sleep. So if the samples clearly cover less than the
 * block's work, the rest is taken to be sleep, which keeps its length. */
static void estimate(struct block *block, const struct series *series, const struct block *rare,
                     double period) {
    double count = block->periods, expected = block->work / period;
    double range = series->most - series->least;
    double awake = count + sqrt(count) + 1 < expected ? count / expected : 1;
    if (count < 1) {
        bool brief = expected <= RARE_PERIODS + 1;
        block->added = brief && rare->periods > 0 ? rare->sum / rare->periods : 0;
        block->error = range / 2 / fmax(expected, 1);
        return;
    }
    double mean = block->sum / count;
    double scatter = fmax(block->squares - count * mean * mean, 0) + range * range / 4;
    double variance = (scatter + (awake < 1 ? count * mean * mean : 0)) / (count * count);
    block->added = awake * mean;
    block->error = awake * sqrt(variance);
}

/* The blocks' errors are independent, but a lane moves them all the same way. So they are scaled
 * until their sum is the error of the member's whole work. */
static void finish_change(struct shares *shares, size_t change, double period) {
    size_t step = shares->plan->changes.count;
    struct series *series = shares->series.items;
    struct block rare = {0};
    double sum = 0, squares = 0;
    for (size_t i = change; i < shares->series.count; i += step) {
        if (series[i].open.work > 0)
            close_block(&series[i]);
        array_each (block, &series[i].blocks)
            if (block->periods <= RARE_PERIODS)
                add_block(&rare, block);
    }
    for (size_t i = change; i < shares->series.count; i += step)
        array_each (block, &series[i].blocks) {
            estimate(block, &series[i], &rare, period);
            sum += block->error * block->work;
            squares += pow(block->error * block->work, 2);
        }
    for (size_t i = change; sum > 0 && i < shares->series.count; i += step)
        array_each (block, &series[i].blocks)
            block->error *= sqrt(squares) / sum;
}

void shares_estimate(struct shares *shares, const struct world *world, const struct plan *plan,
                     uint32_t member) {
    const struct rank_index *index = &world->members.items[member].index;
    *shares = (struct shares){.plan = plan};
    if (!plan->members.count || !index->samples.count)
        return;
    const struct plan_member *sampled = &plan->members.items[member];
    size_t *next_samples = memory_zeroed(index->tracks.count, sizeof *next_samples);
    for (size_t at = 0; at < index->tracks.count; at++)
        next_samples[at] =
            order_first_after(index->samples.count, i,
                              index->samples.items[i].thread < index->tracks.items[at].thread);
    struct gap_reader reader;
    gap_reader_open(&reader, world, &world->members.items[member]);
    for (struct gap gap; gap_reader_next(&reader, &gap);)
        if (gap.work)
            take_gap(shares, &reader.gaps, &gap, sampled->samples.items, &next_samples[gap.track]);
    gap_reader_free(&reader);
    free(next_samples);
    for (size_t i = 0; i < plan->changes.count; i++)
        finish_change(shares, i, sampled->period);
}

void shares_apply(const struct shares *shares, const struct gap *gap, int64_t *work) {
    const struct plan *plan = shares->plan;
    size_t pair = shares->series.count ? map_find(&shares->pairs, gap->sites, sizeof gap->sites)
                                       : MAP_MISSING;
    for (size_t at = 0; at < plan->lanes.count; at++) {
        const struct lane *lane = &plan->lanes.items[at];
        work[at] = gap->work;
        if (pair == MAP_MISSING)
            continue;
        const struct series *series =
            &shares->series.items[pair * plan->changes.count + lane->change];
        const struct block *block = series->blocks.items;
        if (!series->blocks.count)
            continue;
        block += order_first_after(series->blocks.count - 1, i, block[i].until < gap->span.to);
        double added = block->added + lane->bias * block->error;
        added = added < series->least ? series->least : added > series->most ? series->most : added;
        work[at] += clock_bounded(added * (double)gap->work);
    }
}

void shares_free(struct shares *shares) {
    array_each (series, &shares->series)
        array_free(&series->blocks);
    array_free(&shares->series);
    map_free(&shares->pairs);
}
