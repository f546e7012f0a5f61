/* The kinds of value that settings have. A parser takes the whole text, and on failure leaves its
 * result alone. Async-signal-safe. */
#ifndef SETTINGS_VALUES_H
#define SETTINGS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#define VALUES_MICROSECOND UINT64_C(1000)
#define VALUES_MILLISECOND UINT64_C(1000000)
#define VALUES_SECOND UINT64_C(1000000000)

/* As getenv(), but in any environment, and NULL for an empty value too. */
const char *values_lookup(char *const *environment, const char *name);

/* Reads the digits at *at, and moves it past them. False if there are none, or they overflow. */
bool values_digits(const char **at, uint64_t *number);

bool values_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number);
bool values_boolean(const char *text, bool *value);

/* "4ms", "0.5s", "250us". A bare number counts `bare_unit` nanoseconds, and is refused for 0. */
bool values_duration(const char *text, uint64_t bare_unit, uint64_t *nanoseconds);

/* "4096", "500M", "1.5G", "2GiB": the units are powers of 1024. */
bool values_size(const char *text, uint64_t *bytes);

/* "10", "USR1", "SIGUSR1", "RTMIN+3", in any letter case. */
bool values_signal(const char *text, int *number);

#endif
