#include "analysis/stuck/gates.h"

enum { MEMBERS_VISITED_MAX = 1 << 26 };

struct gate_key {
    uint64_t kind, comm, ordinal;
    const char *call;
    int64_t root;
};

/* A call's large-count form is the same collective. */
static size_t stem_length(const char *call) {
    size_t length = strlen(call);
    return length > 2 && strcmp(call + length - 2, "_c") == 0 ? length - 2 : length;
}

static bool is_same_call(const char *a, const char *b) {
    return stem_length(a) == stem_length(b) && strncmp(a, b, stem_length(a)) == 0;
}

bool gate_needs_everyone(const struct job_gate *gate) {
    static const char *const calls[] = {"MPI_Barrier",    "MPI_Ibarrier",  "MPI_Allreduce",
                                        "MPI_Iallreduce", "MPI_Allgather", "MPI_Iallgather",
                                        "MPI_Alltoall",   "MPI_Ialltoall", "MPI_Comm_split",
                                        "MPI_Comm_dup",   "MPI_Finalize",  "MPI_Session_finalize"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (is_same_call(gate->call->shown.call, calls[i]))
            return true;
    return false;
}

bool gate_is_attached(const struct job_comm *comm, uint64_t session) {
    const struct format_mpi_comm *state = comm->state;
    return state->object == FORMAT_MPI_COMM && state->session == session &&
           (state->life == FORMAT_MPI_LIVE || (session && state->life == FORMAT_MPI_FREED));
}

static bool is_open(const struct job_rank *rank, uint32_t session) {
    const struct format_mpi_process *process = &rank->snapshot->process;
    for (size_t i = 0; session && i < FORMAT_MPI_SESSIONS; i++)
        if (process->sessions[i].number == session)
            return process->sessions[i].phase == FORMAT_MPI_OPEN;
    return !session && process->phase < FORMAT_MPI_CLOSING;
}

static void compare_collective(struct job_gate *gate, const struct job_rank *member,
                               const struct job_comm *theirs) {
    const struct stuck_operation *own = &gate->call->shown;
    if (!theirs || theirs->state->collectives <= own->ordinal) {
        array_push(&gate->missing, member->rank);
        return;
    }
    if (theirs->state->collectives - own->ordinal >= FORMAT_MPI_COLLECTIVES)
        return;
    const struct stuck_operation *other = &theirs->recent[own->ordinal % FORMAT_MPI_COLLECTIVES];
    bool roots_differ = !theirs->state->remote.size && own->peer >= 0 && other->peer >= 0 &&
                        own->peer != other->peer;
    if (strcmp(other->call, "MPI_Finalize") == 0) {
        array_push(&gate->missing, member->rank);
    } else if (roots_differ || !is_same_call(own->call, other->call)) {
        array_push(&gate->different, member->rank);
        if (!gate->other) {
            gate->other = other;
            gate->other_rank = member->rank;
        }
    }
}

static void add_member(struct job_gate *gate, const struct job_rank *member, uint64_t comm) {
    const struct job_comm *theirs = job_comm(member, comm);
    const struct stuck_operation *call = &gate->call->shown;
    if (call->kind == FORMAT_MPI_COLLECTIVE)
        compare_collective(gate, member, theirs);
    else if (call->kind != FORMAT_MPI_FINALIZE || (!call->ordinal && is_open(member, 0)) ||
             (theirs && gate_is_attached(theirs, theirs->state->session) &&
              is_open(member, theirs->state->session)))
        array_push(&gate->missing, member->rank);
}

static bool may_visit(struct gates *gates, size_t members) {
    gates->members_visited += members;
    if (gates->members_visited > MEMBERS_VISITED_MAX)
        warnings_add(&gates->job->profile->warnings,
                     "the ranks wait in too many different collectives to compare them all, so a "
                     "deadlock may be missed");
    return gates->members_visited <= MEMBERS_VISITED_MAX;
}

static void add_members(struct gates *gates, struct job_gate *gate, const struct job_comm *comm) {
    enum format_mpi_kind kind = gate->call->shown.kind;
    size_t local = comm ? (size_t)comm->state->local.size : 0;
    size_t all = comm ? local + (size_t)comm->state->remote.size : 0;
    if (!comm || !may_visit(gates, all)) {
        gate->incomplete = true;
        return;
    }
    bool receives = kind == FORMAT_MPI_RECEIVE || kind == FORMAT_MPI_PROBE;
    for (size_t i = receives && all > local ? local : 0; i < all; i++) {
        const struct job_rank *member = job_rank(gates->job, job_member(comm, i));
        if (member && member->fate != STUCK_UNKNOWN)
            add_member(gate, member, comm->state->id);
        else
            gate->incomplete = true;
    }
}

/* Libraries shut down with a process's last session, and may wait for all the others then. */
static void add_session_members(struct gates *gates, struct job_gate *gate,
                                const struct job_rank *rank) {
    array_each (comm, &rank->comms)
        if (gate_is_attached(comm, gate->call->shown.ordinal))
            add_members(gates, gate, comm);
    if (gate->missing.count || job_left_mpi_open(rank) ||
        !may_visit(gates, gates->job->ranks.count))
        return;
    array_each (other, &gates->job->ranks)
        if (job_left_mpi_open(other))
            array_push(&gate->missing, other->rank);
}

static struct gate_key key_of(const struct job_rank *rank, const struct stuck_operation *call) {
    if (call->kind == FORMAT_MPI_COLLECTIVE)
        return (struct gate_key){call->kind, call->comm, call->ordinal, call->call, call->peer};
    struct gate_key key = {.kind = call->kind};
    if (call->kind == FORMAT_MPI_FINALIZE) {
        key.ordinal = call->ordinal;
        array_each (comm, &rank->comms)
            if (call->ordinal && gate_is_attached(comm, call->ordinal))
                key.comm += comm->state->id;
        return key;
    }
    /* The two sides of an intercommunicator have different senders. */
    const struct job_comm *comm = job_comm(rank, call->comm);
    key.comm = call->comm;
    key.root = comm && comm->state->local.size ? job_member(comm, 0) : -1;
    return key;
}

struct job_gate *gates_find(struct gates *gates, const struct job_operation *need) {
    const struct job_rank *rank = job_rank(gates->job, need->rank);
    const struct stuck_operation *call = &need->shown;
    struct gate_key key = key_of(rank, call);
    bool added;
    size_t index = map_add(&gates->index, &key, sizeof key, &added);
    if (!added)
        return &gates->job->gates.items[index];
    struct job_gate *gate = array_extend(&gates->job->gates, 1);
    gate->call = need;
    if (call->kind == FORMAT_MPI_FINALIZE && call->ordinal)
        add_session_members(gates, gate, rank);
    else
        add_members(
            gates, gate,
            job_comm(rank, call->kind == FORMAT_MPI_FINALIZE ? FORMAT_MPI_WORLD_ID : call->comm));
    rank_list_tidy(&gate->missing);
    rank_list_tidy(&gate->different);
    return gate;
}

void gates_free(struct gates *gates) {
    map_free(&gates->index);
}
