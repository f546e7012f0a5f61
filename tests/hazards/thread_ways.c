// Starts threads through the C library's back doors and C11, fails to start some, changes its
// group in all of them at once, ends one by a bare system call, and ends the main thread first.
// Each way must work as usual.
#include "tests/hazards/hazard.h"

#include <aio.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <threads.h>

static sem_t notified;
static atomic_int stop, destroyed;
static pthread_key_t key;
static pthread_t main_thread;

static void notify(union sigval unused) {
    (void)unused;
    burn(0.02);
    sem_post(&notified);
}

static void start_library_threads(void) {
    static char byte;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notify};
    static struct aiocb request = {.aio_buf = &byte, .aio_nbytes = 1};
    timer_t timer;
    request.aio_fildes = open("/dev/zero", O_RDONLY);
    request.aio_sigevent = event;
    require(!timer_create(CLOCK_MONOTONIC, &event, &timer) && !aio_read(&request), "setup failed");
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, NULL);
    for (int i = 0; i < 2; i++)
        require(!sem_wait(&notified), "sem_wait failed");
    burn(0.1);
}

static void *exit_barely(void *unused) {
    usleep(5000);
    burn(0.02);
    syscall(SYS_exit, 0);
    return unused;
}

/* The stack is too large for the library to keep. */
static void end_a_thread_barely(void) {
    pthread_attr_t large;
    pthread_t thread;
    pthread_attr_init(&large);
    pthread_attr_setstacksize(&large, 64 << 20);
    require(!pthread_create(&thread, &large, exit_barely, NULL) && !pthread_join(thread, NULL),
            "cannot start or join a thread");
    usleep(10000);
}

static void destroy(void *value) {
    burn(0.02);
    destroyed += value != NULL;
}

static int compute(void *result) {
    pthread_setspecific(key, &key);
    while (!stop) {
    }
    thrd_exit(*(int *)result);
}

static void *outlive_main(void *unused) {
    require(!pthread_join(main_thread, NULL), "cannot join the main thread");
    burn(0.1);
    pass();
    return unused;
}

int main(void) {
    thrd_t c11;
    pthread_t thread;
    pthread_attr_t huge;
    int wanted = -7, result = 0;
    sem_init(&notified, 0, 0);
    pthread_key_create(&key, destroy);
    /* In a child, because the library's threads never end, and the last step waits for all. */
    require(status_of(start_library_threads) == 0, "the library's threads failed");
    require(status_of(end_a_thread_barely) == 0, "a bare exit of a thread failed");
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, (size_t)1 << 60);
    for (int i = 0; i < 100; i++)
        require(pthread_create(&thread, &huge, outlive_main, NULL), "an impossible thread began");
    require(thrd_create(&c11, compute, &wanted) == thrd_success, "thrd_create failed");
    for (double end = now() + 0.2; now() < end;)
        require(!setgid(getgid()), "setgid failed");
    stop = 1;
    require(thrd_join(c11, &result) == thrd_success && result == wanted && destroyed == 1,
            "a C11 thread ended the wrong way");
    main_thread = pthread_self();
    require(!pthread_create(&thread, NULL, outlive_main, NULL), "pthread_create failed");
    pthread_exit(NULL);
}
