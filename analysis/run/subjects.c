#include "analysis/run/subjects.h"

#include "common/order.h"
#include "common/text.h"

enum { RANGES_MAX = 32, FILES_MAX = 8 };

static int compare_subjects(const void *left, const void *right) {
    const struct subject *a = left, *b = right;
    return ORDER((unsigned)a->rank, (unsigned)b->rank)
               ?: a->rank < 0 ? strcmp(a->file, b->file)
                              : 0;
}

/* Adds the first `count` subjects, which are distinct ranks, and returns how many it named. */
static size_t add_ranks(struct text *text, const struct subject *ranks, size_t count) {
    size_t at = 0;
    for (size_t range = 0; at < count && range < RANGES_MAX; range++) {
        size_t first = at++;
        while (at < count && ranks[at].rank - 1 == ranks[at - 1].rank)
            at++;
        text_add(text, "%s%d", range ? "," : count > 1 ? "ranks " : "rank ", ranks[first].rank);
        if (at - first > 1)
            text_add(text, "-%d", ranks[at - 1].rank);
    }
    return at;
}

char *subjects_text(subject_array *subjects) {
    array_sort(subjects, compare_subjects);
    size_t count = 0, ranks = 0;
    array_each (subject, subjects) {
        if (count && compare_subjects(subject, &subjects->items[count - 1]) == 0)
            continue;
        subjects->items[count++] = *subject;
        ranks += subject->rank >= 0;
    }
    subjects->count = count;

    struct text text = {0};
    size_t named = add_ranks(&text, subjects->items, ranks);
    for (size_t i = ranks; i < count && i < ranks + FILES_MAX; i++)
        text_add(&text, "%s%s", named++ ? ", " : "", subjects->items[i].file);
    if (named < count)
        text_add(&text, " and %zu more", count - named);
    return text_take(&text);
}
