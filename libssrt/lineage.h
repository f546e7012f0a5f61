/* How this process came to be, and what it passes on to the programs that it starts. That goes
 * through one environment variable, rewritten in place, so no way of starting a program needs a
 * hook, and an environment that the program empties stays empty. */
#ifndef LIBSSRT_LINEAGE_H
#define LIBSSRT_LINEAGE_H

#include "settings/settings.h"

enum origin { ORIGIN_MAIN, ORIGIN_FORK, ORIGIN_EXEC, ORIGIN_FORK_EXEC, ORIGIN_SYSTEM };

/* Whether ssrun or a measured ancestor has already checked the variables. */
bool lineage_is_inherited(void);

/* Finds the origin, completes the run id and the output directory, and exports them if no ancestor
 * has. `command` is the arguments, each ended by a zero byte. */
void lineage_start(struct settings *settings, const char *command);

/* The rest is async-signal-safe. */
void lineage_after_fork(void);
enum origin lineage_origin(void);

/* As in file names. */
const char *lineage_code(void);

/* Whether the _SPEEDSHOP_TRACE_ variables give this process a file. */
bool lineage_is_followed(const struct settings *settings);

/* Brackets system(). */
void lineage_in_system(bool inside);

/* True once, and never below a process that has complained: one cause gets one message. */
bool lineage_first_complaint(void);

/* Copies an environment, into room for all its pointers, such that the program that gets it removes
 * this process's file, `name`. The copy points into a static buffer. */
void lineage_pass_on_removal(char *const *environment, char **copy, const char *name);

#endif
