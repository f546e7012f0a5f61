#include "analysis/stuck/snapshot.h"

#include "analysis/run/liveness.h"
#include "common/map.h"
#include "common/order.h"
#include "format/reader.h"

#include <inttypes.h>
#include <stdio.h>

enum { GROUP_MAX = 1 << 22, BOOT_ID_MAX = 64 };

struct reading {
    struct snapshot snapshot;
    unsigned team_state; /* a type of chunk */
    ARRAY(struct format_thread_record) started;
    struct map ended; /* threads' numbers */
};

const struct descriptor *snapshot_team_reader(void) {
    const struct descriptor *const *descriptor = descriptors();
    while (!(*descriptor)->read_teams)
        descriptor++;
    return *descriptor;
}

static void on_record(void *context, const struct format_record *record) {
    struct reading *reading = context;
    if (record->type == FORMAT_RECORD_THREAD)
        array_push(&reading->started, record->fields.thread);
    if (record->type == FORMAT_RECORD_THREAD_END)
        map_add(&reading->ended, &record->fields.thread_end.number, sizeof(uint64_t), NULL);
}

static void add_request(struct snapshot *snapshot, const char *entry, size_t size) {
    struct format_mpi_request request;
    if (size < sizeof request)
        return;
    memcpy(&request, entry, sizeof request);
    if (request.step.ticks)
        array_push(&snapshot->requests, request);
}

static void add_comm(struct snapshot *snapshot, const char *entry, size_t size) {
    struct format_mpi_comm comm;
    if (size < sizeof comm)
        return;
    memcpy(&comm, entry, sizeof comm);
    size_t local = (uint32_t)comm.local.size, remote = (uint32_t)comm.remote.size;
    size_t listed = (comm.local.listed ? local : 0) + (comm.remote.listed ? remote : 0);
    size_t whole = sizeof comm + listed * sizeof(int32_t);
    if (comm.id && local <= GROUP_MAX && remote <= GROUP_MAX && whole <= size)
        array_push(&snapshot->comms, memory_copy(entry, whole));
}

static void add_pool(struct snapshot *snapshot, const char *payload, size_t size,
                     void (*add)(struct snapshot *, const char *, size_t)) {
    struct format_mpi_pool pool;
    if (size < sizeof pool)
        return;
    memcpy(&pool, payload, sizeof pool);
    for (size_t at = sizeof pool; pool.entry_size && pool.entry_size <= size - at;
         at += pool.entry_size)
        add(snapshot, payload + at, pool.entry_size);
}

static void on_state(void *context, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    struct reading *reading = context;
    struct snapshot *snapshot = &reading->snapshot;
    if (chunk->type == FORMAT_STATE_MPI_PROCESS && size >= sizeof snapshot->process) {
        memcpy(&snapshot->process, payload, sizeof snapshot->process);
        snapshot->has_process = true;
    } else if (chunk->type == FORMAT_STATE_MPI_THREAD && size >= sizeof(struct format_mpi_thread)) {
        struct snapshot_thread *thread = array_extend(&snapshot->threads, 1);
        thread->stream = chunk->stream;
        memcpy(&thread->state, payload, sizeof thread->state);
    } else if (chunk->type == FORMAT_STATE_MPI_REQUESTS) {
        add_pool(snapshot, payload, size, add_request);
    } else if (chunk->type == FORMAT_STATE_MPI_COMMS) {
        add_pool(snapshot, payload, size, add_comm);
    } else if (chunk->type == reading->team_state) {
        array_push(&snapshot->team_states, {chunk->stream, size, memory_copy(payload, size)});
    }
}

static int compare_threads(const void *left, const void *right) {
    const struct snapshot_thread *a = left, *b = right;
    return ORDER(a->state.thread, b->state.thread) ?: ORDER(a->stream, b->stream);
}

/* A thread that started during the call that initialized MPI belongs to the MPI library. */
static void find_live_threads(struct reading *reading) {
    struct snapshot *snapshot = &reading->snapshot;
    struct snapshot_thread *threads = snapshot->threads.items;
    size_t count = snapshot->threads.count;
    array_each (thread, &reading->started) {
        if (map_find(&reading->ended, &thread->number, sizeof thread->number) != MAP_MISSING)
            continue;
        size_t at = order_first_after(count, i, threads[i].state.thread < thread->number);
        bool called_mpi = at < count && threads[at].state.thread == thread->number;
        uint64_t ticks = snapshot->first_ticks + thread->ticks;
        bool is_programs =
            ticks < snapshot->process.starting_ticks || ticks > snapshot->process.started_ticks;
        snapshot->has_non_mpi_threads |= !called_mpi && is_programs;
        if (called_mpi || is_programs)
            array_push(&snapshot->program_threads, (uint32_t)thread->number);
        for (; at < count && threads[at].state.thread == thread->number && !threads[at].alive; at++)
            threads[at].alive = true;
    }
}

struct snapshot snapshot_take(const char *file) {
    struct reading reading = {.team_state = snapshot_team_reader()->thread_state};
    struct snapshot *snapshot = &reading.snapshot;
    struct error error;
    struct format_reader *reader = format_open(file, NULL, &error);
    if (!reader)
        return *snapshot;
    const struct format_summary *summary = format_summary(reader);
    const struct format_process_record *process = &summary->process;
    struct format_text boot = process->boot_id;
    snprintf(snapshot->clock, sizeof snapshot->clock, "%.*s %" PRIu64 " %" PRIu64 " %" PRIu64,
             boot.size < BOOT_ID_MAX ? (int)boot.size : BOOT_ID_MAX, boot.size ? boot.data : "",
             process->clock, process->time_namespace, process->pid_namespace);
    snapshot->this_host = liveness_same_host(process);
    snapshot->first_ticks = process->ticks;

    format_read(reader, &(struct format_visitor){&reading, .record = on_record, .state = on_state});
    snapshot->last_seen = summary->last_seen;
    array_sort(&snapshot->threads, compare_threads);
    find_live_threads(&reading);
    array_free(&reading.started);
    map_free(&reading.ended);
    format_close(reader);
    return *snapshot;
}

void snapshot_free(struct snapshot *snapshot) {
    array_free_pointers(&snapshot->comms);
    array_free(&snapshot->threads);
    array_free(&snapshot->requests);
    array_free(&snapshot->program_threads);
    array_each (state, &snapshot->team_states)
        free(state->bytes);
    array_free(&snapshot->team_states);
}
