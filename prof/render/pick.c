#include "prof/render/pick.h"

bool cut_keeps(struct cut *cut, double value) {
    double before = cut->sum, limit = cut->quit->amount / 100 * cut->total;
    cut->sum += value;
    switch (cut->quit->kind) {
    case QUIT_ROWS:
        return (double)++cut->rows <= cut->quit->amount;
    case QUIT_PERCENT:
        return value >= limit * (1 - 1e-9);
    case QUIT_CUMULATIVE:
        return before < limit * (1 - 1e-9);
    default:
        return true;
    }
}

bool pick_holds(const word_array *words, const char *name) {
    array_each (word, words)
        if (names_compare(*word, name) == 0)
            return true;
    return false;
}

/* libm and libm.so both name /lib/libm.so.6. */
bool pick_dso(const struct request *request, const char *path) {
    array_each (word, &request->dsos) {
        size_t length = strlen(*word);
        const char *base = path ? names_base(path) : "";
        if (names_compare(*word, path) == 0 ||
            (strncmp(base, *word, length) == 0 && (!base[length] || base[length] == '.')))
            return true;
    }
    return !request->dsos.count;
}

bool pick_function(const struct request *request, const struct function *function,
                   const char *call) {
    return (!request->only.count || pick_holds(&request->only, function->name) ||
            pick_holds(&request->only, call)) &&
           !pick_holds(&request->exclude, function->name) && !pick_holds(&request->exclude, call) &&
           pick_dso(request, function->dso);
}
