/* The runtime's basic services: system calls, memory, the lock and the helper thread. They bypass
 * libc, so they do not touch errno, are not cancellation points, and do not go through another
 * tool's wrappers. Everything here is async-signal-safe. */
#ifndef LIBSSRT_SDK_SYSTEM_H
#define LIBSSRT_SDK_SYSTEM_H

#include "libssrt/sdk/arch/cpu.h"

#include <stdbool.h>
#include <stddef.h>

/* Marks a symbol that is exported only for libss and the modules, under the symbol version
 * SSRT_PRIVATE. */
#define SSRT_PRIVATE __attribute__((visibility("default")))

#define SSRT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Makes a system call: sys(openat, AT_FDCWD, path, O_RDONLY) returns the result or -errno. */
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
    arch_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* ssrt_map() returns zeroed whole pages, which the caller owns, or NULL. */
SSRT_PRIVATE void *ssrt_map(size_t size);
SSRT_PRIVATE void ssrt_unmap(void *memory, size_t size);

/* Whether the page that holds `address` can be read now. Costs one system call. */
SSRT_PRIVATE bool ssrt_readable(uintptr_t address);

/* The runtime's one lock, for rare process-wide work. Its holder has every signal blocked and runs
 * no code of the program or the loader, so a signal handler may wait for it. It is recursive. A
 * forked child finds it unlocked, and must not trust the data that it guarded. */
SSRT_PRIVATE void ssrt_lock(void);
SSRT_PRIVATE void ssrt_unlock(void);

/* Runs `function` in a short-lived helper thread, with the lock held, and waits for it. The thread
 * has its own empty descriptor table, so it can open files without the program noticing, and a
 * SIGXFSZ that it raises ends with it.
 *
 * The function has 64 KiB of stack and shares the caller's thread-local data. It must close what it
 * opens, because it sometimes uses the program's table after all: when no thread can be created,
 * and after mq_notify(). It should read /proc/thread-self, which still describes the process after
 * the main thread has ended.
 *
 * The asm label is the name under which libssrt exports the function. */
SSRT_PRIVATE void ssrt_in_helper_thread(void (*function)(void *),
                                        void *argument) __asm__("ssrt_errand");

#endif
