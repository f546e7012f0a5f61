#include "tests/forge/forge.h"

#include "common/array.h"
#include "format/checksum.h"
#include "format/tables.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { HEAD_SIZE = 512, CHUNK_SIZE = 128 << 10, TICKS_PER_NS = 2, SITE_BYTES = 16 };

#define WALL_START_NS INT64_C(1700000000000000000)
#define WANDER_PERIOD_NS 1e10

extern const char __executable_start;

struct stream {
    struct format_trace_writer writer; /* first, so that a refill finds the rest */
    struct forge *forge;
    uint32_t id;
    struct format_chunk *chunk;
    ARRAY(uint8_t) log;
    uint64_t rows[FORGE_SITES][FORGE_CALL_NAMES][FORMAT_VALUES_MAX];
    bool framed[FORGE_SITES][FORGE_CALL_NAMES];
    uint32_t sampled_frames; /* their ids follow those of the calls */
};

struct forge {
    struct forge_plan plan;
    FILE *out;
    uint64_t first_ticks, points, serial;
    uint64_t boundary_ticks, cut_ticks;
    uint32_t clears;
    bool suspended;
    struct stream streams[FORGE_OMP_STREAM + FORGE_OMP_THREADS];
};

static uint64_t ticks_at(const struct forge *forge, int64_t time) {
    const struct forge_host *host = &forge->plan.host;
    double error = host->uptime * 1e9 + host->drift * (double)time;
    if (host->wander > 0)
        error += host->wander * 1e9 * sin(2 * M_PI * (double)time / WANDER_PERIOD_NS);
    return (uint64_t)(TICKS_PER_NS * (1000000000 + time + (int64_t)error));
}

static void add_record(struct stream *stream, enum format_record_type type, const void *fields) {
    format_record_encode(array_extend(&stream->log, format_record_size(type, fields)), type,
                         fields);
}

#define RECORD(stream, TYPE, name, ...)                                                            \
    add_record(stream, FORMAT_RECORD_##TYPE, &(struct format_##name##_record){__VA_ARGS__})

static void put(struct forge *forge, const void *bytes, size_t size) {
    if (fwrite(bytes, 1, size, forge->out) != size)
        abort();
}

static void put_chunk(struct forge *forge, struct format_chunk chunk, const void *payload,
                      size_t size) {
    static const uint8_t zeros[FORMAT_ALIGN];
    size_t padding = (FORMAT_ALIGN - (sizeof chunk + size) % FORMAT_ALIGN) % FORMAT_ALIGN;
    if (!size)
        return;
    chunk.magic = FORMAT_CHUNK_MAGIC;
    chunk.size = (uint32_t)(sizeof chunk + size + padding);
    chunk.checksum = format_chunk_checksum(&chunk);
    chunk.used = (uint32_t)size;
    chunk.seal = forge->plan.unsealed ? 0 : size << 32 | format_crc32(0, payload, size);
    put(forge, &chunk, sizeof chunk);
    put(forge, payload, size);
    put(forge, zeros, padding);
}

static void put_trace(struct stream *stream) {
    if (stream->chunk)
        put_chunk(
            stream->forge,
            (struct format_chunk){.kind = FORMAT_CHUNK_TRACE,
                                  .type = stream->id < FORGE_OMP_STREAM ? 0 : FORMAT_TRACE_OF_OMP,
                                  .stream = stream->id},
            stream->chunk + 1, stream->chunk->used);
}

static struct format_chunk *refill(struct format_trace_writer *writer) {
    struct stream *stream = (struct stream *)writer;
    size_t size = stream->forge->plan.chunk_size ?: CHUNK_SIZE;
    put_trace(stream);
    stream->chunk = stream->chunk ?: memory_resize(NULL, size, 1);
    *stream->chunk = (struct format_chunk){.size = (uint32_t)size};
    return stream->chunk;
}

static uint32_t stack_of(struct forge *forge, const struct forge_call *call) {
    struct stream *stream = &forge->streams[1 + call->thread];
    const struct format_object_record *program = forge->plan.program;
    uint32_t id = 1 + call->site * FORGE_CALL_NAMES + call->name;
    if (!stream->framed[call->site][call->name])
        RECORD(stream, FRAME, frame, id, 0, program ? program->id : 0,
               (program ? program->start : 0) + SITE_BYTES * id);
    stream->framed[call->site][call->name] = true;
    return id;
}

static void add_rows(struct forge *forge, struct stream *stream) {
    unsigned values = format_table_shapes[FORMAT_TABLE_MPI_CALLS].values;
    uint8_t bytes[FORGE_SITES * FORGE_CALL_NAMES * (2 + FORMAT_VALUES_MAX) * FORMAT_VARINT_MAX];
    uint8_t *end = bytes;
    uint64_t count = 0;
    for (unsigned id = 0; id < FORGE_SITES * FORGE_CALL_NAMES; id++) {
        const uint64_t *row = stream->rows[id / FORGE_CALL_NAMES][id % FORGE_CALL_NAMES];
        if (!row[FORMAT_CALLS_COUNT])
            continue;
        end = format_varint_put(format_varint_put(end, id + 1), id % FORGE_CALL_NAMES);
        for (unsigned i = 0; i < values; i++)
            end = format_varint_put(end, row[i]);
        count++;
    }
    if (!count)
        return;
    RECORD(stream, ROWS, rows, FORMAT_TABLE_MPI_CALLS, ++forge->serial, stream->id - 1,
           forge->points - 1, forge->clears, values, count,
           {(const char *)bytes, (size_t)(end - bytes)});
    memset(stream->rows, 0, sizeof stream->rows);
}

void forge_record(struct forge *forge, enum format_record_type type, const void *fields) {
    add_record(forge->streams, type, fields);
}

void forge_thread_row(struct forge *forge, uint32_t thread, enum format_table_type table,
                      const uint64_t *words) {
    uint8_t bytes[(2 + FORMAT_VALUES_MAX) * FORMAT_VARINT_MAX], *end = bytes;
    unsigned values = format_table_shapes[table].values;
    for (unsigned i = 0; i < 2 + values; i++)
        end = format_varint_put(end, words[i]);
    RECORD(&forge->streams[1 + thread], ROWS, rows, table, ++forge->serial, thread,
           forge->points - 1, forge->clears, values, 1,
           {(const char *)bytes, (size_t)(end - bytes)});
}

const struct format_object_record *forge_this_program(void) {
    static struct format_object_record program;
    static char path[PATH_MAX];
    struct stat file;
    if (!realpath("/proc/self/exe", path) || stat(path, &file) != 0)
        abort();
    program = (struct format_object_record){
        .id = 1,
        .path = format_text_of(path),
        .start = (uintptr_t)forge_call - (uintptr_t)&__executable_start,
        .file_size = (uint64_t)file.st_size,
        .modified_ns = (uint64_t)(file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec)};
    return &program;
}

uint64_t forge_stack(struct forge *forge, uint32_t thread, forge_function *const *stack) {
    struct stream *stream = &forge->streams[1 + thread];
    uint64_t id = 0;
    for (uint64_t caller = 0; *stack; stack++, caller = id) {
        id = FORGE_SITES * FORGE_CALL_NAMES + ++stream->sampled_frames;
        RECORD(stream, FRAME, frame, id, caller, forge->plan.program->id,
               (uintptr_t)*stack - (uintptr_t)&__executable_start);
    }
    return id;
}

void forge_samples(struct forge *forge, uint32_t thread, int64_t from, int64_t to,
                   forge_function *const *stack) {
    struct stream *stream = &forge->streams[1 + thread];
    int64_t period = forge->plan.period;
    uint64_t count = (uint64_t)(to / period - from / period);
    uint64_t id = count ? forge_stack(forge, thread, stack) : 0;
    for (int64_t time = (from / period + 1) * period; time <= to; time += period)
        RECORD(stream, SAMPLE, sample, thread, ticks_at(forge, time) - forge->first_ticks, id, 1);
    if (count && !thread)
        forge_row(forge, FORMAT_TABLE_SAMPLES,
                  (uint64_t[2 + FORMAT_VALUES_MAX]){id, FORMAT_STACK_WHOLE, count, count});
}

static void end_interval(struct forge *forge) {
    for (size_t i = 1; i <= FORGE_THREADS; i++)
        add_rows(forge, &forge->streams[i]);
}

static void add_point(struct forge *forge, enum format_caliper_kind kind, const char *label,
                      int64_t time) {
    uint64_t ticks = ticks_at(forge, time) - forge->first_ticks;
    if (forge->cut_ticks)
        return;
    forge->boundary_ticks = ticks_at(forge, time);
    end_interval(forge);
    RECORD(forge->streams, CALIPER, caliper, .number = forge->points++, .kind = kind,
           .label = format_text_of(label), .ticks = ticks, .monotonic_ns = ticks / TICKS_PER_NS);
}

void forge_point(struct forge *forge, const char *label, int64_t time) {
    add_point(forge, FORMAT_CALIPER_USER, label, time);
}

void forge_control(struct forge *forge, enum format_control_kind kind, int64_t time) {
    if (forge->cut_ticks)
        return;
    end_interval(forge);
    forge->boundary_ticks = ticks_at(forge, time);
    RECORD(forge->streams, CONTROL, control, kind, forge->boundary_ticks - forge->first_ticks);
    if (kind == FORMAT_CONTROL_CLEAR)
        forge->clears++;
    else
        forge->suspended = kind == FORMAT_CONTROL_SUSPEND;
}

void forge_cut(struct forge *forge, int64_t time) {
    forge->cut_ticks = ticks_at(forge, time) - forge->first_ticks;
}

void forge_stop_trace(struct forge *forge, int64_t time) {
    RECORD(forge->streams, TRACE_STOP, trace_stop,
           .ticks = ticks_at(forge, time) - forge->first_ticks);
}

void forge_thread(struct forge *forge, uint32_t thread, int64_t from, int64_t to) {
    RECORD(forge->streams, THREAD, thread, thread,
           .ticks = ticks_at(forge, from) - forge->first_ticks);
    RECORD(forge->streams, THREAD_END, thread_end, thread,
           .ticks = ticks_at(forge, to) - forge->first_ticks);
}

void forge_comm(struct forge *forge, uint64_t id, int count, int first, int stride) {
    uint8_t list[3 * FORMAT_VARINT_MAX],
        *end = format_members_put(list, count, first, stride, NULL);
    RECORD(forge->streams, COMMUNICATOR, communicator, .id = id,
           .members = {(const char *)list, (size_t)(end - list)});
}

struct forge *forge_open(struct forge_plan plan) {
    static const char *const names[] = {
#define X(name) "MPI_" #name,
        FORGE_CALLS(X)
#undef X
    };
    struct forge *forge = memory_zeroed(1, sizeof *forge);
    forge->plan = plan;
    forge->first_ticks = ticks_at(forge, 0);
    remove(plan.path); /* ext4 would write a file that is replaced in place to disk at once */
    forge->out = fopen(plan.path, "w");
    if (!forge->out || fseek(forge->out, HEAD_SIZE, SEEK_SET) != 0)
        abort();
    for (uint32_t id = 0; id < FORGE_OMP_STREAM + FORGE_OMP_THREADS; id++) {
        forge->streams[id].forge = forge;
        forge->streams[id].id = id;
        if (id)
            format_trace_begin(&forge->streams[id].writer, id,
                               id - (id < FORGE_OMP_STREAM ? 1 : FORGE_OMP_STREAM), refill);
    }
    add_point(forge, FORMAT_CALIPER_START, NULL, 0);
    for (uint64_t i = 0; i < FORGE_CALL_NAMES; i++)
        RECORD(forge->streams, MPI_CALL, mpi_call, i, format_text_of(names[i]));
    if (plan.program)
        add_record(forge->streams, FORMAT_RECORD_OBJECT, plan.program);
    if (plan.period)
        RECORD(forge->streams, SAMPLER, sampler, format_text_of("usertime"),
               format_text_of("seconds"), (uint64_t)plan.period);
    forge_comm(forge, FORGE_WORLD, plan.ranks, 0, 1);
    return forge;
}

uint64_t forge_call(struct forge *forge, struct forge_call call,
                    const struct format_trace_operation *operations, size_t count) {
    struct stream *stream = &forge->streams[1 + call.thread];
    struct format_trace_call traced = {.stack = stack_of(forge, &call), .call = call.name};
    uint64_t start = ticks_at(forge, call.start), end = ticks_at(forge, call.end);
    uint64_t first = stream->writer.next_request;
    bool spans = start < forge->boundary_ticks;
    if (spans && !forge->cut_ticks)
        RECORD(stream, SPAN, span, FORMAT_TABLE_MPI_CALLS, call.thread, traced.stack, call.name,
               start - forge->first_ticks, end - forge->first_ticks, end - start);
    if (forge->suspended || forge->cut_ticks)
        return 0;
    for (size_t i = 0; i < count; i++)
        format_trace_add(&stream->writer, &traced, operations[i]);
    format_trace_end(&stream->writer, &traced, start, end);

    uint64_t *row = stream->rows[call.site][call.name], ticks = end - start;
    if (!row[FORMAT_CALLS_COUNT]++ || ticks < row[FORMAT_CALLS_MIN_TICKS])
        row[FORMAT_CALLS_MIN_TICKS] = ticks;
    if (ticks > row[FORMAT_CALLS_MAX_TICKS])
        row[FORMAT_CALLS_MAX_TICKS] = ticks;
    row[FORMAT_CALLS_TICKS] += spans ? 0 : ticks;
    return first;
}

void forge_poll(struct forge *forge, struct forge_call call) {
    format_trace_poll(&forge->streams[1 + call.thread].writer, stack_of(forge, &call), call.name,
                      ticks_at(forge, call.start), ticks_at(forge, call.end));
}

void forge_omp(struct forge *forge, struct forge_call event, uint64_t team) {
    format_trace_end(&forge->streams[FORGE_OMP_STREAM + event.thread].writer,
                     &(struct format_trace_call){event.site, event.name, .last.comm = team},
                     ticks_at(forge, event.start), ticks_at(forge, event.end));
}

static void date_stretch(const struct forge *forge, struct format_omp_stretch *stretch) {
    stretch->start = stretch->start ? ticks_at(forge, (int64_t)stretch->start) : 0;
    stretch->end = stretch->end ? ticks_at(forge, (int64_t)stretch->end) : 0;
}

void forge_omp_state(struct forge *forge, struct format_omp_thread state) {
    date_stretch(forge, &state.wait);
    for (size_t i = 0; i < FORMAT_OMP_LEVELS; i++) {
        date_stretch(forge, &state.levels[i].region);
        date_stretch(forge, &state.levels[i].body);
    }
    put_chunk(forge,
              (struct format_chunk){.kind = FORMAT_CHUNK_STATE,
                                    .type = FORMAT_STATE_OMP_THREAD,
                                    .stream = FORGE_OMP_STREAM + state.thread},
              &state, sizeof state);
}

static void put_header(struct forge *forge, enum format_ending ending, int64_t time) {
    const struct forge_plan *plan = &forge->plan;
    const char *usual = plan->period ? "usertime+mpi_trace" : "mpi_trace";
    char host[32];
    snprintf(host, sizeof host, "host%d", plan->host.number);
    uint64_t shell = (uint64_t)plan->ranks + (uint64_t)plan->rank + 100;
    struct format_process_record process = {
        .run_id = format_text_of("forged"),
        .program = format_text_of(plan->is_shell ? "sh" : "app"),
        .path = format_text_of(plan->is_shell ? "/bin/sh" : ""),
        .experiments = format_text_of(plan->experiments ?: usual),
        .origin = format_text_of("m"),
        .host = format_text_of(host),
        .boot_id = format_text_of(host),
        .pid = plan->is_shell ? shell : (uint64_t)plan->rank + 100,
        .parent_pid = plan->is_shell ? 1 : shell,
        .clock = FORMAT_CLOCK_CYCLES,
        .ticks = forge->first_ticks,
        .monotonic_ns = forge->first_ticks / TICKS_PER_NS,
        .realtime_ns = (uint64_t)(WALL_START_NS + (int64_t)(plan->host.wall_error * 1e9))};
    struct format_status status = {.sequence = 1,
                                   .size = (uint64_t)ftell(forge->out),
                                   .cut_ticks = forge->cut_ticks,
                                   .flags = (plan->is_shell ? 0 : FORMAT_STATUS_MPI_STARTED) |
                                            FORMAT_STATUS_SPANS |
                                            (forge->cut_ticks ? FORMAT_STATUS_CUT_SHORT : 0),
                                   .clears = forge->clears,
                                   .ending = ending,
                                   .rank = plan->rank,
                                   .ranks = plan->ranks};
    status.checksum = format_status_checksum(&status);
    uint64_t last = ticks_at(forge, time);
    struct {
        struct format_header header;
        uint8_t process[HEAD_SIZE - sizeof(struct format_header)];
    } head = {.header = {.magic = FORMAT_MAGIC,
                         .version = FORMAT_VERSION,
                         .size = HEAD_SIZE,
                         .status = {status, status},
                         .heartbeat = {{.at = {last, last / TICKS_PER_NS, process.realtime_ns}}}}};
    head.header.process_size =
        (uint32_t)(format_record_encode(head.process, FORMAT_RECORD_PROCESS, &process) -
                   head.process);
    head.header.heartbeat[0].checksum = format_heartbeat_checksum(head.header.heartbeat);
    head.header.checksum = format_header_checksum(&head.header);
    rewind(forge->out);
    put(forge, &head, sizeof head);
}

static void finish(struct forge *forge, enum format_ending ending, int64_t time) {
    end_interval(forge);
    for (struct stream *stream = forge->streams;
         stream < forge->streams + FORGE_OMP_STREAM + FORGE_OMP_THREADS; stream++) {
        put_trace(stream);
        put_chunk(forge, (struct format_chunk){.kind = FORMAT_CHUNK_LOG, .stream = stream->id},
                  stream->log.items, stream->log.count);
        array_free(&stream->log);
        free(stream->chunk);
    }
    put_header(forge, ending, time);
    if (fclose(forge->out) != 0)
        abort();
    free(forge);
}

void forge_exit(struct forge *forge, int64_t time) {
    add_point(forge, FORMAT_CALIPER_EXIT, NULL, time);
    finish(forge, FORMAT_ENDING_EXIT, time);
}

void forge_kill(struct forge *forge, int64_t time, const struct forge_call *inside,
                struct format_mpi_step step) {
    if (inside) {
        step.ticks = ticks_at(forge, inside->start);
        step.stack = stack_of(forge, inside);
        step.call = (uint16_t)inside->name;
        struct format_mpi_thread state = {.sequence = 3, .thread = inside->thread};
        state.calls[1] = (struct format_mpi_current){.step = step, .detail = (uint64_t)step.tag};
        put_chunk(forge,
                  (struct format_chunk){.kind = FORMAT_CHUNK_STATE,
                                        .type = FORMAT_STATE_MPI_THREAD,
                                        .stream = 1 + inside->thread},
                  &state, sizeof state);
    }
    finish(forge, FORMAT_ENDING_NONE, time);
}
