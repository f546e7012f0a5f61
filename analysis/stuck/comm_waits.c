#include "analysis/stuck/comm_waits.h"

#include "format/mpi_calls.h"

enum { MEMBERS_VISITED_MAX = 1 << 26 };

/* Equal for the operations that wait for the same thing. */
struct wait_key {
    uint64_t kind, comm, ordinal;
    const char *call;
    int64_t root;
};

/* Returns a member's rank in MPI_COMM_WORLD, or -1 if it belongs to another world. Members count
 * from 0 through the local group, and on through the remote one. */
static int member_at(const struct world_comm *comm, size_t index) {
    const struct format_mpi_group *group = &comm->state->local;
    const int32_t *listed = comm->state->members;
    if (index >= (size_t)group->size) {
        index -= (size_t)group->size;
        listed += group->listed ? group->size : 0;
        group = &comm->state->remote;
    }
    int64_t rank = group->listed ? listed[index] : group->first + (int64_t)index * group->stride;
    return rank >= 0 && rank <= INT32_MAX ? (int)rank : -1;
}

bool comm_is_attached(const struct world_comm *comm, uint64_t session) {
    const struct format_mpi_comm *state = comm->state;
    return state->object == FORMAT_MPI_COMM && state->session == session &&
           (state->life == FORMAT_MPI_LIVE || (session && state->life == FORMAT_MPI_FREED));
}

/* Whether the rank has yet to begin finalizing the session, or with 0, to call MPI_Finalize. */
static bool is_open(const struct world_rank *rank, uint32_t session) {
    const struct format_mpi_process *process = &rank->snapshot.process;
    for (size_t i = 0; session && i < FORMAT_MPI_SESSIONS; i++)
        if (process->sessions[i].number == session)
            return process->sessions[i].phase == FORMAT_MPI_OPEN;
    return !session && process->phase < FORMAT_MPI_CLOSING;
}

/* Returns the member's collective with that number, or NULL if it is not among the recent ones. */
static const struct stuck_operation *recent(const struct world_comm *comm, uint64_t ordinal) {
    uint64_t count = comm ? comm->state->collectives : 0;
    return ordinal < count && count - ordinal < FORMAT_MPI_COLLECTIVES
               ? &comm->recent[ordinal % FORMAT_MPI_COLLECTIVES]
               : NULL;
}

/* Compares two members' collectives of one number. The starts of a persistent collective are all
 * alike, whichever call makes them. */
static struct mismatch compare_at(const struct stuck_operation *call, const struct world_comm *ours,
                                  const struct world_comm *theirs, uint64_t ordinal) {
    const struct stuck_operation *own = ordinal == call->ordinal ? call : recent(ours, ordinal);
    const struct stuck_operation *other = recent(theirs, ordinal);
    struct mismatch found = {MISMATCH_NONE, ordinal, .own = own, .other = other};
    if (!own || !other || theirs->state->object == FORMAT_MPI_PERSISTENT ||
        mpi_call_classes(other->call) & CLASS_FINALIZES)
        return found;
    found.own_bytes = recent(ours, ordinal) ? format_mpi_block_of(ours->state, ordinal) : -1;
    found.other_bytes = format_mpi_block_of(theirs->state, ordinal);
    if (!mpi_calls_are_same(own->call, other->call))
        found.kind = MISMATCH_CALL;
    else if (!theirs->state->remote.size && own->peer >= 0 && other->peer >= 0 &&
             own->peer != other->peer)
        found.kind = MISMATCH_ROOT;
    else if (found.own_bytes >= 0 && found.other_bytes >= 0 && found.own_bytes != found.other_bytes)
        found.kind = MISMATCH_SIZE;
    return found;
}

/* Different collectives may complete each other, as two that are both built on a barrier do. The
 * job then hangs in a later one, so this looks for the earliest difference that is still recorded.
 * Sizes that differed earlier are not why a member is missing now. */
static struct mismatch find_mismatch(const struct stuck_operation *call,
                                     const struct world_comm *ours, const struct world_comm *theirs,
                                     bool entered) {
    for (uint64_t back = FORMAT_MPI_COLLECTIVES; back--;) {
        struct mismatch found = compare_at(call, ours, theirs, call->ordinal - back);
        if (found.kind && (entered || found.kind != MISMATCH_SIZE))
            return found;
    }
    /* The call that freed the handle was the member's last, so it took the place of another. */
    uint64_t last = theirs ? theirs->state->collectives - 1 : 0;
    if (last < call->ordinal && recent(theirs, last) && theirs->state->life != FORMAT_MPI_LIVE)
        return (struct mismatch){MISMATCH_CALL, last, .other = recent(theirs, last)};
    return (struct mismatch){0};
}

/* A member that has entered the awaited collective is not waited for, whatever its sizes or its
 * earlier calls: the collective may yet complete. */
static void compare_collective(struct comm_wait *wait, int member, const struct world_comm *ours,
                               const struct world_comm *theirs) {
    const struct stuck_operation *call = &wait->call->shown, *other = recent(theirs, call->ordinal);
    bool entered = theirs && theirs->state->collectives > call->ordinal &&
                   !(other && mpi_call_classes(other->call) & CLASS_FINALIZES);
    struct mismatch found = find_mismatch(call, ours, theirs, entered);
    struct mismatch awaited = compare_at(call, ours, theirs, call->ordinal);
    if (!entered)
        array_push(found.kind ? &wait->different : &wait->missing, member);
    else if (awaited.kind == MISMATCH_CALL || awaited.kind == MISMATCH_ROOT)
        array_push(&wait->different, member);
    if (!found.kind)
        return;
    found.other_rank = member;
    if (!wait->unlike.count)
        wait->mismatch = found;
    if (found.kind == wait->mismatch.kind)
        array_push(&wait->unlike, member);
}

static void add_member(struct comm_wait *wait, const struct world_rank *member,
                       const struct world_comm *ours) {
    const struct world_comm *theirs = world_comm(member, ours->state->id);
    const struct stuck_operation *call = &wait->call->shown;
    if (call->kind == FORMAT_MPI_COLLECTIVE)
        compare_collective(wait, member->rank, ours, theirs);
    else if (call->kind != FORMAT_MPI_FINALIZE || (!call->ordinal && is_open(member, 0)) ||
             (theirs && comm_is_attached(theirs, theirs->state->session) &&
              is_open(member, theirs->state->session)))
        array_push(&wait->missing, member->rank);
}

static bool may_visit(struct world *world, size_t members) {
    world->members_visited += members;
    if (world->members_visited > MEMBERS_VISITED_MAX)
        warnings_add(&world->profile->warnings,
                     "the ranks wait in too many different collectives to compare them all, so a "
                     "deadlock may be missed");
    return world->members_visited <= MEMBERS_VISITED_MAX;
}

/* On an intercommunicator, only the remote group can satisfy a receive. */
static void add_members(struct world *world, struct comm_wait *wait,
                        const struct world_comm *comm) {
    enum format_mpi_kind kind = wait->call->shown.kind;
    size_t local = comm ? (size_t)comm->state->local.size : 0;
    size_t all = comm ? local + (size_t)comm->state->remote.size : 0;
    if (!comm || !may_visit(world, all)) {
        wait->incomplete = true;
        return;
    }
    bool receives = kind == FORMAT_MPI_RECEIVE || kind == FORMAT_MPI_PROBE;
    for (size_t i = receives && all > local ? local : 0; i < all; i++) {
        const struct world_rank *member = world_rank(world, member_at(comm, i));
        if (member && member->state != STUCK_UNKNOWN)
            add_member(wait, member, comm);
        else
            wait->incomplete = true;
    }
}

/* Finalizing a session waits for the members of its communicators. With a process's last session
 * the library also shuts down, and may then wait for every other rank. */
static void add_session_members(struct world *world, struct comm_wait *wait,
                                const struct world_rank *rank) {
    array_each (comm, &rank->comms)
        if (comm_is_attached(comm, wait->call->shown.ordinal))
            add_members(world, wait, comm);
    if (wait->missing.count || world_left_mpi_open(rank) || !may_visit(world, world->ranks.count))
        return;
    array_each (other, &world->ranks)
        if (world_left_mpi_open(other))
            array_push(&wait->missing, other->rank);
}

static struct wait_key key_of(const struct world_rank *rank, const struct stuck_operation *call) {
    if (call->kind == FORMAT_MPI_COLLECTIVE)
        return (struct wait_key){call->kind, call->comm, call->ordinal, call->call, call->peer};
    struct wait_key key = {.kind = call->kind};
    if (call->kind == FORMAT_MPI_FINALIZE) {
        key.ordinal = call->ordinal;
        array_each (comm, &rank->comms)
            if (call->ordinal && comm_is_attached(comm, call->ordinal))
                key.comm += comm->state->id;
        return key;
    }
    /* The two sides of an intercommunicator have different senders. The first local member tells
     * the sides apart. */
    const struct world_comm *comm = world_comm(rank, call->comm);
    key.comm = call->comm;
    key.root = comm && comm->state->local.size ? member_at(comm, 0) : -1;
    return key;
}

struct comm_wait *comm_wait_of(struct world *world, const struct operation *operation) {
    const struct world_rank *rank = world_rank(world, operation->rank);
    const struct stuck_operation *call = &operation->shown;
    struct wait_key key = key_of(rank, call);
    struct comm_wait *wait =
        array_entry(&world->comm_waits, map_add(&world->comm_wait_index, &key, sizeof key, NULL));
    if (wait->call)
        return wait;
    wait->call = operation;
    bool finalizes = call->kind == FORMAT_MPI_FINALIZE;
    if (finalizes && call->ordinal)
        add_session_members(world, wait, rank);
    else
        add_members(world, wait, world_comm(rank, finalizes ? FORMAT_MPI_WORLD_ID : call->comm));
    rank_list_sort(&wait->missing);
    rank_list_sort(&wait->different);
    rank_list_sort(&wait->unlike);
    return wait;
}
