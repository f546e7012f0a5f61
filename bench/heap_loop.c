/* Two threads make a million allocations each, 12 frames deep, and keep a thousand alive. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { THREADS = 2, DEPTH = 12, ALIVE = 1024 };

static long allocations = 1000000;

// NOLINTNEXTLINE(misc-no-recursion): it makes the frames
__attribute__((noinline)) static void *allocate(int depth, size_t size) {
    void *volatile block = depth > 1 ? allocate(depth - 1, size) : malloc(size);
    return block;
}

static void *work(void *unused) {
    void *blocks[ALIVE] = {0};
    for (long i = 0; i < allocations; i++) {
        free(blocks[i % ALIVE]);
        blocks[i % ALIVE] = allocate(DEPTH, 16 + (size_t)i * 37 % 241);
    }
    for (int i = 0; i < ALIVE; i++)
        free(blocks[i]);
    return unused;
}

int main(int argc, char **argv) {
    if (argc > 1)
        allocations = strtol(argv[1], NULL, 10);
    struct timespec start, end;
    pthread_t threads[THREADS];
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ns = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("figure %f\n", ns / (double)allocations);
    return 0;
}
