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

/* Reads one range, and the comma, semicolon or spaces after it. */
static const char *next_range(const char **at, uint64_t *first, uint64_t *last) {
    *at = values_skip_spaces(*at);
    const char *problem = next_rank(at, first), *upper = values_after_dash(*at);
    *last = *first;
    if (!problem && upper) {
        *at = upper;
        problem = next_rank(at, last);
    }
    if (problem)
        return problem;
    if (*last < *first)
        return "a range has its lower rank first, as in 4-7";
    *at = values_skip_spaces(*at);
    return (**at == ',' || **at == ';') && !*++*at ? SYNTAX : NULL;
}

const char *ranks_check(const char *list) {
    const char *problem = NULL;
    for (uint64_t first = 0, last; *list && !problem;)
        problem = next_range(&list, &first, &last);
    return problem;
}

bool ranks_next(const char **list, uint64_t *first, uint64_t *last) {
    *first = 0;
    return **list && !next_range(list, first, last);
}

void ranks_write(struct strbuf *out, const char *list) {
    const char *comma = "";
    for (uint64_t first, last; ranks_next(&list, &first, &last); comma = ",") {
        strbuf_add(out, comma);
        strbuf_add_number(out, first, 10);
        if (last > first) {
            strbuf_add(out, "-");
            strbuf_add_number(out, last, 10);
        }
    }
}

bool ranks_contain(const char *list, int rank) {
    if (!*list)
        return true;
    for (uint64_t first, last; rank >= 0 && ranks_next(&list, &first, &last);)
        if (first <= (uint64_t)rank && (uint64_t)rank <= last)
            return true;
    return false;
}
