/* Helpers for sorting and searching. */
#ifndef COMMON_ORDER_H
#define COMMON_ORDER_H

#include <stddef.h>

/* Gives -1, 0 or 1, for a comparison function. Chain several with ?: to compare by several keys. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A binary search that gives how many of `count` items satisfy `holds`, an expression in `index`
 * that is true up to some item and false from there on. */
#define order_first_after(count, index, holds)                                                     \
    ({                                                                                             \
        size_t low_ = 0, high_ = (count);                                                          \
        while (low_ < high_) {                                                                     \
            size_t index = low_ + (high_ - low_) / 2;                                              \
            if (holds)                                                                             \
                low_ = index + 1;                                                                  \
            else                                                                                   \
                high_ = index;                                                                     \
        }                                                                                          \
        low_;                                                                                      \
    })

#endif
