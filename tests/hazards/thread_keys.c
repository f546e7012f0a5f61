// Takes 40 thread keys before any library starts, so that setting a later one allocates. Threads
// then start while others are busy in the one arena.
#include "tests/hazards/hazard.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int stop;

static void take_keys(void) {
    pthread_key_t key;
    for (int i = 0; i < 40; i++)
        pthread_key_create(&key, NULL);
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = take_keys;

static void *nothing(void *unused) {
    return unused;
}

static void *allocate(void *unused) {
    for (double end = now() + 0.005; now() < end;)
        for (int i = 0; i < 1000; i++) {
            void *volatile block = malloc(5000);
            free(block);
        }
    return unused;
}

static void in_thread(void *(*function)(void *)) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, function, NULL) && !pthread_join(thread, NULL),
            "a thread failed");
}

static void *keep_allocating(void *unused) {
    while (!stop)
        in_thread(allocate);
    return unused;
}

int main(void) {
    pthread_t other;
    mallopt(M_ARENA_MAX, 1);
    pthread_create(&other, NULL, keep_allocating, NULL);
    for (double end = now() + 0.4; now() < end;)
        in_thread(nothing);
    stop = 1;
    pthread_join(other, NULL);
    pass();
    return 0;
}
