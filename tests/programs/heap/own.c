/* A program with an allocator of its own, which nothing can interpose. */
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char arena[16 << 20];
static size_t used;

void *malloc(size_t size) {
    return arena + __atomic_fetch_add(&used, (size / 16 + 1) * 16, __ATOMIC_RELAXED);
}

void *calloc(size_t count, size_t size) {
    return arena + __atomic_fetch_add(&used, (count * size / 16 + 1) * 16, __ATOMIC_RELAXED);
}

void *realloc(void *old, size_t size) {
    return old ? memmove(malloc(size), old, size) : malloc(size);
}

void free(void *block) {
    (void)block;
}

int main(void) {
    char *volatile block = malloc(8);
    block = reallocarray(block, 4, 8);
    int is_own = block >= arena && block < arena + sizeof arena;
    free(block);
    return !is_own;
}
