#include "analysis/serve.h"

#include "analysis/model/file_pack.h"
#include "analysis/trace/path/attribution.h"
#include "analysis/trace/replay/replay.h"

/* Every task that can run on the ranks. */
static const struct task *const tasks[] = {&file_data_task, &index_task, &replay_task,
                                           &attribution_task, NULL};

void analysis_serve(struct team *ranks) {
    task_serve(ranks, tasks);
}
