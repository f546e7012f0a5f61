/* Finds out how this process was started (by ssrun, fork, exec or system), and passes that on to
 * the programs that it starts. The information travels in _SPEEDSHOP_LINEAGE, which is rewritten in
 * place. So no way of starting a program needs a hook for it, and an environment that the program
 * empties stays empty. */
#ifndef LIBSSRT_BASE_ORIGIN_H
#define LIBSSRT_BASE_ORIGIN_H

#include "settings/settings.h"

enum origin { ORIGIN_MAIN, ORIGIN_FORK, ORIGIN_EXEC, ORIGIN_FORK_EXEC, ORIGIN_SYSTEM };

/* Whether the variable was inherited. If so, ssrun or a measured ancestor has already checked the
 * settings. */
bool origin_is_inherited(void);

/* Finds the origin. It also chooses a run id and makes the output directory absolute, and exports
 * both, unless an ancestor has done so. `command` holds the program's arguments, each ended by a
 * zero byte. */
void origin_start(struct settings *settings, const char *command);

/* The functions from here on are async-signal-safe. */
void origin_after_fork(void);
enum origin origin_kind(void);

/* Returns the origin as file names show it: "m", "f", "e", "fe" or "s". */
const char *origin_code(void);

/* Whether the _SPEEDSHOP_TRACE_ variables say that a process of this origin is measured. */
bool origin_is_followed(const struct settings *settings);

/* Call this with true before system(), and with false after it. */
void origin_in_system(bool inside);

/* Returns true the first time, unless an ancestor has already reported an error. Callers print
 * their error only then, so that one cause gives one message. */
bool origin_claim_first_error(void);

/* Copies `environment` to `copy`, and adds a request that the next program remove this process's
 * file, `name`. `copy` needs room for all the pointers. One of them then points to a static
 * buffer. */
void origin_pass_on_removal(char *const *environment, char **copy, const char *name);

#endif
