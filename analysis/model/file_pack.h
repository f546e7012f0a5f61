/* Reads many files' tallies at once: on this process's threads, or on the crew if there is one. */
#ifndef ANALYSIS_MODEL_FILE_PACK_H
#define ANALYSIS_MODEL_FILE_PACK_H

#include "analysis/model/file_data.h"
#include "analysis/parallel/buffer.h"
#include "analysis/run/inputs.h"

/* Hands each process's tally to `merge`, in order and on the caller's thread. `merge` frees it. */
void file_data_read_all(const process_array *processes, const struct read_options *options,
                        void (*merge)(void *context, size_t index, void *data), void *context);

/* One file to read. It owns its texts only once it has been unpacked. */
struct file_job {
    char *file;
    struct read_options options;
};

void file_data_pack_job(struct buffer *buffer, struct file_job *job);
void file_data_free_job(struct file_job *job);

/* Unpacking fills a tally that file_data_free() can release. */
void file_data_pack(struct buffer *buffer, struct file_data *data);

/* For the crew: turns a job into a tally. */
void file_data_work(struct buffer *job, struct buffer *result);

#endif
