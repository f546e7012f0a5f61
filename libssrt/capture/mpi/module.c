/* The `mpi` experiment as libssrt sees it. */
#include "libssrt/module.h"

#include "libssrt/capture/mpi/binding.h"
#include "libssrt/stack/stack.h"

static bool start(const struct settings *settings) {
    if (settings->depth > 1)
        ssrt_stacks_prepare();
    binding_prepare(settings->depth);
    return true;
}

/* The recorder's last thread may have ended inside a call. */
static void thread_start(struct ssrt_recorder *recorder) {
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    *thread = (struct mpi_thread){.scratch = thread->scratch, .scratch_size = thread->scratch_size};
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_mpi = {
    .thread_size = sizeof(struct mpi_thread),
    .start = start,
    .after_fork = binding_after_fork,
    .thread_start = thread_start,
};
