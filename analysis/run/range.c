#include "analysis/run/range.h"

#include "common/text.h"
#include "settings/values.h"

enum { CHOICES_MAX = 16 };

/* Reads up to the next colon that no backslash precedes, and returns where it stopped. */
static const char *parse_bound(struct range_bound *bound, const char *at) {
    const char *number = values_skip_spaces(at);
    size_t digits = strspn(number, "0123456789");
    const char *end = values_skip_spaces(number + digits);
    if (!*end || *end == ':') {
        bound->numbered = digits > 0;
        if (digits && !values_digits(&number, &bound->number))
            bound->number = UINT64_MAX;
        return end;
    }
    char *out = bound->label = memory_zeroed(strlen(at) + 1, 1);
    while (*at && *at != ':') {
        at += at[0] == '\\' && at[1];
        *out++ = *at++;
    }
    return at;
}

/* Reads two numbers with a dash or only spaces between them. */
static bool parse_numbers(struct range *range, const char *at) {
    uint64_t from, to;
    at = values_skip_spaces(at);
    if (!values_digits(&at, &from))
        return false;
    at = values_after_dash(at) ?: values_skip_spaces(at);
    if (!values_digits(&at, &to) || *values_skip_spaces(at))
        return false;
    *range = (struct range){{true, from, NULL}, {true, to, NULL}};
    return true;
}

bool range_parse(struct range *range, const char *text, struct error *error) {
    *range = (struct range){0};
    if (parse_numbers(range, text))
        return true;
    const char *at = parse_bound(&range->from, text);
    if (!*at && range->from.numbered) {
        *range = (struct range){.to = range->from};
        return true;
    }
    if (*at && !*parse_bound(&range->to, at + 1))
        return true;
    range_free(range);
    if (*at)
        return error_set(
            error, "\"%s\" has more than one colon; write A:B, and \\: for a colon in a label",
            text);
    return error_set(
        error,
        "\"%s\" is not a range; write A:B with numbers or labels, as in 1:2, or use -phase LABEL "
        "for the intervals with one label",
        text);
}

void range_free(struct range *range) {
    free(range->from.label);
    free(range->to.label);
    *range = (struct range){0};
}

/* A label that no point has stands for the one that differs from it only in letter case, or in the
 * spaces around it, if there is just one such label. */
static const char *label_meant(const struct timeline *timeline, const char *typed) {
    const char *meant = typed;
    size_t alike = 0;
    array_each (label, &timeline->labels.texts) {
        if (strcmp(*label, typed) == 0)
            return typed;
        if (values_is_word(typed, *label))
            meant = alike++ ? typed : *label;
    }
    return meant;
}

/* Finds the first point with the label, from `start` up to `end`. */
static bool find_label(const struct timeline *timeline, const char *label, size_t start, size_t end,
                       size_t *index) {
    label = label_meant(timeline, label);
    for (*index = start; *index < end; ++*index)
        if (names_compare(timeline->points.items[*index].label, label) == 0)
            return true;
    return false;
}

static bool resolve(const struct range_bound *bound, const struct timeline *timeline, size_t start,
                    size_t *index, bool *past_the_end, struct error *error) {
    size_t count = timeline->points.count;
    if (bound->label) {
        if (find_label(timeline, bound->label, start, count, index))
            return true;
        if (find_label(timeline, bound->label, 0, count, index))
            return error_set(error,
                             "no caliper point labelled \"%s\" comes after the range's start",
                             bound->label);
        return error_set(error, "no caliper point labelled \"%s\"", bound->label);
    }
    if (!bound->numbered)
        return true;
    if (bound->number > timeline->points.items[count - 1].number) {
        *past_the_end = true;
        *index = timeline->intervals;
        return true;
    }
    *index = timeline_index(timeline, bound->number);
    if (timeline->points.items[*index].number != bound->number)
        return error_set(error, "caliper point %u was lost to damage", (unsigned)bound->number);
    return true;
}

bool range_select(const struct range *range, const char *phase, const struct timeline *timeline,
                  struct selection *selection, struct error *error) {
    *selection = (struct selection){.last = timeline->intervals};
    if (!resolve(&range->from, timeline, 0, &selection->first, &selection->past_the_end, error) ||
        !resolve(&range->to, timeline, selection->first + 1, &selection->last,
                 &selection->past_the_end, error))
        return false;
    if (selection->first >= timeline->intervals)
        return error_set(error, "the caliper range starts at or after the last point");
    if (selection->first >= selection->last)
        return error_set(error, "the caliper range does not start before it ends");
    if (!phase)
        return true;
    size_t index;
    if (find_label(timeline, phase, selection->first, selection->last, &index)) {
        selection->phase = timeline->points.items[index].label;
        return true;
    }
    bool elsewhere = find_label(timeline, phase, 0, timeline->points.count, &index);
    return error_set(error, "no caliper point labelled \"%s\"%s", phase,
                     elsewhere ? " lies in the range" : "");
}

static void add_labels(struct text *text, const struct names *labels) {
    for (size_t i = 0; i < labels->texts.count && i < CHOICES_MAX; i++)
        text_add(text, "%s%.40s", i ? ", " : "it has: ", labels->texts.items[i]);
    if (labels->texts.count > CHOICES_MAX)
        text_add(text, " and %zu more", labels->texts.count - CHOICES_MAX);
    if (labels->texts.count)
        text_add(text, "; ");
}

char *range_choices(const struct timeline *timeline) {
    struct text text = {0};
    add_labels(&text, &timeline->labels);
    size_t count = timeline->points.count;
    for (size_t i = 0; i < count; i++) {
        if (i == CHOICES_MAX - 1 && count > CHOICES_MAX) {
            text_add(&text, ", ...");
            i = count - 1;
        }
        const struct point *point = &timeline->points.items[i];
        text_add(&text, "%s%u ", i ? ", " : "its points are: ", point->number);
        if (point->label)
            text_add(&text, "\"%.40s\"", point->label);
        else
            text_add(&text, "(%s)", point_kind_name(point->kind));
    }
    return text_take(&text);
}
