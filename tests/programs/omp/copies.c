/* Loads two plug-ins that each have their own OpenMP runtime, as Python packages do. The first
 * argument is "now" or "lazy", and then come their paths. With "global" after those, the second is
 * loaded into the global scope. A team that starts in the wrong copy has one thread. */
#ifdef PLUGIN
#include <omp.h>
#include <unistd.h>

void relay(void (*function)(void));
int team_size(void);

/* This jumps to the runtime, so the call seems to come from the program's relay(). */
static void meet(void) {
#pragma omp barrier
}

int team_size(void) {
    int size = 0, count = 0, seen = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(3)
    {
        usleep(5000 * (useconds_t)omp_get_thread_num());
#pragma omp critical
        count++;
        relay(meet);
        omp_set_lock(&lock);
        seen += count;
        omp_unset_lock(&lock);
#pragma omp single
#pragma omp task
        size = omp_get_num_threads();
    }
    return seen == 9 ? size : 0;
}

/* The loader's lock is held while this runs. */
int size_at_start;
__attribute__((constructor)) static void start(void) {
    size_at_start = PLUGIN ? team_size() : 3;
}
#else
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void relay(void (*function)(void));
void relay(void (*function)(void)) {
    function();
    __asm__ volatile("");
}

int main(int argc, char **argv) {
    int mode = argc > 3 && strcmp(argv[1], "lazy") == 0 ? RTLD_LAZY : RTLD_NOW;
    void *plugins[] = {dlopen(argv[2], mode), dlopen(argv[3], mode | (argc > 4 ? RTLD_GLOBAL : 0))};
    for (int i = 0; i < 4; i++) {
        void *plugin = plugins[i % 2];
        printf("%d %d\n", ((int (*)(void))dlsym(plugin, "team_size"))(),
               *(int *)dlsym(plugin, "size_at_start"));
    }
    return 0;
}
#endif
