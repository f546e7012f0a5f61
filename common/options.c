#include "common/options.h"

#include "common/array.h"
#include "common/escape.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_MAX_LENGTH = 40, HELP_COLUMN = 26, HELP_WIDTH = 80 };

static const struct options_row standard_rows[] = {
    {.id = OPTIONS_HELP, .names = "help", .help = "show this help"},
    {.id = OPTIONS_VERSION, .names = "V version", .help = "show the version"},
};

/* Indexes the command's rows followed by the standard ones. Returns NULL past the last. */
static const struct options_row *row_at(const struct options_command *command, size_t index) {
    if (index < command->count)
        return &command->rows[index];
    index -= command->count;
    return index < sizeof standard_rows / sizeof *standard_rows ? &standard_rows[index] : NULL;
}

static size_t word_length(const char *word) {
    return strcspn(word, " ");
}

static const char *next_word(const char *word) {
    word = strchr(word, ' ');
    return word ? word + 1 : NULL;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Letter case does not matter in a name, and an underscore is as good as a hyphen. */
static int folded(char character) {
    return character == '_' ? '-' : tolower((unsigned char)character);
}

/* Returns the edit distance: how many letters must be inserted, dropped, changed, or swapped with
 * their neighbour. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t edits[NAME_MAX_LENGTH + 1][NAME_MAX_LENGTH + 1];
    if (a_length > NAME_MAX_LENGTH || b_length > NAME_MAX_LENGTH)
        return SIZE_MAX;
    size_t best = 0;
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            best = i + j;
            if (i && j)
                best = smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                               edits[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return best;
}

static bool is_named(const struct options *options, const char *names) {
    size_t length = (size_t)options->name_length;
    for (const char *name = names; name; name = next_word(name))
        if (word_length(name) == length &&
            (length == 1 ? *name == *options->name /* -v is not -V */
                         : !edits_between(name, length, options->name, length)))
            return true;
    return false;
}

static int unknown_option(const struct options *options, struct error *error) {
    for (const struct options_left_out *row = options->command->left_out; row && row->names; row++)
        if (is_named(options, row->names)) {
            error_set(error, "SpeedShop's -%.*s is left out: %s", options->name_length,
                      options->name, row->reason);
            return OPTIONS_UNKNOWN;
        }
    size_t typed = (size_t)options->name_length, fewest = (typed + 1) / 4 + 1;
    const char *meant = NULL;
    const struct options_row *row;
    for (size_t i = 0; (row = row_at(options->command, i)); i++) {
        for (const char *name = row->names; name; name = next_word(name)) {
            size_t length = word_length(name);
            bool shortened = typed > 2 && typed < length && !memcmp(name, options->name, typed);
            size_t edits = shortened ? 1 : edits_between(options->name, typed, name, length);
            if (edits < fewest) {
                fewest = edits;
                meant = name;
            }
        }
    }
    int shown = (int)smaller(typed, 200);
    if (meant)
        error_set(error, "unknown option -%.*s; did you mean -%.*s?", shown, options->name,
                  (int)word_length(meant), meant);
    else
        error_set(error, "unknown option -%.*s; %s -help lists the options", shown, options->name,
                  options->command->name);
    return OPTIONS_UNKNOWN;
}

static const struct options_row *find_row(const struct options *options) {
    size_t length = (size_t)options->name_length;
    const struct options_row *row;
    for (size_t i = 0; (row = row_at(options->command, i)); i++)
        if (is_named(options, row->names))
            return row;
    return length == 1 && strchr("h?", *options->name) ? standard_rows : NULL;
}

struct options options_start(const struct options_command *command, char *const *argv) {
    return (struct options){.command = command, .rest = *argv ? argv + 1 : argv};
}

/* If the word is an option, sets the option's name. A word processor turns hyphens into a dash, but
 * a word that starts with one is an operand unless it names an option. */
static bool take_name(struct options *options, const char *word) {
    size_t dash = sizeof "\u2013" - 1;
    bool typeset = !strncmp(word, "\u2013", dash) || !strncmp(word, "\u2014", dash);
    if (!typeset && (word[0] != '-' || !word[1]))
        return false;
    options->name = word + (typeset ? dash : word[1] == '-' ? 2 : 1);
    options->name_length = (int)strcspn(options->name, "=");
    return !typeset || find_row(options);
}

static int read_option(struct options *options, struct error *error) {
    if (options->name[options->name_length])
        options->value = options->name + options->name_length + 1;
    const struct options_row *row = find_row(options);
    if (!row)
        return unknown_option(options, error);
    if (!row->value && options->value) {
        error_set(error, "-%.*s takes no value", options->name_length, options->name);
        return OPTIONS_ERROR;
    }
    if (row->value && !options->value) {
        if (!*options->rest) {
            error_set(error, "-%s needs a value: -%s %s", options->name, options->name, row->value);
            return OPTIONS_ERROR;
        }
        options->value = *options->rest++;
    }
    if (row->takes_second && *options->rest && row->takes_second(options->value, *options->rest))
        options->second = *options->rest++;
    return row->id;
}

int options_next(struct options *options, struct error *error) {
    options->value = options->second = NULL;
    if (!options->only_operands && *options->rest && strcmp(*options->rest, "--") == 0) {
        options->only_operands = true;
        options->rest++;
    }
    const char *word = *options->rest;
    if (!word)
        return OPTIONS_END;
    bool is_option = !options->only_operands && take_name(options, word);
    if (!is_option && options->command->stop_at_operand)
        return OPTIONS_END;
    options->rest++;
    if (is_option)
        return read_option(options, error);
    options->value = word;
    return OPTIONS_OPERAND;
}

const char *options_keep(char *text) {
    static ARRAY(char *) kept;
    array_push(&kept, text);
    return text;
}

const char *options_keyword(const char *value) {
    while (isspace((unsigned char)*value))
        value++;
    size_t length = strlen(value);
    while (length && isspace((unsigned char)value[length - 1]))
        length--;
    char *word = memory_text(value, length);
    for (char *at = word; *at; at++)
        *at = (char)(*at == '-' ? '_' : tolower((unsigned char)*at));
    return options_keep(word);
}

static void print_row(const struct options_row *row) {
    int column = printf(" ");
    for (const char *name = row->names; name; name = next_word(name))
        column += printf("%s -%.*s", name == row->names ? "" : ",", (int)word_length(name), name);
    if (row->value)
        column += printf(" %s", row->value);
    for (const char *word = row->help; word; word = next_word(word)) {
        int length = (int)word_length(word);
        if (word == row->help ? column + 2 > HELP_COLUMN : column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
    }
    putchar('\n');
}

static void print_help(const struct options_command *command) {
    printf("usage: %s %s\n\n%s\n", command->name, command->usage, command->about);
    const struct options_row *row;
    for (size_t i = 0; (row = row_at(command, i)); i++) {
        if (!i || !row->names)
            printf("\n%s:\n", row->names ? "Options" : row->help);
        if (row->names)
            print_row(row);
    }
    if (command->more_help)
        command->more_help(stdout);
}

bool options_answer(const struct options_command *command, int id) {
    if (id == OPTIONS_VERSION)
        printf("%s (ssrt) %s\n", command->name, SSRT_VERSION);
    else
        print_help(command);
    return options_check_output(command);
}

bool options_check_output(const struct options_command *command) {
    struct error error;
    if (error_check_output(&error))
        return true;
    options_complain(command, "%s", error.text);
    return false;
}

void options_complain(const struct options_command *command, const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *safe = escape_text(message, strlen(message));
    fprintf(stderr, "%s: %s\n", command->name, safe);
    free(safe);
}
