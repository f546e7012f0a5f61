#include "analysis/stuck/snapshot.h"

#include "analysis/run/liveness.h"
#include "common/map.h"
#include "common/order.h"
#include "format/reader.h"

#include <inttypes.h>

enum { GROUP_MAX = 1 << 22, BOOT_ID_MAX = 64 };

struct reading {
    struct snapshot *snapshot;
    struct map ended;
};

static void on_record(void *context, const struct format_record *record) {
    struct reading *reading = context;
    const union format_fields *fields = &record->fields;
    if (record->type == FORMAT_RECORD_THREAD)
        array_push(&reading->snapshot->lives,
                   {fields->thread.number, reading->snapshot->first_ticks + fields->thread.ticks});
    if (record->type == FORMAT_RECORD_THREAD_END)
        map_add(&reading->ended, &fields->thread_end.number, sizeof(uint64_t), NULL);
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
        array_push(&snapshot->comms, memcpy(memory_zeroed(whole, 1), entry, whole));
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
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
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
    }
}

static int compare_lives(const void *left, const void *right) {
    const struct snapshot_life *a = left, *b = right;
    return ORDER(a->number, b->number);
}

static int compare_threads(const void *left, const void *right) {
    const struct snapshot_thread *a = left, *b = right;
    return ORDER(a->state.thread, b->state.thread) ?: ORDER(a->stream, b->stream);
}

struct snapshot *snapshot_take(const char *file) {
    struct snapshot *snapshot = memory_zeroed(1, sizeof *snapshot);
    struct error error;
    bool foreign;
    struct format_reader *reader = format_open(file, &foreign, &error);
    if (!reader) {
        snapshot->clock = memory_text("", 0);
        return snapshot;
    }
    const struct format_summary *summary = format_summary(reader);
    const struct format_process_record *process = &summary->process;
    struct format_text boot = process->boot_id;
    snapshot->clock = memory_printf("%.*s %" PRIu64 " %" PRIu64 " %" PRIu64,
                                    boot.size < BOOT_ID_MAX ? (int)boot.size : BOOT_ID_MAX,
                                    boot.size ? boot.data : "", process->clock,
                                    process->time_namespace, process->pid_namespace);
    snapshot->this_host = liveness_same_host(process);
    snapshot->first_ticks = process->ticks;

    struct reading reading = {.snapshot = snapshot};
    format_read(reader, &(struct format_visitor){&reading, .record = on_record, .state = on_state});
    snapshot->last_seen = summary->last_seen;
    array_keep(&snapshot->lives, life,
               map_find(&reading.ended, &life->number, sizeof life->number) == MAP_MISSING);
    array_sort(&snapshot->lives, compare_lives);
    array_sort(&snapshot->threads, compare_threads);
    map_free(&reading.ended);
    format_close(reader);
    return snapshot;
}

bool snapshot_lives(const struct snapshot *snapshot, uint64_t thread) {
    const struct snapshot_life *lives = snapshot->lives.items;
    size_t at = order_first_after(snapshot->lives.count, i, lives[i].number < thread);
    return at < snapshot->lives.count && lives[at].number == thread;
}

void snapshot_free(struct snapshot *snapshot) {
    array_each (comm, &snapshot->comms)
        free(*comm);
    array_free(&snapshot->comms);
    array_free(&snapshot->threads);
    array_free(&snapshot->requests);
    array_free(&snapshot->lives);
    free(snapshot->clock);
    free(snapshot);
}
