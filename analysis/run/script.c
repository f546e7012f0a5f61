#include "analysis/run/script.h"

#include "common/memory.h"
#include "common/names.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

/* Returns the next argument, or NULL. One that the runtime cut short does not count. */
static const char *next_word(struct format_text *rest) {
    const char *word = rest->data, *end = rest->size ? memchr(word, 0, rest->size) : NULL;
    if (!end)
        return NULL;
    *rest = (struct format_text){end + 1, rest->size - (size_t)(end + 1 - word)};
    return word;
}

/* Skips the interpreter's options. Several letters may share a word, and the last may take a value
 * from the rest of the word or from the next. */
static const char *next_operand(struct format_text *rest) {
    for (const char *word; (word = next_word(rest));) {
        if (*word != '-')
            return word;
        if (word[1] == '-') {
            if (strcmp(word, "--check-hash-based-pycs") == 0)
                next_word(rest);
            continue;
        }
        const char *letter = strpbrk(word, "cmWX");
        const char *value = !letter ? NULL : letter[1] ? letter + 1 : next_word(rest);
        if (!word[1] || (letter && *letter == 'c'))
            return NULL;
        if (letter && *letter == 'm')
            return value;
    }
    return NULL;
}

char *script_of(const char *program, struct format_text command) {
    if (fnmatch("python*([0-9.])?([dt])", program, FNM_EXTMATCH) != 0 || !next_word(&command))
        return NULL;
    const char *script = next_operand(&command);
    /* These modules run the script that follows them. */
    if (script && fnmatch("mpi4py?(.run|.futures)", script, FNM_EXTMATCH) == 0)
        script = next_operand(&command) ?: script;
    script = script ? names_base(script) : "";
    return *script ? memory_text(script, strnlen(script, NAME_MAX)) : NULL;
}
