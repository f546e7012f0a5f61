/* Computes and waits in the way that its argument names. */
#include "tests/programs/prof/burn.h"

#include <SpeedShop/api.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static int ends[2];

KEPT static void compute(void) {
    BURN(0.5);
}

KEPT static void nap(void) {
    usleep(500000);
    __asm__ volatile(""); /* so that it is no tail call */
}

static void *listen_for_the_end(void *unused) {
    char byte;
    return read(ends[0], &byte, 1) < 0 ? NULL : unused;
}

int main(int count, char **words) {
    if (count > 1 && strcmp(words[1], "listener") == 0) {
        pthread_t thread;
        if (pipe(ends) || pthread_create(&thread, NULL, listen_for_the_end, NULL))
            return 1;
        compute();
        close(ends[1]);
        return pthread_join(thread, NULL);
    }
    int sleeps_unseen = count > 1 && strcmp(words[1], "sleep_unseen") == 0;
    ssrt_experiment_suspend();
    (sleeps_unseen ? nap : compute)();
    ssrt_experiment_restart();
    (sleeps_unseen ? compute : nap)();
    return 0;
}
