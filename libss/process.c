/* Hooks for the calls that fork, spawn, unload a library or end the process. fork and exit need
 * none, because libssrt registers handlers for them. */
#include "libss/next.h"
#include "libssrt/lifecycle/hooks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t fork_bare(pid_t (*real)(void)) {
    pid_t child = real();
    if (child == 0)
        ssrt_after_fork();
    return child;
}
HOOK_SINCE(34, _Fork, return fork_bare(real);)

HOOK int daemon(int keep_folder, int keep_descriptors) {
    return ssrt_daemon(NEXT(daemon), keep_folder, keep_descriptors);
}

struct system_call {
    const char *command;
    uint64_t begun;
};

static void leave_system(void *data) {
    const struct system_call *call = data;
    ssrt_system_end(call->command, call->begun);
}

HOOK int system(const char *command) {
    int status;
    struct system_call call = {command, ssrt_system_begin()};
    pthread_cleanup_push(leave_system, &call);
    status = NEXT(system)(command);
    pthread_cleanup_pop(true);
    return status;
}

#define SPAWN(name, searches)                                                                      \
    HOOK int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,       \
                  const posix_spawnattr_t *attributes, char *const arguments[],                    \
                  char *const environment[]) {                                                     \
        ssrt_before_program(                                                                       \
            &(struct ssrt_program){path, arguments, environment, searches, false});                \
        int error = NEXT(name)(child, path, actions, attributes, arguments, environment);          \
        ssrt_after_program();                                                                      \
        return error;                                                                              \
    }
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

/* Exact counts take a call that libss makes for the program's, and one of libssrt for its own. */
static int close_library(void *handle) {
    return NEXT(dlclose)(handle);
}

HOOK int dlclose(void *handle) {
    return ssrt_dlclose(close_library, handle, __builtin_return_address(0));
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
