/* Follows the requests of POSIX asynchronous I/O. */
#ifndef LIBSSRT_CAPTURE_IO_REQUESTS_H
#define LIBSSRT_CAPTURE_IO_REQUESTS_H

/* Forgets the parent's requests, which a child does not inherit. */
void requests_after_fork(void);

#endif
