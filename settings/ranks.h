/* Checks and searches rank lists such as "0,4-7". Async-signal-safe. */
#ifndef SETTINGS_RANKS_H
#define SETTINGS_RANKS_H

#include "settings/strbuf.h"

/* Returns NULL if the list is valid, or else a constant string that says what is wrong with it. */
const char *ranks_check(const char *list);

/* Reads the range at *list, and moves *list past it. Returns false at the end, or at an error. */
bool ranks_next(const char **list, uint64_t *first, uint64_t *last);

/* Writes a valid list in its plain form, which is never longer: "0, 4 - 7" becomes "0,4-7". */
void ranks_write(struct strbuf *out, const char *list);

/* Whether the list holds the rank. The empty list holds every rank. */
bool ranks_contain(const char *list, int rank);

#endif
