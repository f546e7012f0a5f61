#include "common/names.h"

const char *names_intern_sized(struct names *names, const char *data, size_t size) {
    bool added;
    size_t index = map_add(&names->index, data, size ? strnlen(data, size) : 0, &added);
    if (added)
        array_push(&names->texts, memory_text(data, size));
    return names->texts.items[index];
}

const char *names_intern(struct names *names, const char *text) {
    return text ? names_intern_sized(names, text, strlen(text)) : NULL;
}

const char *names_take(struct names *names, char *text) {
    const char *interned = names_intern(names, text);
    free(text);
    return interned;
}

void names_free(struct names *names) {
    array_free_pointers(&names->texts);
    map_free(&names->index);
}

int names_compare(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : !a - !b;
}

const char *names_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool names_start_with_any(const char *name, const char *const *starts) {
    for (; *starts; starts++)
        if (strncmp(name, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}
