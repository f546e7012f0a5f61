/* With PLUGIN, code that uses a call of MPI 4; without, a program that loads it after MPI_Init. */
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

int work(void);

#if !defined(PLUGIN)
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    void *plugin = dlopen(argv[1], RTLD_NOW);
    int (*function)(void) = plugin ? dlsym(plugin, "work") : NULL;
    return !function || function() || MPI_Finalize();
}
#elif defined(MPI_SESSION_NULL)
int work(void) {
    MPI_Request request;
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    return MPI_Request_free(&request) || size != 1;
}
#endif
