/* Allocates across threads, a fork, an exec, a jump, a kill or a stop, as its argument says. */
#include <SpeedShop/api.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, BLOCKS = 1000, ROUNDS = 20 };

static void *volatile blocks[THREADS][BLOCKS];
static pthread_barrier_t barrier;

__attribute__((noinline)) static void fill(size_t row, size_t size) {
    for (int i = 0; i < BLOCKS; i++)
        blocks[row][i] = malloc(size);
}

static void empty(size_t row, int count) {
    for (int i = 0; i < count; i++)
        free(blocks[row][i]);
}

/* Each frees its neighbour's blocks, and in the last round leaves one. */
static void *trade(void *argument) {
    size_t row = (size_t)argument;
    for (int round = 1; round <= ROUNDS; round++) {
        fill(row, 1000);
        pthread_barrier_wait(&barrier);
        empty((row + 1) % THREADS, BLOCKS - (round == ROUNDS));
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void run_threads(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, trade, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void run_fork(void) {
    if (fork() == 0) {
        empty(0, BLOCKS);
        fill(1, 7);
        _exit(0);
    }
    wait(NULL);
}

static sigjmp_buf escape;

static void jump(int signal) {
    siglongjmp(escape, signal);
}

/* The allocator faults as it hands the block over. */
static void jump_out_of_the_allocator(void) {
    static void *const read_only = &escape;
    void **volatile place = (void **)&read_only;
    signal(SIGSEGV, jump);
    if (!sigsetjmp(escape, 1))
        exit(1 + posix_memalign(place, 16, 16));
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "threads") == 0) {
        run_threads();
        return 0;
    }
    if (strcmp(way, "jump") == 0)
        jump_out_of_the_allocator();
    fill(0, 100);
    if (strcmp(way, "fork") == 0)
        run_fork();
    empty(0, BLOCKS / 2);
    if (strcmp(way, "exec") == 0)
        execl(argv[0], argv[0], NULL);
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "stop") == 0) {
        ssrt_experiment_stop();
        fill(1, 100);
        empty(1, BLOCKS);
    }
    return 0;
}
