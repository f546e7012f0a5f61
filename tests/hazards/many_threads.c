// flags: -pthread
// Runs 2000 short threads, a few at a time, half of them detached.
// All must run, and they must leave no pile of descriptors, timers or mappings behind.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static sem_t finished;

static int resources_held(void) {
    const char *lists[] = {"/proc/self/maps", "/proc/self/timers"};
    int held = 0;
    for (int i = 0; i < 2; i++) {
        FILE *list = fopen(lists[i], "r");
        for (int c; list && (c = getc(list)) != EOF;)
            held += c == '\n';
        if (list)
            fclose(list);
    }
    for (int fd = 0; fd < 4096; fd++)
        held += fcntl(fd, F_GETFD) != -1;
    return held;
}

static void *brief_job(void *token) {
    void *volatile block = malloc(64);
    burn(0.0001);
    free(block);
    sem_post(&finished);
    return token;
}

int main(void) {
    int before = resources_held();
    sem_init(&finished, 0, 0);
    for (int batch = 0; batch < 100; batch++) {
        pthread_t threads[20];
        void *result;
        for (int i = 0; i < 20; i++)
            require(!pthread_create(&threads[i], NULL, brief_job, &batch), "pthread_create failed");
        burn(0.003);
        for (int i = 0; i < 20; i += 2) {
            pthread_detach(threads[i + 1]);
            require(!pthread_join(threads[i], &result) && result == &batch, "wrong thread result");
        }
        for (int i = 0; i < 20; i++)
            require(!sem_wait(&finished), "sem_wait failed");
    }
    require(resources_held() < before + 800, "finished threads left resources behind");
    pass();
    return 0;
}
