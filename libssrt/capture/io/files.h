/* Which file a descriptor stands for. The kernel is asked once, and again after the descriptor may
 * have changed. Async-signal-safe, and keeps errno. */
#ifndef LIBSSRT_CAPTURE_IO_FILES_H
#define LIBSSRT_CAPTURE_IO_FILES_H

#include "libssrt/sdk/recorder.h"

/* Higher descriptors are asked about at every call. */
enum { FILES_DESCRIPTORS = 1 << 20 };

extern uint32_t files_by_descriptor[FILES_DESCRIPTORS];

uint32_t files_look_up(const struct ssrt_recorder *recorder, int descriptor);

/* The id of an io_file record; 0 in a child of vfork, which must record nothing. */
SSRT_INLINE uint32_t files_id(const struct ssrt_recorder *recorder, int descriptor) {
    uint32_t id = (unsigned)descriptor < FILES_DESCRIPTORS
                      ? __atomic_load_n(&files_by_descriptor[descriptor], __ATOMIC_RELAXED)
                      : 0;
    return SSRT_LIKELY(id) ? id : files_look_up(recorder, descriptor);
}

/* A descriptor, or all from `first` to `last`, was closed or opened. A negative one is ignored. */
void files_forget(int descriptor);
void files_forget_range(unsigned first, unsigned last);

void files_after_fork(void);

#endif
