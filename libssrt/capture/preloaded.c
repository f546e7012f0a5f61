#include "libssrt/capture/preloaded.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unistd.h>

bool preloaded_awake;

bool preloaded_same_object(uintptr_t one, uintptr_t other) {
    Dl_info a, b;
    return dladdr((const void *)one, &a) && dladdr((const void *)other, &b) &&
           a.dli_fbase == b.dli_fbase;
}

bool preloaded_is_libc(uintptr_t address) {
    return preloaded_same_object(address, (uintptr_t)gnu_get_libc_version());
}

__attribute__((constructor)) static void wake(void) {
    ssrt_thread_in_runtime++;
    ssrt_start();
    ssrt_thread_in_runtime--;
    __atomic_store_n(&preloaded_awake, true, __ATOMIC_RELAXED);
}

/* libc and the loader may hold a lock that starting needs, or be halfway through a change. */
bool preloaded_wake(uintptr_t caller) {
    int error = errno;
    if (environ && !preloaded_is_libc(caller) && !preloaded_same_object(caller, getauxval(AT_BASE)))
        wake();
    errno = error;
    return __atomic_load_n(&preloaded_awake, __ATOMIC_RELAXED);
}
