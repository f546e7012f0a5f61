#include "analysis/symbols/outlined.h"

#include "common/text.h"

#include <ctype.h>

/* How a suffix starts: with gcc, with clang, with flang, and with Intel's compilers. */
static const char *const marks[] = {"._omp_fn.",  "._omp_cpyfn.",    ".omp_outlined",
                                    ".omp_task_", ".omp.reduction.", ".omp.copyprivate.",
                                    "..omp_par",  ".DIR.OMP.",       NULL};

static const char *next_mark(const char *text) {
    const char *at = strchr(text, '.');
    while (at && !names_start_with_any(at, marks))
        at = strchr(at + 1, '.');
    return at;
}

/* Only the file of a static function may follow the suffix, as in `solve._omp_fn.0 [a.c]`. */
static const char *suffix_end(const char *at) {
    while (isalnum((unsigned char)*at) || *at == '.' || *at == '_')
        at++;
    return !*at || strncmp(at, " [", 2) == 0 ? at : NULL;
}

const char *outlined_suffix(const char *name) {
    const char *mark = name ? next_mark(name) : NULL;
    return mark && suffix_end(mark) ? mark : NULL;
}

/* clang adds one mark for each level of nesting, and leaves out the number 0. */
static void add_numbers(struct text *text, const char *suffix, const char *end) {
    for (const char *mark = suffix, *next; mark < end; mark = next) {
        next = next_mark(mark + 1) ?: end;
        const char *at = mark;
        while (at < next && !(*at == '.' && isdigit((unsigned char)at[1])))
            at++;
        text_add(text, "%c%lu", mark == suffix ? ' ' : '.',
                 at < next ? strtoul(at + 1, NULL, 10) : 0);
    }
}

const char *outlined_name(struct names *names, const char *name, uint32_t line) {
    const char *suffix = outlined_suffix(name);
    if (!suffix || suffix == name)
        return name;
    const char *end = suffix_end(suffix);
    struct text text = {0};
    text_add(&text, "%.*s%s [omp", (int)(suffix - name), name, end);
    if (line)
        text_add(&text, ":%u", line);
    else
        add_numbers(&text, suffix, end);
    text_add(&text, "]");
    return names_take(names, text_take(&text));
}

const char *outlined_parent(struct names *names, const char *name) {
    const char *tag = strstr(name, " [omp:") ?: strstr(name, " [omp ");
    const char *end = tag ? strchr(tag, ']') : NULL;
    return end && !end[1] ? names_intern_sized(names, name, (size_t)(tag - name)) : NULL;
}
