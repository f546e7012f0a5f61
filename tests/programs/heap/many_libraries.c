/* many_libraries COUNT: loads 0.so, 1.so and so on, calls each, and then unloads them all. Built
 * with -DPLUGIN, this file is such a library. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef PLUGIN
void *volatile block;

void work(void) {
    free(block = malloc(5));
}
#else
int main(int count, char **words) {
    static void *libraries[10000];
    int wanted = count > 1 ? atoi(words[1]) : 0;
    for (int i = 0; i < wanted; i++) {
        char name[32];
        snprintf(name, sizeof name, "./%d.so", i);
        libraries[i] = dlopen(name, RTLD_NOW);
        ((void (*)(void))dlsym(libraries[i], "work"))();
    }
    for (int i = 0; i < wanted; i++)
        dlclose(libraries[i]);
    return 0;
}
#endif
