/* Wrappers for mpi_loop.c and hpcc that show the least that ssrt's own could cost. They read the
 * clock and make the stores that the file needs, but look nothing up and check nothing, so what
 * they store is of no use. If FLOOR_TRACE names a file, each call also appends three bytes to it,
 * as a trace does. */
#include "format/mpi_state.h"
#include "libssrt/sdk/recorder.h"

#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { IRECV, SEND, WAIT, TEST, SENT, RECEIVED, ROWS, TRACE_SIZE = 16 << 20 };

static struct {
    struct format_mpi_thread thread;
    struct format_mpi_request request;
    uint64_t rows[ROWS][16];
    MPI_Request tested;
    uint8_t *trace;
    uint64_t trace_size, clock;
} file;

__attribute__((constructor)) static void open_trace(void) {
    const char *path = getenv("FLOOR_TRACE");
    if (!path)
        return;
    int descriptor = open(path, O_RDWR | O_CREAT, 0600);
    file.trace = mmap(NULL, TRACE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (file.trace == MAP_FAILED || posix_fallocate(descriptor, 0, TRACE_SIZE))
        abort();
}

SSRT_INLINE struct format_mpi_step step_of(int call, enum format_mpi_kind kind, int peer, int tag) {
    return (struct format_mpi_step){arch_cycles(), 1, peer, tag, 1, (uint16_t)call, (uint16_t)kind};
}

SSRT_INLINE struct format_mpi_current *enter(struct format_mpi_step step) {
    struct format_mpi_current *current = &file.thread.calls[(file.thread.sequence / 2 + 1) % 2];
    current->step = step;
    file.thread.polls.count = 0;
    file.thread.sequence += 3;
    return current;
}

SSRT_INLINE void count_message(int row, struct format_mpi_recent *recent,
                               struct format_mpi_step step) {
    recent->steps[recent->count++ % FORMAT_MPI_RECENT] = step;
    file.rows[row][0]++;
    file.rows[row][1] += sizeof(int);
}

SSRT_INLINE void leave(struct format_mpi_current *current, int call, uint64_t start, uint64_t end) {
    uint64_t ticks = end - start;
    ssrt_row_merge((struct format_row *)file.rows[call], FORMAT_TABLE_MPI_CALLS,
                   (uint64_t[]){1, ticks, ticks, ticks, call == SEND ? sizeof(int) : 0, 0});
    if (file.trace) {
        uint8_t *at = file.trace + file.trace_size % (TRACE_SIZE / 2);
        at[0] = (uint8_t)call;
        at[1] = (uint8_t)((start - file.clock) >> FORMAT_TRACE_SHIFT);
        at[2] = (uint8_t)(ticks >> FORMAT_TRACE_SHIFT);
        file.clock = end;
        file.trace_size += 3;
    }
    current->ended_ticks = end;
    file.thread.sequence--;
    __asm__ volatile("" : : "r"(&file) : "memory"); /* keeps the stores */
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request) {
    struct format_mpi_step step = step_of(IRECV, FORMAT_MPI_RECEIVE, peer, tag);
    struct format_mpi_current *current = enter(step);
    int result = PMPI_Irecv(buffer, count, type, peer, tag, comm, request);
    uint64_t end = arch_cycles();
    file.request.step = step;
    file.request.awaited = 0;
    leave(current, IRECV, step.ticks, end);
    return result;
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    struct format_mpi_step step = step_of(SEND, FORMAT_MPI_SEND, peer, tag);
    struct format_mpi_current *current = enter(step);
    int result = PMPI_Send(buffer, count, type, peer, tag, comm);
    uint64_t end = arch_cycles();
    count_message(SENT, &file.thread.sent, step);
    leave(current, SEND, step.ticks, end);
    return result;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    struct format_mpi_step step = step_of(WAIT, FORMAT_MPI_WAIT_ALL, 0, 0);
    struct format_mpi_current *current = enter(step);
    current->detail = file.request.awaited = step.ticks;
    MPI_Status own;
    int result = PMPI_Wait(request, status == MPI_STATUS_IGNORE ? &own : status);
    uint64_t end = arch_cycles();
    count_message(RECEIVED, &file.thread.received, step);
    file.request.step.ticks = 0;
    leave(current, WAIT, step.ticks, end);
    return result;
}

/* This one is for hpcc. It reads no clock. */
int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status) {
    file.tested = requests[0];
    int result = PMPI_Testany(count, requests, index, flag, status);
    if (result == MPI_SUCCESS && !*flag) {
        file.rows[TEST][0]++;
        file.rows[TEST][1] += file.clock;
        file.thread.polls.count++;
    }
    __asm__ volatile("" : : "r"(&file) : "memory");
    return result;
}
