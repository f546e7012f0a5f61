/* How this process came to be, and what it passes on to the programs that it starts. That goes
 * through one environment variable, rewritten in place, so no way of starting a program needs a
 * hook, and an environment that the program empties stays empty. */
#ifndef LIBSSRT_BASE_ORIGIN_H
#define LIBSSRT_BASE_ORIGIN_H

#include "settings/settings.h"

enum origin { ORIGIN_MAIN, ORIGIN_FORK, ORIGIN_EXEC, ORIGIN_FORK_EXEC, ORIGIN_SYSTEM };

/* Whether ssrun or a measured ancestor has already checked the variables. */
bool origin_is_inherited(void);

/* Finds the origin, completes the run id and the output directory, and exports them if no ancestor
 * has. `command` is the arguments, each ended by a zero byte. */
void origin_start(struct settings *settings, const char *command);

/* The rest is async-signal-safe. */
void origin_after_fork(void);
enum origin origin_kind(void);

/* As in file names. */
const char *origin_code(void);

/* Whether the _SPEEDSHOP_TRACE_ variables give this process a file. */
bool origin_is_followed(const struct settings *settings);

/* Brackets system(). */
void origin_in_system(bool inside);

/* True once, and never below a process that has complained: one cause gets one message. */
bool origin_claim_first_error(void);

/* Copies an environment, into room for all its pointers, such that the program that gets it removes
 * this process's file, `name`. The copy points into a static buffer. */
void origin_pass_on_removal(char *const *environment, char **copy, const char *name);

#endif
