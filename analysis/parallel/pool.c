#include "analysis/parallel/pool.h"

#include "common/progress.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

enum { SLOTS_PER_THREAD = 4 };

struct pool {
    const struct parallel_jobs *jobs;
    pthread_mutex_t lock;
    pthread_cond_t room, finished;
    size_t started, merged, slot_count;
    struct slot {
        void *result;
        bool done;
    } slots[PARALLEL_THREADS_MAX * SLOTS_PER_THREAD];
};

/* Runs the next job, unless there is none or its result would have no slot. The caller holds the
 * lock, which is released while the job runs. */
static bool work_once(struct pool *pool) {
    if (pool->started == pool->jobs->count ||
        (pool->jobs->merge && pool->started == pool->merged + pool->slot_count))
        return false;
    size_t index = pool->started++;
    pthread_mutex_unlock(&pool->lock);
    void *result = pool->jobs->work(pool->jobs->context, index);
    pthread_mutex_lock(&pool->lock);
    pool->slots[index % pool->slot_count] = (struct slot){result, true};
    pthread_cond_signal(&pool->finished);
    return true;
}

static void *helper(void *argument) {
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (pool->started < pool->jobs->count)
        if (!work_once(pool))
            pthread_cond_wait(&pool->room, &pool->lock);
    pthread_cond_broadcast(&pool->room);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

size_t parallel_threads(size_t jobs) {
    cpu_set_t cpus;
    size_t count =
        sched_getaffinity(0, sizeof cpus, &cpus) ? PARALLEL_THREADS_MAX : (size_t)CPU_COUNT(&cpus);
    count = count < PARALLEL_THREADS_MAX ? count : PARALLEL_THREADS_MAX;
    return (count < jobs ? count : jobs) ?: 1;
}

/* The caller works too whenever it has nothing to merge, so helpers that fail to start cost only
 * time. */
void parallel_run(const struct parallel_jobs *jobs) {
    size_t wanted = parallel_threads(jobs->count), helpers = 0;
    struct pool pool = {.jobs = jobs,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .room = PTHREAD_COND_INITIALIZER,
                        .finished = PTHREAD_COND_INITIALIZER,
                        .slot_count = wanted * SLOTS_PER_THREAD};
    pthread_t threads[PARALLEL_THREADS_MAX];
    while (helpers + 1 < wanted && pthread_create(&threads[helpers], NULL, helper, &pool) == 0)
        helpers++;

    pthread_mutex_lock(&pool.lock);
    while (!jobs->merge && work_once(&pool))
        continue;
    while (jobs->merge && pool.merged < jobs->count) {
        struct slot *slot = &pool.slots[pool.merged % pool.slot_count];
        if (slot->done) {
            pthread_mutex_unlock(&pool.lock);
            jobs->merge(jobs->context, pool.merged, slot->result);
            progress_at(pool.merged);
            pthread_mutex_lock(&pool.lock);
            slot->done = false;
            pool.merged++;
            pthread_cond_signal(&pool.room);
        } else if (!work_once(&pool)) {
            pthread_cond_wait(&pool.finished, &pool.lock);
        }
    }
    pthread_cond_broadcast(&pool.room);
    pthread_mutex_unlock(&pool.lock);
    while (helpers)
        pthread_join(threads[--helpers], NULL);
}
