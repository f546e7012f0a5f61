#include "analysis/model/segments.h"

#include "common/order.h"

/* Limits on the number of segments, and on its product with the processes or the stack frames. */
enum {
    SEGMENTS_MAX = 128,
    SEGMENTS_MIN = 8,
    TIMES_PROCESSES = 64000,
    TIMES_PROCESSES_SMALL = 1024,
    TIMES_FRAMES = 4000000,
};

/* With this many times more labels than fit, the labels are taken for a series. */
enum { SERIES_FACTOR = 4 };

/* The process whose caliper points become the marks. */
struct reference {
    const struct timeline *timeline;
    struct selection selection;
    bool is_rank;
};

struct label {
    const char *text;
    double seconds;
};

static int compare_labels(const void *left, const void *right) {
    const struct label *a = left, *b = right;
    return ORDER(b->seconds, a->seconds) ?: strcmp(a->text, b->text);
}

/* Keeps the labels that take longest. Of a series, such as "step 1", "step 2" and so on, it keeps
 * only those that stand out. */
static void choose_labels(struct segments *segments, const process_array *processes,
                          const struct reference *reference, size_t most) {
    ARRAY(struct label) labels = {0};
    struct map index = {0};
    array_each (process, processes) {
        array_each (point, &(*process)->timeline->points) {
            if (!point->label)
                continue;
            struct label *label =
                array_entry(&labels, map_add(&index, point->label, strlen(point->label), NULL));
            label->text = point->label;
            size_t interval = timeline_index(reference->timeline, point->number);
            if (selection_holds(&reference->selection, reference->timeline, interval))
                label->seconds += timeline_seconds(reference->timeline, interval);
        }
    }
    array_sort(&labels, compare_labels);
    double least = labels.count > SERIES_FACTOR * most ? 2 * labels.items[most].seconds : 0;
    array_each (label, &labels) {
        if (map_count(&segments->labels) == most || label->seconds < least)
            segments->labels_merged++;
        else
            map_add(&segments->labels, label->text, strlen(label->text), NULL);
    }
    map_free(&index);
    array_free(&labels);
}

static size_t kind_of(const struct segments *segments, const char *label) {
    if (!label)
        return SEGMENTS_UNLABELLED;
    size_t index = map_find(&segments->labels, label, strlen(label));
    return index == MAP_MISSING ? SEGMENTS_OTHER_LABELS : SEGMENTS_LABELS + index;
}

/* A block ends when it has its share of the time and of the intervals, taken together. A label's
 * first interval also starts a block, so that a short phase can be picked. */
static void place_marks(struct segments *segments, const struct reference *reference,
                        size_t blocks) {
    const struct timeline *timeline = reference->timeline;
    size_t first = reference->selection.first, last = reference->selection.last;
    /* For each kind, the number from 1 of the last block that had it. */
    size_t *latest = memory_zeroed(segments_kinds(segments), sizeof *latest);
    double seconds = 0, filled = 0, share = 2 / (double)blocks;
    for (size_t i = first; i < last; i++)
        seconds += timeline_seconds(timeline, i);
    segments->marks.count = segments->count = 0;
    for (size_t i = first; i < last; i++) {
        const struct point *point = &timeline->points.items[i];
        size_t kind = kind_of(segments, point->label);
        double size = 1 / (double)(last - first) +
                      (seconds > 0 ? timeline_seconds(timeline, i) / seconds : 0);
        if (i == first || last - first <= blocks ||
            (blocks > 1 && (!latest[kind] || filled + size > share))) {
            array_push(&segments->marks, *point);
            filled = 0;
        }
        filled += size;
        segments->count += latest[kind] != segments->marks.count;
        latest[kind] = segments->marks.count;
    }
    free(latest);
}

static void divide(struct segments *segments, const process_array *processes,
                   const struct reference *reference) {
    size_t frames = 1;
    array_each (process, processes)
        frames = (*process)->frames > frames ? (*process)->frames : frames;
    size_t most = TIMES_FRAMES / frames, by_processes = TIMES_PROCESSES / processes->count;
    most = most < SEGMENTS_MIN ? SEGMENTS_MIN : most > SEGMENTS_MAX ? SEGMENTS_MAX : most;
    most = (by_processes < most ? by_processes : most) ?: 1;

    const struct timeline *timeline = reference->timeline;
    size_t last = reference->selection.last, blocks = segments->uneven ? 1 : most;
    segments->intervals = last - reference->selection.first;
    choose_labels(segments, processes, reference, segments->intervals <= most ? most : most / 4);
    do {
        place_marks(segments, reference, blocks);
        blocks = blocks * 3 / 4;
    } while (segments->count > most && blocks);
    segments->open = last == timeline->points.count;
    struct point end = {.number = timeline->points.items[last - 1].number + 1};
    array_push(&segments->marks, segments->open ? end : timeline->points.items[last]);
    size_t cells = processes->count * segments->count;
    segments->small = cells <= TIMES_PROCESSES_SMALL && cells * frames <= TIMES_FRAMES;
}

/* A process that lacks the range's labels could still have points with its numbers. That does not
 * matter for a launcher, which no range selects. */
static bool resolves_alike(const struct process *process, const struct range *range,
                           const struct reference *reference) {
    const struct timeline *own = process->timeline;
    const struct point *points = reference->timeline->points.items;
    const struct selection *theirs = &reference->selection;
    struct selection selection;
    struct error ignored;
    if (!range_select(range, NULL, own, &selection, &ignored))
        return (reference->is_rank && process->rank < 0 && !own->has_user_points) ||
               own->intervals <= theirs->first + (range->from.label != NULL);
    return (!range->from.label ||
            own->points.items[selection.first].number == points[theirs->first].number) &&
           (!range->to.label ||
            own->points.items[selection.last].number == points[theirs->last].number);
}

/* The reference is the process with most caliper points; a rank, if the run has ranks. */
void segments_plan(struct segments *segments, const process_array *processes,
                   const struct range *range, const char *phase, struct names *names) {
    process_array selected = {0};
    struct reference reference = {0};
    array_each (item, processes) {
        const struct process *process = *item;
        struct selection selection;
        struct error ignored;
        if (!range_select(range, phase, process->timeline, &selection, &ignored))
            continue;
        array_push(&selected, *item);
        if (!reference.timeline ||
            (process->timeline->points.count > reference.timeline->points.count &&
             (process->rank >= 0) == (selected.items[0]->rank >= 0)))
            reference = (struct reference){process->timeline, selection, process->rank >= 0};
    }
    if (reference.timeline && (range->from.label || range->to.label))
        array_each (process, processes)
            segments->uneven |= !resolves_alike(*process, range, &reference);
    if (reference.timeline)
        divide(segments, &selected, &reference);
    array_each (mark, &segments->marks)
        mark->label = names_intern(names, mark->label);
    array_free(&selected);
}

uint32_t segments_find(const struct segments *segments, const struct point *point) {
    if (!segments->marks.count)
        return 0;
    const struct point *marks = segments->marks.items;
    size_t block =
        order_first_after(segments->marks.count - 2, i, marks[i + 1].number <= point->number);
    return (uint32_t)(block * segments_kinds(segments) + kind_of(segments, point->label));
}

void segments_free(struct segments *segments) {
    array_free(&segments->marks);
    map_free(&segments->labels);
}
