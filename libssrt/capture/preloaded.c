/* Implements sdk/preloaded.h. Each module that uses it compiles its own copy. */
#include "libssrt/sdk/preloaded.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

bool preloaded_has_started;

static bool holds(const struct dl_phdr_info *object, uintptr_t address) {
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++)
        if (at->p_type == PT_LOAD && address - object->dlpi_addr - at->p_vaddr < at->p_memsz)
            return true;
    return false;
}

static int holds_both(struct dl_phdr_info *object, size_t size, void *pair) {
    (void)size;
    const uintptr_t *addresses = pair;
    return holds(object, addresses[0]) && holds(object, addresses[1]);
}

/* dladdr would be slower, because it reads every symbol of the object. */
bool preloaded_same_object(uintptr_t one, uintptr_t other) {
    return dl_iterate_phdr(holds_both, (uintptr_t[]){one, other});
}

bool preloaded_is_libc(uintptr_t address) {
    return preloaded_same_object(address, (uintptr_t)gnu_get_libc_version());
}

__attribute__((constructor)) static void start_runtime(void) {
    ssrt_thread_in_runtime++;
    ssrt_start();
    ssrt_thread_in_runtime--;
    __atomic_store_n(&preloaded_has_started, true, __ATOMIC_RELEASE);
}

/* A call from libc or the loader does not start the runtime. They may hold a lock that starting
 * needs, or be in the middle of changing their state. */
bool preloaded_start_runtime(uintptr_t caller) {
    int error = errno;
    if (environ && !preloaded_is_libc(caller) && !preloaded_same_object(caller, getauxval(AT_BASE)))
        start_runtime();
    errno = error;
    return __atomic_load_n(&preloaded_has_started, __ATOMIC_ACQUIRE);
}
