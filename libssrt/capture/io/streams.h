/* C's stdio, whose calls of read and write stay inside glibc where no hook sees them. */
#ifndef LIBSSRT_CAPTURE_IO_STREAMS_H
#define LIBSSRT_CAPTURE_IO_STREAMS_H

#include <stdbool.h>

/* Puts ours in the place of the functions by which glibc's streams reach the kernel. Once, and not
 * in a signal handler. False if they are not where they should be. */
bool streams_start(void);

#endif
