/* Links no MPI. It probes a weak MPI_Initialized, then opens the library that it is given, locally,
 * and runs that one's main. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

int MPI_Initialized(int *flag) __attribute__((weak));
int MPI_Send_c(void) __attribute__((weak));

int main(int argc, char **argv) {
    int started = 0;
    if (argc < 2 || dlopen("/no/such/library", RTLD_NOW))
        return 2;
    errno = EDOM;
    if (MPI_Initialized)
        MPI_Initialized(&started);
    if (started || MPI_Send_c || errno != EDOM || !dlerror())
        return 3;
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*run)(void) = library ? (int (*)(void))dlsym(library, "main") : NULL;
    return run ? run() : 4;
}
