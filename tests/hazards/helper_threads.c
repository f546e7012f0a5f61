// flags: -pthread -lrt
// Has the C library start and end hundreds of threads of its own, for timers and for a queue's
// notifications. Those that end in a crowd free one another's storage as their very last act.
// None of them may leave a timer or memory behind.
#include "tests/hazards/queue_hazard.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

enum { ROUNDS = 80, CROWD = 12 };

static sem_t notified;
static pthread_barrier_t crowd;

static void notify(union sigval waits) {
    sem_post(&notified);
    if (waits.sival_int)
        pthread_barrier_wait(&crowd);
}

static void await(void) {
    while (sem_wait(&notified) != 0)
        require(errno == EINTR, "sem_wait failed");
}

static void use_timer(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notify};
    timer_t timer;
    require(!timer_create(CLOCK_MONOTONIC, &event, &timer) &&
                !timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL),
            "cannot set a timer");
    await();
    timer_delete(timer);
}

static void use_queue(mqd_t queue) {
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD, .sigev_notify_function = notify, .sigev_value.sival_int = 1};
    char byte = 0;
    for (int i = 0; i < CROWD; i++) {
        require(!mq_notify(queue, &event) && !mq_send(queue, &byte, 1, 0), "cannot send");
        await();
        require(mq_receive(queue, &byte, 1, NULL) == 1, "cannot receive");
    }
    pthread_barrier_wait(&crowd);
}

static int lines_of(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    int lines = 0;
    for (int c; (c = getc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

int main(void) {
    mqd_t queue = make_queue();
    sem_init(&notified, 0, 0);
    pthread_barrier_init(&crowd, NULL, CROWD + 1);
    int mappings = lines_of("/proc/self/maps");
    for (int round = 0; round < ROUNDS; round++) {
        use_timer();
        use_queue(queue);
        burn(0.003);
    }
    burn(0.05);
    require(lines_of("/proc/self/timers") < 40 * CROWD, "ended threads left timers behind");
    require(lines_of("/proc/self/maps") < mappings + 50 * CROWD,
            "ended threads left memory behind");
    pass();
    return 0;
}
