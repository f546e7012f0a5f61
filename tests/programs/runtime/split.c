/* Splits its CPU time about 70 to 30 between two threads, and prints what each really used.
 * With an argument, the 30 is spread over that many short threads. */
#include "tests/programs/runtime/work.h"

#include <pthread.h>

WORKER(hot)
WORKER(warm)

static double warm_each, warm_used;

static void *run_warm(void *unused) {
    warm_used += warm(warm_each);
    return unused;
}

static void *run_hot(void *used) {
    *(double *)used = hot(2.1);
    return NULL;
}

int main(int argc, char **argv) {
    long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    double hot_used = 0;
    pthread_t hot_thread, warm_thread;
    warm_each = 0.9 / (double)threads;
    pthread_create(&hot_thread, NULL, run_hot, &hot_used);
    for (long i = 0; i < threads; i++) {
        pthread_create(&warm_thread, NULL, run_warm, NULL);
        pthread_join(warm_thread, NULL);
    }
    pthread_join(hot_thread, NULL);
    printf("%f %f\n", hot_used, warm_used);
    return 0;
}
