/* Reads the ranks' files into the world, and gives each operation its name, place and time. */
#include "analysis/experiments/mpi/mpi.h"
#include "analysis/model/callers.h"
#include "analysis/model/sites.h"
#include "analysis/parallel/pool.h"
#include "analysis/stuck/phrases.h"
#include "common/order.h"
#include "format/mpi_calls.h"

/* A rank with more peers keeps no message counts. Otherwise memory would grow with the square of
 * the ranks when every rank talks to every other. */
enum { COUNTED_PEERS_MAX = 256 };

/* Turns a clock's ticks into the world's time: the clock read `ticks` at the time `at`. */
struct clock {
    uint64_t ticks;
    double at, tick_seconds;
};

struct loading {
    struct world *world;
    struct map clock_index;
    ARRAY(struct clock) clocks;
    uint64_t origin_ns; /* the world's time 0, on the wall clock */
    /* The rank that is being added, and its file. */
    struct world_rank *rank;
    struct file_data *data;
};

static double time_of(const struct loading *loading, uint64_t ticks) {
    const struct clock *clock = &loading->clocks.items[loading->rank->clock];
    return clock->at + (double)(int64_t)(ticks - clock->ticks) * clock->tick_seconds;
}

/* Like time_of(), and also notes that the rank was alive then. */
static double time_alive(struct loading *loading, uint64_t ticks) {
    double at = time_of(loading, ticks);
    if (ticks && at > loading->rank->last_seen)
        loading->rank->last_seen = at;
    return at;
}

static void choose_clock(struct loading *loading) {
    struct world_rank *rank = loading->rank;
    const struct snapshot *snapshot = &rank->snapshot;
    const struct timeline *timeline = &loading->data->timeline;
    if (!loading->clocks.count)
        loading->origin_ns = snapshot->last_seen.realtime_ns;
    double at = (double)(int64_t)(snapshot->last_seen.realtime_ns - loading->origin_ns) / 1e9;
    rank->clock = map_add(&loading->clock_index, snapshot->clock, strlen(snapshot->clock), NULL);
    if (rank->clock == loading->clocks.count)
        array_push(&loading->clocks, {snapshot->last_seen.ticks, at, timeline->tick_seconds});
    rank->last_seen = time_of(loading, snapshot->first_ticks + timeline->end_ticks);
    rank->receives_known_since = time_of(loading, snapshot->first_ticks);
}

static struct stuck_operation site_of(struct loading *loading, struct format_mpi_site site) {
    struct profile *profile = loading->world->profile;
    const char *call = file_data_name(loading->data, FORMAT_RECORD_MPI_CALL, site.call);
    uint32_t node =
        sites_import(&profile->stacks, loading->data, site.stream, site.stack, call ?: "");
    return (struct stuck_operation){.call = call ? names_intern(&profile->names, call)
                                                 : "an unknown call",
                                    .place = profile->stacks.nodes.items[node].place,
                                    .node = node,
                                    .peer = site.root};
}

static int compare_comms(const void *left, const void *right) {
    const struct world_comm *a = left, *b = right;
    return ORDER(a->state->id, b->state->id);
}

static void add_comm(struct loading *loading, const struct format_mpi_comm *state) {
    struct world_comm *comm = array_extend(&loading->rank->comms, 1);
    comm->state = state;
    comm->origin = site_of(loading, state->origin);
    comm->origin.comm = state->id;
    comm->origin.comm_name = phrase_keep(loading->world, phrase_comm(comm));
    for (uint64_t i = 0; i < state->collectives && i < FORMAT_MPI_COLLECTIVES; i++)
        comm->recent[i] = site_of(loading, state->recent[i]);
}

static struct operation operation_of(struct loading *loading, uint32_t stream,
                                     struct format_mpi_step step, uint64_t ordinal) {
    struct operation operation = {
        .shown = site_of(loading, (struct format_mpi_site){stream, step.stack, step.call, 0, -1}),
        .rank = loading->rank->rank,
        .at = time_alive(loading, step.ticks)};
    struct stuck_operation *shown = &operation.shown;
    shown->kind = step.kind < FORMAT_MPI_KINDS ? step.kind : FORMAT_MPI_OTHER;
    if (shown->kind == FORMAT_MPI_COLLECTIVE || shown->kind == FORMAT_MPI_FINALIZE)
        shown->ordinal = ordinal;
    if (shown->kind < FORMAT_MPI_SEND || shown->kind > FORMAT_MPI_COLLECTIVE)
        return operation;
    const struct world_comm *comm = world_comm(loading->rank, step.comm);
    shown->comm = step.comm;
    shown->comm_name = comm        ? comm->origin.comm_name
                       : step.comm ? "a freed communicator"
                                   : "an unknown communicator";
    shown->peer = step.peer;
    shown->tag = step.tag;
    return operation;
}

static struct operation *add_operation(struct loading *loading, uint32_t stream,
                                       struct format_mpi_step step, uint64_t ordinal) {
    return world_add_operation(loading->rank, operation_of(loading, stream, step, ordinal));
}

/* Adds the last few sends, or the last few receives, that a thread completed. */
static void add_recent(struct loading *loading, uint32_t stream,
                       const struct format_mpi_recent *recent, enum format_mpi_kind kind) {
    uint64_t count = recent->count < FORMAT_MPI_RECENT ? recent->count : FORMAT_MPI_RECENT - 1;
    for (uint64_t back = count; back; back--) {
        struct format_mpi_step step = recent->steps[(recent->count - back) % FORMAT_MPI_RECENT];
        step.kind = (uint16_t)kind;
        struct operation *operation = add_operation(loading, stream, step, 0);
        operation->completed = true;
        if (kind == FORMAT_MPI_RECEIVE && back == count && count < recent->count &&
            operation->at > loading->rank->receives_known_since)
            loading->rank->receives_known_since = operation->at;
    }
}

static void add_thread(struct loading *loading, const struct snapshot_thread *stored) {
    const struct format_mpi_thread *state = &stored->state;
    add_recent(loading, stored->stream, &state->sent, FORMAT_MPI_SEND);
    add_recent(loading, stored->stream, &state->received, FORMAT_MPI_RECEIVE);
    if (!stored->alive)
        return;
    const struct format_mpi_current *current = format_mpi_current_of(state);
    const struct format_mpi_polls *polls = &state->polls;
    struct world_thread *thread = array_extend(&loading->rank->threads, 1);
    thread->stored = stored;
    thread->last_ran = time_alive(loading, state->seen_ticks);
    if (current) {
        thread->call = operation_of(loading, stored->stream, current->step, current->detail);
        thread->call_ended =
            format_mpi_inside(state) ? thread->call.at : time_alive(loading, current->ended_ticks);
    }
    if (!polls->count)
        return;
    thread->first_poll = operation_of(loading, stored->stream, polls->first, 0);
    thread->last_poll = time_alive(loading, polls->last_ticks);
    for (uint32_t i = 0; i < polls->probe_count && i < FORMAT_MPI_PROBES; i++)
        array_push(&thread->probes, add_operation(loading, stored->stream, polls->probes[i], 0));
}

/* Returns false if some messages may not have been counted, or there are too many peers. */
static bool count_messages(struct world_rank *rank, const struct file_data *data) {
    const struct recording *recordings = data->timeline.recordings.items;
    if (data->outcome != FILE_READ || data->damage_count || data->timeline.recordings.count != 1 ||
        recordings->start || recordings->end != UINT64_MAX)
        return false;
    struct map peers = {0};
    rows_each (const struct mpi_peer_row, row,
               &file_data_decoded(data, &mpi_descriptor)->sources[MPI_PEERS].rows) {
        if (row->one_sided)
            continue;
        struct message_count *count = INDEXED_ENTRY(&peers, &rank->message_counts, row->partner);
        count->peer = (uint64_t)row->partner;
        count->sent += row->messages_sent;
        count->received += row->messages_received;
    }
    map_free(&peers);
    if (rank->message_counts.count <= COUNTED_PEERS_MAX)
        return true;
    array_free(&rank->message_counts);
    return false;
}

static void add_teams(struct loading *loading) {
    struct world_rank *rank = loading->rank;
    if (!world_is_unended(rank->process))
        return;
    snapshot_team_reader()->read_teams(&loading->world->profile->stacks, loading->data,
                                       &rank->snapshot.team_states, &rank->teams);
    array_each (thread, &rank->teams.threads) {
        uint64_t since = thread->since_ticks ?: rank->snapshot.first_ticks;
        array_push(&rank->members, {thread, .since = time_alive(loading, since)});
    }
    if (rank->members.count)
        array_push(&loading->world->with_teams, rank);
}

/* The ranks come first, and then the other processes. */
static struct world_rank *rank_at(const struct world *world, size_t index) {
    return index < world->ranks.count ? &world->ranks.items[index]
                                      : &world->others.items[index - world->ranks.count];
}

/* The snapshot is taken first. The process may still be running, and the names and stacks that are
 * read afterwards then include all those that the snapshot refers to. */
static void *read_rank(void *context, size_t index) {
    struct world_rank *rank = rank_at(((struct loading *)context)->world, index);
    rank->snapshot = snapshot_take(rank->process->file);
    return file_data_read(rank->process->file, &(struct read_options){0});
}

static void add_rank(void *context, size_t index, void *data) {
    struct loading *loading = context;
    struct world_rank *rank = loading->rank = rank_at(loading->world, index);
    loading->data = data;
    if (!rank->process->included) {
        rank->process->ending = loading->data->timeline.ending;
        rank->process->ending_detail = loading->data->timeline.ending_detail;
    }
    stacks_begin(&loading->world->profile->stacks, data);
    callers_import(&loading->world->profile->stacks, data);
    choose_clock(loading);
    array_each (state, &rank->snapshot.comms)
        add_comm(loading, *state);
    array_sort(&rank->comms, compare_comms);
    array_each (stored, &rank->snapshot.threads)
        add_thread(loading, stored);
    array_each (request, &rank->snapshot.requests)
        add_operation(loading, request->stream, request->step, request->ordinal)->wait_mark =
            request->awaited;
    array_each (name, &loading->data->numbered)
        rank->aborted |= mpi_call_find(*name) == CALL_Abort;
    rank->counted_all_messages = count_messages(rank, data);
    add_teams(loading);
    file_data_free(data);
}

static bool has_progressed(const struct format_mpi_thread *before,
                           const struct format_mpi_thread *now) {
    if (before->thread != now->thread)
        return true;
    return before->polls.count ? !now->polls.count || now->polls.awaited != before->polls.awaited
                               : now->sequence != before->sequence;
}

/* The files are read one after another, so they show different moments of a running program. But
 * the threads that a second reading finds in the same calls were all in those calls at once. */
static void *read_again(void *context, size_t index) {
    struct world_rank *rank = rank_at(context, index);
    if (rank->process->ending != ENDING_RUNNING && rank->process->ending != ENDING_UNFINISHED)
        return NULL;
    struct snapshot now = snapshot_take(rank->process->file);
    array_each (thread, &rank->threads) {
        size_t at = (size_t)(thread->stored - rank->snapshot.threads.items);
        thread->progressed = at >= now.threads.count ||
                             has_progressed(&thread->stored->state, &now.threads.items[at].state);
    }
    array_each (member, &rank->members) {
        size_t at = member->at->source;
        const struct thread_state *before = &rank->snapshot.team_states.items[at];
        member->progressed =
            now.team_states.count != rank->snapshot.team_states.count ||
            now.team_states.items[at].size != before->size ||
            memcmp(now.team_states.items[at].bytes, before->bytes, before->size) != 0;
    }
    snapshot_free(&now);
    return NULL;
}

/* Of several processes with one rank, the newest comes first. */
static int compare_ranks(const void *left, const void *right) {
    const struct world_rank *a = left, *b = right;
    return ORDER(a->rank, b->rank) ?: ORDER(b->process->started_ns, a->process->started_ns);
}

void world_load(struct world *world) {
    const struct profile *profile = world->profile;
    array_each (process, &profile->inputs.processes)
        if ((*process)->rank >= 0 &&
            ((*process)->included || !world_shows_rank(world, (*process)->rank)))
            array_push(&world->ranks, {.process = *process, .rank = (*process)->rank});
    array_sort(&world->ranks, compare_ranks);
    size_t kept = 0;
    array_each (rank, &world->ranks) {
        if (!kept || rank->rank != world->ranks.items[kept - 1].rank)
            world->ranks.items[kept++] = *rank;
        else
            warnings_about(&world->profile->warnings, process_subject(rank->process),
                           "-stuck looks only at the newest process with this rank");
    }
    world->ranks.count = kept;
    array_each (process, &profile->processes)
        if ((*process)->rank < 0 && world_is_unended(*process) && world_measures_teams(*process))
            array_push(&world->others, {.process = *process, .rank = -1, .state = STUCK_UNKNOWN});

    struct loading loading = {.world = world};
    size_t count = kept + world->others.count;
    parallel_run(&(struct parallel_jobs){count, &loading, read_rank, add_rank});
    parallel_run(&(struct parallel_jobs){count, world, read_again, NULL});
    map_free(&loading.clock_index);
    array_free(&loading.clocks);
}
