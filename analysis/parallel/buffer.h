/* A growable run of bytes that carries data to another thread, or to another process that runs this
 * same program. A zeroed buffer is empty.
 *
 * A structure needs only one "pack function", which names the structure and then each block of
 * memory that it owns, outer blocks first:
 *
 *     static void pack_list(struct buffer *buffer, void *value) {
 *         struct list *list = value;
 *         buffer_value(buffer, *list);
 *         buffer_array(buffer, &list->names);
 *         array_each (name, &list->names)
 *             buffer_text(buffer, name);
 *     }
 *
 * That function packs the structure into a new buffer, unpacks it from a buffer that was passed to
 * buffer_open(), and frees its blocks when it is passed to buffer_free_owned(). */
#ifndef ANALYSIS_PARALLEL_BUFFER_H
#define ANALYSIS_PARALLEL_BUFFER_H

#include "common/map.h"

struct buffer {
    char *bytes;
    size_t size, capacity;
    size_t at; /* the offset of the next byte to unpack */
    bool unpacking;
    bool listing; /* it only collects the addresses of blocks, for buffer_free_owned() */
};

typedef void pack_function(struct buffer *buffer, void *value);

void buffer_reserve(struct buffer *buffer, size_t more);

/* Adds `size` bytes, which are not cleared, and returns their address. */
static inline void *buffer_extend(struct buffer *buffer, size_t size) {
    if (__builtin_expect(buffer->capacity - buffer->size < size, 0))
        buffer_reserve(buffer, size);
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

/* These two treat the buffer as an array of items of one type. It must not change during
 * buffer_each(). */
#define buffer_push(buffer, type, ...) (*(type *)buffer_extend(buffer, sizeof(type)) = __VA_ARGS__)
#define buffer_each(type, item, buffer)                                                            \
    for (const type *item = (const type *)(buffer)->bytes,                                         \
                    *item##_end = item ? item + (buffer)->size / sizeof(type) : item;              \
         item < item##_end; item++)

/* Switches the buffer to unpacking, from its first byte, and returns it. */
struct buffer *buffer_open(struct buffer *buffer);

/* Empties the buffer and switches it to packing. It keeps its memory. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Replaces the contents of `to` without copying. `from` is left empty, with the memory of `to`. */
void buffer_move(struct buffer *to, struct buffer *from);

/* The steps of a pack function. Unpacking overwrites the pointers and frees nothing. */
void buffer_bytes(struct buffer *buffer, void *data, size_t size);
void buffer_block(struct buffer *buffer, void *pointer_to_block, size_t size);
void buffer_text(struct buffer *buffer, char **text); /* the text may be NULL */
void buffer_map(struct buffer *buffer, struct map *map);

#define buffer_value(buffer, value) buffer_bytes(buffer, &(value), sizeof(value))
#define buffer_array(buffer, array)                                                                \
    (buffer_value(buffer, (array)->count),                                                         \
     (buffer)->unpacking ? (void)((array)->capacity = (array)->count) : (void)0,                   \
     buffer_block(buffer, &(array)->items, (array)->count * ARRAY_ITEM_SIZE(array)))

/* Frees every block that `pack` names, but not `value` itself. No block may be named twice. */
void buffer_free_owned(pack_function *pack, void *value);

#endif
