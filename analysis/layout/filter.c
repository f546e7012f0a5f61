#include "analysis/layout/filter.h"

enum { SCREENFUL = 20 };

bool words_hold(const word_array *words, const char *word) {
    array_each (other, words)
        if (names_compare(*other, word) == 0)
            return true;
    return false;
}

bool filter_keeps_metric(const struct filter *filter, const char *name, bool otherwise) {
    const word_array *chosen = &filter->metrics;
    return chosen->count ? words_hold(chosen, name) || words_hold(chosen, "all") : otherwise;
}

/* The words libm and libm.so both name /lib/libm.so.6. */
bool filter_keeps_dso(const struct filter *filter, const char *path) {
    array_each (word, &filter->dsos) {
        size_t length = strlen(*word);
        const char *base = path ? names_base(path) : "";
        if (names_compare(*word, path) == 0 ||
            (strncmp(base, *word, length) == 0 && (!base[length] || base[length] == '.')))
            return true;
    }
    return !filter->dsos.count;
}

/* A word names all the overloads of a function, its OpenMP regions, and any one of the functions
 * that were folded. */
static bool words_name(const word_array *words, const struct function *function) {
    const char *name = function->short_name;
    array_each (word, words)
        for (const char *at = name, *end; at; at = *end ? end + strlen(" or ") : NULL) {
            end = strstr(at, " or ") ?: at + strlen(at);
            if (strlen(*word) == (size_t)(end - at) && strncmp(*word, at, strlen(*word)) == 0)
                return true;
        }
    return words_hold(words, function->name) || words_hold(words, function->parent);
}

bool filter_keeps_function(const struct filter *filter, const struct function *function,
                           const char *call) {
    return (!filter->only.count || words_name(&filter->only, function) ||
            words_hold(&filter->only, call)) &&
           !words_name(&filter->exclude, function) && !words_hold(&filter->exclude, call) &&
           filter_keeps_dso(filter, function->dso);
}

size_t filter_screenful(const struct filter *filter, size_t rows) {
    return filter->quit.kind == QUIT_NEVER && rows > SCREENFUL ? SCREENFUL : rows;
}

bool filter_folds_zeros(const struct filter *filter) {
    return (filter->quit.kind == QUIT_NEVER || filter->quit.implied) && !filter->only.count;
}

bool cut_keeps(struct cut *cut, double weight) {
    double before = cut->sum, limit = cut->quit->amount / 100 * cut->total * (1 - 1e-9);
    cut->sum += weight;
    switch (cut->quit->kind) {
    case QUIT_ROWS:
        return (double)++cut->rows <= cut->quit->amount;
    case QUIT_PERCENT:
        return weight >= limit;
    case QUIT_CUMULATIVE:
        return before < limit;
    default:
        return true;
    }
}
