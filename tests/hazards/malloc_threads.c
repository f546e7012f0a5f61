// flags: -pthread
// Threads allocate through every malloc entry point and free each other's blocks.
// Contents, zeroing, alignment and usable sizes must be right, and impossible requests must fail.
#include "tests/hazards/hazard.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Atomic(char *) slots[256];

static char *allocate(int kind, size_t size) {
    void *block = NULL;
    switch (kind) {
    case 0:
        return malloc(size);
    case 1:
        return calloc(size, 1);
    case 2:
        return reallocarray(NULL, size, 1);
    case 3:
        return aligned_alloc(256, size);
    case 4:
        return memalign(256, size);
    case 5:
        return valloc(size);
    default:
        return posix_memalign(&block, 256, size) ? NULL : block;
    }
}

static void *churn(void *start) {
    unsigned seed = (uintptr_t)start;
    for (double end = now() + 0.6; now() < end;) {
        int kind = rand_r(&seed) % 7;
        size_t size = (size_t)256 << rand_r(&seed) % 11;
        char *block = allocate(kind, size);
        require(block && malloc_usable_size(block) >= size, "a block is missing or too small");
        require((uintptr_t)block % (kind >= 3 ? 256 : 16) == 0, "a block is misaligned");
        require(kind != 1 || (!block[0] && !block[size - 1]), "calloc gave dirty memory");
        memset(block, 'x', 256);
        block[size - 1] = 'x';
        char *other = atomic_exchange(&slots[rand_r(&seed) % 256], block);
        if (other) {
            other = realloc(other, size + 100);
            require(other && other[0] == 'x' && other[255] == 'x', "realloc lost the contents");
        }
        free(other);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    volatile size_t huge = SIZE_MAX;
    for (uintptr_t i = 0; i < 4; i++)
        require(!pthread_create(&threads[i], NULL, churn, (void *)i), "pthread_create failed");
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    void *volatile too_big = malloc(huge - 8), *volatile wraps = calloc(huge / 2 + 2, 2);
    require(!too_big && !wraps, "an impossible allocation succeeded");
    pass();
    return 0;
}
