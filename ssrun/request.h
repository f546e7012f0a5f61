/* Parses and checks ssrun's command line, without acting on it. */
#ifndef SSRUN_REQUEST_H
#define SSRUN_REQUEST_H

#include "common/array.h"
#include "common/options.h"

struct request_setting {
    const char *variable; /* without the prefix */
    const char *value;
};

enum request_action { REQUEST_RUN, REQUEST_LIST, REQUEST_HELP, REQUEST_VERSION };

/* A request owns `settings`, `texts` and `types`. All its other strings point into argv. */
struct request {
    enum request_action action;
    ARRAY(struct request_setting) settings;
    ARRAY(char *) texts; /* the settings' values that are not words of the command line */
    char *types;         /* the experiments' names, separated by commas, or NULL */
    const char *name;    /* the program's argv[0], or NULL */
    bool spreads;        /* each host has a folder of its own */
    char *const *words;  /* the program and its arguments */
};

const struct options_command *request_command(void);

/* Call request_free() afterwards, whether or not parsing succeeded. */
bool request_parse(struct request *request, char *const *argv, struct error *error);
void request_free(struct request *request);

/* Returns the value that the command line gives a variable, or NULL. */
const char *request_value(const struct request *request, const char *variable);

#endif
