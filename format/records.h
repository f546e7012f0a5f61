/* Defines the records of a log, and their encoding: a varint type, a varint length, then the
 * fields.
 *
 * Each field has a kind. N is a number, T is text and B is bytes. V and U are a number and text
 * that vary between identical runs. A number is a varint; text and bytes are a varint length
 * followed by the bytes.
 *
 * A record may gain fields at its end. Missing fields decode as zero, and extra fields are skipped,
 * as are records of an unknown type. Everything here is async-signal-safe and allocates nothing. */
#ifndef FORMAT_RECORDS_H
#define FORMAT_RECORDS_H

#include "format/omp.h"
#include "format/python/records.h"
#include "format/records/aggregate.h"
#include "format/records/ideal.h"
#include "format/records/mpi.h"
#include "format/records/numa.h"
#include "format/records/trace.h"
#include "format/usage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Text without a terminating zero. It points into the bytes that it was made or decoded from, and
 * does not own them. */
struct format_text {
    const char *data;
    size_t size;
};

enum format_caliper_kind {
    FORMAT_CALIPER_START,
    FORMAT_CALIPER_EXIT, /* also the last point of an experiment that was shut down */
    FORMAT_CALIPER_USER,
    FORMAT_CALIPER_SIGNAL,
    FORMAT_CALIPER_EXEC,
    FORMAT_CALIPER_DLCLOSE,
    FORMAT_CALIPER_POLL,
};

enum format_control_kind { FORMAT_CONTROL_CLEAR, FORMAT_CONTROL_SUSPEND, FORMAT_CONTROL_RESTART };
enum format_clock { FORMAT_CLOCK_NANOSECONDS, FORMAT_CLOCK_CYCLES };

enum format_escape_cause {
    FORMAT_ESCAPE_NONE,
    FORMAT_ESCAPE_PRELOAD,     /* LD_PRELOAD does not name the runtime */
    FORMAT_ESCAPE_ENVIRONMENT, /* the _SPEEDSHOP_ variables are gone */
    FORMAT_ESCAPE_STATIC,
    FORMAT_ESCAPE_FOREIGN,
    FORMAT_ESCAPE_PRIVILEGED,
    FORMAT_ESCAPE_SYSTEM, /* system() ran it, and _SPEEDSHOP_TRACE_SYSTEM is off */
    FORMAT_ESCAPE_CAUSES
};

enum { FORMAT_ESCAPES_MAX = 8, FORMAT_ESCAPE_PROGRAM_SIZE = 200 };

// clang-format off

/* This record follows the header. `command` holds the arguments, each ended by a zero byte.
 * `experiments` is as in the file's name. `origin` is m, f, e, fe or s. `start_time` is field 22 of
 * /proc/PID/stat, and the namespaces are inode numbers. `selected_ranks` is the -ranks list.
 * `file_system` is statfs's f_type. `cpu_mhz` is 0 if the kernel does not give it. The last three
 * fields are the first anchor; `ticks` and `monotonic_ns` of every other record count from it. */
#define FORMAT_FIELDS_process(N, V, T, U, B)                                                       \
    U(run_id) T(program) U(path) U(command) T(experiments) T(marching_orders) T(origin)            \
    T(selected_ranks) U(host) U(boot_id) V(pid) V(parent_pid) V(start_time) V(pid_namespace)       \
    V(time_namespace) U(machine) V(cpus) V(cpu_mhz) V(file_system) V(clock)                        \
    V(ticks) V(monotonic_ns) V(realtime_ns)

/* Stream 0: a caliper point. Interval N runs from point N to point N + 1. `detail` is the exit
 * status or the signal. The process's usage follows; see usage.h. */
#define FORMAT_FIELDS_caliper(N, V, T, U, B)                                                       \
    N(number) N(kind) N(detail) T(label) V(ticks) V(monotonic_ns) FORMAT_USAGE_FIELDS(V)

/* Stream 0: the CPUs that the process is allowed from that interval on, as in "0-3,8". */
#define FORMAT_FIELDS_affinity(N, V, T, U, B) V(interval) U(cpus)

/* Stream 0: a clear, suspend or restart. A forked child of a suspended process starts with one. */
#define FORMAT_FIELDS_control(N, V, T, U, B) N(kind) V(ticks)

/* Any stream: an anchor. `realtime_ns` is absolute. */
#define FORMAT_FIELDS_anchor(N, V, T, U, B) V(ticks) V(monotonic_ns) V(realtime_ns)

/* Stream 0: the start and the end of a thread. Threads are numbered from 0 in the order in which
 * the runtime first saw them. */
#define FORMAT_FIELDS_thread(N, V, T, U, B) N(number) V(tid) V(ticks)
#define FORMAT_FIELDS_thread_end(N, V, T, U, B) N(number) V(ticks) V(cpu_ns) T(name)

/* Stream 0: a loaded object, recorded when an address first falls inside it. Ids count from 1.
 * `bias` is what the loader added to its addresses. `file_size` and `modified_ns` identify an
 * object that has no build id. `image` holds the contents of an object that has no file (the
 * vDSO). */
#define FORMAT_FIELDS_object(N, V, T, U, B)                                                        \
    N(id) T(path) B(build_id) V(bias) V(start) V(end) V(ticks) V(file_size) V(modified_ns) B(image)
#define FORMAT_FIELDS_unload(N, V, T, U, B) N(id) V(ticks)

/* A node in its stream's tree of stacks. Ids count from 1. A stack's id is that of its innermost
 * frame, and stack 0 is unknown. `caller` is lower than `id`, or 0 in the outermost frame.
 * `address` is as in the object's ELF file, or absolute if `object` is 0 (none). It always lies
 * inside the instruction, so in a calling frame it is the return address minus one. */
#define FORMAT_FIELDS_frame(N, V, T, U, B) N(id) N(caller) N(object) V(address)

/* A table's rows. Each is two keys and `values` values, all as varints. `table` is an enum
 * format_table_type. Rows with equal keys may recur within an interval, and are then merged. */
#define FORMAT_FIELDS_rows(N, V, T, U, B)                                                          \
    N(table) N(serial) N(thread) N(interval) N(clears) N(values) N(count) B(rows)

/* Stream 0: the sampling experiment. `unit` is either "seconds", with `period` in nanoseconds, or
 * an event's name. */
#define FORMAT_FIELDS_sampler(N, V, T, U, B) T(experiment) T(unit) N(period)

/* Stream 0: a warning for the report to show. */
#define FORMAT_FIELDS_warning(N, V, T, U, B) T(text)

/* A thread's stream: a call that was under way at a caliper point, a clear, a suspend or a restart.
 * Its row, which has these keys, counts it without its time. `ticks` is that time, which is less
 * than from `start` to `end` if other calls have a part of it. */
#define FORMAT_FIELDS_span(N, V, T, U, B)                                                          \
    N(table) N(thread) N(key0) N(key1) V(start) V(end) V(ticks)

/* Stream 0: a file that the io table's rows refer to. Ids count from 1, and several may have the
 * same name. A name that does not start with a slash describes something else, such as a pipe. */
#define FORMAT_FIELDS_io_file(N, V, T, U, B) N(id) U(path)

/* Stream 0: a program that this process started, and that is not measured. `replaced` is 1 if the
 * process execs it. Otherwise `cpu_us` is at least what it used, if it was waited for. */
#define FORMAT_FIELDS_escape(N, V, T, U, B) N(cause) N(replaced) U(program) V(cpu_us)

/* A thread's stream: its stack when a fault, such as SIGSEGV or SIGABRT, killed the process. */
#define FORMAT_FIELDS_crash(N, V, T, U, B) N(stack)

#define FORMAT_RECORDS(X)                                                                          \
    X(1, PROCESS, process)                                                                         \
    X(2, CALIPER, caliper)                                                                         \
    X(3, CONTROL, control)                                                                         \
    X(4, ANCHOR, anchor)                                                                           \
    X(5, THREAD, thread)                                                                           \
    X(6, THREAD_END, thread_end)                                                                   \
    X(7, OBJECT, object)                                                                           \
    X(8, UNLOAD, unload)                                                                           \
    X(9, FRAME, frame)                                                                             \
    X(10, ROWS, rows)                                                                              \
    X(11, SAMPLER, sampler)                                                                        \
    X(12, WARNING, warning)                                                                        \
    X(15, SPAN, span)                                                                            \
    X(16, IO_FILE, io_file)                                                                        \
    X(20, AFFINITY, affinity)                                                                      \
    X(24, ESCAPE, escape)                                                                          \
    X(28, CRASH, crash)                                                                            \
    FORMAT_RECORDS_MPI(X)                                                                          \
    FORMAT_RECORDS_IDEAL(X)                                                                        \
    FORMAT_RECORDS_PYTHON(X)                                                                       \
    FORMAT_RECORDS_OMP(X)                                                                          \
    FORMAT_RECORDS_NUMA(X)                                                                         \
    FORMAT_RECORDS_TRACE(X)                                                                        \
    FORMAT_RECORDS_AGGREGATE(X)

#define FORMAT_NUMBER(name) uint64_t name;
#define FORMAT_TEXT(name) struct format_text name;
#define FORMAT_STRUCT(number, NAME, name)                                                          \
    struct format_##name##_record {                                                                \
        FORMAT_FIELDS_##name(FORMAT_NUMBER, FORMAT_NUMBER, FORMAT_TEXT, FORMAT_TEXT, FORMAT_TEXT)  \
    };
#define FORMAT_TYPE(number, NAME, name) FORMAT_RECORD_##NAME = number,
#define FORMAT_MEMBER(number, NAME, name) struct format_##name##_record name;

FORMAT_RECORDS(FORMAT_STRUCT)
enum format_record_type { FORMAT_RECORDS(FORMAT_TYPE) };
union format_fields { FORMAT_RECORDS(FORMAT_MEMBER) };

// clang-format on

enum format_field_kind { FORMAT_FIELD_NUMBER, FORMAT_FIELD_TEXT, FORMAT_FIELD_BYTES };

struct format_field {
    const char *name;
    size_t offset;
    enum format_field_kind kind;
    bool varies;
};

struct format_record_shape {
    const char *name;
    const struct format_field *fields;
    size_t count;
};

/* Returns the description of a record type, or NULL for an unknown type. */
const struct format_record_shape *format_record_shape(uint64_t type);

/* Returns the encoded size of a whole record. `fields` points to the struct format_*_record of that
 * type. */
size_t format_record_size(enum format_record_type type, const void *fields);

/* Encodes a record and returns its end. For text whose `data` is NULL, it leaves room but writes
 * nothing. */
uint8_t *format_record_encode(uint8_t *out, enum format_record_type type, const void *fields);

/* Decodes the fields of a known type from a record's payload. Returns false if they overrun it. */
bool format_record_decode(enum format_record_type type, const uint8_t *payload, size_t size,
                          union format_fields *out);

static inline struct format_text format_text_of(const char *string) {
    return (struct format_text){string, string ? __builtin_strlen(string) : 0};
}

#endif
