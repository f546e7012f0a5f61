// A timer's handler interrupts a loop of calls, and ends MPI and the process, as codes do when a
// batch system warns them. Earlier, it jumps back to the loop's start again and again.
#include "tests/hazards/mpi_hazard.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static sigjmp_buf again;
static volatile int rounds;
static int rank;

static void on_timer(int signal) {
    if (++rounds < 300)
        siglongjmp(again, signal);
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    exit(0);
}

int main(int argc, char **argv) {
    static timer_t timer;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};
    event._sigev_un._tid = (int)syscall(SYS_gettid);
    signal(SIGALRM, on_timer);
    require(!timer_create(CLOCK_MONOTONIC, &event, &timer), "timer_create failed");
    sigsetjmp(again, 1);
    /* The first signals come soon, to land in the very first call. */
    long delay_ns = rounds < 100 ? 2000 * (rounds + 1L) : 200000;
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = delay_ns}, NULL);
    for (;;)
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}
