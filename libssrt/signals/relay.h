/* Catches the signals that the runtime must see before the program does. For most signals the
 * kernel has the program's own action. For the others it has the relay, a handler that does the
 * runtime's work and then carries out the program's action. Everything but relay_start() is
 * async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_RELAY_H
#define LIBSSRT_SIGNALS_RELAY_H

#include "libssrt/sdk/signals.h"

/* Catches the control signals that the settings name. If the process is `measured`, it also catches
 * the signals that would kill it. */
void relay_start(bool measured);

void relay_after_fork(void);

/* An ignored signal stays ignored across an exec, but a caught one does not. So these remove the
 * relay from the signals that the program ignores, and put it back if the exec fails. */
void relay_before_exec(void);
void relay_after_failed_exec(void);

bool relay_watches(int signal);
bool relay_is_handler(signal_handler *handler);

/* Returns the action that the program set, for a signal whose kernel action is the relay. */
struct arch_action relay_program_action(int signal);

/* Call this after the program has set a signal's action. It saves that action, and installs the
 * relay if the signal needs it. */
void relay_update(int signal);

/* Whether the relay must stay installed without any gap when the program sets `handler`. If so, the
 * caller skips the real call, and saves the action with relay_set_program_action() instead. */
bool relay_must_stay(int signal, sighandler_t handler);
void relay_set_program_action(int signal, struct arch_action action);

#endif
