#include "analysis/parallel/task.h"

#include "analysis/parallel/pool.h"
#include "common/progress.h"

enum { FILES_PER_BATCH = 16 }; /* for each rank */

/* TOPIC_MORE is empty when the leader has no more files. */
enum { TOPIC_FILES, TOPIC_RESULTS, TOPIC_MORE };

/* The MPI ranks that this process leads, or NULL. */
static struct team *led_ranks;

struct task_run {
    const struct task *task;
    const void *input;
    void *context;
    char *const *files;
    task_merge *merge;
    void *sum;
};

void task_free_result(const struct task *task, void *result) {
    if (task->free_result) {
        task->free_result(result);
    } else {
        buffer_free_owned(task->pack_result, result);
        free(result);
    }
}

/* Tells the other ranks which task comes next, and its input. A NULL task releases them. */
static void announce(const struct task *task, const void *input) {
    struct buffer request = {0};
    char *name = task ? (char *)task->name : NULL;
    buffer_text(&request, &name);
    if (task)
        task->pack_input(&request, (void *)input);
    team_broadcast(led_ranks, &request);
    buffer_free(&request);
}

static void send_result(const struct task *task, struct team *team, void *result) {
    task->pack_result(team_outgoing(team, 0, TOPIC_RESULTS), result);
    task_free_result(task, result);
}

static void *receive_result(const struct task *task, struct team *team, size_t from) {
    struct buffer *results = team_incoming(team, from, TOPIC_RESULTS);
    void *result = memory_zeroed(1, task->result_size);
    task->pack_result(results->unpacking ? results : buffer_open(results), result);
    return result;
}

static void read_batch(const struct task_run *run, struct team *team) {
    struct buffer *files = buffer_open(team_incoming(team, 0, TOPIC_FILES));
    while (files->at < files->size) {
        char *file = NULL;
        buffer_text(files, &file);
        send_result(run->task, team, run->task->read_file(file, run->input));
        free(file);
    }
}

/* The leader merges the results of one batch while the other ranks read the next. */
static void deal_files(const struct task_run *run, struct team *team, size_t count) {
    size_t dealt = 0, merged = 0;
    do {
        size_t read = dealt;
        for (; dealt < count && dealt - read < FILES_PER_BATCH * team->size; dealt++)
            buffer_text(team_outgoing(team, dealt % team->size, TOPIC_FILES),
                        (char **)&run->files[dealt]);
        for (size_t to = 0; to < team->size && dealt > read; to++)
            buffer_value(team_outgoing(team, to, TOPIC_MORE), dealt);
        team->exchange(team);
        for (size_t from = 0; merged < read; merged++, from = from + 1 < team->size ? from + 1 : 0)
            run->merge(run->context, merged, receive_result(run->task, team, from));
        progress_at(merged);
        read_batch(run, team);
    } while (merged < count);
}

static void read_dealt_files(const struct task_run *run, struct team *team) {
    for (team->exchange(team); team_incoming(team, 0, TOPIC_MORE)->size; team->exchange(team))
        read_batch(run, team);
}

static void *read_on_thread(void *context, size_t index) {
    const struct task_run *run = context;
    return run->task->read_file(run->files[index], run->input);
}

static void merge_from_thread(void *context, size_t index, void *result) {
    const struct task_run *run = context;
    run->merge(run->context, index, result);
}

void task_run_on_files(const struct task *task, const void *input, char *const *files, size_t count,
                       task_merge *merge, void *context) {
    struct task_run run = {task, input, context, files, .merge = merge};
    if (led_ranks) {
        announce(task, input);
        deal_files(&run, led_ranks, count);
    } else {
        parallel_run(&(struct parallel_jobs){count, &run, read_on_thread, merge_from_thread});
    }
}

static void work_and_reduce(struct team *team, void *context) {
    struct task_run *run = context;
    const struct task *task = run->task;
    void *result = task->work(team, run->input, team->me ? NULL : run->context);
    if (team->me)
        send_result(task, team, result);
    else
        run->sum = result;
    team->exchange(team);
    for (size_t from = 1; !team->me && from < team->size; from++) {
        result = receive_result(task, team, from);
        task->add_result(run->sum, result);
        task_free_result(task, result);
    }
}

void *task_run_on_team(const struct task *task, const void *input, size_t most_threads,
                       void *context) {
    struct task_run run = {task, input, .context = context};
    if (led_ranks) {
        announce(task, input);
        work_and_reduce(led_ranks, &run);
    } else {
        team_run(most_threads, work_and_reduce, &run);
    }
    return run.sum;
}

void *task_run_alone(const struct task *task, const void *input, void *context) {
    struct task_run run = {task, input, .context = context};
    team_run(1, work_and_reduce, &run);
    return run.sum;
}

void task_use_ranks(struct team *ranks) {
    led_ranks = ranks;
}

void task_release_ranks(void) {
    announce(NULL, NULL);
    led_ranks = NULL;
}

static const struct task *find_task(const struct task *const *tasks, const char *name) {
    for (; *tasks; tasks++)
        if (strcmp((*tasks)->name, name) == 0)
            return *tasks;
    abort(); /* the task is missing from analysis/serve.c */
}

void task_serve(struct team *ranks, const struct task *const *tasks) {
    for (;;) {
        struct buffer request = {0};
        char *name = NULL;
        team_broadcast(ranks, &request);
        buffer_text(buffer_open(&request), &name);
        if (!name) {
            buffer_free(&request);
            return;
        }
        const struct task *task = find_task(tasks, name);
        void *input = memory_zeroed(1, task->input_size);
        task->pack_input(&request, input);
        buffer_free(&request);
        free(name);

        struct task_run run = {task, .input = input};
        if (task->read_file)
            read_dealt_files(&run, ranks);
        else
            work_and_reduce(ranks, &run);
        buffer_free_owned(task->pack_input, input);
        free(input);
    }
}
