/* Declares what the wrappers of MPI's start and end share with the rest of the part. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_WRAPPERS_LIFECYCLE_H
#define LIBSSRT_CAPTURE_MPI_PART_WRAPPERS_LIFECYCLE_H

/* Records the library's name and version in the file, if MPI has started. Async-signal-safe. */
void lifecycle_record_library(void);

#endif
