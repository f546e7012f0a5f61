#include "analysis/parallel/buffer.h"

void buffer_reserve(struct buffer *buffer, size_t more) {
    size_t needed = buffer->size + more;
    buffer->capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
}

struct buffer *buffer_open(struct buffer *buffer) {
    buffer->at = 0;
    buffer->unpacking = true;
    return buffer;
}

void buffer_clear(struct buffer *buffer) {
    buffer->size = buffer->at = 0;
    buffer->unpacking = false;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

void buffer_move(struct buffer *to, struct buffer *from) {
    struct buffer old = *to;
    *to = *from;
    *from = old;
    buffer_clear(from);
}

void buffer_bytes(struct buffer *buffer, void *data, size_t size) {
    if (!size || buffer->listing)
        return;
    if (!buffer->unpacking) {
        memcpy(buffer_extend(buffer, size), data, size);
        return;
    }
    if (size > buffer->size - buffer->at)
        abort(); /* the sender is another build of the program */
    memcpy(data, buffer->bytes + buffer->at, size);
    buffer->at += size;
}

void buffer_block(struct buffer *buffer, void *pointer_to_block, size_t size) {
    void *block;
    memcpy(&block, pointer_to_block, sizeof block);
    if (buffer->listing) {
        buffer_push(buffer, void *, block);
    } else if (buffer->unpacking) {
        block = size ? memory_resize(NULL, size, 1) : NULL;
        memcpy(pointer_to_block, &block, sizeof block);
    }
    buffer_bytes(buffer, block, size);
}

void buffer_text(struct buffer *buffer, char **text) {
    size_t size = !buffer->unpacking && *text ? strlen(*text) + 1 : 0;
    buffer_value(buffer, size);
    buffer_block(buffer, text, size);
}

void buffer_map(struct buffer *buffer, struct map *map) {
    buffer_array(buffer, &map->entries);
    buffer_array(buffer, &map->keys);
    buffer_value(buffer, map->slot_count);
    buffer_block(buffer, &map->slots, map->slot_count * sizeof *map->slots);
}

/* The blocks are freed only at the end, because `pack` reads outer blocks to reach inner ones. */
void buffer_free_owned(pack_function *pack, void *value) {
    struct buffer blocks = {.listing = true};
    pack(&blocks, value);
    for (size_t i = 0; i < blocks.size / sizeof(void *); i++)
        free(((void **)blocks.bytes)[i]);
    buffer_free(&blocks);
}
