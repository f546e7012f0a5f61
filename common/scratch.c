#include "common/scratch.h"

#include "common/text.h"

static ARRAY(char *) texts;

const char *scratch_keep(char *text) {
    array_push(&texts, text);
    return text;
}

const char *scratch_printf(const char *format, ...) {
    return scratch_keep(TEXT_OF_ARGUMENTS(format));
}

void scratch_free(void) {
    array_each (text, &texts)
        free(*text);
    array_free(&texts);
}
