/* From each rank's snapshot to operations with names, places and times. */
#include "analysis/parallel/pool.h"
#include "analysis/stuck/backlog.h"
#include "analysis/stuck/words.h"
#include "common/order.h"

/* One moment in ticks and on the job's axis. Ranks that share a clock share one. */
struct dating {
    uint64_t ticks;
    double at, tick_seconds;
};

struct loading {
    struct job *job;
    struct map clocks;
    ARRAY(struct dating) datings;
    uint64_t origin_ns;
    /* Of the file that is being merged. */
    struct job_rank *rank;
    struct file_data *data;
};

static double date(const struct loading *loading, uint64_t ticks) {
    const struct dating *dating = &loading->datings.items[loading->rank->clock];
    return dating->at + (double)(int64_t)(ticks - dating->ticks) * dating->tick_seconds;
}

/* The same, for a time at which the rank lived. */
static double witness(struct loading *loading, uint64_t ticks) {
    double at = date(loading, ticks);
    if (ticks && at > loading->rank->seen)
        loading->rank->seen = at;
    return at;
}

static void choose_clock(struct loading *loading) {
    struct job_rank *rank = loading->rank;
    const struct snapshot *snapshot = rank->snapshot;
    const struct timeline *timeline = &loading->data->timeline;
    if (!loading->datings.count)
        loading->origin_ns = snapshot->last_seen.realtime_ns;
    bool added;
    rank->clock = map_add(&loading->clocks, snapshot->clock, strlen(snapshot->clock), &added);
    if (added)
        array_push(&loading->datings,
                   {snapshot->last_seen.ticks,
                    (double)(int64_t)(snapshot->last_seen.realtime_ns - loading->origin_ns) / 1e9,
                    timeline->tick_seconds});
    rank->seen = date(loading, snapshot->first_ticks + timeline->end_ticks);
    rank->horizon = date(loading, snapshot->first_ticks);
}

static struct stuck_operation site_of(struct loading *loading, struct format_mpi_site site) {
    struct profile *profile = loading->job->profile;
    const struct file_call *call = file_data_call(loading->data, site.call);
    uint32_t node = stacks_import_id(&profile->stacks, loading->data, site.stream, site.stack);
    return (struct stuck_operation){.call = call ? names_intern(&profile->names, call->name)
                                                 : "an unknown call",
                                    .place = profile->stacks.nodes.items[node].place,
                                    .node = node,
                                    .peer = site.root};
}

static int compare_comms(const void *left, const void *right) {
    const struct job_comm *a = left, *b = right;
    return ORDER(a->state->id, b->state->id);
}

static void add_comms(struct loading *loading) {
    array_each (item, &loading->rank->snapshot->comms) {
        const struct format_mpi_comm *state = *item;
        struct job_comm *comm = array_extend(&loading->rank->comms, 1);
        comm->state = state;
        comm->origin = site_of(loading, state->origin);
        comm->origin.comm = state->id;
        comm->origin.comm_name = comm->name = words_comm(loading->job, comm);
        for (uint64_t i = 0; i < state->collectives && i < FORMAT_MPI_COLLECTIVES; i++)
            comm->recent[i] = site_of(loading, state->recent[i]);
    }
    array_sort(&loading->rank->comms, compare_comms);
}

static struct job_operation operation_of(struct loading *loading, uint32_t stream,
                                         struct format_mpi_step step, uint64_t ordinal) {
    struct job_operation operation = {
        .shown = site_of(loading, (struct format_mpi_site){stream, step.stack, step.call, 0, -1}),
        .rank = loading->rank->rank,
        .at = witness(loading, step.ticks)};
    struct stuck_operation *shown = &operation.shown;
    shown->kind = step.kind < FORMAT_MPI_KINDS ? step.kind : FORMAT_MPI_OTHER;
    if (shown->kind == FORMAT_MPI_COLLECTIVE || shown->kind == FORMAT_MPI_FINALIZE)
        shown->ordinal = ordinal;
    if (shown->kind < FORMAT_MPI_SEND || shown->kind > FORMAT_MPI_COLLECTIVE)
        return operation;
    const struct job_comm *comm = job_comm(loading->rank, step.comm);
    shown->comm = step.comm;
    shown->comm_name = comm        ? comm->name
                       : step.comm ? "a freed communicator"
                                   : "an unknown communicator";
    shown->peer = step.peer;
    shown->tag = step.tag;
    return operation;
}

static struct job_operation *keep(struct loading *loading, struct job_operation operation) {
    struct job_operation *kept = memory_zeroed(1, sizeof *kept);
    *kept = operation;
    array_push(&loading->rank->operations, kept);
    return kept;
}

static void add_recent(struct loading *loading, uint32_t stream,
                       const struct format_mpi_recent *recent, enum format_mpi_kind kind) {
    uint64_t count = recent->count < FORMAT_MPI_RECENT ? recent->count : FORMAT_MPI_RECENT - 1;
    for (uint64_t back = count; back; back--) {
        struct format_mpi_step step = recent->steps[(recent->count - back) % FORMAT_MPI_RECENT];
        step.kind = (uint16_t)kind;
        struct job_operation *operation = keep(loading, operation_of(loading, stream, step, 0));
        operation->over = true;
        if (kind == FORMAT_MPI_RECEIVE && back == count && count < recent->count &&
            operation->at > loading->rank->horizon)
            loading->rank->horizon = operation->at;
    }
}

static void add_thread(struct loading *loading, const struct snapshot_thread *stored) {
    const struct format_mpi_thread *state = &stored->state;
    const struct format_mpi_current *current = format_mpi_current_of(state);
    const struct format_mpi_polls *polls = &state->polls;
    struct job_thread *thread = array_extend(&loading->rank->threads, 1);
    thread->stored = stored;
    thread->ran = witness(loading, state->seen_ticks);
    if (current) {
        thread->call = operation_of(loading, stored->stream, current->step, current->detail);
        thread->ended =
            format_mpi_inside(state) ? thread->call.at : witness(loading, current->ended_ticks);
    }
    if (!polls->count)
        return;
    thread->poll = operation_of(loading, stored->stream, polls->first, 0);
    thread->last_poll = witness(loading, polls->last_ticks);
    for (uint32_t i = 0; i < polls->probe_count && i < FORMAT_MPI_PROBES; i++)
        array_push(&thread->probes,
                   keep(loading, operation_of(loading, stored->stream, polls->probes[i], 0)));
}

static void add_threads(struct loading *loading) {
    struct job_rank *rank = loading->rank;
    const struct snapshot *snapshot = rank->snapshot;
    struct map callers = {0};
    array_each (stored, &snapshot->threads) {
        uint64_t number = stored->state.thread;
        add_recent(loading, stored->stream, &stored->state.sent, FORMAT_MPI_SEND);
        add_recent(loading, stored->stream, &stored->state.received, FORMAT_MPI_RECEIVE);
        map_add(&callers, &number, sizeof number, NULL);
        if (snapshot_lives(snapshot, number))
            add_thread(loading, stored);
    }
    array_each (life, &snapshot->lives) {
        bool of_library = life->started_ticks >= snapshot->process.starting_ticks &&
                          life->started_ticks <= snapshot->process.started_ticks;
        rank->has_bystanders |=
            !of_library && map_find(&callers, &life->number, sizeof life->number) == MAP_MISSING;
    }
    map_free(&callers);
}

/* The names are read after the state, so that they cover it. */
static void *read_rank(void *context, size_t index) {
    struct job_rank *rank = &((struct loading *)context)->job->ranks.items[index];
    rank->snapshot = snapshot_take(rank->process->file);
    return file_data_read(rank->process->file, &(struct read_options){0});
}

static void merge_rank(void *context, size_t index, void *data) {
    struct loading *loading = context;
    loading->rank = &loading->job->ranks.items[index];
    loading->data = data;
    stacks_begin(&loading->job->profile->stacks, data);
    choose_clock(loading);
    add_comms(loading);
    add_threads(loading);
    array_each (call, &loading->data->calls)
        loading->rank->aborted |= strcmp(call->name, "MPI_Abort") == 0;
    backlog_load(loading->rank, data);
    array_each (request, &loading->rank->snapshot->requests)
        keep(loading, operation_of(loading, request->stream, request->step, request->ordinal))
            ->awaited = request->awaited;
    file_data_free(data);
}

static bool has_moved(const struct format_mpi_thread *before, const struct format_mpi_thread *now) {
    if (before->thread != now->thread)
        return true;
    return before->polls.count ? !now->polls.count || now->polls.awaited != before->polls.awaited
                               : now->sequence != before->sequence;
}

/* Files are read one after another. The threads that two readings find in the same call were all in
 * those calls at one moment. */
static void *look_again(void *context, size_t index) {
    struct job_rank *rank = &((struct job *)context)->ranks.items[index];
    if (rank->process->ending != ENDING_RUNNING && rank->process->ending != ENDING_UNFINISHED)
        return NULL;
    struct snapshot *now = snapshot_take(rank->process->file);
    array_each (thread, &rank->threads) {
        size_t at = (size_t)(thread->stored - rank->snapshot->threads.items);
        thread->moved = at >= now->threads.count ||
                        has_moved(&thread->stored->state, &now->threads.items[at].state);
    }
    snapshot_free(now);
    return NULL;
}

static void merge_nothing(void *context, size_t index, void *result) {
    (void)context, (void)index, (void)result;
}

static int compare_ranks(const void *left, const void *right) {
    const struct job_rank *a = left, *b = right;
    return ORDER(a->rank, b->rank) ?: ORDER(b->process->started_ns, a->process->started_ns);
}

void job_load(struct job *job) {
    array_each (process, &job->profile->processes)
        if ((*process)->rank >= 0)
            array_push(&job->ranks, {.process = *process, .rank = (*process)->rank});
    array_sort(&job->ranks, compare_ranks);
    size_t kept = 0;
    array_each (rank, &job->ranks) {
        if (!kept || rank->rank != job->ranks.items[kept - 1].rank)
            job->ranks.items[kept++] = *rank;
        else
            warnings_about(&job->profile->warnings, process_subject(rank->process),
                           "-stuck looks only at the newest process with this rank");
    }
    job->ranks.count = kept;

    struct loading loading = {.job = job};
    parallel_run(&(struct parallel_jobs){kept, &loading, read_rank, merge_rank});
    parallel_run(&(struct parallel_jobs){kept, job, look_again, merge_nothing});
    map_free(&loading.clocks);
    array_free(&loading.datings);
}
