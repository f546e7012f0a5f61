/* Maps descriptors to files. It asks the kernel once for each descriptor, and again after the
 * descriptor may have changed. Everything here is async-signal-safe and preserves errno. */
#ifndef LIBSSRT_CAPTURE_IO_FILES_H
#define LIBSSRT_CAPTURE_IO_FILES_H

#include "libssrt/sdk/recorder.h"

/* The size of the cache. A higher descriptor is looked up at every call. */
enum { FILES_DESCRIPTORS = 1 << 20 };

extern uint32_t files_by_descriptor[FILES_DESCRIPTORS];

uint32_t files_look_up(const struct ssrt_recorder *recorder, int descriptor);

/* Returns the id of the io_file record for the descriptor's file. Returns 0 in a child of vfork,
 * which must record nothing. */
SSRT_INLINE uint32_t files_id(const struct ssrt_recorder *recorder, int descriptor) {
    uint32_t id = (unsigned)descriptor < FILES_DESCRIPTORS
                      ? __atomic_load_n(&files_by_descriptor[descriptor], __ATOMIC_RELAXED)
                      : 0;
    return SSRT_LIKELY(id) ? id : files_look_up(recorder, descriptor);
}

/* Drop the cached file of a descriptor, or of all from `first` to `last`, after a close or an open.
 * A negative descriptor is ignored. */
void files_forget(int descriptor);
void files_forget_range(unsigned first, unsigned last);

void files_after_fork(void);

#endif
