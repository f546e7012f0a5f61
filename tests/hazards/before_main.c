// flags: -pthread
// Allocates and does I/O before any library constructor, starts a thread before main, and cleans
// up in a destructor. Memory from every stage must stay valid and be accepted by realloc and free.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char *earliest, *from_thread;
static pthread_t thread;
static int main_ran;

static void before_libraries(void) {
    int zero = open("/dev/zero", O_RDONLY);
    earliest = calloc(1, 100000);
    if (earliest && read(zero, earliest, 100) == 100)
        strcpy(earliest, "earliest");
    close(zero);
}

__attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = before_libraries;

static void *work(void *unused) {
    burn(0.2);
    from_thread = strdup("thread");
    return unused;
}

__attribute__((constructor)) static void start(void) {
    require(earliest && !strcmp(earliest, "earliest"), "the earliest allocation or read failed");
    require(!pthread_create(&thread, NULL, work, NULL), "pthread_create failed before main");
    earliest = realloc(earliest, 300000);
    burn(0.15);
}

__attribute__((destructor)) static void finish(void) {
    if (!main_ran)
        return;
    burn(0.15);
    int intact = earliest && !strcmp(earliest, "earliest") && !strcmp(from_thread, "thread");
    free(earliest);
    free(from_thread);
    require(intact, "an early block lost its contents");
    pass();
    fflush(stdout);
    if (!intact)
        _exit(1);
}

int main(void) {
    pthread_join(thread, NULL);
    burn(0.1);
    main_ran = 1;
    return 0;
}
