/* Shows how far a long step has come, as one line on stderr if that is a terminal. Only one thread
 * may call these functions. */
#ifndef COMMON_PROGRESS_H
#define COMMON_PROGRESS_H

#include <stdint.h>

/* Begins a step. Nothing is shown in its first half second. `what` must stay valid until the next
 * progress_step(). */
void progress_step(const char *what, uint64_t total);
void progress_at(uint64_t done);

/* Erases the line. */
void progress_end(void);

#endif
