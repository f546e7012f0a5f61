/* Keeps the experiment's state in this process, and creates the file when it is first needed.
 * Async-signal-safe. Each function takes the lock if it needs it. */
#ifndef LIBSSRT_CONTROL_STATE_H
#define LIBSSRT_CONTROL_STATE_H

#include <stdbool.h>

enum state { STATE_OVER, STATE_DEFERRED, STATE_SUSPENDED, STATE_RECORDING };

/* Returns the state. In a child process in which the runtime was not set up, that is STATE_OVER. */
enum state state_current(void);

/* Returns the last state that was set, even if a parent process set it. The caller holds the
 * lock. */
enum state state_last_set(void);

/* Sets the state, and makes every recorder notice. The caller holds the lock. */
void state_set(enum state new_state);

/* The experiment also counts as over before its start, and in a process that is not measured. */
bool state_is_over(void);
bool state_is_deferred(void);
bool state_is_recording(void);

/* Whether the experiment measures only MPI and this process has not started MPI. Such a process may
 * be just a launcher. */
bool state_awaits_mpi(void);

/* Creates the file if that was postponed. A process that often records nothing, such as a forked
 * child, postpones its file until it has something to keep. */
void state_need_file(void);

/* Changes the epoch. Each recorder then checks the interval, the clears and the load map again at
 * its next event. */
void state_new_epoch(void);

#endif
