#include "analysis/diagnostics/trends.h"

#include "analysis/layout/show.h"

enum { STAGES = OUTLINE_STAGES, QUARTER = STAGES / 4 };

/* A smooth rise must fit the figures better than so many constant phases do, by this factor. */
enum { PHASES = 4 };
#define BETTER_FIT 1.25

/* A trend lasts at least so many seconds, and this share of the longest process's time. */
#define LEAST_SECONDS 0.5
#define LEAST_SHARE 0.4

/* Each quarter of a trend rises by at least this share of the whole rise. */
#define QUARTER_SHARE 0.1

/* In a slowdown, the last stage takes this many times as long as the first, and this is the gain.
 */
#define LEAST_SLOWDOWN 1.5
#define LEAST_GAIN 0.1

/* The first rate lies before the stages, which puts the gain off by about this much. */
#define GAIN_ERROR 0.04

/* Memory grows by at least so many bytes, and this share of what the process had. */
#define LEAST_BYTES 16e6
#define LEAST_GROWTH 0.1

/* The parabola that fits the stages best. `x` counts stages from their middle. */
struct fit {
    double mean, slope, curve;
    double squares; /* of the deviations */
};

static double x_of(double stage) {
    return stage - (STAGES - 1) / 2.0;
}

/* x squared, less its mean over the stages, so that each term can be fitted on its own. */
static double bend_of(double stage) {
    return x_of(stage) * x_of(stage) - (STAGES * STAGES - 1) / 12.0;
}

static double fitted(const struct fit *fit, double stage) {
    return fit->mean + fit->slope * x_of(stage) + fit->curve * bend_of(stage);
}

static struct fit fit_parabola(const float values[STAGES]) {
    struct fit fit = {0};
    double xs = 0, bends = 0;
    for (int i = 0; i < STAGES; i++) {
        fit.mean += values[i] / (double)STAGES;
        fit.slope += values[i] * x_of(i);
        fit.curve += values[i] * bend_of(i);
        xs += x_of(i) * x_of(i);
        bends += bend_of(i) * bend_of(i);
    }
    fit.slope /= xs;
    fit.curve /= bends;
    for (int i = 0; i < STAGES; i++)
        fit.squares += pow(values[i] - fitted(&fit, i), 2);
    return fit;
}

/* The least sum of squared deviations that constant phases can leave. */
static double fit_phases(const float values[STAGES]) {
    double best[STAGES + 1] = {0}; /* for the first N stages */
    for (int end = 1; end <= STAGES; end++)
        best[end] = INFINITY;
    for (int phase = 0; phase < PHASES; phase++) {
        for (int end = STAGES; end > 0; end--) {
            double sum = 0, squares = 0;
            for (int start = end; start--;) {
                sum += values[start];
                squares += pow(values[start], 2);
                best[end] = fmin(best[end], best[start] + squares - sum * sum / (end - start));
            }
        }
    }
    return best[STAGES];
}

static bool rises_steadily(const float values[STAGES], const struct fit *fit) {
    double rise = fitted(fit, STAGES - 1) - fitted(fit, 0);
    for (int first = 0; first < STAGES; first += QUARTER) {
        int from = first ? first - 1 : 0;
        if (!(values[first + QUARTER - 1] - values[from] > QUARTER_SHARE * rise))
            return false;
    }
    return rise > 0 && BETTER_FIT * fit->squares < fit_phases(values);
}

static bool lasts(double seconds, double longest) {
    return seconds >= LEAST_SECONDS && seconds >= LEAST_SHARE * longest;
}

static const char *subject(const struct process *process) {
    return process->rank >= 0 ? scratch_printf("rank %d", process->rank) : process->program;
}

struct slowdown {
    const struct outline *outline;
    enum outline_event event;
    double first_rate, last_rate; /* events per second */
    double lost, error;           /* seconds */
};

static bool gets_longer(const float seconds[STAGES]) {
    struct fit fit = fit_parabola(seconds);
    return fitted(&fit, STAGES - 1) >= LEAST_SLOWDOWN * fitted(&fit, 0) &&
           rises_steadily(seconds, &fit);
}

/* The two stages that the outline leaves out are taken to follow the trend. */
static bool find_slowdown(const struct outline *outline, enum outline_event event, double longest,
                          struct slowdown *slowdown) {
    const struct outline_pace *pace = &outline->paces[event];
    struct fit fit = fit_parabola(pace->seconds);
    if (!(pace->events > 0) || !lasts(STAGES * fit.mean, longest) || !gets_longer(pace->seconds))
        return false;
    double first = fmax(fitted(&fit, -1.5), pace->seconds[0] / 4), last = fitted(&fit, STAGES);
    double all = STAGES * fit.mean + fmax(fitted(&fit, -1), first) + last;
    *slowdown = (struct slowdown){outline,
                                  event,
                                  pace->events / first,
                                  pace->events / last,
                                  fmin(all, outline->seconds) * (1 - (STAGES + 2) * first / all),
                                  (STAGES + 2) * sqrt(fit.squares / STAGES)};
    return slowdown->lost >= LEAST_GAIN * longest;
}

static const char *show_rate(double rate) {
    return scratch_printf("%.*f", rate < 9.95 ? 2 : rate < 99.5, rate);
}

static double longest_core_wait(const struct part *part) {
    double longest = 0;
    rows_each (const struct time_row, row, &part->times.rows)
        longest = fmax(longest, row->times.core_wait_seconds);
    return longest;
}

/* Ranks keep each other's pace, so most of those that have one must agree. A machine that gets
 * busier also slows a program down, but that shows as waiting for a core, and not as more work. */
static void add_slowdown(const struct part *part, double longest, struct findings *findings) {
    struct slowdown shown = {0}, own;
    size_t paced = 0, slowed = 0, working_more = 0;
    double lost = 0;
    array_each (outline, &part->outlines) {
        paced += lasts(outline->seconds, longest) && (outline->paces[OUTLINE_POINTS].events > 0 ||
                                                      outline->paces[OUTLINE_CALLS].events > 0);
        if (!find_slowdown(outline, OUTLINE_POINTS, longest, &own) &&
            !find_slowdown(outline, OUTLINE_CALLS, longest, &own))
            continue;
        shown = slowed++ ? shown : own;
        lost += own.lost;
        working_more += gets_longer(outline->paces[own.event].work);
    }
    if (!slowed || 2 * slowed < paced ||
        (2 * working_more < slowed && longest_core_wait(part) > lost / (double)slowed / 2))
        return;
    double gain = lost / (double)slowed / longest;
    const char *brief = scratch_printf(
        "The run gets slower as it goes: its %s fall steadily from %s to %s per second.",
        shown.event == OUTLINE_POINTS ? "caliper points" : "MPI calls", show_rate(shown.first_rate),
        show_rate(shown.last_rate));
    findings_add(
        findings, "slowdown",
        scratch_printf("%s At its first rate, it would take %.0f%% less time.", brief, 100 * gain),
        .gain = gain, .source = "series", .brief = brief,
        .gain_error = GAIN_ERROR + shown.error / longest,
        .advice = "Look for work that grows with each step, such as a list that is never "
                  "emptied; ssrun -caliper-every lets sscompare set early against late.");
}

/* Returns by how many bytes a process grows steadily, or 0. A selection must span much of the
 * process's life, because it may be the start-up otherwise. */
static double find_growth(const struct outline *outline, double longest) {
    double first = outline->resident[0], bytes = outline->resident[STAGES - 1] - first;
    double life = ((double)outline->process->seen_ns - (double)outline->process->started_ns) / 1e9;
    if (!lasts(outline->seconds, longest) || outline->resident_seconds < LEAST_SHARE * life ||
        !(bytes >= LEAST_BYTES) || bytes < LEAST_GROWTH * first)
        return 0;
    struct fit fit = fit_parabola(outline->resident);
    return rises_steadily(outline->resident, &fit) ? bytes : 0;
}

/* Growing costs the kernel's work of providing fresh pages, which is a part of the system time. */
static double gain_without_growth(const struct part *part, const struct process *process,
                                  double bytes_per_second) {
    const double seconds_per_byte = 1e-9;
    const struct time_row *row = table_find(&part->times, &(struct row_keys){.process = process});
    if (!row || !(row->times.seconds > 0))
        return 0;
    double system = fmin(row->times.system_seconds / row->times.seconds, 1);
    return fmin(bytes_per_second * seconds_per_byte, system);
}

static void add_growth(const struct part *part, double longest, struct findings *findings) {
    const struct outline *worst = NULL;
    double most = 0;
    size_t count = 0;
    array_each (outline, &part->outlines) {
        double bytes = find_growth(outline, longest);
        count += bytes > 0;
        worst = bytes > most ? outline : worst;
        most = fmax(most, bytes);
    }
    double rate = worst ? most / worst->resident_seconds : 0;
    if (!worst || !(rate > 0 && rate + worst->resident[STAGES - 1] < 0x1p52))
        return;
    const struct process *process = worst->process;
    bool is_slow = rate < 1e5;
    double gain = gain_without_growth(part, process, rate);
    const char *others = scratch_printf(" So does that of %zu other %s.", count - 1,
                                        process->rank >= 0 ? count > 2 ? "ranks" : "rank"
                                        : count > 2        ? "processes"
                                                           : "process");
    findings_add(
        findings, "memory_growth",
        scratch_printf("The resident memory of %s keeps growing, by %s per %s: from %s "
                       "early in the run to %s near its end.%s",
                       subject(process), show_bytes((uint64_t)(is_slow ? 3600 * rate : rate)),
                       is_slow ? "hour" : "second", show_bytes((uint64_t)worst->resident[0]),
                       show_bytes((uint64_t)worst->resident[STAGES - 1]), count > 1 ? others : ""),
        .process = process, .source = "series", .gain = gain >= 0.01 ? gain : 0,
        .gain_error = gain >= 0.01 ? gain / 2 : 0,
        .advice = "A longer run may run out of memory; ssrun -heap shows which lines "
                  "allocate blocks that are never freed.");
}

void series_findings(const struct profile *profile, const struct part *part,
                     struct findings *findings) {
    double longest = 0;
    if (!profile->series.processes || part_is_emulated(part))
        return;
    array_each (outline, &part->outlines)
        longest = fmax(longest, outline->seconds);
    add_slowdown(part, longest, findings);
    add_growth(part, longest, findings);
}
