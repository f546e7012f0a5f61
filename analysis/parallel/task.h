/* Runs a step of the analysis in parallel: on the MPI ranks of `prof -parallel` if there are any,
 * and otherwise on threads. The step describes itself in a struct task, and need not know which. */
#ifndef ANALYSIS_PARALLEL_TASK_H
#define ANALYSIS_PARALLEL_TASK_H

#include "analysis/parallel/team.h"

/* Every task must be listed in analysis/serve.c, which is where the MPI ranks look it up. */
struct task {
    const char *name; /* unique among the tasks */

    /* The input is the same for all workers. An unpacked copy is freed by buffer_free_owned(). */
    size_t input_size;
    pack_function *pack_input;

    /* A result is one block from malloc(), which may own others. `free_result` frees them all. It
     * may be NULL if buffer_free_owned() can free the others. */
    size_t result_size;
    pack_function *pack_result;
    void (*free_result)(void *result);

    /* For task_run_on_files(): returns the result for one file. It runs on any thread or rank. */
    void *(*read_file)(const char *file, const void *input);

    /* For task_run_on_team(): returns one worker's result. Only the leader gets `context`. */
    void *(*work)(struct team *team, const void *input, void *context);
    void (*add_result)(void *sum, const void *result);
};

void task_free_result(const struct task *task, void *result);

/* Takes over the result for the file with that index. */
typedef void task_merge(void *context, size_t index, void *result);

/* Reads each file, and passes the results to `merge` in order, on the caller's thread. Reports the
 * number of merged results to progress_at(). */
void task_run_on_files(const struct task *task, const void *input, char *const *files, size_t count,
                       task_merge *merge, void *context);

/* Runs the task's `work` on all workers at once, and returns the sum of their results. Without MPI
 * ranks, it uses at most `most_threads`. */
void *task_run_on_team(const struct task *task, const void *input, size_t most_threads,
                       void *context);

/* Runs the task's `work` on the calling thread alone, even if there are MPI ranks. */
void *task_run_alone(const struct task *task, const void *input, void *context);

/* For the leader of the MPI ranks: all tasks run on `ranks`, until task_release_ranks(). */
void task_use_ranks(struct team *ranks);
void task_release_ranks(void);

/* For the other ranks: takes part in the leader's tasks until it releases the ranks. `tasks` ends
 * with NULL. */
void task_serve(struct team *ranks, const struct task *const *tasks);

#endif
