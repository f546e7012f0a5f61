#include "analysis/trace/axis.h"

#include "common/progress.h"

enum { REPAIRS_MAX = 5, SLICES_MAX = 4096, SLICE_CELLS_MAX = 1 << 21, SLICE_MIN_NS = 100000 };

/* Gives the number of pairs of clocks that messages join. */
static size_t fit(struct job *job) {
    progress_step("fitting the clocks", job->calls);
    struct findings findings = replay_run(job, (struct replay_order){.facts = true}, NULL, NULL);
    size_t pairs = findings.facts.pairs.count;
    clock_fit(job->clocks.items, job->clocks.count, &findings.facts);
    findings_free(&findings);
    return pairs;
}

static struct job_span life_of(const struct job *job) {
    struct job_span life = {CLOCK_TIME_MAX, -CLOCK_TIME_MAX};
    array_each (member, &job->members) {
        int64_t start = job_time(job, member, member->survey.start);
        int64_t end = job_time(job, member, member->survey.end);
        life.from = start < life.from ? start : life.from;
        life.to = end > life.to ? end : life.to;
    }
    return life;
}

static struct clock_slices slices_for(const struct job *job, size_t pairs) {
    struct job_span life = life_of(job);
    int64_t count = (int64_t)(SLICE_CELLS_MAX / (pairs + job->clocks.count)) + 1;
    int64_t length = (life.to - life.from) / (count < SLICES_MAX ? count : SLICES_MAX);
    length = length > SLICE_MIN_NS ? length : SLICE_MIN_NS;
    return (struct clock_slices){life.from, length, (uint32_t)((life.to - life.from) / length + 1)};
}

static void list_clocks(struct trace *trace) {
    const struct job *job = &trace->state->job;
    array_each (clock, &job->clocks)
        array_each (repair, &clock->repairs)
            trace->largest_repair = fmax(trace->largest_repair, (double)repair->shift / 1e9);
    array_each (clock, &job->clocks) {
        /* A repair shows how far some clock strayed from its line, but not which one did. */
        double error = trace->clocks.count ? clock->error / 1e9 + trace->largest_repair : 0;
        array_push(&trace->clocks, {.offset = (clock->wall - job->clocks.items[0].wall) / 1e9,
                                    .drift = clock->drift,
                                    .error = error});
        trace->clock_error = fmax(trace->clock_error, error);
    }
    for (size_t i = 0; i < job->members.count; i++) {
        struct trace_clock *clock = &trace->clocks.items[job->members.items[i].clock];
        if (!clock->ranks++)
            clock->process = trace->state->processes.items[i];
    }
}

struct findings axis_settle(struct trace *trace) {
    struct job *job = &trace->state->job;
    size_t pairs = job->clocks.count > 1 ? fit(job) : 0;
    double start = (double)life_of(job).from;
    array_each (clock, &job->clocks)
        clock->offset -= start;

    struct replay_order order = {.fitted = true, .slices = slices_for(job, pairs)};
    for (int repairs = 0;; repairs++, order.facts = true) {
        progress_step(repairs ? "repairing the clocks" : "matching messages", job->calls);
        struct findings findings = replay_run(job, order, &trace->state->path, NULL);
        uint64_t backwards = findings.counts.backwards;
        if (!repairs)
            trace->repaired = backwards;
        if (!backwards || !pairs || repairs > REPAIRS_MAX ||
            (repairs && !clock_repair(job->clocks.items, job->clocks.count, &findings.facts))) {
            trace->repaired -= backwards < trace->repaired ? backwards : trace->repaired;
            list_clocks(trace);
            return findings;
        }
        findings_free(&findings);
        path_free(&trace->state->path);
    }
}
