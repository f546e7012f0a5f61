/* Hooks for the calls that open and close descriptors. Calls that open no file, such as pipe, are
 * not recorded. They still clear the cached file of each new descriptor, whose number may have been
 * closed earlier without any hook seeing it. */
#include "libssrt/capture/io/call.h"
#include "libssrt/capture/io/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(open) X(open64) X(openat) X(openat64) X(__open_2) X(__open64_2) X(__openat_2)                \
    X(__openat64_2) X(creat) X(creat64) X(mkstemp) X(mkstemp64) X(mkostemp) X(mkostemp64) X(dup)   \
    X(dup2) X(dup3) X(socket) X(accept) X(accept4) X(eventfd) X(memfd_create) X(pipe) X(pipe2)     \
    X(socketpair) X(close) X(closedir) X(close_range) X(closefrom)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

#define OPEN_HOOK(name, parameters, ...)                                                           \
    HOOK int name parameters {                                                                     \
        __auto_type real = NEXT(name);                                                             \
        struct call call = call_begin(PRELOADED_CALLER);                                           \
        int descriptor = real(__VA_ARGS__);                                                        \
        call_end(&call, FORMAT_IO_OPEN, descriptor, descriptor);                                   \
        return descriptor;                                                                         \
    }

/* In a hook for a variant of open, this is the mode argument, which is passed only with certain
 * flags. */
#define MODE                                                                                       \
    ({                                                                                             \
        va_list rest_;                                                                             \
        va_start(rest_, flags);                                                                    \
        mode_t mode_ =                                                                             \
            flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest_, mode_t) : 0;       \
        va_end(rest_);                                                                             \
        mode_;                                                                                     \
    })

/* `forget` is a statement that runs if the call succeeds. */
#define CHANGE_HOOK(forget, name, parameters, ...)                                                 \
    HOOK int name parameters {                                                                     \
        int result = NEXT(name)(__VA_ARGS__);                                                      \
        if (result >= 0)                                                                           \
            forget;                                                                                \
        return result;                                                                             \
    }
#define MAKE_HOOK(...) CHANGE_HOOK(files_forget(result), __VA_ARGS__)
#define PAIR_HOOK(...) CHANGE_HOOK((files_forget(ends[0]), files_forget(ends[1])), __VA_ARGS__)

// clang-format off
OPEN_HOOK(open, (const char *path, int flags, ...), path, flags, MODE)
OPEN_HOOK(open64, (const char *path, int flags, ...), path, flags, MODE)
OPEN_HOOK(openat, (int folder, const char *path, int flags, ...), folder, path, flags, MODE)
OPEN_HOOK(openat64, (int folder, const char *path, int flags, ...), folder, path, flags, MODE)
OPEN_HOOK(__open_2, (const char *path, int flags), path, flags)
OPEN_HOOK(__open64_2, (const char *path, int flags), path, flags)
OPEN_HOOK(__openat_2, (int folder, const char *path, int flags), folder, path, flags)
OPEN_HOOK(__openat64_2, (int folder, const char *path, int flags), folder, path, flags)
OPEN_HOOK(creat, (const char *path, mode_t mode), path, mode)
OPEN_HOOK(creat64, (const char *path, mode_t mode), path, mode)
OPEN_HOOK(mkstemp, (char *pattern), pattern)
OPEN_HOOK(mkstemp64, (char *pattern), pattern)
OPEN_HOOK(mkostemp, (char *pattern, int flags), pattern, flags)
OPEN_HOOK(mkostemp64, (char *pattern, int flags), pattern, flags)

MAKE_HOOK(dup, (int old), old)
MAKE_HOOK(dup2, (int old, int copy), old, copy)
MAKE_HOOK(dup3, (int old, int copy, int flags), old, copy, flags)
MAKE_HOOK(socket, (int domain, int type, int protocol), domain, type, protocol)
MAKE_HOOK(accept, (int fd, __SOCKADDR_ARG peer, socklen_t *length), fd, peer, length)
MAKE_HOOK(accept4, (int fd, __SOCKADDR_ARG peer, socklen_t *length, int flags),
          fd, peer, length, flags)
MAKE_HOOK(eventfd, (unsigned count, int flags), count, flags)
MAKE_HOOK(memfd_create, (const char *label, unsigned flags), label, flags)
PAIR_HOOK(pipe, (int ends[2]), ends)
PAIR_HOOK(pipe2, (int ends[2], int flags), ends, flags)
PAIR_HOOK(socketpair, (int domain, int type, int protocol, int ends[2]),
          domain, type, protocol, ends)
// clang-format on

HOOK int close(int descriptor) {
    __auto_type real = NEXT(close);
    struct call call = call_begin_close(PRELOADED_CALLER, descriptor);
    int result = real(descriptor);
    call_end(&call, FORMAT_IO_CLOSE, descriptor, result);
    return result;
}

/* glibc's closedir fails with EINVAL for a null pointer, although it is declared nonnull. The
 * volatile keeps the compiler from removing the check. */
HOOK int closedir(DIR *folder) {
    DIR *volatile checked = folder;
    if (checked)
        files_forget(dirfd(checked));
    return NEXT(closedir)(folder);
}

static int close_between(int (*real)(unsigned, unsigned, int), unsigned first, unsigned last,
                         int flags) {
    int result = real(first, last, flags);
    if (result >= 0)
        files_forget_range(first, last);
    return result;
}
HOOK_SINCE(34, close_range, return close_between(real, (unsigned)a, (unsigned)b, (int)c);)

static int close_from(void (*real)(int), int first) {
    real(first);
    files_forget_range(first < 0 ? 0 : (unsigned)first, UINT_MAX);
    return 0;
}
HOOK_SINCE(34, closefrom, return close_from(real, (int)a);)
