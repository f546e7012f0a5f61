#include "settings/orders.h"

#include "settings/values.h"

#include <string.h>

/* An argument is U (microseconds), C (a counter), O (its overflow), or N: a number that chose among
 * IRIX's timers and bin widths, and means nothing here. */
static const struct form {
    const char *word, *arguments, *experiment;
} forms[] = {
    {"ut", "", "usertime"},    {"ut", "UN", "usertime"},        {"pc", "NUN", "pcsamp"},
    {"hwc", "CO", "prof_hwc"}, {"hwct", "CON", "prof_hwctime"},
};

#define ENDING ":cu"

/* A native event's name may hold colons, so only a comma ends it. */
static bool read_counter(const char **at, struct orders *orders) {
    size_t length = 0;
    for (; **at > ' ' && **at <= '~' && **at != ','; ++*at) {
        if (length + 1 == sizeof orders->counter)
            return false;
        orders->counter[length++] = **at;
    }
    return length > 0;
}

static bool read_argument(char kind, const char **at, struct orders *orders) {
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

static bool has_form(const char *text, const struct form *form, struct orders *orders) {
    *orders = (struct orders){.experiment = form->experiment};
    if (strncmp(text, form->word, strlen(form->word)) != 0)
        return false;
    text += strlen(form->word);
    for (const char *kind = form->arguments; *kind; kind++)
        if (*text++ != ',' || !read_argument(*kind, &text, orders))
            return false;
    return strcmp(text, ENDING) == 0;
}

bool orders_parse(const char *text, struct orders *orders) {
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (has_form(text, &forms[i], orders))
            return true;
    return false;
}

static size_t word_length(const char *orders) {
    return strcspn(orders, ",:");
}

bool orders_are_alike(const char *one, const char *other) {
    return word_length(one) == word_length(other) && strncmp(one, other, word_length(one)) == 0;
}

void orders_write(struct phrase *out, const char *model, const struct orders *orders) {
    const struct form *form = forms;
    while (!orders_are_alike(form->word, model) || !*form->arguments)
        form++;
    phrase_add(out, form->word);
    model += word_length(model);
    for (const char *kind = form->arguments; *kind; kind++) {
        uint64_t number = 2;
        if (*model == ',') {
            model++;
            values_digits(&model, &number);
        }
        phrase_add(out, ",");
        if (*kind == 'C')
            phrase_add(out, orders->counter);
        else if (*kind == 'N')
            phrase_add_number(out, number, 10);
        else
            phrase_add_number(out, *kind == 'U' ? orders->interval_us : orders->overflow, 10);
    }
    phrase_add(out, ENDING);
}
