#include "analysis/parallel/team.h"

#include "analysis/parallel/pool.h"
#include "common/progress.h"

#include <pthread.h>

enum { JOBS_PER_BATCH = 16 };

struct team *team_crew;

struct threads {
    pthread_mutex_t gate; /* held until it is known how many started */
    pthread_barrier_t barrier;
    void (*work)(struct team *, void *);
    void *context;
    struct team members[PARALLEL_THREADS_MAX];
};

void team_open(struct team *team) {
    team->out = memory_zeroed(team->size, sizeof *team->out);
    team->in = memory_zeroed(team->size, sizeof *team->in);
}

void team_close(struct team *team) {
    for (size_t i = 0; i < team->size * TEAM_BOXES; i++) {
        buffer_free(&team->out[i / TEAM_BOXES].boxes[i % TEAM_BOXES]);
        buffer_free(&team->in[i / TEAM_BOXES].boxes[i % TEAM_BOXES]);
    }
    free(team->out);
    free(team->in);
}

static void swap_mail(struct team *team) {
    struct threads *threads = team->link;
    pthread_barrier_wait(&threads->barrier);
    for (size_t from = 0; from < team->size; from++) {
        struct team_mail *sent = &threads->members[from].out[team->me], spent = team->in[from];
        team->in[from] = *sent;
        *sent = spent;
        for (size_t box = 0; box < TEAM_BOXES; box++)
            buffer_clear(&sent->boxes[box]);
    }
    pthread_barrier_wait(&threads->barrier);
}

static void *member(void *argument) {
    struct team *team = argument;
    struct threads *threads = team->link;
    pthread_mutex_lock(&threads->gate);
    pthread_mutex_unlock(&threads->gate);
    threads->work(team, threads->context);
    return NULL;
}

void team_run(size_t most, void (*work)(struct team *, void *), void *context) {
    struct threads threads = {PTHREAD_MUTEX_INITIALIZER, .work = work, .context = context};
    pthread_t ids[PARALLEL_THREADS_MAX];
    size_t size = 1;
    pthread_mutex_lock(&threads.gate);
    for (size_t wanted = parallel_threads(most); size < wanted; size++) {
        threads.members[size].link = &threads;
        if (pthread_create(&ids[size], NULL, member, &threads.members[size]) != 0)
            break;
    }
    pthread_barrier_init(&threads.barrier, NULL, (unsigned)size);
    for (size_t i = 0; i < size; i++) {
        struct team *team = &threads.members[i];
        team->size = size;
        team->me = i;
        team->exchange = swap_mail;
        team_open(team);
    }
    threads.members[0].link = &threads;
    pthread_mutex_unlock(&threads.gate);
    work(&threads.members[0], context);
    for (size_t i = 1; i < size; i++)
        pthread_join(ids[i], NULL);
    for (size_t i = 0; i < size; i++)
        team_close(&threads.members[i]);
    pthread_barrier_destroy(&threads.barrier);
}

/* Those who have it double in each step, so that nobody holds a copy for every member. */
void team_spread(struct team *team, struct buffer *buffer) {
    for (size_t step = 1; step < team->size; step *= 2) {
        bool sends = team->me < step && team->me + step < team->size;
        if (sends)
            buffer_bytes(&team->out[team->me + step].boxes[0], buffer->bytes, buffer->size);
        team->exchange(team);
        if (sends)
            buffer_free(&team->out[team->me + step].boxes[0]);
        if (team->me >= step && team->me < 2 * step) {
            *buffer = team->in[team->me - step].boxes[0];
            team->in[team->me - step].boxes[0] = (struct buffer){0};
        }
    }
}

void team_call(enum team_task task, struct buffer *order) {
    for (size_t to = 1; to < team_crew->size; to++)
        buffer_value(&team_crew->out[to].boxes[0], task);
    team_crew->exchange(team_crew);
    team_spread(team_crew, order ?: &(struct buffer){0});
}

/* Jobs come in box 0, and results leave in box 1. Box 2 is empty once there are no more. */
static void work_off(struct team *team, void (*work)(struct buffer *, struct buffer *)) {
    for (struct buffer *jobs = buffer_open(&team->in[0].boxes[0]); jobs->at < jobs->size;)
        work(jobs, &team->out[0].boxes[1]);
}

void team_help(struct team *team, void (*work)(struct buffer *, struct buffer *)) {
    for (team->exchange(team); team->in[0].boxes[2].size; team->exchange(team))
        work_off(team, work);
}

/* The leader merges one batch while the others work on the next. Each batch starts at member 0. */
void team_share(const struct team_jobs *jobs) {
    struct team *team = team_crew;
    team_call(jobs->task, NULL);
    for (size_t dealt = 0, merged = 0; merged < jobs->count;) {
        size_t done = dealt;
        for (; dealt < jobs->count && dealt - done < JOBS_PER_BATCH * team->size; dealt++)
            jobs->pack(jobs->context, dealt, &team->out[dealt % team->size].boxes[0]);
        for (size_t to = 0; to < team->size && dealt > done; to++)
            buffer_value(&team->out[to].boxes[2], dealt);
        team->exchange(team);
        for (size_t from = 0; from < team->size; from++)
            buffer_open(&team->in[from].boxes[1]);
        for (size_t from = 0; merged < done; merged++, from = from + 1 < team->size ? from + 1 : 0)
            jobs->merge(jobs->context, merged, &team->in[from].boxes[1]);
        progress_at(merged);
        work_off(team, jobs->work);
    }
    if (!jobs->count)
        team->exchange(team);
}
