/* How many messages each rank has sent another that were not received. A thread remembers only its
 * last few messages, and these counts speak for the rest. */
#ifndef ANALYSIS_STUCK_BACKLOG_H
#define ANALYSIS_STUCK_BACKLOG_H

#include "analysis/stuck/job.h"

void backlog_load(struct job_rank *rank, const struct file_data *data);
void backlog_free(struct job_rank *rank);

/* For a receive that a thread needs and that has no partner: if its source has certainly sent a
 * message that nothing else accounts for, the source's last send to the rank. Otherwise NULL. */
const struct job_operation *backlog_last_send(const struct job *job,
                                              const struct job_thread *thread,
                                              const struct job_operation *receive);

#endif
