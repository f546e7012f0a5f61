/* Callgrind writes every dump to one path, including a last one when the process ends. ssrun makes
 * that the path of the highest descriptor, which is one of those that Valgrind keeps from the
 * program. It leads to /dev/null, except while this file has put a memory file in its place. So no
 * dump ever reaches a disk, and nothing is left behind however the process ends. */
#include "libssrt/capture/ideal/callgrind.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static long sink;

static long call_kernel(long slot, const long *words) {
    return words ? arch_syscall(words[0], words[1], words[2], words[3], words[4], 0, 0) : slot;
}

/* Like sys(), but on the real processor, since Valgrind would refuse to touch the descriptor. */
#define native(name, ...)                                                                          \
    valgrind_request(VALGRIND_CALL_NATIVELY, (const void *)call_kernel,                            \
                     (const long[5]){SYS_##name, __VA_ARGS__})

bool callgrind_connect(void) {
    struct rlimit limit = {0};
    native(prlimit64, 0, RLIMIT_NOFILE, 0, (long)&limit);
    sink = (long)limit.rlim_cur - 1;
    return native(fcntl, sink, F_GETFD) == 0;
}

/* Valgrind passes the thread's slot as the first argument of a function that it calls natively.
 * Without a system call to make, call_kernel() returns that argument. */
size_t callgrind_slot(void) {
    return (size_t)valgrind_request(VALGRIND_CALL_NATIVELY, (const void *)call_kernel, NULL);
}

static void redirect(long file) {
    native(dup3, file, sink, 0);
    native(close, file);
}

static void begin(void) {
    redirect(native(memfd_create, (long)"callgrind", 0));
}

static struct dump end(void) {
    long size = native(lseek, sink, 0, SEEK_END), done = 0, got = 1;
    struct dump dump = {size > 0 ? ssrt_map((size_t)size + 1) : NULL, (size_t)size};
    while (dump.text && done < size && got > 0)
        done += got = native(pread64, sink, (long)(dump.text + done), size - done, done);
    redirect(native(openat, AT_FDCWD, (long)"/dev/null", O_WRONLY));

    /* A dump that reaches the limit on a file's size is cut, and raises a signal. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    native(prlimit64, 0, RLIMIT_FSIZE, 0, (long)&limit);
    uint64_t signals = UINT64_C(1) << (SIGXFSZ - 1);
    if (dump.size >= limit.rlim_cur)
        native(rt_sigtimedwait, (long)&signals, 0, (long)&(struct timespec){0}, sizeof signals);
    if (dump.size >= limit.rlim_cur || done != size)
        dump_free(&dump);
    return dump;
}

struct dump callgrind_dump_all(void) {
    begin();
    valgrind_request(VALGRIND_COMMAND, "dump", NULL);
    return end();
}

struct dump callgrind_dump_thread(void) {
    begin();
    valgrind_request(CALLGRIND_DUMP_THREAD, NULL, NULL);
    return end();
}

struct dump callgrind_dump_stack(void) {
    valgrind_toggle_counting();
    valgrind_toggle_counting();
    return callgrind_dump_thread();
}

void dump_free(struct dump *dump) {
    ssrt_unmap(dump->text, dump->size + 1);
    *dump = (struct dump){0};
}
