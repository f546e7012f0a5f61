#include "settings/ranks.h"

#include "settings/values.h"

#include <limits.h>
#include <stddef.h>

#define SYNTAX "a rank list has ranks and ranges with commas between them, such as 0,4-7"

static const char *next_rank(const char **at, uint64_t *rank) {
    if (**at < '0' || **at > '9')
        return SYNTAX;
    return values_digits(at, rank) && *rank <= INT_MAX ? NULL : "no rank is above 2147483647";
}

/* Reads one range and the comma after it. */
static const char *next_range(const char **at, uint64_t *first, uint64_t *last) {
    const char *problem = next_rank(at, first);
    if (problem)
        return problem;
    *last = *first;
    if (**at == '-') {
        ++*at;
        problem = next_rank(at, last);
        if (problem)
            return problem;
    }
    if (*last < *first)
        return "a range has its lower rank first, as in 4-7";
    if (**at && (*(*at)++ != ',' || !**at))
        return SYNTAX;
    return NULL;
}

const char *ranks_check(const char *list) {
    const char *problem = NULL;
    for (uint64_t first, last; *list && !problem;)
        problem = next_range(&list, &first, &last);
    return problem;
}

bool ranks_contain(const char *list, int rank) {
    if (!*list)
        return true;
    for (uint64_t first, last; rank >= 0 && *list && !next_range(&list, &first, &last);)
        if (first <= (uint64_t)rank && (uint64_t)rank <= last)
            return true;
    return false;
}
