/* The runtime's way to the kernel: past libc, so past errno, cancellation and every other tool's
 * wrappers. All of it is async-signal-safe. */
#ifndef LIBSSRT_SDK_SYSTEM_H
#define LIBSSRT_SDK_SYSTEM_H

#include "libssrt/sdk/arch/cpu.h"

#include <stdbool.h>
#include <stddef.h>

/* Exported for libss and the modules alone, under the symbol version SSRT_PRIVATE. */
#define SSRT_PRIVATE __attribute__((visibility("default")))

#define SSRT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* sys(openat, AT_FDCWD, path, O_RDONLY) gives the result or -errno. */
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
    arch_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Zeroed whole pages, or NULL. The caller owns them. */
SSRT_PRIVATE void *ssrt_map(size_t size);
SSRT_PRIVATE void ssrt_unmap(void *memory, size_t size);

/* Whether the page that holds `address` can be read now. One system call. */
SSRT_PRIVATE bool ssrt_readable(uintptr_t address);

/* The runtime's one lock, for rare process-wide work. Its holder has every signal blocked and runs
 * no code of the program or the loader, so a signal handler may wait for it. It nests. A forked
 * child finds it free, and must not trust what it guarded. */
SSRT_PRIVATE void ssrt_lock(void);
SSRT_PRIVATE void ssrt_unlock(void);

/* Runs `errand` under the lock in a momentary thread with an empty descriptor table of its own, so
 * that it can open files unseen, and SIGXFSZ dies with it. It has 64 KiB of stack, shares the
 * caller's thread-local data, and must close what it opens: where no thread can be made, the caller
 * runs it, and after mq_notify() the table is the program's. /proc/thread-self shows the process,
 * also after its main thread has ended. */
SSRT_PRIVATE void ssrt_in_helper_thread(void (*function)(void *),
                                        void *argument) __asm__("ssrt_errand");

#endif
