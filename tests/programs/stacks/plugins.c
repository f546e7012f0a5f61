/* plugins CYCLES MICROSECONDS LIBRARY...: in each cycle, loads each library in turn and spends the
 * time below it, from another working directory. */
#include "burn.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

static long work_us;

FRAME static void work(void) {
    burn(work_us);
    STAY();
}

int main(int argc, char **argv) {
    require(argc > 3, "usage");
    work_us = atol(argv[2]);
    int folder = open(".", O_RDONLY);
    for (long cycles = atol(argv[1]); cycles > 0; cycles--) {
        for (int i = 3; i < argc; i++) {
            void *library = dlopen(argv[i], RTLD_LAZY);
            require(library && !chdir("/"), argv[i]);
            ((void (*)(void (*)(void)))dlsym(library, "plugin_enter"))(work);
            require(!dlclose(library) && !fchdir(folder), "dlclose");
        }
    }
    return 0;
}
