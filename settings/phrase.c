#include "settings/phrase.h"

#include "common/escape.h"

struct phrase phrase_in(char *buffer, size_t capacity) {
    buffer[0] = '\0';
    return (struct phrase){buffer, capacity, 0};
}

bool phrase_add_parts(struct phrase *phrase, const char *const *parts) {
    for (; *parts; parts++)
        for (const char *at = *parts; *at && phrase->length + 1 < phrase->capacity; at++)
            phrase->text[phrase->length++] = *at;
    phrase->text[phrase->length] = '\0';
    return false;
}

void phrase_add_number(struct phrase *phrase, uint64_t number, unsigned base) {
    char digits[65] = "";
    char *at = &digits[64];
    do
        *--at = "0123456789abcdef"[number % base];
    while (number /= base);
    phrase_add(phrase, at);
}

void phrase_add_untrusted(struct phrase *phrase, const char *data, size_t size) {
    char safe[100];
    bool cut = escape_into(safe, sizeof safe, data, size) >= sizeof safe;
    phrase_add(phrase, safe, cut ? "..." : "");
}
