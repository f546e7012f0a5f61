/* A lock-free map from MPI handles to fixed-size entries, for any number of threads.
 *
 * Libraries reuse handles, so an entry is never removed. Its owner only marks it as unused, and the
 * map's size follows the largest number of handles alive at once. Entries never move either: when
 * one level of the map has no room near a key's slot, the key goes to the next, larger level. So an
 * entry's address stays valid, and a level can live in a state chunk. Only adding a level makes a
 * system call. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_HANDLES_H
#define LIBSSRT_CAPTURE_MPI_PART_HANDLES_H

#include "libssrt/sdk/recorder.h"

enum { HANDLES_LEVELS = 10, HANDLES_FIRST_BITS = 8 };

/* A zeroed map is empty. Each entry must start with a uint64_t, in which the map keeps the key. */
struct handles {
    char *levels[HANDLES_LEVELS];
};

/* Turns a handle, which is an int or a pointer, into a key that is never 0. */
#define handle_key(handle) (~(uint64_t)(uintptr_t)(handle))

void *handles_search(struct handles *map, size_t entry_size, uint64_t key, bool add);

SSRT_INLINE uint64_t handles_hash(uint64_t key) {
    return key * 0x9e3779b97f4a7c15u;
}

/* Returns the key's entry. If there is none, it adds a zeroed one when `add` is set, and otherwise
 * returns NULL. It also returns NULL if there is no memory. */
SSRT_INLINE void *handles_entry(struct handles *map, size_t entry_size, uint64_t key, bool add) {
    char *level = __atomic_load_n(&map->levels[0], __ATOMIC_ACQUIRE);
    if (SSRT_LIKELY(level)) {
        void *entry = level + (handles_hash(key) >> (64 - HANDLES_FIRST_BITS)) * entry_size;
        uint64_t found = __atomic_load_n((uint64_t *)entry, __ATOMIC_RELAXED);
        if (SSRT_LIKELY(found == key))
            return entry;
        if (!found && !add)
            return NULL;
    }
    return handles_search(map, entry_size, key, add);
}

/* Like handles_entry() without `add`. Unless `hint` is NULL, it points to the entry to try first,
 * which is then replaced by the one that was found. */
SSRT_INLINE void *handles_find(struct handles *map, void **hint, size_t entry_size, uint64_t key) {
    uint64_t *entry = hint ? *hint : NULL;
    if (hint && !entry)
        __builtin_unreachable();
    if (hint && SSRT_LIKELY(__atomic_load_n(entry, __ATOMIC_RELAXED) == key))
        return entry;
    entry = handles_entry(map, entry_size, key, false);
    if (hint && entry)
        *hint = entry;
    return entry;
}

/* Returns zeroed pages. If there is no memory, it warns that some bytes will not be counted and
 * returns NULL. */
void *handles_memory(size_t size);

#endif
