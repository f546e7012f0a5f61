/* Traces that are mutated, or well formed but senseless, through ssdump, the analysis, the reports
 * and the exports. */
#include "analysis/load.h"
#include "common/scratch.h"
#include "prof/export/trace_exports.h"
#include "prof/html/page.h"
#include "prof/render/render.h"
#include "ssdump/print.h"
#include "tests/forge/job.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

/* A round here costs as much as this many of another fuzzer. */
enum { ROUNDS_PER_TRY = 80, RANKS = 3, HEADER_SIZE = 512, FILE_MAX = 1 << 16 };

static const char *const paths[RANKS] = {"0", "1", "2"};
static char *folder;

static void leave_folder(void) {
    for (size_t i = 0; i < RANKS; i++)
        unlink(paths[i]);
    rmdir(folder);
    free(folder);
}

static void enter_folder(void) {
    folder = memory_printf("%s/ssrt-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(folder) || chdir(folder) != 0 || atexit(leave_folder) != 0 ||
        !freopen("/dev/null", "w", stdout))
        abort();
}

static struct forge_host any_host(void) {
    int number = (int)fuzz_below(3);
    return (struct forge_host){number, 900.0 * number, (double)fuzz_below(3),
                               1e-3 * (double)fuzz_below(3), 1e-2 * (double)fuzz_below(2)};
}

static uint64_t any_number(void) {
    static const uint64_t edges[] = {UINT64_MAX, UINT64_MAX - 1, INT32_MAX, INT64_MAX, 1u << 31};
    return fuzz_below(8) ? fuzz_below(RANKS) : edges[fuzz_below(sizeof edges / sizeof *edges)];
}

static struct forge_call any_call(int64_t *time) {
    struct forge_call call = {fuzz_below(FORGE_CALL_NAMES), *time + (int64_t)fuzz_below(2000),
                              .site = (uint32_t)fuzz_below(2),
                              .thread = (uint32_t)fuzz_below(FORGE_THREADS)};
    call.end = call.start + (int64_t)(fuzz_below(5000) << (fuzz_below(50) ? 0 : fuzz_below(42)));
    *time = fuzz_below(4) ? call.end : call.start;
    return call;
}

static struct format_omp_stretch any_stretch(int64_t end) {
    return (struct format_omp_stretch){
        .keys.parts = {.kind = fuzz_below(FORMAT_OMP_KINDS + 1) & 0xff,
                       .other = FORGE_OMP_STREAM + (uint32_t)any_number()},
        .start = fuzz_below((size_t)end + 2),
        .end = fuzz_below(2)};
}

static void write_threads(struct forge *forge, int64_t end) {
    for (uint32_t thread = 0; thread < FORGE_OMP_THREADS; thread++) {
        int64_t time = 0;
        for (size_t events = fuzz_below(200); events; events--) {
            struct forge_call event = any_call(&time);
            event.thread = thread;
            event.name =
                fuzz_below(4) * FORMAT_OMP_EVENT_FIRST + fuzz_below(fuzz_below(4) ? 4 : 16);
            forge_omp(forge, event,
                      format_omp_team_id(FORGE_OMP_STREAM + (uint32_t)any_number(),
                                         (uint8_t)any_number()));
        }
        forge_omp_state(forge, (struct format_omp_thread){thread,
                                                          (uint32_t)any_number(),
                                                          any_stretch(end),
                                                          {{any_stretch(end), any_stretch(end)},
                                                           {any_stretch(end), any_stretch(end)}}});
    }
}

static void write_nonsense(int rank) {
    struct forge *forge = forge_open((struct forge_plan){paths[rank], rank, RANKS, any_host(),
                                                         .chunk_size = 512, .unsealed = true});
    forge_comm(forge, any_number(), (int)any_number(), (int)fuzz_below(5), (int)fuzz_below(5) - 2);
    int64_t time = 0;
    uint64_t request = 0;
    for (size_t calls = fuzz_below(100); calls; calls--) {
        struct format_trace_operation operations[3];
        for (size_t i = 0; i < 3; i++)
            operations[i] = (struct format_trace_operation){
                fuzz_below(FORMAT_TRACE_KINDS), .comm = fuzz_below(2) ? FORGE_WORLD : any_number(),
                .peer = (int32_t)any_number(),  .tag = (int32_t)any_number(),
                .bytes = any_number(),          .request = request - any_number()};
        request = forge_call(forge, any_call(&time), operations, fuzz_below(4));
        if (!fuzz_below(30))
            forge_point(forge, "half", time);
    }
    if (fuzz_below(2))
        write_threads(forge, time);
    struct forge_call last = any_call(&time);
    if (fuzz_below(2))
        forge_exit(forge, time);
    else
        forge_kill(forge, time, &last,
                   (struct format_mpi_step){.comm = any_number(),
                                            (int32_t)any_number(),
                                            (int32_t)any_number(),
                                            .kind = (uint16_t)fuzz_below(FORMAT_MPI_KINDS + 1)});
}

static void write_job(void) {
    struct forge_job job = {RANKS,           120, fuzz_below(1000), 8000, .chunk_size = 512,
                            .unsealed = true};
    for (size_t i = 0; i < RANKS; i++)
        job.hosts[i] = any_host();
    forge_job(&job);
    array_free(&job.messages);
}

static void mutate(const char *path) {
    static uint8_t bytes[FILE_MAX];
    FILE *file = fopen(path, "r+");
    if (!file)
        abort();
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fuzz_mutate(bytes + HEADER_SIZE, size - HEADER_SIZE);
    rewind(file);
    if (fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static void print_one(void *style, uint32_t stream, const struct format_trace_event *event) {
    print_event(style, stream, event);
}

static size_t print_all(void *style, const struct format_trace_part *part) {
    return format_trace_walk(part, style, print_one);
}

static void dump(const char *path) {
    struct error error;
    struct format_reader *reader = format_open(path, NULL, &error);
    if (reader)
        format_read(reader,
                    &(struct format_visitor){&(struct print_style){.detail = PRINT_EXPANDED},
                                             .trace = print_all});
    format_close(reader);
}

static void check_call(void *ends, const struct trace_call *call) {
    int64_t *end = (int64_t *)ends + call->track->id;
    if (call->start < *end || call->end < call->start)
        abort();
    *end = call->end;
}

static void check_message(void *context, const struct trace_message *message) {
    (void)context;
    if (message->received < message->sent)
        abort();
}

static void write_all(const struct request *request, struct profile *profile) {
    struct report report;
    struct error error;
    report_make(&report, request, profile);
    FILE *out = fopen("/dev/null", "w");
    int64_t *ends = memory_zeroed(profile->trace->tracks.count, sizeof *ends);
    if (!out || !paje_write(&report.view, out, &error) ||
        !perfetto_write(&report.view, out, &error) ||
        !trace_visit(profile->trace,
                     &(struct trace_visitor){ends, check_call, .message = check_message}, &error))
        abort();
    if (profile->options.segments && !html_write(&report.view, out, &error))
        abort();
    render_text(&report, out);
    render_json(&report, out);
    fclose(out);
    free(ends);
    report_free(&report);
    scratch_free();
}

void fuzz_round(void) {
    static unsigned rounds;
    if (rounds++ % ROUNDS_PER_TRY)
        return;
    if (!folder)
        enter_folder();
    write_job();
    for (int rank = 0; rank < RANKS; rank++) {
        if (fuzz_below(2))
            write_nonsense(rank);
        if (!fuzz_below(3))
            mutate(paths[rank]);
    }
    dump(paths[0]);
    static char *const cuts[] = {"-phases", "-calipers=half:", "-phase=half", "-ranks=0,2",
                                 "-time=0.0003:1"};
    char *argv[] = {"prof", "-waits", "-whatif=balance",
                    cuts[fuzz_below(sizeof cuts / sizeof *cuts)], NULL};
    struct request request;
    struct profile profile;
    struct error error = {0};
    if (!request_parse(&request, argv, &error))
        abort();
    request.profile.points = true;
    request.profile.segments = !fuzz_below(4);
    if (profile_load(&profile, NULL, 0, &request.profile, &error))
        write_all(&request, &profile);
    else if (!error.text[0])
        abort();
    profile_free(&profile);
    request_free(&request);
}
