/* Decides whether each rank is running, was killed, died or finished. Then decides what each of its
 * threads is doing, and which operations the thread waits for. */
#include "analysis/stuck/world.h"
#include "common/order.h"
#include "format/mpi_calls.h"

#include <math.h>

/* A rank that ended this long before the others was not killed together with them. Launchers take a
 * second from one rank's death to their first signal, and as long again from there to SIGKILL. */
#define EARLY_SECONDS 0.8
#define EARLY_TERMINATION_SECONDS 2.5

/* A polling loop counts as computing if its CPU time outside MPI exceeds both of these. */
#define BUSY_SHARE 0.05
#define BUSY_SECONDS_A_POLL 20e-6

/* What became of the ranks that share a clock. */
struct host {
    bool has_running;
    double last_seen; /* the latest of its ranks' */
};

/* The same for all ranks. Only wall clocks relate the times of different hosts. */
struct job {
    double last_seen;
    double first_terminated; /* when a signal such as SIGTERM first ended a rank, or infinity */
};

static bool is_in_call(const struct world_rank *rank) {
    array_each (thread, &rank->threads)
        if (format_mpi_inside(&thread->stored->state))
            return true;
    return false;
}

static enum stuck_rank_state state_of(const struct world_rank *rank, const struct host *host,
                                      const struct job *job) {
    const struct process *process = rank->process;
    const struct format_mpi_process *mpi = &rank->snapshot.process;
    if (rank->aborted && process->ending != ENDING_RUNNING)
        return STUCK_DIED;
    if (mpi->phase == FORMAT_MPI_CLOSED && !mpi->sessions_open)
        return STUCK_FINISHED;
    if (!process_measures_mpi(process) ||
        (process_started_mpi(process) && !rank->snapshot.has_process))
        return STUCK_UNKNOWN;
    double before_the_end = host->last_seen - rank->last_seen;
    switch (process->ending) {
    case ENDING_RUNNING:
        return STUCK_RUNNING;
    case ENDING_EXIT:
        /* An exit within a call is a fatal MPI error, or the answer to the launcher's signal. */
        if (!is_in_call(rank))
            return STUCK_FINISHED;
        return host->has_running || before_the_end > EARLY_SECONDS ? STUCK_DIED : STUCK_KILLED;
    case ENDING_SIGNAL:
        return !world_was_terminated(process) || before_the_end > EARLY_TERMINATION_SECONDS
                   ? STUCK_DIED
                   : STUCK_KILLED;
    case ENDING_UNFINISHED:
        /* A rank sleeps in MPI_Finalize, so its silence there is no sign of death. */
        if (host->has_running ||
            (mpi->phase != FORMAT_MPI_CLOSING && isfinite(job->first_terminated) &&
             job->first_terminated - rank->last_seen > EARLY_SECONDS))
            return STUCK_DIED;
        return rank->snapshot.this_host ? STUCK_KILLED : STUCK_RUNNING;
    default:
        return STUCK_UNKNOWN;
    }
}

/* A thread is still polling if its last poll is recent, given how often it polls. */
static bool is_polling(const struct world_rank *rank, const struct world_thread *thread) {
    uint64_t count = thread->stored->state.polls.count;
    double period =
        count > 1 ? (thread->last_poll - thread->first_poll.at) / (double)(count - 1) : 0;
    return count && rank->last_seen - thread->last_poll <= BLOCKED_SECONDS + 3 * period;
}

static void decide_activity(const struct world_rank *rank, struct world_thread *thread) {
    const struct format_mpi_thread *state = &thread->stored->state;
    struct stuck_thread *shown = &thread->shown;
    double waited = 0;
    *shown = (struct stuck_thread){
        rank->rank,    state->thread,      rank->state,
        STUCK_OUTSIDE, thread->call.shown, .seconds = rank->last_seen - thread->call_ended};
    if (is_polling(rank, thread)) {
        double busy = (double)state->busy_ns / 1e9;
        shown->call = thread->first_poll.shown;
        shown->polls = state->polls.count;
        shown->seconds = rank->last_seen - thread->first_poll.at;
        bool works =
            busy > BUSY_SHARE * shown->seconds && busy > BUSY_SECONDS_A_POLL * (double)shown->polls;
        shown->activity = works ? STUCK_WORKING : STUCK_POLLING;
        waited = works ? 0 : thread->last_poll - thread->first_poll.at;
    } else if (format_mpi_inside(state)) {
        shown->activity = STUCK_INSIDE;
        waited = shown->seconds;
    } else if (state->polls.count &&
               (!shown->call.call || thread->last_poll > thread->call_ended)) {
        shown->call = thread->first_poll.shown;
        shown->seconds = rank->last_seen - thread->last_poll;
    }
    /* The silence does not count as waiting, because the file may merely be out of date. */
    if (shown->activity == STUCK_OUTSIDE)
        shown->seconds += rank->silent_seconds;
    thread->blocked = waited >= BLOCKED_SECONDS && !thread->progressed &&
                      (rank->state == STUCK_RUNNING || rank->state == STUCK_KILLED);
}

static int compare_wait_marks(const void *left, const void *right) {
    const struct operation *a = *(struct operation *const *)left;
    const struct operation *b = *(struct operation *const *)right;
    return ORDER(a->wait_mark, b->wait_mark)
               ?: ORDER(a->at, b->at) ?: ORDER(a->shown.peer, b->shown.peer)
                                             ?: ORDER(a->shown.tag, b->shown.tag);
}

static void await(struct world_thread *thread, struct operation *operation) {
    operation->awaited = true;
    if (operation->shown.peer != FORMAT_MPI_NULL)
        array_push(&thread->pending, operation);
}

/* Awaits the requests that carry the mark. `sorted` is in the order of compare_wait_marks(). */
static void await_requests(struct world_thread *thread, struct operation *const *sorted,
                           size_t count, uint64_t mark) {
    size_t at = order_first_after(count, i, sorted[i]->wait_mark < mark);
    for (; mark && at < count && sorted[at]->wait_mark == mark && !sorted[at]->awaited; at++)
        await(thread, sorted[at]);
}

/* Awaits the thread's blocking call, or one half of a call that both sends and receives. */
static void await_call(struct world_rank *rank, struct world_thread *thread,
                       enum format_mpi_kind kind) {
    const struct format_mpi_current *current = format_mpi_current_of(&thread->stored->state);
    struct operation *operation = world_add_operation(rank, thread->call);
    operation->shown.kind = kind;
    if (kind == FORMAT_MPI_SEND && thread->call.shown.kind == FORMAT_MPI_EXCHANGE) {
        operation->shown.peer = current->send_peer;
        operation->shown.tag = current->send_tag;
    }
    await(thread, operation);
}

/* The first `sorted` of the rank's operations are in the order of compare_wait_marks(). */
static void list_pending(struct world_rank *rank, size_t sorted, struct world_thread *thread) {
    const struct format_mpi_thread *state = &thread->stored->state;
    enum format_mpi_kind kind = thread->call.shown.kind;
    enum stuck_activity activity = thread->shown.activity;
    if (activity == STUCK_POLLING || activity == STUCK_WORKING) {
        await_requests(thread, rank->operations.items, sorted, state->polls.awaited);
        array_each (probe, &thread->probes)
            await(thread, *probe);
        thread->waits_for_unknown = state->polls.flags;
        enum call_id poll = mpi_call_find(thread->first_poll.shown.call);
        thread->waits_for_all =
            !thread->probes.count && (poll == CALL_Testall || poll == CALL_Request_get_status_all);
    } else if (activity == STUCK_INSIDE) {
        thread->waits_for_all = kind != FORMAT_MPI_WAIT_ANY;
        if (kind == FORMAT_MPI_WAIT_ALL || kind == FORMAT_MPI_WAIT_ANY) {
            await_requests(thread, rank->operations.items, sorted,
                           format_mpi_current_of(state)->detail);
        } else if (kind == FORMAT_MPI_EXCHANGE) {
            await_call(rank, thread, FORMAT_MPI_RECEIVE);
            await_call(rank, thread, FORMAT_MPI_SEND);
        } else if (kind != FORMAT_MPI_OTHER) {
            await_call(rank, thread, kind);
        }
    }
    thread->waits_for_unknown |= !thread->pending.count;
}

static void decide_rank(struct world_rank *rank, const struct host *host, const struct job *job) {
    rank->state = state_of(rank, host, job);
    if (rank->process->ending == ENDING_UNFINISHED && rank->state == STUCK_DIED)
        rank->presumed_dead = !host->has_running;
    else if (rank->process->ending == ENDING_UNFINISHED)
        rank->last_seen = host->last_seen;
    if (rank->process->ending == ENDING_UNFINISHED && rank->state == STUCK_RUNNING &&
        job->last_seen - rank->last_seen > EARLY_SECONDS)
        rank->silent_seconds = job->last_seen - rank->last_seen;
    array_sort(&rank->operations, compare_wait_marks);
    size_t sorted = rank->operations.count;
    array_each (thread, &rank->threads) {
        decide_activity(rank, thread);
        list_pending(rank, sorted, thread);
    }
}

void world_decide_states(struct world *world) {
    struct host *hosts = memory_zeroed(world->ranks.count, sizeof *hosts);
    for (size_t i = 0; i < world->ranks.count; i++)
        hosts[i] = (struct host){false, -INFINITY};
    struct job job = {-INFINITY, INFINITY};
    array_each (rank, &world->ranks) {
        struct host *host = &hosts[rank->clock];
        host->has_running |= rank->process->ending == ENDING_RUNNING;
        host->last_seen = fmax(host->last_seen, rank->last_seen);
        job.last_seen = fmax(job.last_seen, rank->last_seen);
        if (world_was_terminated(rank->process))
            job.first_terminated = fmin(job.first_terminated, rank->last_seen);
    }
    array_each (rank, &world->ranks)
        decide_rank(rank, &hosts[rank->clock], &job);
    free(hosts);
}
