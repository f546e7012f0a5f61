/* A map from MPI handles to fixed-size entries, for any number of threads, without a lock.
 *
 * Libraries reuse handles, so an entry is never removed: its owner only marks it as out of use, and
 * the map's size follows the most handles alive at once. Nothing moves either: when a level has no
 * room near a key's place, the key goes to the next and larger one. So a level can live in a state
 * chunk, and an entry's address stays valid. Only adding a level enters the kernel. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_HANDLES_H
#define LIBSSRT_CAPTURE_MPI_PART_HANDLES_H

#include "libssrt/sdk/recorder.h"

enum { HANDLES_LEVELS = 10, HANDLES_FIRST_BITS = 8 };

/* A zeroed map is empty. An entry starts with a uint64_t, which is the map's. */
struct handles {
    char *levels[HANDLES_LEVELS];
};

/* A handle is an int or a pointer; no key is 0. */
#define handle_key(handle) (~(uint64_t)(uintptr_t)(handle))

void *handles_search(struct handles *map, size_t entry_size, uint64_t key, bool add);

SSRT_INLINE uint64_t handles_hash(uint64_t key) {
    return key * 0x9e3779b97f4a7c15u;
}

/* The key's entry. If there is none, `add` makes a zeroed one; NULL without it, or without memory.
 */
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

/* Zeroed pages; or NULL, after a warning that bytes will be missing. */
void *handles_memory(size_t size);

#endif
