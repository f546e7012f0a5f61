// flags: -pthread
// Computes at the bottom of a very deep recursion, with only a few hundred bytes of stack left.
// The stack must not overflow, and every frame must keep its data.
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <stdatomic.h>

static char *lowest;
static atomic_int arrived, stop;

__attribute__((noinline)) static long descend(long depth) {
    volatile long mark = depth;
    if ((char *)__builtin_frame_address(0) - lowest < 400) {
        for (arrived = 1; !stop;) {
        }
        return depth;
    }
    long deepest = descend(depth + 1);
    return mark == depth ? deepest : -1;
}

static void *run(void *unused) {
    pthread_attr_t attributes;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&lowest, &size);
    require(descend(0) > 50000, "a frame lost its data");
    return unused;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 16 << 20);
    require(!pthread_create(&thread, &attributes, run, NULL), "pthread_create failed");
    while (!arrived)
        usleep(1000);
    usleep(300000);
    stop = 1;
    pthread_join(thread, NULL);
    pass();
    return 0;
}
