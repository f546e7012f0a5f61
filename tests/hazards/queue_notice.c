// flags: -pthread -lrt
// Asks to be told of a queue's first message, and works for a while before it sends one. The kernel
// forgets the request when any thread of the process closes any copy of the queue's descriptor.
#include "tests/hazards/queue_hazard.h"

#include <pthread.h>
#include <signal.h>

enum { THREADS = 40 };

static void *work(void *unused) {
    void *volatile block = malloc(100);
    burn(0.005);
    free(block);
    return unused;
}

int main(void) {
    mqd_t queue = make_queue();
    sigset_t notice;
    sigemptyset(&notice);
    sigaddset(&notice, SIGUSR1);
    sigprocmask(SIG_BLOCK, &notice, NULL);
    require(
        !mq_notify(queue, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}),
        "mq_notify failed");
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(!pthread_create(&threads[i], NULL, work, NULL), "pthread_create failed");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    burn(0.05);
    sigset_t pending;
    require(!mq_send(queue, "", 1, 0) && !sigpending(&pending), "cannot send");
    require(sigismember(&pending, SIGUSR1), "the notice did not come");
    pass();
    return 0;
}
