/* Writes the file of a rank that never ran, for tests, fuzzers and benchmarks: its trace, through
 * the runtime's own writer, and its profile. Times are true nanoseconds; the file gets those of the
 * rank's host. A failure aborts. */
#ifndef TESTS_FORGE_FORGE_H
#define TESTS_FORGE_FORGE_H

#include "format/mpi_state.h"
#include "format/records.h"
#include "format/tables.h"
#include "format/trace.h"

// clang-format off
#define FORGE_CALLS(X)                                                                             \
    X(Init) X(Finalize) X(Send) X(Recv) X(Isend) X(Irecv) X(Wait) X(Waitall) X(Test) X(Probe)      \
    X(Mprobe) X(Barrier) X(Allreduce) X(Iallreduce) X(Bcast) X(Reduce) X(Ssend)
// clang-format on

enum forge_call_name {
#define X(name) FORGE_##name,
    FORGE_CALLS(X)
#undef X
        FORGE_CALL_NAMES
};

enum {
    FORGE_THREADS = 2,
    FORGE_OMP_THREADS = 3,
    FORGE_SITES = 16,
    FORGE_WORLD = FORMAT_MPI_WORLD_ID
};

/* Zeroed, it is a host with a perfect clock. */
struct forge_host {
    int number;
    double uptime, wall_error; /* seconds at time 0 */
    double drift;              /* how much faster its clock runs, as a fraction */
    double wander;             /* seconds by which it also swings, once every 10 s */
};

struct forge_plan {
    const char *path;
    int rank, ranks;
    struct forge_host host;
    const struct format_object_record *program; /* where sites lie from `start` on; or NULL */
    size_t chunk_size;                          /* of the trace; 0 for the usual */
    bool unsealed;                              /* no checksums, as in a killed process */
    int64_t period;                             /* of its samples, or 0 if it has none */
    bool is_shell;           /* the process is not the rank, but the shell that started it */
    const char *experiments; /* NULL for a trace, with those samples */
};

struct forge_call {
    enum forge_call_name name;
    int64_t start, end;
    uint32_t site, thread;
};

struct forge *forge_open(struct forge_plan plan);
void forge_point(struct forge *forge, const char *label, int64_t time);

/* Give points, controls and calls in the order of time, and a call at the time of its end. After
 * forge_cut(), which is a full disk, nothing more is recorded. */
void forge_control(struct forge *forge, enum format_control_kind kind, int64_t time);
void forge_cut(struct forge *forge, int64_t time);

/* Notes that the trace reached -max-size. Give no more calls afterwards. */
void forge_stop_trace(struct forge *forge, int64_t time);

/* Notes when a thread other than the main one started and ended. */
void forge_thread(struct forge *forge, uint32_t thread, int64_t from, int64_t to);

/* `count` ranks from `first`, in steps of `stride`. The world needs no call of this. */
void forge_comm(struct forge *forge, uint64_t id, int count, int first, int stride);

/* Gives the first request that the operations begin; the others follow it. */
uint64_t forge_call(struct forge *forge, struct forge_call call,
                    const struct format_trace_operation *operations, size_t count);

#define forge_one(forge, call, ...)                                                                \
    forge_call(forge, call, &(struct format_trace_operation){__VA_ARGS__}, 1)

/* A failed test, from the call's start to its end. */
void forge_poll(struct forge *forge, struct forge_call call);

/* An event of OpenMP, as in format/omp.h. The call's `name` is the kind and the flags, and its
 * `site` is the stack. The streams of OpenMP's threads are numbered from FORGE_OMP_STREAM. */
enum { FORGE_OMP_STREAM = 1 + FORGE_THREADS };
void forge_omp(struct forge *forge, struct forge_call event, uint64_t team);

/* The times in the state are true nanoseconds, or 0. */
void forge_omp_state(struct forge *forge, struct format_omp_thread state);

/* Describes the running program, for a plan. The result is never freed. */
const struct format_object_record *forge_this_program(void);

/* Samples a thread in each period that ends after `from` and by `to`. `stack` lists functions of
 * the running program from the outermost, and ends with NULL. */
typedef void forge_function(void);
void forge_samples(struct forge *forge, uint32_t thread, int64_t from, int64_t to,
                   forge_function *const *stack);

/* Returns the id of such a stack in the thread's stream, whose number is 1 + `thread`. */
uint64_t forge_stack(struct forge *forge, uint32_t thread, forge_function *const *stack);

/* A row of any table, in the current interval: two keys, then the table's values. */
void forge_thread_row(struct forge *forge, uint32_t thread, enum format_table_type table,
                      const uint64_t *words);
#define forge_row(forge, ...) forge_thread_row(forge, 0, __VA_ARGS__)

/* A record of stream 0. */
void forge_record(struct forge *forge, enum format_record_type type, const void *fields);

/* Both end the file and free the forge. A killed rank may be inside a call, from its start on. */
void forge_exit(struct forge *forge, int64_t time);
void forge_kill(struct forge *forge, int64_t time, const struct forge_call *inside,
                struct format_mpi_step step);

#endif
