#include "settings/strbuf.h"

#include "common/escape.h"

struct strbuf strbuf_in(char *buffer, size_t capacity) {
    buffer[0] = '\0';
    return (struct strbuf){buffer, capacity, 0};
}

bool strbuf_add_parts(struct strbuf *out, const char *const *parts) {
    for (; *parts; parts++)
        for (const char *at = *parts; *at && out->length + 1 < out->capacity; at++)
            out->text[out->length++] = *at;
    out->text[out->length] = '\0';
    return false;
}

void strbuf_add_number(struct strbuf *out, uint64_t number, unsigned base) {
    char digits[65] = "";
    char *at = &digits[64];
    do
        *--at = "0123456789abcdef"[number % base];
    while (number /= base);
    strbuf_add(out, at);
}

void strbuf_add_untrusted(struct strbuf *out, const char *data, size_t size) {
    char safe[100];
    bool cut = escape_into(safe, sizeof safe, data, size) >= sizeof safe;
    strbuf_add(out, safe, cut ? "..." : "");
}
