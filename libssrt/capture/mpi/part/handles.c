#include "libssrt/capture/mpi/part/handles.h"

#include "libssrt/sdk/module.h"

enum { PROBES = 4, GROWTH_BITS = 2 };

void *handles_memory(size_t size) {
    static bool warned;
    void *memory = ssrt_map(size);
    if (!memory && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        ssrt_warn("out of memory for following MPI handles: some bytes and peers are not counted");
    return memory;
}

static char *add_level(char **place, size_t size) {
    char *level = handles_memory(size), *other = NULL;
    if (!level || __atomic_compare_exchange_n(place, &other, level, false, __ATOMIC_ACQ_REL,
                                              __ATOMIC_ACQUIRE))
        return level;
    ssrt_unmap(level, size);
    return other;
}

void *handles_search(struct handles *map, size_t entry_size, uint64_t key, bool add) {
    for (unsigned depth = 0; depth < HANDLES_LEVELS; depth++) {
        unsigned bits = HANDLES_FIRST_BITS + depth * GROWTH_BITS;
        char *level = __atomic_load_n(&map->levels[depth], __ATOMIC_ACQUIRE);
        if (!level && add)
            level = add_level(&map->levels[depth], entry_size << bits);
        if (!level)
            return NULL;
        for (uint64_t probe = 0; probe < PROBES; probe++) {
            uint64_t *entry =
                (void *)(level + ((handles_hash(key) >> (64 - bits)) ^ probe) * entry_size);
            uint64_t found = __atomic_load_n(entry, __ATOMIC_RELAXED);
            if (!found && !add)
                return NULL;
            if (!found && __atomic_compare_exchange_n(entry, &found, key, false, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
                return entry;
            if (found == key)
                return entry;
        }
    }
    return NULL;
}
