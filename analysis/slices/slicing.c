#include "analysis/slices/slicing.h"

#include "common/order.h"

enum { CROWD = 4 };

struct label {
    const char *text;
    double seconds;
};

static int compare_labels(const void *left, const void *right) {
    const struct label *a = left, *b = right;
    return ORDER(b->seconds, a->seconds) ?: strcmp(a->text, b->text);
}

static const struct process *reference_of(const struct profile *profile) {
    const struct process *best = profile->processes.items[0];
    array_each (process, &profile->processes)
        if (!(*process)->bystander && (*process)->points.count > best->points.count &&
            ((*process)->rank >= 0) == (best->rank >= 0))
            best = *process;
    return best;
}

/* Keeps the labels that take longest. Of a crowd, such as "step 1", "step 2" and so on, it keeps
 * only those that stand out. */
static void choose_labels(struct slicing *slicing, const struct profile *profile,
                          const struct file_data *reference, size_t most) {
    ARRAY(struct label) labels = {0};
    struct map index = {0};
    const struct timeline *timeline = &reference->timeline;
    array_each (item, &profile->processes) {
        const struct process *process = *item;
        array_each (point, &process->points) {
            if (!point->label)
                continue;
            struct label *label = TALLY_ENTRY(&index, &labels, point->label);
            label->text = point->label;
            size_t interval = timeline_index(timeline, point->number);
            if (selection_holds(&reference->selection, timeline, interval))
                label->seconds += timeline_seconds(timeline, interval);
        }
    }
    array_sort(&labels, compare_labels);
    double least = labels.count > CROWD * most ? 2 * labels.items[most].seconds : 0;
    array_each (label, &labels) {
        if (slicing->labels.count == most || label->seconds < least) {
            slicing->labels_merged++;
            continue;
        }
        map_add(&slicing->label_index, label->text, strlen(label->text), NULL);
        array_push(&slicing->labels, label->text);
    }
    map_free(&index);
    array_free(&labels);
}

static size_t kind_of(const struct slicing *slicing, const char *label) {
    if (!label)
        return SLICING_UNLABELLED;
    size_t index = map_find(&slicing->label_index, label, strlen(label));
    return index == MAP_MISSING ? SLICING_OTHER_LABELS : SLICING_LABELS + index;
}

/* A block ends when it has its share of the time and the intervals, taken together. A label's first
 * interval starts one too, so that a short phase can be picked. */
static void place_marks(struct slicing *slicing, const struct file_data *reference, size_t blocks) {
    const struct timeline *timeline = &reference->timeline;
    size_t first = reference->selection.first, last = reference->selection.last;
    size_t *latest = memory_zeroed(slicing_kinds(slicing), sizeof *latest); /* its block + 1 */
    double seconds = 0, filled = 0, share = 2 / (double)blocks;
    for (size_t i = first; i < last; i++)
        seconds += timeline_seconds(timeline, i);
    slicing->marks.count = slicing->slices = 0;
    for (size_t i = first; i < last; i++) {
        const struct point *point = &timeline->points.items[i];
        size_t kind = kind_of(slicing, point->label);
        double size = 1 / (double)(last - first) +
                      (seconds > 0 ? timeline_seconds(timeline, i) / seconds : 0);
        bool fresh = !latest[kind] && blocks > 1;
        if (i == first || last - first <= blocks || fresh ||
            (blocks > 1 && filled + size > share)) {
            array_push(&slicing->marks, *point);
            filled = 0;
        }
        filled += size;
        slicing->slices += latest[kind] != slicing->marks.count;
        latest[kind] = slicing->marks.count;
    }
    free(latest);
}

bool slicing_plan(struct slicing *slicing, struct profile *profile,
                  const struct read_options *options, size_t most_slices, struct error *error) {
    *slicing = (struct slicing){0};
    const struct process *process = reference_of(profile);
    struct file_data *reference = file_data_read(process->file, options);
    if (reference->outcome != FILE_READ) {
        error_set(error, "%s: %s", process->file, reference->error.text);
        file_data_free(reference);
        return false;
    }
    const struct timeline *timeline = &reference->timeline;
    size_t last = reference->selection.last;
    slicing->intervals = last - reference->selection.first;
    choose_labels(slicing, profile, reference,
                  slicing->intervals <= most_slices ? most_slices : most_slices / 4);
    size_t blocks = most_slices;
    do {
        place_marks(slicing, reference, blocks);
        blocks = blocks * 3 / 4;
    } while (slicing->slices > most_slices && blocks);

    slicing->open = last == timeline->points.count;
    struct point end = {.number = timeline->points.items[last - 1].number + 1};
    array_push(&slicing->marks, slicing->open ? end : timeline->points.items[last]);
    array_each (mark, &slicing->marks)
        mark->label = names_intern(&profile->names, mark->label);
    file_data_free(reference);
    return true;
}

uint32_t slicing_slice(const struct slicing *slicing, const struct point *point) {
    const struct point *marks = slicing->marks.items;
    size_t block =
        order_first_after(slicing->marks.count - 2, i, marks[i + 1].number <= point->number);
    return (uint32_t)(block * slicing_kinds(slicing) + kind_of(slicing, point->label));
}

void slicing_free(struct slicing *slicing) {
    array_free(&slicing->marks);
    array_free(&slicing->labels);
    map_free(&slicing->label_index);
}
