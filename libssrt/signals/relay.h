/* Signal dispositions. The kernel holds the program's own wherever it can. Where the runtime must
 * hear of a signal first, a handler of ours stands in, and the program is shown what it asked for.
 * All but relay_start() is async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_RELAY_H
#define LIBSSRT_SIGNALS_RELAY_H

#include "libssrt/sdk/signals.h"

/* Takes the signals that the settings name, and with `measured`, watches for fatal ones. */
void relay_start(bool measured);

void relay_after_fork(void);

/* An ignored signal stays ignored across exec, but one that we catch would not. */
void relay_before_exec(void);
void relay_after_failed_exec(void);

bool relay_watches(int signal);
bool relay_is_handler(signal_handler *handler);

/* What the program asked for, where the kernel has a handler of ours. */
struct arch_action relay_program_action(int signal);

/* Brings the kernel's action in line after the program's call has set it. */
void relay_update(int signal);

/* Whether the kernel must not hold that handler even for a moment. Then the program's call is not
 * made, and relay_set_program_action() notes its wish. */
bool relay_must_stay(int signal, sighandler_t handler);
void relay_set_program_action(int signal, struct arch_action action);

#endif
