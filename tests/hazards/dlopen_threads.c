// flags: -pthread -ldl
// plugin: yes
// Threads load, call and unload a shared object that has thread-local data.
// Every call must give the right sum, and the object must be gone after the last dlclose.
#include "tests/hazards/hazard.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef PLUGIN
static _Thread_local volatile long total;

long plugin_sum(long n) {
    total = 0;
    for (long i = 1; i <= n; i++)
        total += i;
    return total;
}
#else
static char path[4096];

static void *load_and_unload(void *unused) {
    for (double end = now() + 0.7; now() < end;) {
        void *object = dlopen(path, RTLD_LAZY);
        require(object != NULL, "dlopen failed");
        long (*sum)(long) = (long (*)(long))dlsym(object, "plugin_sum");
        require(sum != NULL, "dlsym failed");
        require(sum(5000) == 12502500, "the plugin gave a wrong sum");
        require(dlclose(object) == 0, "dlclose failed");
        for (int i = 0; i < 20; i++) {
            void *volatile block = malloc(4096);
            free(block);
        }
    }
    return unused;
}

int main(void) {
    pthread_t threads[3];
    require(readlink("/proc/self/exe", path, sizeof path - 4) > 0, "cannot find the executable");
    strcat(path, ".so");
    for (int i = 0; i < 3; i++)
        require(!pthread_create(&threads[i], NULL, load_and_unload, NULL), "pthread_create failed");
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    require(dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == NULL, "the plugin is still loaded");
    pass();
    return 0;
}
#endif
