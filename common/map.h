/* The one hash map: it gives each distinct key, a run of bytes, the next index from 0, so that
 * values live in an ARRAY beside it. A zeroed map is empty. It copies and owns its keys; a
 * structure used as a key must have no padding. */
#ifndef COMMON_MAP_H
#define COMMON_MAP_H

#include "common/array.h"

#include <stdbool.h>
#include <stdint.h>

#define MAP_MISSING SIZE_MAX

struct map_entry {
    uint64_t hash;
    size_t offset, size;
};

struct map {
    ARRAY(struct map_entry) entries;
    ARRAY(char) keys;
    size_t *slots; /* an entry's index + 1 */
    size_t slot_count;
};

/* Both return the key's index. If the key is not there, map_add() adds it, and map_find() returns
 * MAP_MISSING. `added` tells whether the key was new, and may be NULL. */
size_t map_add(struct map *map, const void *key, size_t size, bool *added);
size_t map_find(const struct map *map, const void *key, size_t size);

/* Returns the key at an index, aligned to 8 bytes and followed by a zero byte. It is valid until
 * the next map_add(). */
const void *map_key(const struct map *map, size_t index);
void map_free(struct map *map);

static inline size_t map_count(const struct map *map) {
    return map->entries.count;
}

#endif
