/* Parses the kinds of value that settings have. Each parser must match the whole text, and leaves
 * its result unchanged if it fails. Letter case does not matter, nor do spaces around a value or
 * before its unit. Async-signal-safe. */
#ifndef SETTINGS_VALUES_H
#define SETTINGS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#define VALUES_MICROSECOND UINT64_C(1000)
#define VALUES_MILLISECOND UINT64_C(1000000)
#define VALUES_SECOND UINT64_C(1000000000)

/* Like getenv(), but for any environment. It also returns NULL for an empty value. */
const char *values_lookup(char *const *environment, const char *name);

char values_capital(char character);

/* Skips white space, including the no-break spaces of text that was copied from a document. */
const char *values_skip_spaces(const char *text);

/* If the text starts with what joins the ends of a range (a hyphen, a dash or "..", with any spaces
 * around it), returns what follows. Otherwise returns NULL. */
const char *values_after_dash(const char *text);

bool values_is_word(const char *text, const char *word);

/* Reads the digits at *at, and moves *at past them. Returns false if there are none, or if the
 * number overflows. */
bool values_digits(const char **at, uint64_t *number);

bool values_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number);
bool values_boolean(const char *text, bool *value);

/* A word and what it stands for. A list of them ends with a zeroed one. */
struct values_word {
    const char *name;
    uint64_t value;
};

/* Parses a number such as "1.5", "1,5" or "15e-1" and its unit, and gives their product rounded
 * down. A number without a unit is multiplied by `bare_unit`, or refused if that is 0. */
bool values_quantity(const char *text, const struct values_word *units, uint64_t bare_unit,
                     uint64_t *result);

/* Parses a time such as "4ms", "0.5 sec" or "250us". `bare_unit` is in nanoseconds. */
bool values_duration(const char *text, uint64_t bare_unit, uint64_t *nanoseconds);

/* Parses a size such as "4096", "500M", "1.5G" or "2GiB". The units are powers of 1024. */
bool values_size(const char *text, uint64_t *bytes);

/* Parses a signal such as "10", "USR1", "SIGUSR1" or "RTMIN+3", in any letter case. */
bool values_signal(const char *text, int *number);

#endif
