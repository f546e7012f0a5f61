/* Writes the options that chose the report's figures, and the labels, as words for a shell. The
 * page joins them into the command that gives its figures. They are quoted here because a label may
 * hold bytes that JSON cannot carry. */
#include "common/escape.h"
#include "common/text.h"
#include "prof/html/data.h"
#include "settings/values.h"

#define DIGITS "0123456789"
#define PLAIN DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.,:+/-"

/* A browser may copy a no-break space as a plain one. */
static bool can_be_copied(const char *text) {
    return strcmp(scratch_keep(escape_text(text, strlen(text))), text) == 0 &&
           !strstr(text, "\u00a0");
}

static const char *shell_word(const char *text) {
    if (!text || !text[strspn(text, PLAIN)])
        return text;
    bool literal = can_be_copied(text);
    struct text word = {0};
    text_add(&word, literal ? "'" : "$'");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (!literal && (*at < ' ' || *at > '~' || strchr("'\\!", *at)))
            text_add(&word, "\\%03o", *at);
        else if (*at == '\'')
            text_add(&word, "'\\''");
        else
            text_add(&word, "%c", *at);
    }
    text_add(&word, "'");
    return scratch_keep(text_take(&word));
}

/* One end of a range, as range_parse() reads it. */
static const char *bound_word(const struct range_bound *bound) {
    if (!bound->label)
        return bound->numbered ? scratch_printf("%" PRIu64, bound->number) : "";
    const char *start = values_skip_spaces(bound->label);
    bool like_a_number = !*values_skip_spaces(start + strspn(start, DIGITS));
    struct text text = {0};
    text_add(&text, "%s", like_a_number ? "\\" : "");
    for (const char *at = bound->label; *at; at++)
        text_add(&text, "%s%c", strchr(":\\", *at) ? "\\" : "", *at);
    return shell_word(scratch_keep(text_take(&text)));
}

static const char *seconds_word(double seconds) {
    if (seconds == 0 || isinf(seconds))
        return "";
    const char *digits = scratch_printf("%.9f", seconds);
    size_t length = strlen(digits);
    while (digits[length - 1] == '0')
        length--;
    return scratch_printf("%.*s", (int)length - (digits[length - 1] == '.'), digits);
}

static void write_others(struct json *json, const struct profile_options *options) {
    const struct trace_window *window = &options->window;
    json_array(json, "others");
    if (options->runs.ranks)
        json_text(json, NULL, scratch_printf("-ranks %s", shell_word(options->runs.ranks)));
    if (window->set)
        json_text(
            json, NULL,
            scratch_printf("-time %s:%s", seconds_word(window->from), seconds_word(window->to)));
    if (options->runs.sum)
        json_text(json, NULL, "-sum");
    if (options->fold_mpi)
        json_text(json, NULL, "-fold-mpi");
    if (options->native)
        json_text(json, NULL, "-native");
    json_end(json);
}

void html_options_write(struct html_data *data) {
    const struct profile_options *options = &data->view->profile->options;
    const struct map *labels = &options->read.segments.labels;
    struct json *json = &data->json;
    json_object(json, "options");
    json_text(json, "from", bound_word(&options->read.range.from));
    json_text(json, "to", bound_word(&options->read.range.to));
    json_text(json, "phase", shell_word(options->read.phase));
    json_array(json, "labels");
    for (size_t i = 0; i < map_count(labels); i++)
        json_text(json, NULL, shell_word(map_key(labels, i)));
    json_end(json);
    write_others(json, options);
    json_end(json);
}
