/* Times the wait for a lock, and finds out which site held it. `lock` is any number that tells the
 * lock from others of its kind. */
#ifndef LIBSSRT_CAPTURE_OMP_LOCKS_H
#define LIBSSRT_CAPTURE_OMP_LOCKS_H

#include "libssrt/capture/omp/thread.h"

void omp_lock_wanted(struct omp_thread *own, enum format_omp_kind kind, uintptr_t lock,
                     uintptr_t address);

/* Also for a lock that was taken without waiting, as by omp_test_lock(). */
void omp_lock_taken(struct omp_thread *own, enum format_omp_kind kind, uintptr_t lock,
                    uintptr_t address);

#endif
