/* Takes 30,000 page faults in one thread, 10,000 in another, and 5,000 in a child. */
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <sys/mman.h>

#define TOUCHER(name, pages)                                                                       \
    __attribute__((noinline)) static void *name(void *unused) {                                    \
        size_t page = (size_t)getpagesize(), size = (pages)*page;                                  \
        volatile char *memory =                                                                    \
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);          \
        madvise((void *)memory, size, MADV_NOHUGEPAGE);                                            \
        for (size_t at = 0; at < size; at += page)                                                 \
            memory[at] = 1;                                                                        \
        munmap((void *)memory, size);                                                              \
        return unused;                                                                             \
    }

TOUCHER(many, 30000)
TOUCHER(some, 10000)
TOUCHER(few, 5000)

static void in_child(void) {
    execl("/no/such/program", "none", NULL);
    few(NULL);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, some, NULL);
    many(NULL);
    pthread_join(thread, NULL);
    return status_of(in_child);
}
