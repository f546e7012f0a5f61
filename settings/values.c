#include "settings/values.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>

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

/* toupper is not used because it depends on the locale. */
char values_capital(char character) {
    return (char)(character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character);
}

/* If the text starts with the word in any letter case, returns what follows; otherwise NULL. */
static const char *after(const char *text, const char *word) {
    for (; *word; text++, word++)
        if (values_capital(*text) != values_capital(*word))
            return NULL;
    return text;
}

static const char *after_any(const char *text, const char *const *words) {
    const char *rest = NULL;
    while (*words && !rest)
        rest = after(text, *words++);
    return rest;
}

const char *values_skip_spaces(const char *text) {
    static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\u2009", "\u202f", NULL};
    for (const char *rest; (rest = after_any(text, spaces));)
        text = rest;
    return text;
}

const char *values_after_dash(const char *text) {
    static const char *const dashes[] = {"-", "\u2013", "\u2014", "\u2212", "...", "..", NULL};
    const char *rest = after_any(values_skip_spaces(text), dashes);
    return rest ? values_skip_spaces(rest) : NULL;
}

bool values_is_word(const char *text, const char *word) {
    const char *rest = after(values_skip_spaces(text), word);
    return rest && !*values_skip_spaces(rest);
}

static bool find_word(const struct values_word *words, const char *text, uint64_t *value) {
    for (; words->name; words++) {
        if (values_is_word(text, words->name)) {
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

/* A number as it was written. Its whole part is the first `point` digits. `point` may lie outside
 * the digits, because an exponent moves it. */
struct decimal {
    const char *whole, *fraction;
    int64_t whole_length, length, point;
};

static uint64_t digit_at(const struct decimal *number, int64_t at) {
    if (at < 0 || at >= number->length)
        return 0;
    int64_t past = at - number->whole_length;
    return (uint64_t)((past < 0 ? number->whole[at] : number->fraction[past]) - '0');
}

static int64_t count_digits(const char *text) {
    int64_t count = 0;
    while (is_digit(text[count]))
        count++;
    return count;
}

/* Returns what follows the number, or NULL. A comma is a decimal sign, except where it may also
 * separate thousands, as in 1,500. */
static const char *read_decimal(const char *text, struct decimal *number) {
    enum { EXPONENT_MAX = 99 };
    text = values_skip_spaces(text);
    text += *text == '+';
    int64_t whole = count_digits(text), decimals = 0;
    *number = (struct decimal){text, text + whole, whole, whole, whole};
    text += whole;
    if (*text == '.' || *text == ',') {
        number->fraction = text + 1;
        number->length += decimals = count_digits(text + 1);
        if (*text == ',' && (!whole || !decimals || (decimals == 3 && *number->whole != '0')))
            return NULL;
        text += 1 + decimals;
    }
    if (values_capital(*text) == 'E') {
        bool negative = *++text == '-';
        uint64_t exponent;
        text += negative || *text == '+';
        if (!values_digits(&text, &exponent) || exponent > EXPONENT_MAX)
            return NULL;
        number->point += negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    return number->length ? text : NULL;
}

bool values_quantity(const char *text, const struct values_word *units, uint64_t unit,
                     uint64_t *result) {
    struct decimal number;
    text = read_decimal(text, &number);
    if (!text || (*values_skip_spaces(text) ? !find_word(units, text, &unit) : !unit))
        return false;
    uint64_t whole = 0, fraction = 0;
    for (int64_t at = 0; at < number.point; at++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, digit_at(&number, at), &whole))
            return false;
    for (int64_t at = number.length - 1; at >= number.point; at--)
        fraction = (fraction + digit_at(&number, at) * unit) / 10;
    if (__builtin_mul_overflow(whole, unit, &whole) ||
        __builtin_add_overflow(whole, fraction, &whole))
        return false;
    *result = whole;
    return true;
}

/* A digit after the point is refused even if it is 0, because 1.000 may mean a thousand. */
bool values_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number) {
    static const struct values_word no_units[] = {{0}};
    struct decimal written;
    uint64_t value;
    if (!read_decimal(text, &written) || written.point < written.length ||
        !values_quantity(text, no_units, 1, &value) || value < lowest || value > highest)
        return false;
    *number = value;
    return true;
}

// clang-format off
#define PLURAL(name, value) {name, value}, {name "S", value}
#define TIME(letter, prefix, value)                                                                \
    {letter "S", value}, PLURAL(letter "SEC", value), PLURAL(prefix "SEC", value),                 \
    PLURAL(prefix "SECOND", value)
#define BYTES(name, shift) PLURAL(name "BYTE", UINT64_C(1) << shift)
#define SIZE(letter, prefix, binary_prefix, shift)                                                 \
    {letter, UINT64_C(1) << shift}, {letter "I", UINT64_C(1) << shift},                            \
    {letter "B", UINT64_C(1) << shift}, {letter "IB", UINT64_C(1) << shift},                       \
    BYTES(letter, shift), BYTES(prefix, shift), BYTES(binary_prefix, shift)
#define SIGNAL(name) {#name, SIG##name}

bool values_boolean(const char *text, bool *value) {
    static const struct values_word words[] = {
        {"1", 1}, {"TRUE", 1},  {"T", 1}, {".TRUE.", 1},  {"YES", 1}, {"Y", 1}, {"ON", 1},
        {"0", 0}, {"FALSE", 0}, {"F", 0}, {".FALSE.", 0}, {"NO", 0},  {"N", 0}, {"OFF", 0}, {0}};
    uint64_t found;
    if (!find_word(words, text, &found))
        return false;
    *value = found;
    return true;
}

/* Micro is also written with the micro sign, in UTF-8 or in Latin-1, and with the Greek mu. A bare
 * "m" is left out, because it may mean minutes or milliseconds. */
bool values_duration(const char *text, uint64_t bare_unit, uint64_t *nanoseconds) {
    static const struct values_word units[] = {
        TIME("", "", VALUES_SECOND), TIME("M", "MILLI", VALUES_MILLISECOND),
        TIME("U", "MICRO", VALUES_MICROSECOND), TIME("N", "NANO", 1),
        TIME("\u00b5", "\u00b5", VALUES_MICROSECOND), TIME("\u03bc", "\xb5", VALUES_MICROSECOND),
        {"\xb5S", VALUES_MICROSECOND},
        PLURAL("MIN", 60 * VALUES_SECOND), PLURAL("MINUTE", 60 * VALUES_SECOND),
        {"H", 3600 * VALUES_SECOND}, PLURAL("HR", 3600 * VALUES_SECOND),
        PLURAL("HOUR", 3600 * VALUES_SECOND), {0}};
    return values_quantity(text, units, bare_unit, nanoseconds);
}

bool values_size(const char *text, uint64_t *bytes) {
    static const struct values_word units[] = {
        {"B", 1}, BYTES("", 0), SIZE("K", "KILO", "KIBI", 10), SIZE("M", "MEGA", "MEBI", 20),
        SIZE("G", "GIGA", "GIBI", 30), SIZE("T", "TERA", "TEBI", 40), {0}};
    return values_quantity(text, units, 1, bytes);
}
// clang-format on

/* Parses RTMIN+N or RTMAX-N. */
static bool real_time_signal(const char *text, uint64_t *number) {
    const char *up = after(text, "RTMIN"), *rest = up ? up : after(text, "RTMAX");
    uint64_t first = (uint64_t)SIGRTMIN, last = (uint64_t)SIGRTMAX, step = 0;
    rest = rest ? values_skip_spaces(rest) : NULL;
    if (!rest ||
        (*rest && (*rest != (up ? '+' : '-') || !values_number(rest + 1, 0, last - first, &step))))
        return false;
    *number = up ? first + step : last - step;
    return true;
}

bool values_signal(const char *text, int *number) {
    static const struct values_word names[] = {
        SIGNAL(HUP),   SIGNAL(INT),    SIGNAL(QUIT), SIGNAL(ILL),  SIGNAL(TRAP),
        SIGNAL(ABRT),  SIGNAL(BUS),    SIGNAL(FPE),  SIGNAL(KILL), SIGNAL(USR1),
        SIGNAL(SEGV),  SIGNAL(USR2),   SIGNAL(PIPE), SIGNAL(ALRM), SIGNAL(TERM),
        SIGNAL(CHLD),  SIGNAL(CONT),   SIGNAL(STOP), SIGNAL(TSTP), SIGNAL(TTIN),
        SIGNAL(TTOU),  SIGNAL(URG),    SIGNAL(XCPU), SIGNAL(XFSZ), SIGNAL(PROF),
        SIGNAL(WINCH), SIGNAL(VTALRM), SIGNAL(IO),   SIGNAL(POLL), SIGNAL(PWR),
        SIGNAL(SYS),   SIGNAL(STKFLT), {0}};
    text = values_skip_spaces(text);
    const char *bare = after(text, "SIG"), *name = bare ? bare : text;
    uint64_t value;
    if (!values_number(text, 1, (uint64_t)SIGRTMAX, &value) && !find_word(names, name, &value) &&
        !real_time_signal(name, &value))
        return false;
    *number = (int)value;
    return true;
}
