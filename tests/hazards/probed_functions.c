// flags: -ldl
// Probes for the functions that only newer C libraries have, by name and by weak references. It
// must find exactly those that the library has.
#include "tests/hazards/hazard.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#define FUNCTIONS(X)                                                                               \
    X(_Fork) X(execveat) X(close_range) X(closefrom) X(sem_clockwait) X(epoll_pwait2)

#define DECLARE(name) __attribute__((weak)) void weak_##name(void) __asm__(#name);
FUNCTIONS(DECLARE)

static void probe(const char *name, void (*reference)(void)) {
    int exists = dlsym(dlopen(LIBPTHREAD_SO, RTLD_LAZY), name) != NULL;
    require((dlsym(RTLD_DEFAULT, name) != NULL) == exists && (reference != NULL) == exists, name);
}

int main(void) {
#define PROBE(name) probe(#name, weak_##name);
    FUNCTIONS(PROBE)
    pass();
    return 0;
}
