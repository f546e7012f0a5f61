/* A library whose constructor, which runs before the runtime's, allocates. */
#include <stdlib.h>

static void *volatile block;

__attribute__((constructor)) static void prepare(void) {
    block = malloc(4321);
}
