// flags: -pthread -fexceptions
// Ends threads by deferred cancellation, asynchronous cancellation and pthread_exit.
// Cleanup must always run, and a pending cancel must wait for the program's own cancellation point.
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEFERRED, ASYNCHRONOUS, EXITS };
static atomic_int started, reached_point, cleaned;
static int never_written[2];

static void clean_up(void *flag) {
    *(atomic_int *)flag = 1;
}

__attribute__((noinline)) static void live(intptr_t how) {
    if (how == ASYNCHRONOUS)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    started = 1;
    while (how == ASYNCHRONOUS && started) {
    }
    for (int i = 0; i < 200; i++) {
        void *volatile block = malloc(64);
        burn(0.00002);
        free(block);
    }
    reached_point = 1;
    if (how == EXITS)
        pthread_exit(&cleaned);
    require(read(never_written[0], &how, 1) >= 0, "read failed instead of being cancelled");
}

static void *run(void *how) {
    pthread_cleanup_push(clean_up, &cleaned);
    live((intptr_t)how);
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    require(!pipe(never_written), "pipe failed");
    intptr_t how = DEFERRED;
    for (double end = now() + 0.7; now() < end; how = (how + 1) % 3) {
        pthread_t thread;
        void *result;
        started = reached_point = cleaned = 0;
        require(!pthread_create(&thread, NULL, run, (void *)how), "pthread_create failed");
        while (!started) {
        }
        if (how != EXITS)
            pthread_cancel(thread);
        pthread_join(thread, &result);
        require(result == (how == EXITS ? (void *)&cleaned : PTHREAD_CANCELED), "wrong result");
        require(cleaned, "a cleanup handler did not run");
        require(how == ASYNCHRONOUS || reached_point, "a thread was cancelled too early");
    }
    pass();
    return 0;
}
