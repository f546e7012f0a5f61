/* Hooks for the exec family. glibc's variants call execve internally, where no hook sees it, so
 * each variant needs its own hook. */
#include "libss/next.h"
#include "libssrt/lifecycle/hooks.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

struct call {
    const char *path;
    char *const *arguments;
    int descriptor, flags;
};

static int by_path(void *data, char *const *environment) {
    const struct call *call = data;
    return NEXT(execve)(call->path, call->arguments, environment);
}

static int by_search(void *data, char *const *environment) {
    const struct call *call = data;
    return NEXT(execvpe)(call->path, call->arguments, environment);
}

static int by_descriptor(void *data, char *const *environment) {
    const struct call *call = data;
    return NEXT(fexecve)(call->descriptor, call->arguments, environment);
}

static int replace(int (*exec)(void *, char *const *), struct call *call,
                   char *const *environment) {
    bool has_path = exec == by_path || exec == by_search || call->descriptor == AT_FDCWD;
    ssrt_before_program(&(struct ssrt_program){has_path ? call->path : NULL, call->arguments,
                                               environment, exec == by_search, true});
    int result = ssrt_exec(exec, call, environment);
    ssrt_after_program();
    return result;
}

HOOK int execve(const char *path, char *const arguments[], char *const environment[]) {
    return replace(by_path, &(struct call){.path = path, .arguments = arguments}, environment);
}

HOOK int execv(const char *path, char *const arguments[]) {
    return replace(by_path, &(struct call){.path = path, .arguments = arguments}, environ);
}

HOOK int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    return replace(by_search, &(struct call){.path = name, .arguments = arguments}, environment);
}

HOOK int execvp(const char *name, char *const arguments[]) {
    return replace(by_search, &(struct call){.path = name, .arguments = arguments}, environ);
}

HOOK int fexecve(int descriptor, char *const arguments[], char *const environment[]) {
    return replace(by_descriptor, &(struct call){.descriptor = descriptor, .arguments = arguments},
                   environment);
}

static int by_folder(void *data, char *const *environment) {
    const struct call *call = data;
    int (*real)(int, const char *, char *const *, char *const *, int) =
        next_function(NEXT_execveat);
    return real(call->descriptor, call->path, call->arguments, environment, call->flags);
}

HOOK_SINCE(34, execveat, struct call call = {(char *)b, (char **)c, (int)a, (int)e};
           return replace(by_folder, &call, (char **)d);)

static int exec_list(int (*exec)(void *, char *const *), const char *path, const char *first,
                     va_list list, bool has_environment) {
    size_t count = 1;
    va_list counting;
    va_copy(counting, list);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(list, char *);
    return replace(exec, &(struct call){.path = path, .arguments = arguments},
                   has_environment ? va_arg(list, char *const *) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                                                     \
    HOOK int name(const char *path, const char *first, ...) {                                      \
        va_list list;                                                                              \
        va_start(list, first);                                                                     \
        int result = exec_list(exec, path, first, list, has_environment);                          \
        va_end(list);                                                                              \
        return result;                                                                             \
    }
EXEC_LIST(execl, by_path, false)
EXEC_LIST(execle, by_path, true)
EXEC_LIST(execlp, by_search, false)
