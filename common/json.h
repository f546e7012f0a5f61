/* Writes JSON as it goes. The output is ASCII, so it reads the same in any locale; a byte that is
 * not UTF-8 becomes U+FFFD. A key is NULL within an array and for the outermost value. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start with `out` set and the rest zeroed. Values nest at most 64 deep. */
struct json {
    FILE *out;
    unsigned depth;
    uint64_t arrays; /* a bit for each open value: whether it is an array */
    bool filled;     /* the innermost open value has a member */
};

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_end(struct json *json);

/* NULL gives null. */
void json_text(struct json *json, const char *key, const char *text);
void json_count(struct json *json, const char *key, uint64_t count);

/* What is not finite gives null. */
void json_real(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

/* The count if it is known, or else null. */
void json_count_if(struct json *json, const char *key, bool known, uint64_t count);

#endif
