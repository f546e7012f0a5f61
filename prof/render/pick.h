/* Which rows of a list -quit, -only, -exclude and -dso let through. */
#ifndef PROF_RENDER_PICK_H
#define PROF_RENDER_PICK_H

#include "prof/request.h"

/* -quit's progress through one list; `sum` and `rows` start at 0. */
struct cut {
    const struct quit *quit;
    double total, sum;
    size_t rows;
};

bool cut_keeps(struct cut *cut, double value);

/* Fills `list` with the addresses of those rows of `rows` that are `wanted` and that -quit keeps.
 * `wanted` and `value` are expressions in `row`. */
#define PICK(request, list, rows, wanted, value, total)                                            \
    do {                                                                                           \
        struct cut cut_ = {&(request)->quit, (double)(total), 0, 0};                               \
        array_each (row, rows)                                                                     \
            if ((wanted) && cut_keeps(&cut_, (double)(value)))                                     \
                array_push(list, row);                                                             \
    } while (0)

bool pick_holds(const word_array *words, const char *name);
bool pick_dso(const struct request *request, const char *path);

/* `call` is the MPI call that the function makes, or NULL. */
bool pick_function(const struct request *request, const struct function *function,
                   const char *call);

#endif
