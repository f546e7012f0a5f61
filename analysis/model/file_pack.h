/* Reads many files at once, on threads or on the ranks of `prof -parallel`. */
#ifndef ANALYSIS_MODEL_FILE_PACK_H
#define ANALYSIS_MODEL_FILE_PACK_H

#include "analysis/model/file_data.h"
#include "analysis/parallel/task.h"
#include "analysis/run/inputs.h"

/* The pack function of struct read_options, for the tasks that take them as their input. */
pack_function read_options_pack;

/* Runs such a task on each process's file. `step` names the work in the progress line. */
void files_run_task(const struct task *task, const char *step, const process_array *processes,
                    const struct read_options *options, task_merge *merge, void *context);

/* Passes each process's struct file_data to `merge`, in order and on the caller's thread. `merge`
 * frees it. */
void file_data_read_all(const process_array *processes, const struct read_options *options,
                        task_merge *merge, void *context);

extern const struct task file_data_task;

#endif
