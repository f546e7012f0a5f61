/* Implements the runtime's one lock, on a futex. */
#include "libssrt/base/process.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/valgrind.h"

#include <linux/futex.h>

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
    valgrind_toggle_counting();
}

uint64_t *ssrt_signal_mask_outside_lock(void) {
    return &process->lock.mask;
}

void ssrt_unlock(void) {
    if (process->lock.depth) {
        process->lock.depth--;
        return;
    }
    valgrind_toggle_counting();
    uint64_t mask = process->lock.mask;
    __atomic_store_n(&process->lock.owner, NULL, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&process->lock.word, FREE, __ATOMIC_RELEASE) == AWAITED)
        sys(futex, &process->lock.word, FUTEX_WAKE_PRIVATE, 1);
    sys(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}
