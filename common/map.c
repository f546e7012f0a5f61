#include "common/map.h"

static inline uint64_t mixed(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_of(const char *key, size_t size) {
    uint64_t hash = size, word = 0;
    for (size_t at = 0; at + sizeof word < size; at += sizeof word) {
        memcpy(&word, key + at, sizeof word);
        hash = mixed(hash, word);
    }
    /* The last word may overlap the one before it. */
    if (size >= sizeof word)
        memcpy(&word, key + size - sizeof word, sizeof word);
    for (size_t at = 0; size < sizeof word && at < size; at++)
        word = word << 8 | (uint8_t)key[at];
    hash = mixed(hash, word);
    hash *= 0xd6e8feb86659fd93u;
    return hash ^ hash >> 32;
}

/* Returns the slot that holds the key, or the empty one where it belongs. */
static inline size_t *slot_of(const struct map *map, const void *key, size_t size, uint64_t hash) {
    for (size_t at = hash;; at++) {
        size_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct map_entry *entry = &map->entries.items[*slot - 1];
        if (entry->hash == hash && entry->size == size &&
            (!size || memcmp(map->keys.items + entry->offset, key, size) == 0))
            return slot;
    }
}

static void grow(struct map *map) {
    free(map->slots);
    map->slot_count = map->slot_count ? 2 * map->slot_count : 32;
    map->slots = memory_zeroed(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; i < map->entries.count; i++) {
        size_t at = map->entries.items[i].hash;
        while (map->slots[at & (map->slot_count - 1)])
            at++;
        map->slots[at & (map->slot_count - 1)] = i + 1;
    }
}

size_t map_add(struct map *map, const void *key, size_t size, bool *added) {
    if (2 * map->entries.count >= map->slot_count)
        grow(map);
    uint64_t hash = hash_of(key, size);
    size_t *slot = slot_of(map, key, size, hash);
    if (added)
        *added = !*slot;
    if (!*slot) {
        array_push(&map->entries, {hash, map->keys.count, size});
        char *copy = array_extend(&map->keys, (size + 8) & ~(size_t)7);
        if (size)
            memcpy(copy, key, size);
        *slot = map->entries.count;
    }
    return *slot - 1;
}

size_t map_find(const struct map *map, const void *key, size_t size) {
    return map->slot_count ? *slot_of(map, key, size, hash_of(key, size)) - 1 : MAP_MISSING;
}

const void *map_key(const struct map *map, size_t index) {
    return map->keys.items + map->entries.items[index].offset;
}

void map_free(struct map *map) {
    array_free(&map->entries);
    array_free(&map->keys);
    free(map->slots);
    *map = (struct map){0};
}
