/* Exchanges messages with itself for ever. The file `count` holds its pid and the exchanges
 * completed. With the arguments "abort N" or "crash N" it ends itself after N of them. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int out = 0, in, file = open("count", O_RDWR);
    volatile int64_t *shared = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        return 2;
    int64_t last = argc > 2 ? atol(argv[2]) : INT64_MAX;
    MPI_Init(NULL, NULL);
    shared[0] = getpid();
    while (shared[1] < last) {
        MPI_Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
        if (++shared[1] % 20000 == 0)
            MPI_Pcontrol(2);
    }
    if (argc > 1 && !strcmp(argv[1], "abort"))
        MPI_Abort(MPI_COMM_WORLD, 3);
    return raise(SIGSEGV);
}
