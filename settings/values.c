#include "settings/values.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>

struct word {
    const char *name; /* in capitals */
    uint64_t value;
};

const char *values_lookup(char *const *environment, const char *name) {
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return (*environment)[length + 1] ? *environment + length + 1 : NULL;
    return NULL;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* If the text starts with `capitals` in any letter case, returns what follows; otherwise NULL.
 * strncasecmp is not used because it depends on the locale. */
static const char *after(const char *text, const char *capitals) {
    for (; *capitals; text++, capitals++)
        if ((*text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : *text) != *capitals)
            return NULL;
    return text;
}

static bool find_word(const struct word *words, const char *text, uint64_t *value) {
    for (; words->name; words++) {
        const char *rest = after(text, words->name);
        if (rest && !*rest) {
            *value = words->value;
            return true;
        }
    }
    return false;
}

bool values_digits(const char **at, uint64_t *number) {
    const char *start = *at;
    for (*number = 0; is_digit(**at); ++*at)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **at - '0', number))
            return false;
    return *at > start;
}

bool values_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number) {
    uint64_t value;
    if (!values_digits(&text, &value) || *text || value < lowest || value > highest)
        return false;
    *number = value;
    return true;
}

bool values_boolean(const char *text, bool *value) {
    static const struct word words[] = {{"TRUE", 1}, {"FALSE", 0}, {"1", 1},   {"0", 0}, {"YES", 1},
                                        {"NO", 0},   {"ON", 1},    {"OFF", 0}, {0}};
    uint64_t found;
    if (!find_word(words, text, &found))
        return false;
    *value = found;
    return true;
}

/* Parses a decimal number and its unit, and gives their product rounded down. */
static bool quantity(const char *text, const struct word *units, uint64_t unit, uint64_t *result) {
    uint64_t whole = 0, fraction = 0;
    if (!(text[0] == '.' && is_digit(text[1])) && !values_digits(&text, &whole))
        return false;
    if (*text == '.')
        text++;
    const char *decimals = text;
    while (is_digit(*text))
        text++;
    if (*text ? !find_word(units, text, &unit) : !unit)
        return false;
    while (text > decimals)
        fraction = (fraction + (uint64_t)(*--text - '0') * unit) / 10;
    if (__builtin_mul_overflow(whole, unit, &whole) ||
        __builtin_add_overflow(whole, fraction, &whole))
        return false;
    *result = whole;
    return true;
}

bool values_duration(const char *text, uint64_t bare_unit, uint64_t *nanoseconds) {
    static const struct word units[] = {
        {"US", VALUES_MICROSECOND}, {"MS", VALUES_MILLISECOND}, {"S", VALUES_SECOND}, {0}};
    return quantity(text, units, bare_unit, nanoseconds);
}

// clang-format off
#define SIZE(letter, shift)                                                                        \
    {letter, UINT64_C(1) << shift}, {letter "B", UINT64_C(1) << shift},                            \
    {letter "IB", UINT64_C(1) << shift}
#define SIGNAL(name) {#name, SIG##name}
// clang-format on

bool values_size(const char *text, uint64_t *bytes) {
    static const struct word units[] = {{"B", 1},      SIZE("K", 10), SIZE("M", 20),
                                        SIZE("G", 30), SIZE("T", 40), {0}};
    return quantity(text, units, 1, bytes);
}

/* Parses RTMIN+N or RTMAX-N. */
static bool real_time_signal(const char *text, uint64_t *number) {
    const char *up = after(text, "RTMIN"), *rest = up ? up : after(text, "RTMAX");
    uint64_t first = (uint64_t)SIGRTMIN, last = (uint64_t)SIGRTMAX, step = 0;
    if (!rest ||
        (*rest && (*rest != (up ? '+' : '-') || !values_number(rest + 1, 0, last - first, &step))))
        return false;
    *number = up ? first + step : last - step;
    return true;
}

bool values_signal(const char *text, int *number) {
    static const struct word names[] = {
        SIGNAL(HUP),   SIGNAL(INT),    SIGNAL(QUIT), SIGNAL(ILL),  SIGNAL(TRAP),
        SIGNAL(ABRT),  SIGNAL(BUS),    SIGNAL(FPE),  SIGNAL(KILL), SIGNAL(USR1),
        SIGNAL(SEGV),  SIGNAL(USR2),   SIGNAL(PIPE), SIGNAL(ALRM), SIGNAL(TERM),
        SIGNAL(CHLD),  SIGNAL(CONT),   SIGNAL(STOP), SIGNAL(TSTP), SIGNAL(TTIN),
        SIGNAL(TTOU),  SIGNAL(URG),    SIGNAL(XCPU), SIGNAL(XFSZ), SIGNAL(PROF),
        SIGNAL(WINCH), SIGNAL(VTALRM), SIGNAL(IO),   SIGNAL(POLL), SIGNAL(PWR),
        SIGNAL(SYS),   SIGNAL(STKFLT), {0}};
    const char *bare = after(text, "SIG"), *name = bare ? bare : text;
    uint64_t value;
    if (!values_number(text, 1, (uint64_t)SIGRTMAX, &value) && !find_word(names, name, &value) &&
        !real_time_signal(name, &value))
        return false;
    *number = (int)value;
    return true;
}
