/* Records the I/O of C's stdio, whose calls of read and write stay inside glibc where no hook sees
 * them. */
#ifndef LIBSSRT_CAPTURE_IO_STREAMS_H
#define LIBSSRT_CAPTURE_IO_STREAMS_H

#include <stdbool.h>

/* Wraps the functions through which glibc's streams reach the kernel. Returns false if glibc's
 * tables do not have the expected layout. Call it once, and not in a signal handler. */
bool streams_start(void);

#endif
