// flags: -pthread
// Forbids itself more address space, then pending signals, then processes, and goes on working.
// It stays within each limit, so threads on stacks that it already has must run as usual.
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <sys/resource.h>

static double work_seconds = 0.05;

static void *work(void *result) {
    burn(work_seconds);
    return result;
}

static void run_thread(void) {
    static _Alignas(4096) char stack[1 << 18];
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    require(!pthread_create(&thread, &attributes, work, stack) && !pthread_join(thread, &result) &&
                result == stack,
            "a thread did not run");
}

/* Some end just as a sample is due. */
static void run_brief_threads(void) {
    for (int i = 0; i < 400; i++) {
        work_seconds = 0.0008 + 1e-6 * (i % 300);
        run_thread();
    }
}

static void without(int resource, void (*job)(void)) {
    struct rlimit old;
    getrlimit(resource, &old);
    require(!setrlimit(resource, &(struct rlimit){0, old.rlim_max}), "setrlimit failed");
    job();
    setrlimit(resource, &old);
}

static void compute(void) {
    burn(0.1);
}

int main(void) {
    void *volatile reserve = malloc(1 << 16); // The heap keeps this for the threads' own needs.
    free(reserve);
    burn(0.1);
    without(RLIMIT_AS, run_thread);
    without(RLIMIT_SIGPENDING, run_thread);
    without(RLIMIT_NPROC, compute);
    without(RLIMIT_NOFILE, run_thread);
    without(RLIMIT_SIGPENDING, run_brief_threads);
    pass();
    return 0;
}
