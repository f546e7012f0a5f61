/* Checks and searches rank lists such as "0,4-7". Async-signal-safe. */
#ifndef SETTINGS_RANKS_H
#define SETTINGS_RANKS_H

#include <stdbool.h>

/* Returns NULL if the list is valid, or else a constant string that says what is wrong with it. */
const char *ranks_check(const char *list);

/* Whether the list holds the rank. The empty list holds every rank. */
bool ranks_contain(const char *list, int rank);

#endif
