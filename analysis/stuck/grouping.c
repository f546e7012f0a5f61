/* Lists the threads in the result, and groups those whose state reads the same. */
#include "analysis/stuck/comm_waits.h"
#include "analysis/stuck/phrases.h"
#include "format/mpi_calls.h"

#include <math.h>

enum { DETAILS_SHOWN = 8 };

/* The ways to name a peer: "rank 5", "rank+1", or "rank+1 mod 8". */
enum naming { BY_RANK, BY_DISTANCE, IN_RING, NAMINGS };

/* A call site and one name for a peer. The name that is most frequent at a site is the one used. */
struct peer_key {
    const struct place *place;
    int64_t naming, value;
};

struct grouping {
    struct world *world;
    struct stuck *stuck;
    struct map peer_index, group_index;
    ARRAY(size_t) peer_counts;
    ARRAY(rank_list) members; /* by group */
};

static int64_t world_size(const struct grouping *grouping, int rank) {
    int size = world_rank(grouping->world, rank)->process->status.ranks;
    return size > 0 ? size : INT32_MAX;
}

static int64_t peer_value(const struct grouping *grouping, int rank, int peer, enum naming naming) {
    int64_t distance = (int64_t)peer - rank, size = world_size(grouping, rank);
    if (naming == IN_RING && size > 2)
        return distance + (2 * distance > size ? -size : 2 * distance <= -size ? size : 0);
    return naming == BY_RANK ? peer : distance;
}

static size_t *peer_count(struct grouping *grouping, int rank,
                          const struct stuck_operation *operation, enum naming naming) {
    struct peer_key key = {operation->place, naming,
                           peer_value(grouping, rank, operation->peer, naming)};
    return array_entry(&grouping->peer_counts,
                       map_add(&grouping->peer_index, &key, sizeof key, NULL));
}

static void count_peer(struct grouping *grouping, int rank,
                       const struct stuck_operation *operation) {
    for (enum naming naming = 0; naming < NAMINGS; naming++)
        ++*peer_count(grouping, rank, operation, naming);
}

/* Returns a name such as "rank+1" if that puts more ranks in one group, as it does in a chain or a
 * grid. Otherwise returns NULL. */
static const char *relative_peer(struct grouping *grouping, int rank,
                                 const struct stuck_operation *operation) {
    enum naming best = BY_RANK;
    size_t most = 0;
    for (enum naming naming = 0; naming < NAMINGS && operation->peer >= 0; naming++) {
        size_t count = *peer_count(grouping, rank, operation, naming);
        best = count > most ? naming : best;
        most = count > most ? count : most;
    }
    long long value = peer_value(grouping, rank, operation->peer, best);
    if (best == IN_RING)
        return scratch_printf("rank%+lld mod %lld", value, (long long)world_size(grouping, rank));
    return best == BY_DISTANCE ? scratch_printf("rank%+lld", value) : NULL;
}

/* Fills in the pending operations and the attached communicators of the thread's result. */
static void complete(const struct world_rank *rank, struct world_thread *thread) {
    struct stuck_thread *shown = &thread->shown;
    enum format_mpi_kind kind = shown->call.kind;
    shown->blocked = thread->blocked;
    bool is_one_operation = shown->activity == STUCK_INSIDE && kind != FORMAT_MPI_EXCHANGE &&
                            kind != FORMAT_MPI_WAIT_ALL && kind != FORMAT_MPI_WAIT_ANY;
    array_each (operation, &thread->pending) {
        if (is_one_operation)
            shown->call.matched = (*operation)->shown.matched;
        else
            array_push(&shown->pending, (*operation)->shown);
    }
    if (shown->activity != STUCK_INSIDE || kind != FORMAT_MPI_FINALIZE)
        return;
    array_each (comm, &rank->comms) {
        bool predefined = mpi_call_classes(comm->origin.call) & CLASS_INITIALIZES;
        if (!predefined && comm_is_attached(comm, shown->call.ordinal))
            array_push(&shown->attached, {comm->origin, comm->state->life == FORMAT_MPI_FREED});
    }
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The unmatched operations come before the matched ones. */
static void describe_details(struct grouping *grouping, const struct stuck_thread *thread,
                             struct stuck_group *group) {
    __auto_type details = &group->details;
    const char *callers = phrase_callers(grouping->world, &thread->call);
    size_t all = (callers != NULL) + thread->pending.count + thread->attached.count;
    if (callers)
        array_push(details, callers);
    for (int matched = 0; matched < 2; matched++)
        array_each (operation, &thread->pending) {
            if (operation->matched != matched || details->count == DETAILS_SHOWN)
                continue;
            const char *peer = relative_peer(grouping, thread->rank, operation);
            array_push(details, scratch_printf("%s: %s", matched ? "matched" : "pending",
                                               phrase_operation(operation, peer)));
        }
    for (size_t i = 0; i < thread->attached.count && details->count < DETAILS_SHOWN; i++) {
        const struct stuck_attachment *comm = &thread->attached.items[i];
        const char *site = phrase_site(&comm->origin), *name = comm->origin.comm_name;
        array_push(details,
                   scratch_printf("still attached: %s%s%s", name,
                                  strstr(name, site) ? "" : scratch_printf(", made by %s", site),
                                  comm->freed ? " (freed, but not disconnected)" : ""));
    }
    if (thread->attached.count)
        array_sort(details, compare_texts);
    if (all > DETAILS_SHOWN)
        array_push(details, scratch_printf("and %zu more", all - DETAILS_SHOWN));
}

static struct stuck_group describe(struct grouping *grouping, const struct stuck_thread *thread) {
    const struct world_rank *rank = world_rank(grouping->world, thread->rank);
    const char *ending = phrase_ending(rank);
    struct stuck_group group = {.state = ending, .least_seconds = -1, .most_seconds = -1};
    if (rank->state == STUCK_UNKNOWN || rank->state == STUCK_FINISHED)
        return group;
    group.state = scratch_printf(
        "%s%s%s%s", rank->threads.count > 1 ? scratch_printf("thread %u: ", thread->number) : "",
        ending, *ending ? " " : "",
        phrase_activity(thread, relative_peer(grouping, thread->rank, &thread->call)));
    bool time_unknown = rank->state == STUCK_DIED && rank->process->ending == ENDING_UNFINISHED;
    if (thread->call.call && !time_unknown)
        group.least_seconds = group.most_seconds = thread->seconds;
    describe_details(grouping, thread, &group);
    return group;
}

static void add_to_group(struct grouping *grouping, const struct stuck_thread *thread) {
    struct stuck_group own = describe(grouping, thread);
    const char *key[DETAILS_SHOWN + 2] = {0};
    key[0] = own.state = phrase_keep(grouping->world, own.state);
    for (size_t i = 0; i < own.details.count; i++)
        key[i + 1] = own.details.items[i] = phrase_keep(grouping->world, own.details.items[i]);
    bool added;
    size_t index = map_add(&grouping->group_index, key, sizeof key, &added);
    if (added)
        array_push(&grouping->stuck->groups, own);
    else
        array_free(&own.details);
    struct stuck_group *group = &grouping->stuck->groups.items[index];
    group->least_seconds = fmin(group->least_seconds, own.least_seconds);
    group->most_seconds = fmax(group->most_seconds, own.most_seconds);
    rank_list *members = array_entry(&grouping->members, index);
    array_push(members, thread->rank);
}

void world_group_threads(struct world *world, struct stuck *stuck) {
    struct grouping grouping = {.world = world, .stuck = stuck};
    array_each (rank, &world->ranks) {
        if (!world_shows_rank(world, rank->rank)) {
            array_each (thread, &rank->threads)
                array_free(&thread->shown.waits_for);
            continue;
        }
        if (!rank->threads.count)
            array_push(&stuck->threads, {.rank = rank->rank, .rank_state = rank->state});
        array_each (thread, &rank->threads) {
            complete(rank, thread);
            array_push(&stuck->threads, thread->shown);
            count_peer(&grouping, rank->rank, &thread->shown.call);
            array_each (operation, &thread->shown.pending)
                count_peer(&grouping, rank->rank, operation);
        }
    }
    array_each (thread, &stuck->threads)
        add_to_group(&grouping, thread);
    for (size_t i = 0; i < grouping.members.count; i++) {
        stuck->groups.items[i].ranks = phrase_keep(world, phrase_ranks(&grouping.members.items[i]));
        array_free(&grouping.members.items[i]);
    }
    array_free(&grouping.members);
    array_free(&grouping.peer_counts);
    map_free(&grouping.peer_index);
    map_free(&grouping.group_index);
}
