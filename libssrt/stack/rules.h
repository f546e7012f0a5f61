/* Caches the frame and the unwind rule of each code address, for the whole process. Readers take no
 * lock. Everything but rules_start() is async-signal-safe. */
#ifndef LIBSSRT_STACK_RULES_H
#define LIBSSRT_STACK_RULES_H

#include "libssrt/sdk/recorder.h"
#include "libssrt/stack/objects.h"
#include "libssrt/stack/rule.h"

/* A key is a return address. With this bit set, it is the address of an interrupted instruction
 * instead. */
#define RULES_INTERRUPTED (UINT64_C(1) << 63)

enum { RULES_BITS = 13 };

struct rules_entry {
    _Alignas(64) uint64_t key;
    uint32_t version; /* odd while the entry is being written */
    uint16_t generation;
    uint8_t kind; /* enum rule_kind */
    bool hidden;  /* the frame belongs to the runtime or the kernel */
    struct location location;
    struct rule rule;
};

extern struct rules_entry rules_cache[1 << RULES_BITS];

/* Loads the unwinder, and returns false if there is none. */
bool rules_start(void);

SSRT_INLINE size_t rules_slot(uint64_t key) {
    return key * 0x9e3779b97f4a7c15u >> (64 - RULES_BITS);
}

/* Returns the entry that seems to hold the key, or NULL. Another thread may be rewriting it, so
 * what is read from it is valid only if rules_unchanged() returns true afterwards. */
SSRT_INLINE const struct rules_entry *rules_find(uint64_t key, uint32_t *version) {
    size_t slot = rules_slot(key);
    const struct rules_entry *entry = &rules_cache[slot];
    if (!SSRT_LIKELY(__atomic_load_n(&entry->key, __ATOMIC_RELAXED) == key))
        entry = &rules_cache[slot ^ 1];
    *version = __atomic_load_n(&entry->version, __ATOMIC_ACQUIRE) & ~1u;
    return SSRT_LIKELY(entry->key == key && entry->generation == (uint16_t)objects_generation)
               ? entry
               : NULL;
}

SSRT_INLINE bool rules_unchanged(const struct rules_entry *entry, uint32_t version) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_load_n(&entry->version, __ATOMIC_RELAXED) == version;
}

/* Copies the key's entry, computing it first if it is missing or its object was unloaded. `verify`
 * is as for objects_still_loaded(). */
void rules_get(uint64_t key, bool verify, struct rules_entry *out);

#endif
