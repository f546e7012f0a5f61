// Catches five exceptions, and loads and closes a library twice. With PLUGIN, it is that library.
extern "C" {
#include "known.h"
}

#ifdef PLUGIN
__attribute__((destructor)) static void at_close() {
    spin(500);
}
#else
#include <dlfcn.h>

FUNCTION void throws(int number) {
    if (number % 2)
        throw number;
}

FUNCTION int catches() {
    int caught = 0;
    for (int i = 0; i < 10; i++)
        try {
            throws(i);
        } catch (int) {
            caught++;
        }
    return caught;
}

int main(int, char **argv) {
    for (int i = 0; i < 2; i++)
        dlclose(dlopen(argv[1], RTLD_NOW));
    return catches() != 5;
}
#endif
