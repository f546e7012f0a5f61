/* Hooks for the calls that read, write, seek or sync a descriptor. C++ streams and Fortran I/O use
 * these calls too. */
#include "libssrt/capture/io/call.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(read) X(pread) X(pread64) X(readv) X(preadv) X(preadv64) X(preadv2) X(preadv64v2) X(recv)    \
    X(recvfrom) X(recvmsg) X(__read_chk) X(__pread_chk) X(__pread64_chk) X(__recv_chk)             \
    X(__recvfrom_chk) X(write) X(pwrite) X(pwrite64) X(writev) X(pwritev) X(pwritev64) X(pwritev2) \
    X(pwritev64v2) X(send) X(sendto) X(sendmsg) X(lseek) X(lseek64) X(fsync) X(fdatasync)          \
    X(syncfs) X(sync_file_range) X(recvmmsg) X(sendmmsg) X(sendfile) X(sendfile64)                 \
    X(copy_file_range) X(splice)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

/* Defines a hook whose descriptor parameter is named `fd`. `outcome` is the value to pass to
 * call_end(), and may use the call's `result`. */
#define IO_HOOK_WITH(kind, outcome, type, name, parameters, ...)                                   \
    HOOK type name parameters {                                                                    \
        __auto_type real = NEXT(name);                                                             \
        struct call call = call_begin(PRELOADED_CALLER);                                           \
        type result = real(__VA_ARGS__);                                                           \
        call_end(&call, FORMAT_IO_##kind, fd, outcome);                                            \
        return result;                                                                             \
    }
#define IO_HOOK(kind, ...) IO_HOOK_WITH(kind, result, __VA_ARGS__)

#define COPY_HOOK(name, parameters, ...)                                                           \
    HOOK ssize_t name parameters {                                                                 \
        __auto_type real = NEXT(name);                                                             \
        struct call call = call_begin(PRELOADED_CALLER);                                           \
        ssize_t result = real(__VA_ARGS__);                                                        \
        call_end_copy(&call, from, to, result);                                                    \
        return result;                                                                             \
    }

static int64_t bytes_of(const struct mmsghdr *messages, int count) {
    int64_t bytes = count < 0 ? count : 0;
    for (int i = 0; i < count; i++)
        bytes += messages[i].msg_len;
    return bytes;
}

// clang-format off
#define BUFFER void *data, size_t size
#define VECTOR const struct iovec *parts, int count
#define PEER __SOCKADDR_ARG peer, socklen_t *length

IO_HOOK(READ, ssize_t, read, (int fd, BUFFER), fd, data, size)
IO_HOOK(READ, ssize_t, pread, (int fd, BUFFER, off_t at), fd, data, size, at)
IO_HOOK(READ, ssize_t, pread64, (int fd, BUFFER, off64_t at), fd, data, size, at)
IO_HOOK(READ, ssize_t, readv, (int fd, VECTOR), fd, parts, count)
IO_HOOK(READ, ssize_t, preadv, (int fd, VECTOR, off_t at), fd, parts, count, at)
IO_HOOK(READ, ssize_t, preadv64, (int fd, VECTOR, off64_t at), fd, parts, count, at)
IO_HOOK(READ, ssize_t, preadv2, (int fd, VECTOR, off_t at, int flags), fd, parts, count, at, flags)
IO_HOOK(READ, ssize_t, preadv64v2, (int fd, VECTOR, off64_t at, int flags),
        fd, parts, count, at, flags)
IO_HOOK(READ, ssize_t, recv, (int fd, BUFFER, int flags), fd, data, size, flags)
IO_HOOK(READ, ssize_t, recvfrom, (int fd, BUFFER, int flags, PEER),
        fd, data, size, flags, peer, length)
IO_HOOK(READ, ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), fd, message, flags)
IO_HOOK_WITH(READ, bytes_of(messages, result), int, recvmmsg,
             (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *limit),
             fd, messages, count, flags, limit)

/* Programs built with _FORTIFY_SOURCE call these instead. */
IO_HOOK(READ, ssize_t, __read_chk, (int fd, BUFFER, size_t room), fd, data, size, room)
IO_HOOK(READ, ssize_t, __pread_chk, (int fd, BUFFER, off_t at, size_t room),
        fd, data, size, at, room)
IO_HOOK(READ, ssize_t, __pread64_chk, (int fd, BUFFER, off64_t at, size_t room),
        fd, data, size, at, room)
IO_HOOK(READ, ssize_t, __recv_chk, (int fd, BUFFER, size_t room, int flags),
        fd, data, size, room, flags)
IO_HOOK(READ, ssize_t, __recvfrom_chk, (int fd, BUFFER, size_t room, int flags, PEER),
        fd, data, size, room, flags, peer, length)

IO_HOOK(WRITE, ssize_t, write, (int fd, const BUFFER), fd, data, size)
IO_HOOK(WRITE, ssize_t, pwrite, (int fd, const BUFFER, off_t at), fd, data, size, at)
IO_HOOK(WRITE, ssize_t, pwrite64, (int fd, const BUFFER, off64_t at), fd, data, size, at)
IO_HOOK(WRITE, ssize_t, writev, (int fd, VECTOR), fd, parts, count)
IO_HOOK(WRITE, ssize_t, pwritev, (int fd, VECTOR, off_t at), fd, parts, count, at)
IO_HOOK(WRITE, ssize_t, pwritev64, (int fd, VECTOR, off64_t at), fd, parts, count, at)
IO_HOOK(WRITE, ssize_t, pwritev2, (int fd, VECTOR, off_t at, int flags),
        fd, parts, count, at, flags)
IO_HOOK(WRITE, ssize_t, pwritev64v2, (int fd, VECTOR, off64_t at, int flags),
        fd, parts, count, at, flags)
IO_HOOK(WRITE, ssize_t, send, (int fd, const BUFFER, int flags), fd, data, size, flags)
IO_HOOK(WRITE, ssize_t, sendto,
        (int fd, const BUFFER, int flags, __CONST_SOCKADDR_ARG peer, socklen_t length),
        fd, data, size, flags, peer, length)
IO_HOOK(WRITE, ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags),
        fd, message, flags)
IO_HOOK_WITH(WRITE, bytes_of(messages, result), int, sendmmsg,
             (int fd, struct mmsghdr *messages, unsigned count, int flags),
             fd, messages, count, flags)

COPY_HOOK(sendfile, (int to, int from, off_t *at, size_t size), to, from, at, size)
COPY_HOOK(sendfile64, (int to, int from, off64_t *at, size_t size), to, from, at, size)
COPY_HOOK(copy_file_range,
          (int from, off64_t *from_at, int to, off64_t *to_at, size_t size, unsigned flags),
          from, from_at, to, to_at, size, flags)
COPY_HOOK(splice, (int from, off64_t *from_at, int to, off64_t *to_at, size_t size, unsigned flags),
          from, from_at, to, to_at, size, flags)

IO_HOOK(SEEK, off_t, lseek, (int fd, off_t to, int whence), fd, to, whence)
IO_HOOK(SEEK, off64_t, lseek64, (int fd, off64_t to, int whence), fd, to, whence)

IO_HOOK(SYNC, int, fsync, (int fd), fd)
IO_HOOK(SYNC, int, fdatasync, (int fd), fd)
IO_HOOK(SYNC, int, syncfs, (int fd), fd)
IO_HOOK(SYNC, int, sync_file_range, (int fd, off64_t at, off64_t size, unsigned flags),
        fd, at, size, flags)
// clang-format on
