/* Lists the threads, and folds those whose state reads the same into groups. */
#include "analysis/stuck/gates.h"
#include "analysis/stuck/words.h"

enum { DETAILS_SHOWN = 8 };

/* The ways to name a peer: by its rank, by its distance, and by that in a ring of all the ranks. */
enum naming { BY_RANK, BY_DISTANCE, IN_RING, NAMINGS };

/* Counts how often the operations of one site have a peer of one name. */
struct peer_key {
    const struct place *place;
    int64_t naming, value;
};

struct folding {
    struct job *job;
    struct stuck *stuck;
    struct map peer_index, group_index;
    ARRAY(size_t) peer_counts;
    ARRAY(rank_list) members; /* by group */
};

static int64_t world_size(const struct folding *folding, int rank) {
    int size = job_rank(folding->job, rank)->process->status.ranks;
    return size > 0 ? size : INT32_MAX;
}

static int64_t peer_value(const struct folding *folding, int rank, int peer, enum naming naming) {
    int64_t distance = (int64_t)peer - rank, size = world_size(folding, rank);
    if (naming == IN_RING && size > 2)
        return distance + (2 * distance > size ? -size : 2 * distance <= -size ? size : 0);
    return naming == BY_RANK ? peer : distance;
}

static size_t *peer_count(struct folding *folding, int rank,
                          const struct stuck_operation *operation, enum naming naming) {
    struct peer_key key = {operation->place, naming,
                           peer_value(folding, rank, operation->peer, naming)};
    return TALLY_ENTRY(&folding->peer_index, &folding->peer_counts, key);
}

static void count_peer(struct folding *folding, int rank, const struct stuck_operation *operation) {
    for (enum naming naming = 0; naming < NAMINGS; naming++)
        ++*peer_count(folding, rank, operation, naming);
}

/* "rank+1" where that lets more ranks fold, as in a chain or a grid; else NULL. */
static const char *relative_peer(struct folding *folding, int rank,
                                 const struct stuck_operation *operation) {
    enum naming best = BY_RANK;
    size_t most = 0;
    for (enum naming naming = 0; naming < NAMINGS && operation->peer >= 0; naming++) {
        size_t count = *peer_count(folding, rank, operation, naming);
        best = count > most ? naming : best;
        most = count > most ? count : most;
    }
    long long value = peer_value(folding, rank, operation->peer, best);
    if (best == IN_RING)
        return words(folding->job, "rank%+lld mod %lld", value,
                     (long long)world_size(folding, rank));
    return best == BY_DISTANCE ? words(folding->job, "rank%+lld", value) : NULL;
}

static void complete(const struct job_rank *rank, struct job_thread *thread) {
    struct stuck_thread *shown = &thread->shown;
    enum format_mpi_kind kind = shown->call.kind;
    bool is_itself = shown->activity == STUCK_INSIDE && kind != FORMAT_MPI_EXCHANGE &&
                     kind != FORMAT_MPI_WAIT_ALL && kind != FORMAT_MPI_WAIT_ANY;
    array_each (need, &thread->needs) {
        if (is_itself)
            shown->call.matched = (*need)->shown.matched;
        else
            array_push(&shown->pending, (*need)->shown);
    }
    if (shown->activity != STUCK_INSIDE || kind != FORMAT_MPI_FINALIZE)
        return;
    array_each (comm, &rank->comms) {
        bool predefined = strncmp(comm->origin.call, "MPI_Init", strlen("MPI_Init")) == 0;
        if (!predefined && gate_is_attached(comm, shown->call.ordinal))
            array_push(&shown->attached, {comm->origin, comm->state->life == FORMAT_MPI_FREED});
    }
}

static void add_detail(struct stuck_group *group, size_t *all, const char *detail) {
    if ((*all)++ < DETAILS_SHOWN)
        array_push(&group->details, detail);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Those that have no partner come first. */
static void describe_details(struct folding *folding, const struct stuck_thread *thread,
                             struct stuck_group *group) {
    const struct job *job = folding->job;
    size_t all = 0;
    const char *callers = words_callers(job, &thread->call);
    if (callers)
        add_detail(group, &all, callers);
    for (int matched = 0; matched < 2; matched++)
        array_each (need, &thread->pending)
            if (need->matched == matched)
                add_detail(
                    group, &all,
                    words(job, "%s: %s", matched ? "matched" : "pending",
                          words_operation(job, need, relative_peer(folding, thread->rank, need))));
    array_each (comm, &thread->attached) {
        const char *site = words_site(job, &comm->origin), *name = comm->origin.comm_name;
        add_detail(group, &all,
                   words(job, "still attached: %s%s%s", name,
                         strstr(name, site) ? "" : words(job, ", made by %s", site),
                         comm->freed ? " (freed, but not disconnected)" : ""));
    }
    if (thread->attached.count)
        array_sort(&group->details, compare_texts);
    if (all > DETAILS_SHOWN)
        array_push(&group->details, words(job, "and %zu more", all - DETAILS_SHOWN));
}

static struct stuck_group describe(struct folding *folding, const struct stuck_thread *thread) {
    const struct job *job = folding->job;
    const struct job_rank *rank = job_rank(job, thread->rank);
    const char *fate = words_fate(job, rank);
    struct stuck_group group = {.state = fate, .least_seconds = -1, .most_seconds = -1};
    if (rank->fate == STUCK_UNKNOWN || rank->fate == STUCK_FINISHED)
        return group;
    group.state = words(
        job, "%s%s%s%s", rank->threads.count > 1 ? words(job, "thread %u: ", thread->number) : "",
        fate, *fate ? " " : "",
        words_activity(job, thread, relative_peer(folding, thread->rank, &thread->call)));
    bool undated = rank->fate == STUCK_DIED && rank->process->ending == ENDING_UNFINISHED;
    if (thread->call.call && !undated)
        group.least_seconds = group.most_seconds = thread->seconds;
    describe_details(folding, thread, &group);
    return group;
}

static void fold(struct folding *folding, const struct stuck_thread *thread) {
    struct stuck_group own = describe(folding, thread);
    const char *key[DETAILS_SHOWN + 2] = {words(folding->job, "%s", own.state)};
    for (size_t i = 0; i < own.details.count; i++)
        key[i + 1] = own.details.items[i];
    bool added;
    size_t index = map_add(&folding->group_index, key, sizeof key, &added);
    if (added) {
        array_push(&folding->stuck->groups, own);
        array_extend(&folding->members, 1);
    } else {
        array_free(&own.details);
    }
    struct stuck_group *group = &folding->stuck->groups.items[index];
    if (own.least_seconds < group->least_seconds)
        group->least_seconds = own.least_seconds;
    if (own.most_seconds > group->most_seconds)
        group->most_seconds = own.most_seconds;
    array_push(&folding->members.items[index], thread->rank);
}

void job_fold(struct job *job, struct stuck *stuck) {
    struct folding folding = {.job = job, .stuck = stuck};
    array_each (rank, &job->ranks) {
        if (!rank->threads.count)
            array_push(&stuck->threads, {.rank = rank->rank, .rank_state = rank->fate});
        array_each (thread, &rank->threads) {
            complete(rank, thread);
            array_push(&stuck->threads, thread->shown);
            count_peer(&folding, rank->rank, &thread->shown.call);
            array_each (need, &thread->shown.pending)
                count_peer(&folding, rank->rank, need);
        }
    }
    array_each (thread, &stuck->threads)
        fold(&folding, thread);
    for (size_t i = 0; i < folding.members.count; i++) {
        stuck->groups.items[i].ranks = words_ranks(job, &folding.members.items[i]);
        array_free(&folding.members.items[i]);
    }
    array_free(&folding.members);
    array_free(&folding.peer_counts);
    map_free(&folding.peer_index);
    map_free(&folding.group_index);
}
