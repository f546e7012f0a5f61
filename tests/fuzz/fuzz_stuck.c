/* Runs the report of -stuck on files whose MPI and OpenMP state is random, or is mutated. */
#include "analysis/load.h"
#include "common/scratch.h"
#include "format/checksum.h"
#include "format/omp.h"
#include "prof/reports/stuck.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

/* One try costs as much as ROUNDS_PER_TRY rounds of another fuzzer, so the other rounds are
 * skipped. */
enum { ROUNDS_PER_TRY = 30, RANKS = 4, THREADS = 2, ENTRIES = 3, SECOND = 1000000000 };

#define CHUNK(name, ...)                                                                           \
    struct {                                                                                       \
        _Alignas(FORMAT_ALIGN) struct format_chunk header;                                         \
        __VA_ARGS__;                                                                               \
    } name

struct file {
    struct format_header header;
    uint8_t process[128];
    CHUNK(log, uint8_t bytes[512]);
    CHUNK(state, struct format_mpi_process process);
    CHUNK(threads[THREADS], struct format_mpi_thread thread);
    CHUNK(members[THREADS], struct format_omp_thread thread);
    CHUNK(requests, struct format_mpi_pool pool; struct format_mpi_request entries[ENTRIES]);
    CHUNK(comms, struct format_mpi_pool pool; uint64_t entries[ENTRIES][32]);
};

#define LOG(file, TYPE, name, ...)                                                                 \
    (file)->log.header.used =                                                                      \
        (uint32_t)(format_record_encode((file)->log.bytes + (file)->log.header.used,               \
                                        FORMAT_RECORD_##TYPE,                                      \
                                        &(struct format_##name##_record){__VA_ARGS__}) -           \
                   (file)->log.bytes)

static const char *const calls[] = {"MPI_Recv", "MPI_Barrier", "MPI_Testall", "MPI_Finalize"};

static uint32_t below(size_t limit) {
    return (uint32_t)fuzz_below(limit);
}

static int any_rank(void) {
    return below(5) ? (int)below(RANKS) : (int)below(RANKS + 5) - 3;
}

static struct format_mpi_step any_step(void) {
    return (struct format_mpi_step){1 + below(SECOND),
                                    below(4) ? FORMAT_MPI_WORLD_ID : below(ENTRIES + 1),
                                    any_rank(),
                                    below(5) ? (int)below(2) : FORMAT_MPI_ANY,
                                    0,
                                    (uint16_t)below(5),
                                    (uint16_t)below(FORMAT_MPI_KINDS)};
}

static void fill_thread(struct format_mpi_thread *thread, uint32_t number) {
    *thread = (struct format_mpi_thread){below(8) | (below(4) > 0), number,
                                         .seen_ticks = below(4) * (uint64_t)SECOND};
    for (size_t i = 0; i < 2; i++)
        thread->calls[i] =
            (struct format_mpi_current){any_step(), below(SECOND), below(3), any_rank()};
    if (!below(5))
        thread->polls = (struct format_mpi_polls){below(9),  below(3),   3ull * SECOND, below(3),
                                                  !below(9), any_step(), {any_step()}};
    thread->sent.count = below(2) ? below(3) : below(40);
    thread->received.count = below(2) ? below(3) : below(40);
    for (size_t i = 0; i < FORMAT_MPI_RECENT; i++) {
        thread->sent.steps[i] = any_step();
        thread->received.steps[i] = any_step();
    }
}

static struct format_omp_stretch any_stretch(void) {
    struct format_omp_key key = {below(2), below(2), below(FORMAT_OMP_KINDS + 1) & 0xff,
                                 below(THREADS + 1) & 0xff, 1 + below(THREADS)};
    return (struct format_omp_stretch){{key}, below(9) ? below(SECOND) : 0, below(2)};
}

static void fill_member(struct format_omp_thread *thread, uint32_t number) {
    *thread = (struct format_omp_thread){number, below(3), any_stretch()};
    for (size_t i = 0; i < thread->depth; i++)
        thread->levels[i] = (struct format_omp_level){any_stretch(), any_stretch()};
}

static void fill_entry(struct file *file, size_t i) {
    file->requests.entries[i] = (struct format_mpi_request){any_step(), below(3), below(3)};
    struct format_mpi_comm comm = {i + 1,
                                   below(4),
                                   .session = i ? below(2) : 0,
                                   .life = (uint16_t)below(3),
                                   .local = {i ? (int)below(RANKS + 2) : RANKS, 0, 1, i == 2},
                                   .remote = {i ? (int)below(3) : 0, any_rank(), -1}};
    for (size_t at = 0; at < FORMAT_MPI_COLLECTIVES; at++)
        comm.recent[at] = (struct format_mpi_site){.call = (uint16_t)below(4), .root = any_rank()};
    memcpy(file->comms.entries[i], &comm, sizeof comm);
}

static void fill_state(struct file *file) {
    file->state.process =
        (struct format_mpi_process){below(3) ? FORMAT_MPI_OPEN : below(4), below(2),
                                    .sessions_open = below(2), .sessions = {{1, below(4)}}};
    file->requests.pool = (struct format_mpi_pool){sizeof *file->requests.entries, ENTRIES};
    file->comms.pool = (struct format_mpi_pool){sizeof *file->comms.entries, ENTRIES};
    for (uint32_t i = 0; i < THREADS; i++) {
        fill_thread(&file->threads[i].thread, i);
        fill_member(&file->members[i].thread, i);
    }
    for (size_t i = 0; i < ENTRIES; i++)
        fill_entry(file, i);
    if (!below(4))
        fuzz_mutate(&file->state, sizeof *file - offsetof(struct file, state));
}

static void head(struct format_chunk *chunk, size_t size, uint16_t type, uint32_t stream) {
    *chunk = (struct format_chunk){FORMAT_CHUNK_MAGIC, (uint32_t)size,
                                   type ? FORMAT_CHUNK_STATE : FORMAT_CHUNK_LOG, type, stream};
    chunk->checksum = format_chunk_checksum(chunk);
}

static void fill_log(struct file *file) {
    head(&file->log.header, sizeof file->log, 0, 0);
    LOG(file, CALIPER, caliper, .number = 0);
    LOG(file, ANCHOR, anchor, 3ull * SECOND, 3ull * SECOND, 3ull * SECOND);
    for (uint64_t i = 0; i < sizeof calls / sizeof *calls; i++)
        LOG(file, MPI_CALL, mpi_call, i, format_text_of(calls[i]));
    for (uint64_t i = 0, threads = 1 + !below(4); i < threads; i++)
        LOG(file, THREAD, thread, i);
    for (uint64_t serial = 1; serial < 4; serial++) {
        const char row[] = {(char)below(RANKS + 1), 0, (char)below(40), 0};
        LOG(file, ROWS, rows, FORMAT_TABLE_MPI_MESSAGES, serial, .values = 2, .count = 1,
            .rows = {row, sizeof row});
    }
}

static void write_rank(int descriptor, int rank) {
    struct file file = {.header = {FORMAT_MAGIC, FORMAT_VERSION, offsetof(struct file, log)}};
    struct format_process_record process = {.run_id = format_text_of("run"),
                                            .program = format_text_of("app"),
                                            .experiments = format_text_of("mpi"),
                                            .origin = format_text_of("m"),
                                            .boot_id = format_text_of(below(2) ? "a" : "b"),
                                            .pid = (uint64_t)rank + 100};
    file.header.process_size =
        (uint32_t)(format_record_encode(file.process, FORMAT_RECORD_PROCESS, &process) -
                   file.process);
    struct format_status *status = file.header.status;
    *status = (struct format_status){1,
                                     sizeof file,
                                     .flags = FORMAT_STATUS_MPI_STARTED,
                                     .ending = below(4) ? 0 : below(FORMAT_ENDING_SHUTDOWN + 1),
                                     .ending_detail = below(17),
                                     .rank = below(20) ? rank : any_rank(),
                                     .ranks = below(20) ? RANKS : any_rank()};
    status->checksum = format_status_checksum(status);
    file.header.checksum = format_header_checksum(&file.header);
    fill_log(&file);
    fill_state(&file);
    head(&file.state.header, sizeof file.state, FORMAT_STATE_MPI_PROCESS, 0);
    head(&file.requests.header, sizeof file.requests, FORMAT_STATE_MPI_REQUESTS, 0);
    head(&file.comms.header, sizeof file.comms, FORMAT_STATE_MPI_COMMS, 0);
    for (uint32_t i = 0; i < THREADS; i++)
        head(&file.threads[i].header, sizeof *file.threads, FORMAT_STATE_MPI_THREAD, i + 1);
    for (uint32_t i = 0; i < THREADS; i++)
        head(&file.members[i].header, sizeof *file.members, FORMAT_STATE_OMP_THREAD, i + 1);
    if (pwrite(descriptor, &file, sizeof file, 0) != sizeof file)
        abort();
}

void fuzz_round(void) {
    static unsigned rounds;
    static int descriptors[RANKS];
    static const char *paths[RANKS];
    if (rounds++ % ROUNDS_PER_TRY)
        return;
    for (int rank = 0; rank < RANKS; rank++) {
        if (!paths[rank]) {
            descriptors[rank] = memfd_create("rank", 0);
            paths[rank] = memory_printf("/proc/self/fd/%d", descriptors[rank]);
        }
        write_rank(descriptors[rank], rank);
    }
    struct profile profile = {0};
    struct error error;
    FILE *out = fopen("/dev/null", "w");
    if (!out ||
        !profile_load(&profile, paths, RANKS, &(struct profile_options){.stuck = true}, &error) ||
        !profile.stuck->findings.count)
        abort();
    stuck_text(&(struct view){.profile = &profile}, out);
    fclose(out);
    profile_free(&profile);
    scratch_free();
    scratch_free();
}
