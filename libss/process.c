/* Hooks for the calls that fork, unload a library or end the process. fork and exit need none,
 * because libssrt registers handlers for them. */
#include "libss/next.h"
#include "libssrt/lifecycle/hooks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#if __GLIBC_PREREQ(2, 34)
HOOK pid_t _Fork(void) {
    pid_t child = NEXT(_Fork)();
    if (child == 0)
        ssrt_after_fork();
    return child;
}
#endif

HOOK int daemon(int keep_folder, int keep_descriptors) {
    return ssrt_daemon(NEXT(daemon), keep_folder, keep_descriptors);
}

static void leave_system(void *unused) {
    (void)unused;
    ssrt_in_system(false);
}

HOOK int system(const char *command) {
    int status;
    ssrt_in_system(true);
    pthread_cleanup_push(leave_system, NULL);
    status = NEXT(system)(command);
    pthread_cleanup_pop(true);
    return status;
}

HOOK int dlclose(void *handle) {
    return ssrt_dlclose(NEXT(dlclose), handle, __builtin_return_address(0));
}

HOOK void _exit(int status) {
    ssrt_exit(status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

HOOK void _Exit(int status) {
    ssrt_exit(status);
    NEXT(_Exit)(status);
    __builtin_unreachable();
}

HOOK void quick_exit(int status) {
    ssrt_quick_exit(status);
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}
