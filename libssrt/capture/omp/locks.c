/* Each lock's last holder is kept in a table that all threads share. An entry is written only when
 * the site changes or after a real wait, so that locks without contention do not make the threads
 * fight over it. Two locks may share an entry, and then a wait can name the other's holder. */
#include "libssrt/capture/omp/locks.h"

enum { ENTRY_BITS = 10, CONTENDED_TICKS = 1024 };

struct entry {
    uintptr_t holder;
    /* Of the last holder that had to wait: when it got the lock, and whom it waited for. */
    uint64_t taken_ticks;
    uintptr_t waited_for;
};

static struct entry entries[FORMAT_OMP_KINDS - FORMAT_OMP_CRITICAL][1 << ENTRY_BITS];

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)

static struct entry *entry_of(enum format_omp_kind kind, uintptr_t lock) {
    return &entries[kind - FORMAT_OMP_CRITICAL][ssrt_table_hash(lock, 0) % (1 << ENTRY_BITS)];
}

void omp_lock_wanted(struct omp_thread *own, enum format_omp_kind kind, uintptr_t lock,
                     uintptr_t address) {
    omp_begin_wait(own, kind, address, LOAD(entry_of(kind, lock)->holder));
}

/* The last holder is to blame, unless it got the lock only in the second half of this wait. Then
 * both waited mostly for the same one. */
void omp_lock_taken(struct omp_thread *own, enum format_omp_kind kind, uintptr_t lock,
                    uintptr_t address) {
    struct entry *entry = entry_of(kind, lock);
    uintptr_t holder = LOAD(entry->holder);
    if (holder != address)
        STORE(entry->holder, address);
    if (!own->state || !format_omp_is_open(&own->state->wait))
        return;
    uint64_t start = own->state->wait.start, now = ssrt_ticks();
    if (now > start + CONTENDED_TICKS) {
        if (LOAD(entry->taken_ticks) > start + (now - start) / 2)
            holder = LOAD(entry->waited_for);
        STORE(entry->waited_for, holder);
        STORE(entry->taken_ticks, now);
    }
    omp_end_wait(own, now, holder);
}
