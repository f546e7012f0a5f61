/* Uses POSIX asynchronous I/O, and learns the results in every way that there is. */
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static char data[1 << 16];
static sem_t notified;

static void require(int condition) {
    if (!condition)
        abort();
}

static struct aiocb request(int descriptor, int operation, size_t size, off_t offset) {
    return (struct aiocb){.aio_fildes = descriptor,
                          .aio_lio_opcode = operation,
                          .aio_buf = data,
                          .aio_nbytes = size,
                          .aio_offset = offset,
                          .aio_sigevent.sigev_notify = SIGEV_NONE};
}

static int create(const char *name) {
    return open(name, O_RDWR | O_CREAT, 0600);
}

static ssize_t result_of(struct aiocb *block) {
    while (aio_error(block) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){NULL, block}, 2, NULL);
    return aio_return(block);
}

static void one_by_one(void) {
    int file = create("single");
    struct aiocb block = request(file, LIO_NOP, 10000, 0);
    require(!aio_write(&block) && result_of(&block) == 10000); /* written */
    require(!aio_fsync(O_SYNC, &block) && result_of(&block) == 0);
    block = request(file, LIO_NOP, 5000, 9000);
    require(!aio_read(&block) && result_of(&block) == 1000); /* short */
    block = request(open("single", O_RDONLY), LIO_NOP, 77, 0);
    require(!aio_write(&block) && result_of(&block) == -1); /* fails */
    require(aio_fsync(-1, &block) == -1 && errno == EINVAL);
}

static void in_lists(void) {
    int file = create("list");
    struct aiocb first = request(file, LIO_WRITE, 300, 0), nothing = request(file, LIO_NOP, 9, 0),
                 second = request(create("other"), LIO_WRITE, 400, 0);
    require(!lio_listio(LIO_WAIT, (struct aiocb *[]){&first, NULL, &nothing, &second}, 4, NULL));
    first = request(file, LIO_READ, 1000, 0);
    require(!lio_listio(LIO_NOWAIT, (struct aiocb *[]){&first}, 1, NULL));
    while (aio_error(&first) == EINPROGRESS)
        usleep(100);
}

static void on_done(union sigval value) {
    if (value.sival_ptr)
        require(aio_return(value.sival_ptr) == 600);
    sem_post(&notified);
}

static void with_notice(const char *name, int asks) {
    struct aiocb block = request(create(name), LIO_NOP, 600, 0);
    block.aio_sigevent = (struct sigevent){.sigev_notify = SIGEV_THREAD,
                                           .sigev_notify_function = on_done,
                                           .sigev_value.sival_ptr = asks ? &block : NULL};
    require(!aio_write(&block) && !sem_wait(&notified)); /* notified */
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The second request waits behind the first, so it can be cancelled. Prints how long it waited. */
static void on_a_pipe(void) {
    int ends[2];
    require(!pipe(ends));
    struct aiocb first = request(ends[0], LIO_NOP, 50, 0), second = first;
    double start = now();
    require(!aio_read(&first)); /* awaited */
    aio_suspend((const struct aiocb *[]){&first}, 1, &(struct timespec){.tv_nsec = 50000000});
    require(!aio_read(&second) && aio_cancel(ends[0], &second) == AIO_CANCELED);
    require(write(ends[1], "abc", 3) == 3 && result_of(&first) == 3);
    printf("%f\n", now() - start);
}

int main(void) {
    sem_init(&notified, 0, 0);
    one_by_one();
    in_lists();
    with_notice("unasked", 0);
    with_notice("asked", 1);
    with_notice("unasked", 0);
    on_a_pipe();
    return 0;
}
