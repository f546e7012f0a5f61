#include "libssrt/capture/mpi/part/ranks.h"

#include "libssrt/capture/mpi/part/handles.h"

enum { SESSIONS_MAX = 64, BATCH = 256 };

/* One shared list of ranks, keyed by a 64-bit hash of its members. */
struct interned {
    uint64_t key;
    bool filled;
    struct ranks ranks;
};

const struct ranks ranks_unknown;
static struct handles interned;
static MPI_Session sessions[SESSIONS_MAX];

static void replace_session(MPI_Session old, MPI_Session new) {
    for (unsigned i = 0; i < SESSIONS_MAX; i++) {
        MPI_Session expected = old;
        if (__atomic_compare_exchange_n(&sessions[i], &expected, new, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return;
    }
}

void ranks_session_opened(MPI_Session session) {
    replace_session(0, session);
}

void ranks_session_closing(MPI_Session session) {
    replace_session(session, 0);
}

/* Gets the group of all processes, which the caller frees. */
static bool world_group(MPI_Group *group) {
    int started = 0, ended = 0;
    library.Initialized(&started);
    library.Finalized(&ended);
    if (started && !ended)
        return library.Comm_group(library.world, group) == MPI_SUCCESS;
    for (unsigned i = 0; library.Group_from_session_pset && i < SESSIONS_MAX; i++) {
        MPI_Session session = __atomic_load_n(&sessions[i], __ATOMIC_RELAXED);
        if (session)
            return library.Group_from_session_pset(session, "mpi://WORLD", group) == MPI_SUCCESS;
    }
    return false;
}

bool ranks_own(int *rank, int *size) {
    MPI_Group world;
    if (!world_group(&world))
        return false;
    library.Group_rank(world, rank);
    library.Group_size(world, size);
    library.Group_free(&world);
    return true;
}

static void translate(MPI_Group group, MPI_Group world, int size, int *list) {
    for (int first = 0; first < size; first += BATCH) {
        int own[BATCH], count = size - first < BATCH ? size - first : BATCH;
        for (int i = 0; i < count; i++)
            own[i] = first + i;
        library.Group_translate_ranks(group, count, own, world, list + first);
    }
    for (int i = 0; i < size; i++)
        list[i] = list[i] == MPI_UNDEFINED ? -1 : list[i];
}

/* Describes evenly spaced ranks by their start and stride, without the list. */
static struct ranks compact(const int *list, int size) {
    struct ranks ranks = {
        .size = size, .first = list[0], .stride = size > 1 ? list[1] - list[0] : 0};
    for (int i = 2; i < size && !ranks.list; i++)
        if (list[i] - list[i - 1] != ranks.stride)
            ranks.list = list;
    return ranks;
}

static uint64_t hash_of(const struct ranks *ranks) {
    uint64_t hash = 0;
    const int shape[] = {ranks->size, ranks->first, ranks->stride};
    for (int i = 0; i < 3 + (ranks->list ? ranks->size : 0); i++) {
        hash = handles_hash(hash + 1 + (unsigned)(i < 3 ? shape[i] : ranks->list[i - 3]));
        hash ^= hash >> 29;
    }
    return hash | 1;
}

/* Returns the shared copy of a list. Two threads may fill its entry at once, which is harmless
 * because the contents are equal. */
static const struct ranks *intern(struct ranks ranks) {
    ranks.hash = hash_of(&ranks);
    if (!ranks.list && !ranks.first && ranks.stride == (ranks.size > 1))
        ranks.as_in_world = (unsigned)ranks.size;
    struct interned *entry = handles_entry(&interned, sizeof *entry, ranks.hash, true);
    if (!entry)
        return &ranks_unknown;
    if (__atomic_load_n(&entry->filled, __ATOMIC_ACQUIRE))
        return &entry->ranks;
    if (ranks.list) {
        int *copy = handles_memory((size_t)ranks.size * sizeof *copy);
        if (!copy)
            return &ranks_unknown;
        ranks.list = __builtin_memcpy(copy, ranks.list, (size_t)ranks.size * sizeof *copy);
    }
    entry->ranks = ranks;
    __atomic_store_n(&entry->filled, true, __ATOMIC_RELEASE);
    return &entry->ranks;
}

static const struct ranks *ranks_within(MPI_Group group, MPI_Group world) {
    int size = 0, likeness = MPI_UNEQUAL, few[BATCH];
    library.Group_size(group, &size);
    if (size <= 0)
        return &ranks_unknown;
    /* Compare first: most large groups equal the world, and Open MPI takes quadratic time to
     * translate them. */
    library.Group_compare(group, world, &likeness);
    if (likeness == MPI_IDENT)
        return intern((struct ranks){.size = size, .stride = size > 1});
    size_t bytes = (size_t)size * sizeof(int);
    int *list = size <= BATCH ? few : handles_memory(bytes);
    if (!list)
        return &ranks_unknown;
    translate(group, world, size, list);
    const struct ranks *ranks = intern(compact(list, size));
    if (list != few)
        ssrt_unmap(list, bytes);
    return ranks;
}

const struct ranks *ranks_of_group(MPI_Group group) {
    const struct ranks *ranks = &ranks_unknown;
    MPI_Group world;
    if (world_group(&world)) {
        ranks = ranks_within(group, world);
        library.Group_free(&world);
    }
    library.Group_free(&group);
    return ranks;
}
