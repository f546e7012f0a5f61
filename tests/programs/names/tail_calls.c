/* Measured calls that the compiler turns into jumps. With an argument, rank 1 ends the job while
 * rank 0 is in one of them. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

double x, y;
void *volatile kept;

void *grab(size_t size);

KEPT void sync_all(void) {
    MPI_Barrier(MPI_COMM_WORLD); /* the barrier */
}

KEPT static void finish_step(int steps) {
    x += steps;
    sync_all();
}

KEPT void exchange(int way) {
    if (way == 2)
        MPI_Bcast(&x, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* the broadcast */
    else
        MPI_Allreduce(&y, &x, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* the sum */
}

KEPT void either(int way) {
    if (way == 1)
        MPI_Scan(&x, &y, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* one way */
    else
        MPI_Scan(&y, &x, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* another way */
}

KEPT void save(int descriptor) {
    ssize_t written = write(descriptor, "12345", 5); /* the write */
    (void)written;
}

KEPT void say(FILE *file) {
    fflush(file); /* the flush */
}

int main(int count, char **words) {
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (volatile int way = 1; way < 3; way++) {
        exchange(way);
        either(way);
    }
    if (count > 1 && rank == 1) {
        usleep(300000);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    finish_step(count); /* the step */
    kept = grab(7777777);
    save(open("saved", O_WRONLY | O_CREAT, 0600));
    FILE *file = fopen("said", "w");
    fputs("1234567", file);
    say(file);
    fclose(file);
    MPI_Finalize();
    return 0;
}
