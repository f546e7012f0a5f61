/* Remembers the programs that this process starts and that will not be measured, so that the report
 * can name them. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_ESCAPES_H
#define LIBSSRT_CONTROL_ESCAPES_H

#include "format/records.h"

/* Call this once the process is known to be measured. */
void escapes_start(void);

/* Whether the programs that this process starts are meant to be measured. */
bool escapes_are_watched(void);

/* Whether LD_PRELOAD names the runtime in that environment. */
bool escapes_preload_runtime(char *const *environment);

/* Notes a program. `replaces` says that the caller is about to exec it. A child of fork or vfork
 * may call this too. */
void escapes_add(enum format_escape_cause cause, const char *program, bool replaces);

/* Notes a command that system() has run. `cpu_us_before` is escapes_children_cpu_us() at its
 * start. */
void escapes_add_system(const char *command, uint64_t cpu_us_before);
uint64_t escapes_children_cpu_us(void);

/* Records what was noted, when the process ends. Returns whether there was anything. */
bool escapes_record(void);

#endif
