/* Interns strings: equal texts get the same pointer, which lives until names_free(). A zeroed set
 * is empty. */
#ifndef COMMON_NAMES_H
#define COMMON_NAMES_H

#include "common/map.h"

struct names {
    struct map index;
    ARRAY(char *) texts;
};

/* Returns NULL for NULL. */
const char *names_intern(struct names *names, const char *text);
const char *names_intern_sized(struct names *names, const char *data, size_t size);

/* Interns a string from malloc(), and frees it. */
const char *names_take(struct names *names, char *text);
void names_free(struct names *names);

/* Compares as strcmp() does, and puts NULL last. */
int names_compare(const char *a, const char *b);

/* Whether the name begins with one of `starts`, a list that ends with NULL. */
bool names_start_with_any(const char *name, const char *const *starts);

/* Returns the part of a path after its last slash. */
const char *names_base(const char *path);

#endif
