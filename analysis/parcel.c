#include "analysis/parcel.h"

void parcel_reserve(struct parcel *parcel, size_t more) {
    size_t needed = parcel->size + more;
    parcel->capacity = needed > 2 * parcel->capacity ? needed : 2 * parcel->capacity;
    parcel->bytes = memory_resize(parcel->bytes, parcel->capacity, 1);
}

struct parcel *parcel_open(struct parcel *parcel) {
    parcel->at = 0;
    parcel->unpacking = true;
    return parcel;
}

void parcel_clear(struct parcel *parcel) {
    parcel->size = parcel->at = 0;
    parcel->unpacking = false;
}

void parcel_free(struct parcel *parcel) {
    free(parcel->bytes);
    *parcel = (struct parcel){0};
}

void parcel_bytes(struct parcel *parcel, void *data, size_t size) {
    if (!size)
        return;
    if (!parcel->unpacking) {
        memcpy(parcel_extend(parcel, size), data, size);
        return;
    }
    if (size > parcel->size - parcel->at)
        abort(); /* the two sides are different programs */
    memcpy(data, parcel->bytes + parcel->at, size);
    parcel->at += size;
}

void parcel_block(struct parcel *parcel, void *pointer_to_block, size_t size) {
    void *block;
    memcpy(&block, pointer_to_block, sizeof block);
    if (parcel->unpacking) {
        block = size ? memory_resize(NULL, size, 1) : NULL;
        memcpy(pointer_to_block, &block, sizeof block);
    }
    parcel_bytes(parcel, block, size);
}

void parcel_text(struct parcel *parcel, char **text) {
    size_t size = !parcel->unpacking && *text ? strlen(*text) + 1 : 0;
    parcel_value(parcel, size);
    parcel_block(parcel, text, size);
}

void parcel_map(struct parcel *parcel, struct map *map) {
    parcel_array(parcel, &map->entries);
    parcel_array(parcel, &map->keys);
    parcel_value(parcel, map->slot_count);
    parcel_block(parcel, &map->slots, map->slot_count * sizeof *map->slots);
}
