/* Goes on working after the exit point: exit flushes the streams last of all. Built with
 * -DWITH_MPI, it also calls MPI from there. */
#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static ssize_t write_late(void *unused, const char *data, size_t size) {
    (void)unused;
    FILE *file = fopen("written_late", "w");
    fwrite(data, 1, size, file);
    fflush(file);
#ifdef WITH_MPI
    for (int i = 0; i < 3000; i++)
        MPI_Barrier(MPI_COMM_WORLD);
#endif
    return (ssize_t)size;
}

int main(void) {
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    fputs("late", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_late}));
    return 0;
}
