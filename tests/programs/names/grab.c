/* A tail call in another unit than its caller. */
#include <stdlib.h>

void *grab(size_t size) {
    return malloc(size); /* the allocation */
}
