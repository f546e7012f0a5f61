/* The totaltime experiment's hooks. They cover the calls that a signal would end early despite
 * SA_RESTART, with EINTR or a short count. Other waiting calls restart, so they are simply
 * sampled. */
#include "libssrt/capture/wall/wall.h"
#include "libssrt/sdk/interpose.h"
#include "libssrt/sdk/stdio_slots.h"

#include <sys/syscall.h>

// clang-format off
#define SLEEPS(X)                                                                                  \
    X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep) X(pause) X(sigsuspend)        \
    X(sigpause) X(__xpg_sigpause) X(sigtimedwait) X(sigwaitinfo) X(sem_timedwait) X(semop)         \
    X(semtimedop) X(msgrcv) X(msgsnd)
#define POLLS(X)                                                                                   \
    X(poll) X(__poll_chk) X(ppoll) X(__ppoll_chk) X(select) X(pselect) X(epoll_wait) X(epoll_pwait)
#define TRANSFERS(X)                                                                               \
    X(read) X(__read_chk) X(write) X(readv) X(writev) X(pread) X(pread64) X(__pread_chk)           \
    X(__pread64_chk) X(pwrite) X(pwrite64) X(preadv) X(preadv64) X(preadv2) X(preadv64v2)          \
    X(pwritev) X(pwritev64) X(pwritev2) X(pwritev64v2) X(sendfile) X(sendfile64) X(splice) X(tee)  \
    X(vmsplice) X(copy_file_range) X(getrandom) X(fallocate) X(fallocate64) X(posix_fallocate)     \
    X(posix_fallocate64) X(tcdrain) X(ioctl)
#define SOCKETS(X)                                                                                 \
    X(accept) X(accept4) X(connect) X(recv) X(__recv_chk) X(recvfrom) X(__recvfrom_chk) X(recvmsg) \
    X(recvmmsg) X(send) X(sendto) X(sendmsg) X(sendmmsg)

#define WAITS(X)                                                                                   \
    SLEEPS(X) POLLS(X) TRANSFERS(X) SOCKETS(X) X(aio_suspend) X(aio_suspend64) X(gai_suspend)
#define FUNCTIONS(X) WAITS(X) X(sem_clockwait) X(epoll_pwait2) X(syscall)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

#define WAIT(name) HOOK_UNTYPED(name, return wall_call(real, arguments);)
WAITS(WAIT)
HOOK_SINCE(35, epoll_pwait2, return wall_call(real, arguments);)
HOOK_SINCE(30, sem_clockwait, return wall_call(real, arguments);)
#if !__GLIBC_PREREQ(2, 30)
/* It got a second version when it moved from libpthread to libc. */
HOOK_SINCE(34, sem_clockwait, return wall_call(real, arguments);)
#endif

/* A thread that ends with a raw exit system call runs no destructor. Its call in progress is ended
 * here, so that no other thread reads its stack afterwards. */
static long exit_thread(void *real, const long *arguments) {
    wall_abandon_call();
    return next_call_untyped(real, arguments);
}

HOOK_UNTYPED(syscall, return (a == SYS_exit ? exit_thread : wall_call)(real, arguments);)

static struct stdio_slots streams;

static ssize_t stream_read(FILE *stream, void *data, ssize_t size) {
    return wall_call(streams.read, (const long[HOOK_ARGUMENTS]){(long)stream, (long)data, size});
}

static ssize_t stream_write(FILE *stream, const void *data, ssize_t size) {
    return wall_call(streams.write, (const long[HOOK_ARGUMENTS]){(long)stream, (long)data, size});
}

bool wall_hook_streams(void) {
    static const struct stdio_slots wrappers = {.read = stream_read, .write = stream_write};
    return stdio_slots_wrap(&wrappers, &streams);
}
