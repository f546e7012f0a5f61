#include "libss/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <stdbool.h>
#include <stddef.h>

static void *functions[NEXT_COUNT];
static bool found;

#define NEXT_NAME(name) #name,

__attribute__((constructor)) static void find_all(void) {
    static const char *const names[] = {NEXT_FUNCTIONS(NEXT_NAME)};
    if (__atomic_load_n(&found, __ATOMIC_ACQUIRE))
        return;
    int error = errno;
    for (int i = 0; i < NEXT_COUNT; i++) {
        functions[i] = dlsym(RTLD_NEXT, names[i]);
        /* When only a library of the program links -lss, libc comes before us. */
        void *libc = functions[i] ? NULL : dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
        if (libc)
            functions[i] = dlsym(libc, names[i]);
    }
#if !__GLIBC_PREREQ(2, 36)
    /* dlsym gave the oldest version, which runs thread_local destructors. */
    void *newer = dlvsym(RTLD_NEXT, "quick_exit", "GLIBC_2.24");
    if (newer)
        functions[NEXT_quick_exit] = newer;
#endif
    dlerror();
    errno = error;
    __atomic_store_n(&found, true, __ATOMIC_RELEASE);
}

void *next_function(enum next_index index) {
    find_all();
    return functions[index];
}
