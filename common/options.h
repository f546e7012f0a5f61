/* The one option parser. An option takes one dash or two, and its value as the next word or after
 * `=`; `--` ends the options. A name of several letters may be in any letter case. Every command
 * has -help and -V/-version without listing them, and -h for -help unless it has its own.
 *
 *     struct options options = options_start(&command, argv);
 *     for (int id; (id = options_next(&options, &error)) != OPTIONS_END;)
 *         if (id == OPTIONS_HELP || id == OPTIONS_VERSION)
 *             return options_answer(&command, id) ? 0 : 1;
 *         else if (id == OPTIONS_UNKNOWN || id == OPTIONS_ERROR) ...
 *
 * Nothing is copied: all text points into the table or into argv. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include "common/error.h"

#include <stddef.h>
#include <stdio.h>

struct options_row {
    int id;            /* from 0; what options_next() returns */
    const char *names; /* without dashes, aliases after spaces: "butterfly b gprof" */
    const char *value; /* the value's name in the help, such as "DIR"; NULL if it takes none */
    const char *help;  /* if `names` is NULL, this is a heading in the help */
    /* For `-calipers [A] B`: whether the word after the value belongs to the option too. */
    bool (*takes_second)(const char *value, const char *next);
};

/* Options of SpeedShop's command that this one does not have. A list ends with a zeroed row. */
struct options_left_out {
    const char *names, *reason;
};

struct options_command {
    const char *name;
    const char *usage; /* after the name: "[options] FILE..." */
    const char *about;
    const struct options_row *rows;
    size_t count;
    bool stop_at_operand;         /* the first operand gives OPTIONS_END, and is rest[0] */
    void (*more_help)(FILE *out); /* prints the end of the help; may be NULL */
    const struct options_left_out *left_out; /* may be NULL */
};

struct options {
    const struct options_command *command;
    char *const *rest;  /* the words still to read, up to a NULL */
    const char *name;   /* the last option as it was typed, without its dashes */
    int name_length;    /* the length of `name` before any `=` */
    const char *value;  /* its value, or the operand */
    const char *second; /* its second word, or NULL */
    bool only_operands;
};

enum {
    OPTIONS_END = -1,
    OPTIONS_OPERAND = -2,
    OPTIONS_HELP = -3,
    OPTIONS_VERSION = -4,
    OPTIONS_UNKNOWN = -5, /* `error` names the option, and the one that was probably meant */
    OPTIONS_ERROR = -6,   /* `error` says that a value is missing or unwanted */
};

/* `argv` is main's: it starts with the command's name. */
struct options options_start(const struct options_command *command, char *const *argv);
int options_next(struct options *options, struct error *error);

/* Takes a text from malloc(), and returns it. It then lasts as long as argv does. */
const char *options_keep(char *text);

/* Returns a value that is one of the command's own words, such as a metric's name, as the command
 * spells it: in small letters, with underscores, and without spaces around it. */
const char *options_keyword(const char *value);

/* Prints the help or the version on stdout. Returns false if that could not be written. */
bool options_answer(const struct options_command *command, int id);

/* Flushes standard output, and complains if anything that was printed there is lost. */
bool options_check_output(const struct options_command *command);

/* Prints "COMMAND: message" on stderr as one line, escaped for the terminal. */
void options_complain(const struct options_command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
