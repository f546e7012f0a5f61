/* ssrun's command line: what the user asked for, checked but not yet acted on. */
#ifndef SSRUN_REQUEST_H
#define SSRUN_REQUEST_H

#include "common/array.h"
#include "common/options.h"

struct request_setting {
    const char *variable; /* without the prefix */
    const char *value;
};

enum request_action { REQUEST_RUN, REQUEST_LIST, REQUEST_HELP, REQUEST_VERSION };

/* Owns `settings` and `types`; all other text is argv's. */
struct request {
    enum request_action action;
    ARRAY(struct request_setting) settings;
    char *types;        /* with commas between them, or NULL */
    const char *name;   /* the program's argv[0], or NULL */
    char *const *words; /* the program and its arguments */
};

const struct options_command *request_command(void);

/* Release the request whether or not this succeeds. */
bool request_parse(struct request *request, char *const *argv, struct error *error);
void request_free(struct request *request);

/* The value that the command line gives a variable, or NULL. */
const char *request_value(const struct request *request, const char *variable);

#endif
