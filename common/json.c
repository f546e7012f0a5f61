#include "common/json.h"

#include "common/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { REPLACEMENT = 0xfffd, PLANE = 0x10000 };

static void put_string(FILE *out, const char *text) {
    fputc_unlocked('"', out);
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code;
        size_t length = escape_decode(text, (size_t)(end - text), &code);
        code = length ? code : REPLACEMENT;
        text += length ? length : 1;
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (char)code);
        else if (code >= ' ' && code <= '~')
            fputc_unlocked((int)code, out);
        else if (code < PLANE)
            fprintf(out, "\\u%04x", code);
        else
            fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((code - PLANE) >> 10),
                    0xdc00 + (code & 0x3ff));
    }
    fputc_unlocked('"', out);
}

/* Each object or array that is a member starts a line; plain values share it. */
static void begin_member(struct json *json, const char *key, bool opens) {
    bool own_line = json->depth == 1 || (json->depth && opens);
    if (json->filled)
        fputs(own_line ? "," : ", ", json->out);
    if (own_line)
        fprintf(json->out, "\n%*s", (int)json->depth, "");
    if (key) {
        put_string(json->out, key);
        fputs(": ", json->out);
    }
    json->filled = true;
}

static void begin(struct json *json, const char *key, bool array) {
    begin_member(json, key, true);
    fputc(array ? '[' : '{', json->out);
    json->arrays = json->arrays << 1 | array;
    json->depth++;
    json->filled = false;
}

void json_object(struct json *json, const char *key) {
    begin(json, key, false);
}

void json_array(struct json *json, const char *key) {
    begin(json, key, true);
}

void json_end(struct json *json) {
    fputc(json->arrays & 1 ? ']' : '}', json->out);
    json->arrays >>= 1;
    json->filled = true;
    if (!--json->depth)
        fputc('\n', json->out);
}

void json_bool(struct json *json, const char *key, bool value) {
    begin_member(json, key, false);
    fputs(value ? "true" : "false", json->out);
}

void json_null(struct json *json, const char *key) {
    json_text(json, key, NULL);
}

void json_text(struct json *json, const char *key, const char *text) {
    begin_member(json, key, false);
    if (text)
        put_string(json->out, text);
    else
        fputs("null", json->out);
}

void json_count(struct json *json, const char *key, uint64_t count) {
    begin_member(json, key, false);
    fprintf(json->out, "%" PRIu64, count);
}

void json_count_if(struct json *json, const char *key, bool known, uint64_t count) {
    if (known)
        json_count(json, key, count);
    else
        json_null(json, key);
}

void json_real(struct json *json, const char *key, double value) {
    if (!isfinite(value)) {
        json_null(json, key);
        return;
    }
    begin_member(json, key, false);
    fprintf(json->out, "%.14g", value);
}
