/* How each rank ended, and what each of its threads was doing then. */
#include "analysis/stuck/job.h"
#include "common/order.h"

#include <signal.h>

/* A rank that ended this long before the job's end was not ended with it. Launchers take a second
 * from one rank's death to their first signal, and as long again from there to SIGKILL. */
#define EARLY_SECONDS 0.8
#define EARLY_TERMINATION_SECONDS 2.5

/* A loop of polls computes if it uses more CPU time outside MPI than both of these. */
#define BUSY_SHARE 0.05
#define BUSY_SECONDS_A_POLL 20e-6

/* What became of the ranks that share a clock. */
struct host {
    bool used, has_running, has_signalled;
    double last_seen, first_signalled;
};

static bool is_in_call(const struct job_rank *rank) {
    array_each (thread, &rank->threads)
        if (format_mpi_inside(&thread->stored->state))
            return true;
    return false;
}

static bool is_termination(const struct process *process) {
    uint32_t signal = process->ending_detail;
    return process->ending == ENDING_SIGNAL &&
           (signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
            signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGXCPU || signal == SIGALRM);
}

static enum stuck_rank_state fate_of(const struct job_rank *rank, const struct host *host) {
    const struct process *process = rank->process;
    const struct format_mpi_process *state = &rank->snapshot->process;
    if (rank->aborted && process->ending != ENDING_RUNNING)
        return STUCK_DIED;
    if (state->phase == FORMAT_MPI_CLOSED && !state->sessions_open)
        return STUCK_FINISHED;
    if (!process_measures_mpi(process) ||
        (process_started_mpi(process) && !rank->snapshot->has_process))
        return STUCK_UNKNOWN;
    double before_the_end = host->last_seen - rank->seen;
    switch (process->ending) {
    case ENDING_RUNNING:
        return STUCK_RUNNING;
    case ENDING_EXIT:
        /* An exit within a call is a fatal error, or the program's answer to the launcher. */
        if (!is_in_call(rank))
            return STUCK_FINISHED;
        return host->has_running || before_the_end > EARLY_SECONDS ? STUCK_DIED : STUCK_KILLED;
    case ENDING_SIGNAL:
        return !is_termination(process) || before_the_end > EARLY_TERMINATION_SECONDS
                   ? STUCK_DIED
                   : STUCK_KILLED;
    case ENDING_UNFINISHED:
        /* MPI_Finalize sleeps, and so gives few signs of life. */
        if (host->has_running || (host->has_signalled && state->phase != FORMAT_MPI_CLOSING &&
                                  host->first_signalled - rank->seen > EARLY_SECONDS))
            return STUCK_DIED;
        return rank->snapshot->this_host ? STUCK_KILLED : STUCK_RUNNING;
    default:
        return STUCK_UNKNOWN;
    }
}

static bool is_polling(const struct job_rank *rank, const struct job_thread *thread) {
    uint64_t count = thread->stored->state.polls.count;
    double period = count > 1 ? (thread->last_poll - thread->poll.at) / (double)(count - 1) : 0;
    return count && rank->seen - thread->last_poll <= JOB_SETTLED_SECONDS + 3 * period;
}

static void judge_activity(const struct job_rank *rank, struct job_thread *thread) {
    const struct format_mpi_thread *state = &thread->stored->state;
    struct stuck_thread *shown = &thread->shown;
    double waited = 0;
    *shown = (struct stuck_thread){rank->rank,         state->thread,
                                   rank->fate,         STUCK_OUTSIDE,
                                   thread->call.shown, .seconds = rank->seen - thread->ended};
    if (is_polling(rank, thread)) {
        double busy = (double)state->busy_ns / 1e9;
        shown->call = thread->poll.shown;
        shown->polls = state->polls.count;
        shown->seconds = rank->seen - thread->poll.at;
        bool works =
            busy > BUSY_SHARE * shown->seconds && busy > BUSY_SECONDS_A_POLL * (double)shown->polls;
        shown->activity = works ? STUCK_WORKING : STUCK_POLLING;
        waited = works ? 0 : thread->last_poll - thread->poll.at;
    } else if (format_mpi_inside(state)) {
        shown->activity = STUCK_INSIDE;
        waited = shown->seconds;
    } else if (state->polls.count && (!shown->call.call || thread->last_poll > thread->ended)) {
        shown->call = thread->poll.shown;
        shown->seconds = rank->seen - thread->last_poll;
    }
    thread->blocked = waited >= JOB_SETTLED_SECONDS && !thread->moved &&
                      (rank->fate == STUCK_RUNNING || rank->fate == STUCK_KILLED);
}

static int compare_marks(const void *left, const void *right) {
    const struct job_operation *a = *(struct job_operation *const *)left;
    const struct job_operation *b = *(struct job_operation *const *)right;
    return ORDER(a->awaited, b->awaited)
               ?: ORDER(a->at, b->at) ?: ORDER(a->shown.peer, b->shown.peer)
                                             ?: ORDER(a->shown.tag, b->shown.tag);
}

/* The rank's operations are in the order of compare_marks(). */
static void need_requests(const struct job_rank *rank, struct job_thread *thread, uint64_t mark) {
    struct job_operation *const *all = rank->operations.items;
    size_t at = order_first_after(rank->operations.count, i, all[i]->awaited < mark);
    for (; mark && at < rank->operations.count && all[at]->awaited == mark && !all[at]->needed;
         at++) {
        all[at]->needed = true;
        array_push(&thread->needs, all[at]);
    }
}

static struct job_operation *half_of(const struct job_thread *thread, enum format_mpi_kind kind) {
    struct job_operation *half = memory_zeroed(1, sizeof *half);
    const struct format_mpi_current *current = format_mpi_current_of(&thread->stored->state);
    *half = thread->call;
    half->shown.kind = kind;
    if (kind == FORMAT_MPI_SEND && thread->call.shown.kind == FORMAT_MPI_EXCHANGE) {
        half->shown.peer = current->send_peer;
        half->shown.tag = current->send_tag;
    }
    return half;
}

/* What it makes goes to `made`. */
static void list_needs(const struct job_rank *rank, struct job_thread *thread,
                       operation_list *made) {
    const struct format_mpi_thread *state = &thread->stored->state;
    enum format_mpi_kind kind = thread->call.shown.kind;
    enum stuck_activity activity = thread->shown.activity;
    if (activity == STUCK_POLLING || activity == STUCK_WORKING) {
        need_requests(rank, thread, state->polls.awaited);
        array_each (probe, &thread->probes)
            array_push(&thread->needs, *probe);
        thread->opaque = state->polls.flags;
        thread->needs_all =
            !thread->probes.count && !strcmp(thread->poll.shown.call, "MPI_Testall");
    } else if (activity == STUCK_INSIDE) {
        size_t first = made->count;
        thread->needs_all = kind != FORMAT_MPI_WAIT_ANY;
        if (kind == FORMAT_MPI_WAIT_ALL || kind == FORMAT_MPI_WAIT_ANY) {
            need_requests(rank, thread, format_mpi_current_of(state)->detail);
        } else if (kind == FORMAT_MPI_EXCHANGE) {
            array_push(made, half_of(thread, FORMAT_MPI_RECEIVE));
            array_push(made, half_of(thread, FORMAT_MPI_SEND));
        } else if (kind != FORMAT_MPI_OTHER) {
            array_push(made, half_of(thread, kind));
        }
        for (size_t i = first; i < made->count; i++)
            array_push(&thread->needs, made->items[i]);
    }
    array_each (need, &thread->needs)
        (*need)->needed = true;
    array_keep(&thread->needs, need, (*need)->shown.peer != FORMAT_MPI_NULL);
    thread->opaque |= !thread->needs.count;
}

static void judge_threads(struct job_rank *rank) {
    operation_list made = {0};
    array_sort(&rank->operations, compare_marks);
    array_each (thread, &rank->threads) {
        judge_activity(rank, thread);
        list_needs(rank, thread, &made);
    }
    array_each (operation, &made)
        array_push(&rank->operations, *operation);
    array_free(&made);
}

void job_judge_fates(struct job *job) {
    struct host *hosts = memory_zeroed(job->ranks.count + 1, sizeof *hosts);
    array_each (rank, &job->ranks) {
        struct host *host = &hosts[rank->clock];
        if (!host->used || rank->seen > host->last_seen)
            host->last_seen = rank->seen;
        host->used = true;
        host->has_running |= rank->process->ending == ENDING_RUNNING;
        if (is_termination(rank->process) &&
            (!host->has_signalled || rank->seen < host->first_signalled)) {
            host->has_signalled = true;
            host->first_signalled = rank->seen;
        }
    }
    array_each (rank, &job->ranks) {
        rank->fate = fate_of(rank, &hosts[rank->clock]);
        rank->presumed = rank->fate == STUCK_DIED && rank->process->ending == ENDING_UNFINISHED &&
                         !hosts[rank->clock].has_running;
        if (rank->process->ending == ENDING_UNFINISHED && rank->fate != STUCK_DIED)
            rank->seen = hosts[rank->clock].last_seen;
        judge_threads(rank);
    }
    free(hosts);
}
