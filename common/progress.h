/* One line on stderr that says how far a long step is, if stderr is a terminal. For one thread. */
#ifndef COMMON_PROGRESS_H
#define COMMON_PROGRESS_H

#include <stdint.h>

/* Shows nothing in a step's first half second. `what` must live until the next progress_step(). */
void progress_step(const char *what, uint64_t total);
void progress_at(uint64_t done);

/* Erases the line. */
void progress_end(void);

#endif
