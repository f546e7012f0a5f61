/* Tells a module that replaces libc's functions whether to record a call. Its hooks may run before
 * any constructor, and also for the runtime's own calls. Such a module compiles capture/preloaded.c
 * in. */
#ifndef LIBSSRT_SDK_PRELOADED_H
#define LIBSSRT_SDK_PRELOADED_H

#include "libssrt/sdk/interpose.h"
#include "libssrt/sdk/module.h"

#define PRELOADED_CALLER ((uintptr_t)__builtin_return_address(0))

extern bool preloaded_has_started;
bool preloaded_start_runtime(uintptr_t caller);

/* Whether the call is the program's own and the runtime has started. The constructors of the
 * program's libraries run before the runtime's, so the first call from one of them starts the
 * runtime here. */
SSRT_INLINE bool preloaded_may_record(uintptr_t caller) {
    return !ssrt_thread_in_runtime &&
           (SSRT_LIKELY(__atomic_load_n(&preloaded_has_started, __ATOMIC_ACQUIRE)) ||
            preloaded_start_runtime(caller));
}

/* Tell whether two addresses lie in the same loaded object, and whether one lies in libc. Both take
 * the loader's lock. */
bool preloaded_same_object(uintptr_t one, uintptr_t other);
bool preloaded_is_libc(uintptr_t address);

#endif
