#include "libssrt/capture/mpi/part/state.h"

#include "libssrt/capture/mpi/part/handles.h"
#include "libssrt/sdk/module.h"

enum { FIRST_POOL = 1 << 10, LARGEST_POOL = 1 << 20, SMALLEST_COMM_BITS = 8, COMM_SIZES = 20 };

struct pool {
    struct format_mpi_pool *chunk;
    size_t next_size;
    bool refused;
};

struct session {
    uint64_t key;
    uint32_t number;
};

static struct pool request_pool, comm_pools[COMM_SIZES];
static struct format_mpi_process dummy_process, *process = &dummy_process;
static struct handles sessions;
static uint32_t session_count;

void state_thread_begin(struct ssrt_recorder *recorder) {
    static struct format_mpi_thread dummy;
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    if (!thread->in_file)
        thread->in_file = ssrt_state_chunk(recorder, FORMAT_STATE_MPI_THREAD, sizeof dummy);
    thread->timing.first_ticks = ssrt_ticks();
    thread->published = thread->in_file ? thread->in_file : &dummy;
    thread->published->sequence = thread->published->polls.count = 0;
    STATE_FENCE();
    thread->published->thread = recorder->thread;
    if (thread->in_file)
        ssrt_timer_start(MODULE_MPI, PROGRESS_NOTE_NS);
}

/* Adds a chunk to the pool. `full` is the chunk that had no room, which another thread may already
 * have replaced. */
static void refill(struct pool *pool, const struct format_mpi_pool *full, uint16_t type,
                   size_t entry_size) {
    ssrt_lock();
    if (pool->chunk == full) {
        size_t size = pool->next_size ? pool->next_size : FIRST_POOL;
        size_t entries = size > entry_size ? size / entry_size : 1;
        struct format_mpi_pool *chunk =
            ssrt_state_chunk(NULL, type, sizeof *chunk + entries * entry_size);
        if (chunk) {
            *chunk = (struct format_mpi_pool){.entry_size = (uint32_t)entry_size,
                                              .entries = (uint32_t)entries};
            __atomic_store_n(&pool->chunk, chunk, __ATOMIC_RELEASE);
        }
        __atomic_store_n(&pool->refused, !chunk, __ATOMIC_RELAXED);
        pool->next_size = size < LARGEST_POOL ? 2 * size : size;
    }
    ssrt_unlock();
}

static void *take(struct pool *pool, uint16_t type, size_t entry_size) {
    while (!__atomic_load_n(&pool->refused, __ATOMIC_RELAXED)) {
        struct format_mpi_pool *chunk = __atomic_load_n(&pool->chunk, __ATOMIC_ACQUIRE);
        size_t index = chunk ? __atomic_fetch_add(&chunk->taken, 1, __ATOMIC_RELAXED) : 0;
        if (chunk && index < chunk->entries)
            return (char *)(chunk + 1) + index * entry_size;
        refill(pool, chunk, type, entry_size);
    }
    return NULL;
}

struct format_mpi_request *state_new_request(void) {
    static struct format_mpi_request dummy;
    struct format_mpi_request *entry = take(&request_pool, FORMAT_STATE_MPI_REQUESTS, sizeof dummy);
    return entry ? entry : &dummy;
}

struct format_mpi_comm *state_new_comm(size_t *members) {
    static struct format_mpi_comm dummy;
    size_t needed = sizeof dummy + *members * sizeof(int32_t), size = 1 << SMALLEST_COMM_BITS;
    struct pool *pool = comm_pools;
    for (; size < needed; size *= 2)
        pool++;
    struct format_mpi_comm *entry =
        pool < comm_pools + COMM_SIZES ? take(pool, FORMAT_STATE_MPI_COMMS, size) : NULL;
    *members = entry ? (size - sizeof dummy) / sizeof(int32_t) : 0;
    return entry ? entry : &dummy;
}

void state_starting(void) {
    ssrt_lock();
    if (!process->starting_ticks) {
        struct format_mpi_process *chunk =
            ssrt_state_chunk(NULL, FORMAT_STATE_MPI_PROCESS, sizeof *chunk);
        process = chunk ? chunk : process;
        process->starting_ticks = ssrt_ticks();
    }
    ssrt_unlock();
}

void state_started(void) {
    process->threaded = !library.one_at_a_time;
    if (!process->started_ticks)
        process->started_ticks = ssrt_ticks();
}

uint32_t state_session_opened(MPI_Session session) {
    uint32_t number = __atomic_add_fetch(&session_count, 1, __ATOMIC_RELAXED);
    struct session *entry = handles_entry(&sessions, sizeof *entry, handle_key(session), true);
    if (entry)
        entry->number = number;
    return number;
}

uint32_t state_session_number(MPI_Session session) {
    struct session *entry = handles_entry(&sessions, sizeof *entry, handle_key(session), false);
    return entry ? entry->number : 0;
}

static void set_session_phase(uint32_t session, enum format_mpi_phase phase) {
    bool opens = phase == FORMAT_MPI_OPEN, ends = phase == FORMAT_MPI_CLOSED;
    process->sessions_open += (uint32_t)(opens - ends);
    process->sessions_closing += (uint32_t)((phase == FORMAT_MPI_CLOSING) - ends);
    for (size_t i = 0; i < FORMAT_MPI_SESSIONS; i++) {
        __auto_type entry = &process->sessions[i];
        if (opens ? !entry->number || entry->phase == FORMAT_MPI_CLOSED
                  : entry->number == session) {
            entry->number = session;
            entry->phase = phase;
            return;
        }
    }
}

void state_set_phase(uint32_t session, enum format_mpi_phase phase) {
    ssrt_lock();
    if (session)
        set_session_phase(session, phase);
    else
        process->phase = phase;
    ssrt_unlock();
}

void state_after_fork(void) {
    request_pool = (struct pool){0};
    __builtin_memset(comm_pools, 0, sizeof comm_pools);
}
