/* Bytes on their way to another thread, or to another process that runs this same program. One
 * function both packs and unpacks a structure, as the buffer's direction says. Zeroed, a buffer is
 * empty and packs. */
#ifndef ANALYSIS_PARALLEL_BUFFER_H
#define ANALYSIS_PARALLEL_BUFFER_H

#include "common/map.h"

struct buffer {
    char *bytes;
    size_t size, capacity, at;
    bool unpacking;
};

void buffer_reserve(struct buffer *buffer, size_t more);

/* Room for `size` more bytes, which are not cleared. */
static inline void *buffer_extend(struct buffer *buffer, size_t size) {
    if (buffer->capacity - buffer->size < size)
        buffer_reserve(buffer, size);
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

/* For a buffer that holds items of one type. */
#define buffer_push(buffer, type, ...) (*(type *)buffer_extend(buffer, sizeof(type)) = __VA_ARGS__)
#define buffer_each(type, item, buffer)                                                            \
    for (const type *item = (const type *)(buffer)->bytes;                                         \
         item && (const char *)item < (buffer)->bytes + (buffer)->size; item++)

/* Turns the buffer round, to be unpacked from its start. */
struct buffer *buffer_open(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Unpacking overwrites the pointers that it is given, and frees nothing. */
void buffer_bytes(struct buffer *buffer, void *data, size_t size);
void buffer_block(struct buffer *buffer, void *pointer_to_block, size_t size);
void buffer_text(struct buffer *buffer, char **text); /* may be NULL */
void buffer_map(struct buffer *buffer, struct map *map);

#define buffer_value(buffer, value) buffer_bytes(buffer, &(value), sizeof(value))
#define buffer_array(buffer, array)                                                                \
    (buffer_value(buffer, (array)->count),                                                         \
     (buffer)->unpacking ? (void)((array)->capacity = (array)->count) : (void)0,                   \
     buffer_block(buffer, &(array)->items, (array)->count * ARRAY_ITEM_SIZE(array)))

#endif
