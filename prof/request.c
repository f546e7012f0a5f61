#include "prof/request.h"

#include "analysis/trace/trace.h"
#include "prof/export/profile_exports.h"
#include "prof/exports.h"
#include "settings/launcher.h"
#include "settings/values.h"

#include <unistd.h>

enum { ABRIDGED_ROWS = 5 };

/* An option without a value sets a flag, and its id is the flag's offset. */
#define FLAG(member) (int)offsetof(struct request, member)

/* An export's id is this plus its kind. */
enum { EXPORT = 2 * sizeof(struct request) };
enum {
    CALIPERS = sizeof(struct request),
    PHASE,
    RANKS,
    TIME,
    WHATIF,
    QUIT,
    ONLY,
    EXCLUDE,
    DSO,
    METRIC,
    TABLE
};

static bool is_number(const char *word) {
    return *word && !word[strspn(word, "0123456789")];
}

static bool both_are_numbers(const char *value, const char *next) {
    return is_number(value) && is_number(next);
}

static const struct options_row rows[] = {
    {.help = "What to report on"},
    {CALIPERS, "calipers", "A:B", "only between two caliper points: numbers, labels or empty",
     both_are_numbers},
    {PHASE, "phase", "LABEL", "only the caliper intervals with this label", NULL},
    {RANKS, "ranks", "LIST", "only these ranks, such as 0,4-7", NULL},
    {TIME, "time", "A:B", "only this window of a trace, in seconds; either may be empty", NULL},
    {FLAG(profile.runs.sum), "sum", NULL, "add all the runs given, not only the newest", NULL},
    {METRIC, "metric", "NAME", "list functions and lines by this, such as leaked; may be repeated",
     NULL},
    {.help = "More reports"},
    {FLAG(summary), "summary", NULL, "one screen: where the time went, and what to fix", NULL},
    {FLAG(profile.phases), "phases", NULL, "time by caliper interval, repeated labels summed",
     NULL},
    {FLAG(series), "series", NULL, "CPU, MPI, I/O and resident memory over time", NULL},
    {FLAG(butterfly), "butterfly b gprof", NULL, "each function's callers and callees", NULL},
    {FLAG(heavy), "heavy", NULL, "the costliest source lines", NULL},
    {FLAG(lines), "lines", NULL, "source lines by function", NULL},
    {FLAG(source), "source", NULL, "the source around the costly lines", NULL},
    {FLAG(profile.read.by_thread), "threads", NULL, "time by thread", NULL},
    {FLAG(dsolist), "dsolist", NULL, "time by program and shared library", NULL},
    {FLAG(profile.stuck), "stuck", NULL, "where each rank and thread is, and why the job hangs",
     NULL},
    {FLAG(waits), "waits", NULL, "who waited for whom, and the critical path, from a trace", NULL},
    {WHATIF, "whatif", "CHANGE", "predict the time with F=2x, balance or network; may be repeated",
     NULL},
    {FLAG(usage), "usage", NULL, "each process's resource usage", NULL},
    {.help = "Sorting and cutting the lists"},
    {QUIT, "quit q", "N", "N rows; N% those of at least N percent; Ncum% up to N percent in all",
     NULL},
    {FLAG(all), "all", NULL, "do not cut the plain listing short on a terminal", NULL},
    {FLAG(inclusive), "inclusive", NULL, "sort functions by inclusive time", NULL},
    {FLAG(profile.by_calls), "calls", NULL, "sort MPI calls and sites by their number of calls",
     NULL},
    {FLAG(profile.fold_mpi), "fold-mpi", NULL, "give all samples inside MPI to their MPI call",
     NULL},
    {FLAG(profile.native), "native", NULL, "also show the Python interpreter's own C functions",
     NULL},
    {ONLY, "only", "F", "list only this function or MPI call; may be repeated", NULL},
    {EXCLUDE, "exclude", "F", "leave this function or MPI call out; may be repeated", NULL},
    {DSO, "dso", "NAME", "list only this program's or library's code; may be repeated", NULL},
    {.help = "Output"},
    {FLAG(json), "json", NULL, "JSON instead of text", NULL},
    {FLAG(csv), "csv", NULL, "one list as comma-separated values", NULL},
    {TABLE, "table", "NAME", "with -csv, this table of an experiment, such as heap.sites", NULL},
    {FLAG(folded), "folded", NULL, "folded stacks, for a flame graph", NULL},
    {EXPORT + EXPORT_HTML, "html", "FILE", "write a report to open in a browser", NULL},
    {EXPORT + EXPORT_PPROF, "pprof", "FILE", "write the stacks in pprof's format", NULL},
    {EXPORT + EXPORT_PAJE, "paje", "FILE", "write the trace in Paje's format, for ViTE", NULL},
    {EXPORT + EXPORT_PERFETTO, "perfetto", "FILE", "write the trace as JSON for Perfetto", NULL},
    {EXPORT + EXPORT_OTF2, "otf2", "DIR", "write the trace as an OTF2 archive, for Vampir", NULL},
    {.help = "Large jobs"},
    {FLAG(parallel), "parallel", NULL, "share the work among the ranks of mpirun -np N prof", NULL},
};

static const struct options_left_out left_out[] = {
    {"archinfo", "the files do not say which opcodes and registers were used; ssrun -ideal counts "
                 "instructions by function and line"},
    {"basicblocks", "ssrt reports by source line; use -heavy or -lines"},
    {"dis disassemble S", "ssrt has no disassembler; use -source, or objdump -dS"},
    {"feedback cordfb ws", "it wrote files for IRIX's compiler and linker; with gcc or clang, use "
                           "-fprofile-generate and -fprofile-use"},
    {"clock cycle", "ssrt measures time, and does not model a processor's cycles"},
    {"nh", "for a list without headings, use -csv"},
    {"overhead", "the heading gives the cost of measuring, and ssrun -omp that of OpenMP"},
    {"repository", "prof keeps no cache; ssaggregate makes one file that is quick to read"},
    {"showss", "the runtime's own code is always shown, as the function [ssrt]"},
    {"xdso", "name the objects to keep with -dso; -dsolist lists them"},
    {0}};

const struct options_command request_command = {
    .name = "prof",
    .usage = "[options] [executable] [FILE or DIRECTORY]...",
    .about = "Reports on the experiment files that ssrun wrote; by default, on the newest run in\n"
             "the current directory. Name an executable or library only if it was moved.",
    .rows = rows,
    .count = sizeof rows / sizeof *rows,
    .left_out = left_out,
};

static bool parse_quit(struct quit *quit, const char *text, struct error *error) {
    enum { PARTS = 1000000000 }; /* of one percent */
    static const struct values_word share[] = {{"%", PARTS}, {"percent", PARTS}, {0}};
    static const struct values_word sum[] = {
        {"cum%", PARTS}, {"cum %", PARTS}, {"%cum", PARTS}, {"% cum", PARTS}, {0}};
    uint64_t amount = 0;
    quit->kind = values_number(text, 1, UINT64_MAX, &amount) ? QUIT_ROWS
                 : values_quantity(text, share, 0, &amount)  ? QUIT_PERCENT
                 : values_quantity(text, sum, 0, &amount)    ? QUIT_CUMULATIVE
                                                             : QUIT_NEVER;
    quit->amount = (double)amount / (quit->kind == QUIT_ROWS ? 1 : PARTS);
    if (quit->kind == QUIT_NEVER || (quit->kind != QUIT_ROWS && quit->amount > 100))
        return error_set(error,
                         "-quit: \"%s\" is not a number of rows from 1 (20), or a percentage up to "
                         "100 (1%% or 90cum%%)",
                         text);
    return true;
}

static bool parse_calipers(struct range *range, const struct options *options,
                           struct error *error) {
    char *text = memory_printf("%s%s%s", options->value, options->second ? ":" : "",
                               options->second ? options->second : "");
    range_free(range);
    bool ok = range_parse(range, text, error);
    free(text);
    return ok || error_wrap(error, "-calipers");
}

/* Leaves `seconds` as it is if the text is blank. */
static bool parse_seconds(const char *text, double *seconds) {
    uint64_t nanoseconds;
    if (!values_duration(text, VALUES_SECOND, &nanoseconds))
        return !*values_skip_spaces(text);
    *seconds = (double)nanoseconds / VALUES_SECOND;
    return true;
}

static bool parse_window(struct trace_window *window, const char *text, struct error *error) {
    *window = (struct trace_window){true, 0, INFINITY};
    const char *end = strchr(text, ':'), *to = end ? end + 1 : NULL;
    for (const char *at = text; !to && *at;)
        to = values_after_dash(end = ++at);
    char *from = memory_text(text, to ? (size_t)(end - text) : 0);
    bool ok = to && parse_seconds(from, &window->from) && parse_seconds(to, &window->to);
    free(from);
    if (!ok)
        return error_set(
            error, "-time: \"%s\" is not a window in seconds, such as 2.5:4, 2.5: or :4", text);
    return window->from < window->to ||
           error_set(error, "-time %s: the window must start before it ends", text);
}

static bool take_option(struct request *request, int id, const struct options *options,
                        struct error *error) {
    const char *value = options->value;
    switch (id) {
    case OPTIONS_UNKNOWN:
    case OPTIONS_ERROR:
        return false;
    case OPTIONS_HELP:
    case OPTIONS_VERSION:
        request->answer = id;
        return true;
    case OPTIONS_OPERAND:
        array_push(&request->operands, value);
        return true;
    case CALIPERS:
        return parse_calipers(&request->profile.read.range, options, error);
    case PHASE:
        request->profile.read.phase = value;
        return true;
    case TABLE:
        request->table = options_keyword(value);
        return true;
    case RANKS:
        return runs_parse_ranks(value, &request->profile.runs.ranks, error);
    case TIME:
        return parse_window(&request->profile.window, value, error);
    case WHATIF:
        array_push(&request->profile.whatif, value);
        return trace_check_changes(&request->profile, error);
    case QUIT:
        return parse_quit(&request->filter.quit, value, error);
    case METRIC:
        array_push(&request->filter.metrics, options_keyword(value));
        return true;
    case ONLY:
    case EXCLUDE:
    case DSO:
        array_push(id == ONLY  ? &request->filter.only
                   : id == DSO ? &request->filter.dsos
                               : &request->filter.exclude,
                   value);
        return true;
    default:
        if (id >= EXPORT)
            request->exports[id - EXPORT] = value;
        else
            *(bool *)((char *)request + id) = true;
        return true;
    }
}

static bool names_a_report(const struct request *request) {
    const struct profile_options *profile = &request->profile;
    return request->json || request->csv || request->folded || request->waits ||
           request->butterfly || request->heavy || request->lines || request->source ||
           request->dsolist || request->usage || profile->stuck || profile->phases ||
           request->series || profile->read.by_thread || profile->whatif.count;
}

/* Open MPI gives each rank a terminal, wherever the launcher's own output goes. */
static bool is_on_terminal(void) {
    return isatty(STDOUT_FILENO) && launcher_rank(environ) < 0;
}

/* The plain listing starts with the summary, and so does any other if -summary is given too. */
static void plan_summary(struct request *request) {
    struct profile_options *profile = &request->profile;
    const struct filter *filter = &request->filter;
    bool plain = request->listing && !names_a_report(request);
    enum trace_need trace = request->summary ? TRACE_IF_RECORDED : TRACE_IF_SHORT;
    request->summary_alone = plain && request->summary;
    request->abridged = plain && !request->summary && !request->all && is_on_terminal() &&
                        filter->quit.kind == QUIT_NEVER && !filter->only.count;
    if (request->abridged)
        request->filter.quit = (struct quit){QUIT_ROWS, ABRIDGED_ROWS, .implied = true};
    request->summary |= plain;
    if (request->summary || request->json) {
        profile->stuck_if_unended = true;
        profile->trace = profile->trace > trace ? profile->trace : trace;
    }
}

bool request_parse(struct request *request, char *const *argv, struct error *error) {
    *request = (struct request){0};
    struct options options = options_start(&request_command, argv);
    for (int id; !request->answer && (id = options_next(&options, error)) != OPTIONS_END;)
        if (!take_option(request, id, &options, error))
            return false;
    request->profile.points = request->json;
    bool exports = exports_prepare(request);
    request->waits |= request->profile.window.set && !exports && !request->profile.whatif.count;
    request->listing = !exports || names_a_report(request) || request->summary;
    plan_summary(request);
    if (request->waits || request->profile.window.set || request->profile.whatif.count)
        request->profile.trace = TRACE_REQUIRED;
    if (!request->answer && !profile_exports_check(request, error))
        return false;
    /* That table is filled only if the phases are kept apart. */
    request->profile.phases |= request->table && strcasecmp(request->table, "ideal.phases") == 0;
    return true;
}

void request_free(struct request *request) {
    range_free(&request->profile.read.range);
    array_free(&request->operands);
    array_free(&request->profile.whatif);
    array_free(&request->filter.only);
    array_free(&request->filter.exclude);
    array_free(&request->filter.dsos);
    array_free(&request->filter.metrics);
}
