/* Keeps Valgrind's remarks out of the program's stderr, but not its last words. Valgrind has one
 * log for both, so a small process reads that log for as long as the program and its children run.
 */
#ifndef SSRUN_VALGRIND_LOG_H
#define SSRUN_VALGRIND_LOG_H

#include <stdbool.h>

#define VALGRIND_DWARF_CURE "build that with -gdwarf-4, or use Valgrind 3.20 or later"

/* Starts the process, and opens `descriptor` as the log. The process is no child of the caller. */
bool valgrind_log_open(int descriptor);

#endif
