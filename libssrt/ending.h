/* How the process ends: the last caliper point, and whether it leaves a file. Other threads record
 * on into the last interval until the kernel stops them. Async-signal-safe. */
#ifndef LIBSSRT_ENDING_H
#define LIBSSRT_ENDING_H

#include "format/layout.h"

#include <stdbool.h>

/* Notes what the process has inherited from earlier children. */
void ending_start(void);

/* The calling thread will never go back to what it was doing. */
void ending_final(enum format_ending ending, int detail);

/* The process is about to end, unless the call that ends it fails: then ending_take_back(). */
void ending_expected(enum format_ending ending, int detail);
void ending_take_back(void);

/* Ends collection and keeps the file. */
void ending_shutdown(void);

/* A forked child that has done too little for its file to be worth keeping past an exec. */
bool ending_is_brief_child(void);

#endif
