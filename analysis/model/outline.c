#include "analysis/model/outline.h"

enum { ALL_STAGES = OUTLINE_STAGES + 2 };

/* A function that is linear between its points, whose x rises. */
struct polyline {
    size_t count;
    double x[SERIES_BINS + 1], y[SERIES_BINS + 1];
};

static void add_point(struct polyline *line, double x, double y) {
    line->x[line->count] = x;
    line->y[line->count++] = y;
}

/* Divides the range of x into equal stages, and gives how much y grows in each inner one. Returns
 * the length of a stage. */
static double divide(const struct polyline *line, float growth[OUTLINE_STAGES]) {
    double length = (line->x[line->count - 1] - line->x[0]) / ALL_STAGES, before = 0;
    for (size_t stage = 0, i = 1; stage <= OUTLINE_STAGES; stage++) {
        double x = line->x[0] + (double)(stage + 1) * length;
        while (i + 1 < line->count && line->x[i] < x)
            i++;
        double y = line->y[i - 1] + (line->y[i] - line->y[i - 1]) * (x - line->x[i - 1]) /
                                        (line->x[i] - line->x[i - 1]);
        if (stage)
            growth[stage - 1] = (float)(y - before);
        before = y;
    }
    return length;
}

/* The time of the bins without an event goes to the events that follow. Fractions of an event come
 * from sharing out an interval's total, and wait until they add up to one. */
static void find_pace(struct outline_pace *pace, enum outline_event kind,
                      const struct series_row bins[SERIES_BINS]) {
    struct polyline line = {0}, work_line = {0};
    double events = 0, seconds = 0, work = 0;
    for (const struct series_row *bin = bins; bin < bins + SERIES_BINS; bin++) {
        events += kind == OUTLINE_POINTS ? bin->points : bin->calls;
        seconds += bin->seconds;
        work += bin->seconds > 0 ? bin->cpu * (1 - bin->mpi / bin->seconds) : 0;
        if (!(events > (line.count ? line.x[line.count - 1] : 0) + 0.5))
            continue;
        add_point(&line, events, seconds);
        add_point(&work_line, events, work);
    }
    if (line.count < OUTLINE_STAGES)
        return;
    pace->events = (float)divide(&line, pace->seconds);
    divide(&work_line, pace->work);
}

void outline_add(outline_array *outlines, const struct process *process,
                 const struct series_row bins[SERIES_BINS], double width) {
    struct polyline memory = {.count = 1}, clock = {.count = 1};
    for (size_t i = 0; i < SERIES_BINS; i++) {
        double seconds = memory.x[memory.count - 1];
        if (!(seconds + bins[i].seconds > seconds))
            continue;
        add_point(&memory, seconds + bins[i].seconds, memory.y[memory.count - 1] + bins[i].memory);
        add_point(&clock, seconds + bins[i].seconds, (double)(i + 1) * width);
    }
    if (memory.count <= ALL_STAGES)
        return;
    struct outline *outline = array_extend(outlines, 1);
    outline->process = process;
    outline->seconds = (float)memory.x[memory.count - 1];
    float elapsed[OUTLINE_STAGES], length = (float)divide(&memory, outline->resident);
    divide(&clock, elapsed);
    for (size_t i = 0; i < OUTLINE_STAGES; i++) {
        outline->resident[i] /= length;
        outline->resident_seconds += i && i + 1 < OUTLINE_STAGES ? elapsed[i] : elapsed[i] / 2;
    }
    for (enum outline_event kind = 0; kind < OUTLINE_EVENTS; kind++)
        find_pace(&outline->paces[kind], kind, bins);
}
