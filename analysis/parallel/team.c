#include "analysis/parallel/team.h"

#include "analysis/parallel/pool.h"

#include <pthread.h>

struct threads {
    pthread_mutex_t starting; /* held until the number of threads that started is known */
    pthread_barrier_t barrier;
    void (*work)(struct team *, void *);
    void *context;
    struct team workers[PARALLEL_THREADS_MAX];
};

void team_open(struct team *team) {
    team->outgoing = memory_zeroed(team->size * TEAM_TOPICS, sizeof *team->outgoing);
    team->incoming = memory_zeroed(team->size * TEAM_TOPICS, sizeof *team->incoming);
}

void team_close(struct team *team) {
    for (size_t i = 0; i < team->size * TEAM_TOPICS; i++) {
        buffer_free(&team->outgoing[i]);
        buffer_free(&team->incoming[i]);
    }
    free(team->outgoing);
    free(team->incoming);
}

static void exchange_between_threads(struct team *team) {
    struct threads *threads = team->transport;
    pthread_barrier_wait(&threads->barrier);
    for (size_t from = 0; from < team->size; from++)
        for (size_t topic = 0; topic < TEAM_TOPICS; topic++)
            buffer_move(team_incoming(team, from, topic),
                        team_outgoing(&threads->workers[from], team->me, topic));
    pthread_barrier_wait(&threads->barrier);
}

static void *run_worker(void *argument) {
    struct team *team = argument;
    struct threads *threads = team->transport;
    pthread_mutex_lock(&threads->starting);
    pthread_mutex_unlock(&threads->starting);
    threads->work(team, threads->context);
    return NULL;
}

void team_run(size_t most, void (*work)(struct team *, void *), void *context) {
    struct threads threads = {PTHREAD_MUTEX_INITIALIZER, .work = work, .context = context};
    pthread_t ids[PARALLEL_THREADS_MAX];
    size_t size = 1;
    pthread_mutex_lock(&threads.starting);
    for (size_t wanted = parallel_threads(most); size < wanted; size++) {
        threads.workers[size].transport = &threads;
        if (pthread_create(&ids[size], NULL, run_worker, &threads.workers[size]) != 0)
            break;
    }
    pthread_barrier_init(&threads.barrier, NULL, (unsigned)size);
    for (size_t i = 0; i < size; i++) {
        struct team *team = &threads.workers[i];
        team->size = size;
        team->me = i;
        team->exchange = exchange_between_threads;
        team_open(team);
    }
    threads.workers[0].transport = &threads;
    pthread_mutex_unlock(&threads.starting);
    work(&threads.workers[0], context);
    for (size_t i = 1; i < size; i++)
        pthread_join(ids[i], NULL);
    for (size_t i = 0; i < size; i++)
        team_close(&threads.workers[i]);
    pthread_barrier_destroy(&threads.barrier);
}

/* The number of workers that have the data doubles in each step, so that no worker has to hold a
 * copy for each of the others. */
void team_broadcast(struct team *team, struct buffer *buffer) {
    for (size_t step = 1; step < team->size; step *= 2) {
        bool sends = team->me < step && team->me + step < team->size;
        if (sends)
            buffer_bytes(team_outgoing(team, team->me + step, 0), buffer->bytes, buffer->size);
        team->exchange(team);
        if (sends)
            buffer_free(team_outgoing(team, team->me + step, 0));
        if (team->me >= step && team->me < 2 * step)
            buffer_move(buffer, team_incoming(team, team->me - step, 0));
    }
}
