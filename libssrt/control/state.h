/* The experiment's state in this process: deferred, recording, suspended or over. */
#ifndef LIBSSRT_CONTROL_STATE_H
#define LIBSSRT_CONTROL_STATE_H

#include <stdbool.h>

enum state { STATE_OVER, STATE_DEFERRED, STATE_SUSPENDED, STATE_RECORDING };

/* The state. */
enum state state_current(void);

/* The state, whatever the process. */
enum state state_last_set(void);

/* Sets it. */
void state_set(enum state new_state);

/* Over is also the state before the start, and of a process that is not measured. */
bool state_is_over(void);
bool state_is_deferred(void);
bool state_is_recording(void);

/* An MPI-only experiment in a process that has not started MPI, and may be just a launcher. */
bool state_awaits_mpi(void);

/* A file is put off until there is something to keep, in processes that often have nothing. */
void state_need_file(void);

/* Makes every recorder look again at the interval, the clears and the load map. */
void state_new_epoch(void);

#endif
