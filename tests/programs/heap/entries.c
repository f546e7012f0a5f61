/* Allocates through each entry point of C, on a line of its own, and keeps the last block. */
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void *volatile block;
static volatile size_t too_much = SIZE_MAX / 2;
static const char *volatile text = "twelve bytes";

__attribute__((noinline)) static void release(void) {
    free(block);
    block = NULL;
}

__attribute__((constructor)) static void before_main(void) {
    block = malloc(77); /* early */
}

int main(void) {
    release();
    for (int i = 0; i < 1000; i++) {
        block = malloc(8); /* tiny */
        release();
    }
    block = calloc(100, 30);             /* zeroed */
    block = realloc(block, 70000);       /* grown */
    block = reallocarray(block, 5, 100); /* shrunk */
    release();
    block = aligned_alloc(256, 512); /* standard aligned */
    release();
    block = memalign(64, 1000); /* old aligned */
    release();
    block = valloc(5000); /* paged */
    release();
    void *result = NULL;
    int error = posix_memalign(&result, 4096, 40 << 20); /* huge */
    block = result;
    release();
    block = strdup(text); /* copied */
    release();
    block = malloc(too_much);                         /* refused */
    block = malloc(123);                              /* kept */
    void *volatile larger = realloc(block, too_much); /* not grown */
    return error || larger;
}
