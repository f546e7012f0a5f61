/* Bytes on their way to another thread, or to another process that runs this same program. One
 * function both packs and unpacks a structure, as the parcel's direction says. Zeroed, a parcel is
 * empty and packs. */
#ifndef ANALYSIS_PARCEL_H
#define ANALYSIS_PARCEL_H

#include "common/map.h"

struct parcel {
    char *bytes;
    size_t size, capacity, at;
    bool unpacking;
};

void parcel_reserve(struct parcel *parcel, size_t more);

/* Room for `size` more bytes, which are not cleared. */
static inline void *parcel_extend(struct parcel *parcel, size_t size) {
    if (parcel->capacity - parcel->size < size)
        parcel_reserve(parcel, size);
    parcel->size += size;
    return parcel->bytes + parcel->size - size;
}

/* For a parcel that holds items of one type. */
#define parcel_push(parcel, type, ...) (*(type *)parcel_extend(parcel, sizeof(type)) = __VA_ARGS__)
#define parcel_each(type, item, parcel)                                                            \
    for (const type *item = (const type *)(parcel)->bytes;                                         \
         item && (const char *)item < (parcel)->bytes + (parcel)->size; item++)

/* Turns the parcel round, to be unpacked from its start. */
struct parcel *parcel_open(struct parcel *parcel);
void parcel_clear(struct parcel *parcel);
void parcel_free(struct parcel *parcel);

/* Unpacking overwrites the pointers that it is given, and frees nothing. */
void parcel_bytes(struct parcel *parcel, void *data, size_t size);
void parcel_block(struct parcel *parcel, void *pointer_to_block, size_t size);
void parcel_text(struct parcel *parcel, char **text); /* may be NULL */
void parcel_map(struct parcel *parcel, struct map *map);

#define parcel_value(parcel, value) parcel_bytes(parcel, &(value), sizeof(value))
#define parcel_array(parcel, array)                                                                \
    (parcel_value(parcel, (array)->count),                                                         \
     (parcel)->unpacking ? (void)((array)->capacity = (array)->count) : (void)0,                   \
     parcel_block(parcel, &(array)->items, (array)->count * ARRAY_ITEM_SIZE(array)))

#endif
