/* Connects the mpi and mpi_trace experiments to libssrt. */
#include "libssrt/sdk/module.h"

#include "libssrt/capture/mpi/binding.h"
#include "libssrt/sdk/stack.h"

#include <time.h>

/* A round of stack walks starts at each of a thread's first ticks, and then at one in this many. */
enum { TICKS_PER_ROUND = 8 };

static bool start(const struct settings *settings) {
    ssrt_stacks_prepare();
    binding_prepare(settings->depth, settings->experiments[MODULE_MPI]->traits & EXPERIMENT_TRACES);
    return true;
}

static uint64_t ticks_in_calls(const struct ssrt_recorder *recorder) {
    const struct mpi_thread *thread = (const struct mpi_thread *)recorder->state;
    return thread->spent + thread->timing.untimed_ticks;
}

/* Resets the state, because the recorder's previous thread may have ended inside a call. */
static void thread_start(struct ssrt_recorder *recorder) {
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    *thread = (struct mpi_thread){.inside = THREAD_IS_NEW,
                                  .in_file = thread->in_file,
                                  .scratch = thread->scratch,
                                  .scratch_size = thread->scratch_size,
                                  .callers = thread->callers,
                                  .round = thread->round};
    recorder->ticks_in_calls = ticks_in_calls;
}

static void thread_end(struct ssrt_recorder *recorder) {
    uint64_t now = ssrt_ticks();
    mpi_thread_update_series(recorder, now, now, 0);
    format_trace_flush(&recorder->trace);
}

/* Sends each site's next call down the slow path; see part/callers.h. It clears only the caches'
 * keys, because an interrupted wrapper may be about to read a value. */
static void start_round(struct ssrt_recorder *recorder, struct mpi_thread *thread) {
    thread->round++;
    for (size_t i = 0; i < 1 << SSRT_SITE_BITS; i++)
        recorder->sites[i].return_address = 0;
    for (size_t i = 0; i < 1 << FAST_SITE_BITS; i++)
        thread->fast_sites[i].caller = 0;
}

/* Notes that the thread is still running, and how much the other threads have worked. This may
 * interrupt a wrapper, so it must not use the recorder's tables or log. */
static void tick(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods) {
    (void)context;
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    if (++thread->ticks < TICKS_PER_ROUND || thread->ticks % TICKS_PER_ROUND == 0)
        start_round(recorder, thread);
    thread->published->seen_ticks = ssrt_ticks();
    if (!thread->inside)
        thread->published->busy_ns += periods * PROGRESS_NOTE_NS;
    uint64_t own = ssrt_timer_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t all = ssrt_timer_read(CLOCK_PROCESS_CPUTIME_ID);
    if (own && all >= own)
        thread->published->others_percent = (uint32_t)(100 * (all - own) / own);
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_mpi = {
    .thread_size = sizeof(struct mpi_thread),
    .start = start,
    .after_fork = binding_after_fork,
    .thread_start = thread_start,
    .thread_end = thread_end,
    .tick = tick,
};
