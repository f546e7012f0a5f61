/* Loads two plug-ins that each have their own copy of libgomp, as Python packages do. The first
 * argument is "now" or "lazy", and then come their paths. With "global" after those, the second is
 * loaded into the global scope. A team that starts in the wrong copy has one thread. */
#ifdef PLUGIN
#include <omp.h>

int team_size(void);
int team_size(void) {
    int size = 0, count = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        count++;
#pragma omp barrier
#pragma omp single
#pragma omp task
        size = count == 3 ? omp_get_num_threads() : 0;
    }
    return size;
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
