/* Most generic calls are only counted and timed. Those that are collective, or that create a handle
 * which the runtime tracks, have a row in `roles` that says which of their arguments matter. */
#include "libssrt/capture/mpi/part/wrappers/generic.h"

#include "libssrt/capture/mpi/part/polls.h"
#include "libssrt/capture/mpi/part/requests.h"

#include <errno.h>

enum subject { NO_SUBJECT, ON_COMM, ON_WINDOW, ON_FILE, ON_GROUP, ON_SESSION };

enum effect {
    NO_EFFECT,
    COPIES,     /* creates a communicator with its parent's members */
    DIVIDES,    /* creates one with some of those members */
    JOINS,      /* creates one whose members have no common parent */
    FROM_GROUP, /* creates one among a group's members only, with a numeric tag */
    FROM_GROUP_BY_NAME,
    MAKES_WINDOW,
    MAKES_FILE,
    MAKES_GROUP,
    NAMES,
    POLLS,
};

/* `at`, `result` and `tag` are indexes into the call's arguments. */
struct role {
    uint8_t subject, at, effect, result, tag;
};

// clang-format off
#define BOTH(name, ...) [CALL_##name] = {__VA_ARGS__}, [CALL_##name##_c] = {__VA_ARGS__}
#define ONE(name, ...) [CALL_##name] = {__VA_ARGS__}
static const struct role roles[CALL_COUNT] = {
    ONE(Comm_dup, ON_COMM, 0, COPIES, 1, 0),
    ONE(Comm_dup_with_info, ON_COMM, 0, COPIES, 2, 0),
    ONE(Cart_create, ON_COMM, 0, DIVIDES, 5, 0),
    ONE(Cart_sub, ON_COMM, 0, DIVIDES, 2, 0),
    ONE(Comm_create, ON_COMM, 0, DIVIDES, 2, 0),
    ONE(Comm_split, ON_COMM, 0, DIVIDES, 3, 0),
    ONE(Comm_split_type, ON_COMM, 0, DIVIDES, 4, 0),
    ONE(Dist_graph_create, ON_COMM, 0, DIVIDES, 8, 0),
    ONE(Dist_graph_create_adjacent, ON_COMM, 0, DIVIDES, 9, 0),
    ONE(Graph_create, ON_COMM, 0, DIVIDES, 5, 0),
    ONE(Intercomm_merge, ON_COMM, 0, DIVIDES, 2, 0),
    ONE(Comm_accept, ON_COMM, 3, JOINS, 4, 0),
    ONE(Comm_connect, ON_COMM, 3, JOINS, 4, 0),
    ONE(Comm_spawn, ON_COMM, 5, JOINS, 6, 0),
    ONE(Comm_spawn_multiple, ON_COMM, 6, JOINS, 7, 0),
    ONE(Intercomm_create, ON_COMM, 0, JOINS, 5, 0),
    ONE(Comm_join, NO_SUBJECT, 0, JOINS, 1, 0),
    ONE(Comm_create_group, ON_COMM, 0, FROM_GROUP, 3, 2),
    ONE(Comm_create_from_group, ON_GROUP, 0, FROM_GROUP_BY_NAME, 4, 1),
    ONE(Intercomm_create_from_groups, ON_GROUP, 0, FROM_GROUP_BY_NAME, 7, 4),
    ONE(Comm_set_name, ON_COMM, 0, NAMES, 1, 0),

    BOTH(Win_allocate, ON_COMM, 3, MAKES_WINDOW, 5, 0),
    BOTH(Win_allocate_shared, ON_COMM, 3, MAKES_WINDOW, 5, 0),
    BOTH(Win_create, ON_COMM, 4, MAKES_WINDOW, 5, 0),
    ONE(Win_create_dynamic, ON_COMM, 1, MAKES_WINDOW, 2, 0),
    ONE(Win_fence, ON_WINDOW, 1, NO_EFFECT, 0, 0),
    ONE(Win_set_name, ON_WINDOW, 0, NAMES, 1, 0),

    ONE(File_open, ON_COMM, 0, MAKES_FILE, 4, 0),
    ONE(File_preallocate, ON_FILE, 0, NO_EFFECT, 0, 0),
    ONE(File_seek_shared, ON_FILE, 0, NO_EFFECT, 0, 0),
    ONE(File_set_atomicity, ON_FILE, 0, NO_EFFECT, 0, 0),
    ONE(File_set_info, ON_FILE, 0, NO_EFFECT, 0, 0),
    ONE(File_set_size, ON_FILE, 0, NO_EFFECT, 0, 0),
    ONE(File_set_view, ON_FILE, 0, NO_EFFECT, 0, 0),
    ONE(File_sync, ON_FILE, 0, NO_EFFECT, 0, 0),

    /* A group passes its session on to the communicators that are created from it. */
    ONE(Group_from_session_pset, ON_SESSION, 0, MAKES_GROUP, 2, 0),
    ONE(Comm_group, ON_COMM, 0, MAKES_GROUP, 1, 0),
    ONE(Comm_remote_group, ON_COMM, 0, MAKES_GROUP, 1, 0),
    ONE(Group_difference, ON_GROUP, 0, MAKES_GROUP, 2, 0),
    ONE(Group_intersection, ON_GROUP, 0, MAKES_GROUP, 2, 0),
    ONE(Group_union, ON_GROUP, 0, MAKES_GROUP, 2, 0),
    ONE(Group_excl, ON_GROUP, 0, MAKES_GROUP, 3, 0),
    ONE(Group_incl, ON_GROUP, 0, MAKES_GROUP, 3, 0),
    ONE(Group_range_excl, ON_GROUP, 0, MAKES_GROUP, 3, 0),
    ONE(Group_range_incl, ON_GROUP, 0, MAKES_GROUP, 3, 0),

    ONE(Parrived, NO_SUBJECT, 0, POLLS, 2, 0),
    ONE(Win_test, NO_SUBJECT, 0, POLLS, 1, 0),
};
// clang-format on

struct group {
    uint64_t key;
    uint32_t session;
};

static struct handles groups;

static struct comm *subject_of(enum subject subject, uintptr_t handle) {
    return subject == ON_COMM     ? comm_known(&comms, handle_key((MPI_Comm)handle))
           : subject == ON_WINDOW ? comm_known(&windows, handle_key((MPI_Win)handle))
           : subject == ON_FILE   ? comm_known(&files, handle_key((MPI_File)handle))
                                  : &comm_unknown;
}

static uint32_t session_of(enum subject subject, uintptr_t handle) {
    if (subject == ON_SESSION)
        return state_session_number((MPI_Session)handle);
    if (subject != ON_GROUP)
        return subject_of(subject, handle)->identity.membership.session;
    struct group *group =
        handles_entry(&groups, sizeof *group, handle_key((MPI_Group)handle), false);
    return group ? group->session : 0;
}

static void group_made(MPI_Group handle, uint32_t session) {
    struct group *group = handles_entry(&groups, sizeof *group, handle_key(handle), session != 0);
    if (group)
        group->session = session;
}

static uint64_t label_of(const struct role *role, uint64_t parent, uintptr_t tag) {
    if (role->effect == FROM_GROUP)
        return identity_mix(parent, (uint32_t)tag);
    uint64_t label = role->effect;
    for (const char *name = role->effect == JOINS ? "" : (const char *)tag; name && *name; name++)
        label = identity_mix(label, (unsigned char)*name);
    return label;
}

/* Sets up a new communicator. A call that creates one from a group is not a collective on any
 * parent, so it counts as the first collective on the new communicator. */
static void comm_made(const struct call *call, const struct role *role, MPI_Comm handle,
                      struct membership parent, uintptr_t tag, struct operation *collective) {
    if (handle == library.no_comm)
        return;
    struct membership membership = comm_members(handle);
    membership.session = parent.session;
    membership.id = role->effect == DIVIDES
                        ? identity_derived(parent.id, collective->number, &membership)
                        : identity_counted(label_of(role, parent.id, tag), &membership);
    struct comm *comm = comm_begin(call, &comms, handle_key(handle), membership, FORMAT_MPI_COMM);
    if (role->effect == FROM_GROUP || role->effect == FROM_GROUP_BY_NAME)
        *collective = collective_count(call, comm, FORMAT_MPI_UNKNOWN);
}

static void take_effect(struct call *call, const struct role *role, struct membership parent,
                        const struct arch_arguments *arguments, struct operation *collective) {
    void *result = (void *)arch_argument(arguments, role->result);
    switch ((enum effect)role->effect) {
    case NO_EFFECT:
        break;
    case COPIES:
        comm_copied(call, &comms, handle_key(*(MPI_Comm *)result), parent, collective->number,
                    FORMAT_MPI_COMM);
        break;
    case MAKES_WINDOW:
        comm_copied(call, &windows, handle_key(*(MPI_Win *)result), parent, collective->number,
                    FORMAT_MPI_WINDOW);
        break;
    case MAKES_FILE:
        comm_copied(call, &files, handle_key(*(MPI_File *)result), parent, collective->number,
                    FORMAT_MPI_FILE);
        break;
    case DIVIDES:
    case JOINS:
    case FROM_GROUP:
    case FROM_GROUP_BY_NAME:
        comm_made(call, role, *(MPI_Comm *)result, parent, arch_argument(arguments, role->tag),
                  collective);
        break;
    case MAKES_GROUP:
        group_made(*(MPI_Group *)result, parent.session);
        break;
    case NAMES:
        identity_set_name(&subject_of(role->subject, arch_argument(arguments, role->at))->identity,
                          result);
        break;
    case POLLS: {
        struct format_mpi_polls *polls = *(int *)result ? NULL : poll_failed(call);
        if (polls)
            polls->flags |= FORMAT_MPI_POLLS_OTHER;
        break;
    }
    }
}

static __attribute__((noinline)) uintptr_t call_with_role(enum call_id id, mpi_function target,
                                                          const struct arch_arguments *arguments) {
    const struct role *role = &roles[id];
    struct call call;
    call_begin(&call, id, arguments->return_address, target);
    uintptr_t handle = arch_argument(arguments, role->at);
    struct comm *subject = subject_of(role->subject, handle);
    struct membership parent = subject->identity.membership;
    parent.session = session_of(role->subject, handle);
    struct operation collective = {0};
    if (call_classes[id] & CLASS_COLLECTIVE && role->effect != FROM_GROUP)
        collective = collective_enter(&call, subject, NO_ROOT);
    call_forward(&call);
    uintptr_t result = arch_invoke(target, arguments, library.host.calls[id].arguments);
    if (call_returned(&call, (int)result)) {
        int saved_errno = errno;
        take_effect(&call, role, parent, arguments, &collective);
        operation_done(&call, collective, NULL);
        errno = saved_errno;
    }
    call_end(&call);
    return result;
}

uintptr_t generic_call(enum call_id id, mpi_function target,
                       const struct arch_arguments *arguments) {
    if (roles[id].subject || roles[id].effect)
        return call_with_role(id, target, arguments);
    struct call call;
    call_begin(&call, id, arguments->return_address, target);
    call_forward(&call);
    uintptr_t result = arch_invoke(target, arguments, library.host.calls[id].arguments);
    call_returned(&call, MPI_SUCCESS);
    call_end(&call);
    return result;
}
