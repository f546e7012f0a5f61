// flags: -pthread -Wl,-z,now
// Threads compute and allocate on stacks of PTHREAD_STACK_MIN bytes, 4 KiB of which they fill.
// They must be created, must not overflow, and must find their local data intact.
#include "tests/hazards/hazard.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *work(void *unused) {
    volatile unsigned char local[4096];
    for (size_t i = 0; i < sizeof local; i++)
        local[i] = (unsigned char)i;
    for (double end = now() + 0.5; now() < end;) {
        void *volatile block = malloc(100);
        burn(0.0005);
        free(block);
    }
    for (size_t i = 0; i < sizeof local; i++)
        if (local[i] != (unsigned char)i)
            return "a thread's local data was overwritten";
    return unused;
}

int main(void) {
    pthread_t threads[3];
    pthread_attr_t tiny;
    pthread_attr_init(&tiny);
    require(!pthread_attr_setstacksize(&tiny, PTHREAD_STACK_MIN), "the minimum size was refused");
    for (int i = 0; i < 3; i++)
        require(!pthread_create(&threads[i], &tiny, work, NULL), "pthread_create failed");
    for (int i = 0; i < 3; i++) {
        void *why;
        pthread_join(threads[i], &why);
        require(why == NULL, why);
    }
    pass();
    return 0;
}
