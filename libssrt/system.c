#include "libssrt/system.h"

#include "libssrt/module.h"
#include "libssrt/process.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>

void *ssrt_map(size_t size) {
    long memory = sys(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory < 0 ? NULL : (void *)memory;
}

void ssrt_unmap(void *memory, size_t size) {
    if (memory)
        sys(munmap, memory, size);
}

/* The kernel reads the set before it looks at the invalid operation. */
bool ssrt_readable(uintptr_t address) {
    address &= ~(uintptr_t)7;
    return address && sys(rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) != -EFAULT;
}

enum { FREE, TAKEN, AWAITED };

void ssrt_lock(void) {
    const void *self = &ssrt_self;
    if (__atomic_load_n(&process->lock.owner, __ATOMIC_RELAXED) == self) {
        process->lock.depth++;
        return;
    }
    uint64_t all = UINT64_MAX, mask = 0;
    sys(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    uint32_t *word = &process->lock.word, expected = FREE;
    if (!__atomic_compare_exchange_n(word, &expected, TAKEN, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        while (__atomic_exchange_n(word, AWAITED, __ATOMIC_ACQUIRE) != FREE)
            sys(futex, word, FUTEX_WAIT_PRIVATE, AWAITED);
    __atomic_store_n(&process->lock.owner, self, __ATOMIC_RELAXED);
    process->lock.mask = mask;
}

uint64_t *ssrt_signal_mask_outside_lock(void) {
    return &process->lock.mask;
}

void ssrt_unlock(void) {
    if (process->lock.depth) {
        process->lock.depth--;
        return;
    }
    uint64_t mask = process->lock.mask;
    __atomic_store_n(&process->lock.owner, NULL, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&process->lock.word, FREE, __ATOMIC_RELEASE) == AWAITED)
        sys(futex, &process->lock.word, FUTEX_WAKE_PRIVATE, 1);
    sys(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}
