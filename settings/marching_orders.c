#include "settings/marching_orders.h"

#include "settings/values.h"

#include <string.h>

/* Each letter of `arguments` is one argument: U is microseconds, C a counter and O its overflow
 * value. N is a number that selected one of IRIX's timers or bin widths, and is ignored here. */
static const struct form {
    const char *word, *arguments, *experiment;
} forms[] = {
    {"ut", "", "usertime"},    {"ut", "UN", "usertime"},        {"pc", "NUN", "pcsamp"},
    {"hwc", "CO", "prof_hwc"}, {"hwct", "CON", "prof_hwctime"},
};

#define SUFFIX ":cu"
#define PRESET "PAPI_"

/* A native event's name may hold colons, so only a comma ends it. */
static bool read_counter(const char **at, struct marching_orders *orders) {
    size_t length = 0;
    for (; **at > ' ' && **at <= '~' && **at != ','; ++*at) {
        if (length + 1 == sizeof orders->counter)
            return false;
        orders->counter[length++] = **at;
    }
    return length > 0;
}

static bool read_argument(char kind, const char **at, struct marching_orders *orders) {
    uint64_t ignored;
    switch (kind) {
    case 'U':
        return values_digits(at, &orders->interval_us) && orders->interval_us;
    case 'O':
        return values_digits(at, &orders->overflow) && orders->overflow;
    case 'C':
        return read_counter(at, orders);
    default:
        return values_digits(at, &ignored);
    }
}

static bool has_form(const char *text, const struct form *form, struct marching_orders *orders) {
    *orders = (struct marching_orders){.experiment = form->experiment};
    if (strncmp(text, form->word, strlen(form->word)) != 0)
        return false;
    text += strlen(form->word);
    for (const char *kind = form->arguments; *kind; kind++)
        if (*text++ != ',' || !read_argument(*kind, &text, orders))
            return false;
    return strcmp(text, SUFFIX) == 0;
}

bool marching_orders_parse(const char *text, struct marching_orders *orders) {
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (has_form(text, &forms[i], orders))
            return true;
    return false;
}

static size_t word_length(const char *orders) {
    return strcspn(orders, ",:");
}

void marching_orders_tidy_counter(char *name) {
    for (size_t i = 0; i < sizeof PRESET - 1; i++)
        if (values_capital(name[i]) != PRESET[i])
            return;
    for (; *name && *name != ','; name++)
        *name = values_capital(*name);
}

static void make_small(char *text, size_t length) {
    for (; length; text++, length--)
        if (*text >= 'A' && *text <= 'Z')
            *text = (char)(*text - 'A' + 'a');
}

bool marching_orders_tidy(const char *text, char *tidy, size_t size) {
    size_t length = 0, suffix = sizeof SUFFIX - 1;
    char before = ',';
    for (const char *next; *(next = values_skip_spaces(text)); text = next + 1) {
        bool splits = next > text && before != ',' && before != ':' && *next != ',' && *next != ':';
        if (splits || length + 1 == size)
            return false;
        tidy[length++] = before = *next;
    }
    tidy[length] = '\0';
    size_t word = word_length(tidy);
    if (length < word + suffix)
        return false;
    marching_orders_tidy_counter(tidy + word + 1);
    make_small(tidy, word);
    make_small(tidy + length - suffix, suffix);
    return true;
}

bool marching_orders_are_alike(const char *one, const char *other) {
    return word_length(one) == word_length(other) && strncmp(one, other, word_length(one)) == 0;
}

void marching_orders_write(struct strbuf *out, const char *defaults,
                           const struct marching_orders *orders) {
    const struct form *form = forms;
    while (!marching_orders_are_alike(form->word, defaults) || !*form->arguments)
        form++;
    strbuf_add(out, form->word);
    defaults += word_length(defaults);
    for (const char *kind = form->arguments; *kind; kind++) {
        uint64_t number = 2;
        if (*defaults == ',') {
            defaults++;
            values_digits(&defaults, &number);
        }
        strbuf_add(out, ",");
        if (*kind == 'C')
            strbuf_add(out, orders->counter);
        else if (*kind == 'N')
            strbuf_add_number(out, number, 10);
        else
            strbuf_add_number(out, *kind == 'U' ? orders->interval_us : orders->overflow, 10);
    }
    strbuf_add(out, SUFFIX);
}
