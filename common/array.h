/* The one growable array. A zeroed array is empty; it owns `items`, which moves as it grows. */
#ifndef COMMON_ARRAY_H
#define COMMON_ARRAY_H

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

enum { ARRAY_FIRST_BYTES = 128 };

static inline void *array_grown(void *items, size_t *count, size_t *capacity, size_t more,
                                size_t size) {
    if (!items || *count + more > *capacity) {
        size_t least = *capacity ? 2 * *capacity : ARRAY_FIRST_BYTES / size;
        *capacity = *count + more > least ? *count + more : least;
        items = memory_resize(items, *capacity, size);
    }
    memset((char *)items + *count * size, 0, more * size);
    *count += more;
    return items;
}

#define ARRAY_ITEM_SIZE(array) sizeof(__typeof__(*(array)->items))

/* Adds `more` zeroed items and gives the address of the first. */
#define array_extend(array, more)                                                                  \
    ({                                                                                             \
        __auto_type array_ = (array);                                                              \
        size_t more_ = (more);                                                                     \
        array_->items = array_grown(array_->items, &array_->count, &array_->capacity, more_,       \
                                    ARRAY_ITEM_SIZE(array_));                                      \
        &array_->items[array_->count - more_];                                                     \
    })

/* Not inlined, so that a loop which appends stays small. */
__attribute__((noinline, unused)) static void *array_with_room(void *items, size_t *capacity,
                                                               size_t size) {
    *capacity = *capacity ? 2 * *capacity : ARRAY_FIRST_BYTES / size ?: 1;
    return memory_resize(items, *capacity, size);
}

/* Adds one item, which is left for the caller to fill, and gives its address. */
#define array_append(array)                                                                        \
    ({                                                                                             \
        __auto_type grown_ = (array);                                                              \
        if (__builtin_expect(grown_->count == grown_->capacity, 0))                                \
            grown_->items =                                                                        \
                array_with_room(grown_->items, &grown_->capacity, ARRAY_ITEM_SIZE(grown_));        \
        &grown_->items[grown_->count++];                                                           \
    })

/* For an array that holds a map's values: gives the address of the item at the index that map_add()
 * returned. For a new key, it first adds a zeroed item. */
#define array_entry(array, index)                                                                  \
    ({                                                                                             \
        size_t index_ = (index);                                                                   \
        index_ < (array)->count ? &(array)->items[index_] : array_extend(array, 1);                \
    })

#define array_push(array, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(array)->items) item_ = __VA_ARGS__;                                           \
        *array_extend(array, 1) = item_;                                                           \
    } while (0)

#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)

/* Drops the items for which `condition`, an expression in the pointer `item`, is false. */
#define array_keep(array, item, condition)                                                         \
    do {                                                                                           \
        size_t kept_ = 0;                                                                          \
        array_each (item, array)                                                                   \
            if (condition)                                                                         \
                (array)->items[kept_++] = *item;                                                   \
        (array)->count = kept_;                                                                    \
    } while (0)

#define array_sort(array, compare)                                                                 \
    ((array)->count ? qsort((array)->items, (array)->count, ARRAY_ITEM_SIZE(array), compare)       \
                    : (void)0)

#define array_free(array) (free((array)->items), (void)memset(array, 0, sizeof *(array)))

/* Frees an array of pointers, and the blocks that they point to. */
#define array_free_pointers(array)                                                                 \
    do {                                                                                           \
        array_each (pointer_, array)                                                               \
            free(*pointer_);                                                                       \
        array_free(array);                                                                         \
    } while (0)

#endif
