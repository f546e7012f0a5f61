/* ssdump prints the records of experiment files, or checks the files for damage. */
#include "common/array.h"
#include "common/escape.h"
#include "common/options.h"
#include "format/aggregate.h"
#include "ssdump/print.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

enum { STATUS_BAD_INPUT = 1, STATUS_USAGE = 2 };
enum { STORED, EXPANDED, HEX, INDEX, OFFSET, REPRODUCIBLE, CHECK };

static const struct options_row rows[] = {
    {STORED, "d", .help = "in detail, as stored: every chunk, and every field in full"},
    {EXPANDED, "D", .help = "in detail, expanded: also the rows of counts and a trace's events"},
    {HEX, "h", .help = "in hex, with each record's bytes"},
    {INDEX, "i", "INDEX", .help = "only the record with this index, from 0"},
    {OFFSET, "s", "OFFSET", .help = "only the record that holds this byte; 0x starts a hex number"},
    {REPRODUCIBLE, "q", .help = "without what varies between runs: pids, times, addresses"},
    {CHECK, "check", .help = "only validate; exit with 1 on damage"},
};

static const struct options_command command = {
    .name = "ssdump",
    .usage = "[options] FILE...",
    .about = "Prints the records of experiment files.",
    .rows = rows,
    .count = sizeof rows / sizeof *rows,
};

struct plan {
    struct print_style style;
    enum { SELECT_ALL, SELECT_INDEX, SELECT_OFFSET } select;
    uint64_t selected;
    bool check;
    ARRAY(const char *) paths;
};

typedef ARRAY(char *) path_array;

/* The state of the pass over one file. */
struct dump {
    const struct plan *plan;
    const char *path;
    uint64_t records;
    uint64_t last_offset; /* of the last record, or of the table whose rows are being printed */
    path_array *members;
    bool showing_rows, found, damaged;
};

static void on_chunk(void *context, uint64_t offset, const struct format_chunk *chunk) {
    const struct dump *dump = context;
    print_chunk(&dump->plan->style, offset, chunk);
}

static void on_record(void *context, const struct format_record *record) {
    struct dump *dump = context;
    const struct plan *plan = dump->plan;
    bool shown = plan->select == SELECT_INDEX    ? plan->selected == dump->records
                 : plan->select == SELECT_OFFSET ? plan->selected - record->offset < record->size
                                                 : true;
    if (shown && !plan->check)
        print_record(&plan->style, dump->records, record);
    dump->found |= shown;
    dump->showing_rows = shown && plan->style.detail == PRINT_EXPANDED;
    dump->last_offset = record->offset;
    dump->records++;
}

static void on_counts(void *context, const struct format_counts *counts) {
    struct dump *dump = context;
    if (counts->offset != dump->last_offset) {
        /* These rows come from a table and not from a record, so they get a heading of their
         * own. */
        dump->last_offset = counts->offset;
        dump->showing_rows = dump->plan->select == SELECT_ALL;
        if (dump->showing_rows)
            print_table(&dump->plan->style, counts);
    }
    if (dump->showing_rows)
        print_row(&dump->plan->style, counts);
}

static void on_state(void *context, const struct format_chunk *chunk, const void *payload,
                     size_t size) {
    const struct dump *dump = context;
    print_state(&dump->plan->style, chunk, payload, size);
}

static void on_event(void *context, uint32_t stream, const struct format_trace_event *event) {
    const struct dump *dump = context;
    if (!dump->plan->check)
        print_event(&dump->plan->style, stream, event);
}

static size_t on_trace(void *context, const struct format_trace_part *part) {
    return format_trace_walk(part, context, on_event);
}

static bool complain(const char *path, const char *message) {
    fflush(stdout);
    options_complain(&command, "%s: %s", path, message);
    return false;
}

static void on_damage(void *context, const char *message) {
    struct dump *dump = context;
    dump->damaged = true;
    complain(dump->path, message);
}

/* Prints the process or aggregate record. It lies in the header, but is numbered as record 0. */
static void dump_identity(struct dump *dump, const struct format_summary *summary) {
    enum format_record_type type =
        summary->is_aggregate ? FORMAT_RECORD_AGGREGATE : FORMAT_RECORD_PROCESS;
    struct format_record record = {.type = type, .offset = sizeof(struct format_header)};
    if (summary->is_aggregate)
        record.fields.aggregate = summary->aggregate;
    else
        record.fields.process = summary->process;
    record.size = format_record_size(type, &record.fields);
    uint8_t *bytes = memory_zeroed(record.size, 1);
    format_record_encode(bytes, type, &record.fields);
    record.bytes = bytes;
    on_record(dump, &record);
    free(bytes);
}

static void print_path(const char *before, const char *path, const char *after) {
    fputs(before, stdout);
    escape_print(stdout, path, strlen(path));
    fputs(after, stdout);
}

static void on_member(void *context, const char *path) {
    const struct dump *dump = context;
    array_push(dump->members, memory_printf("%s", path));
}

/* Prints or checks one file. For an aggregate it adds the members to `members`, unless a single
 * record was selected. */
static bool dump_file(const struct plan *plan, const char *path, path_array *members) {
    struct error error;
    struct format_reader *reader = format_open(path, NULL, &error);
    if (!reader)
        return complain(path, error.text);
    bool whole = !plan->check && plan->select == SELECT_ALL;
    if (!plan->check && !plan->style.reproducible && (whole || plan->paths.count > 1))
        print_path("file ", path, "\n");
    if (whole)
        print_summary(&plan->style, format_summary(reader));
    bool events = plan->check || (whole && plan->style.detail == PRINT_EXPANDED);
    struct dump dump = {.plan = plan, .path = path, .members = members};
    dump_identity(&dump, format_summary(reader));
    format_read(reader, &(struct format_visitor){.context = &dump,
                                                 .chunk = whole ? on_chunk : NULL,
                                                 .record = on_record,
                                                 .counts = plan->check ? NULL : on_counts,
                                                 .state = whole ? on_state : NULL,
                                                 .damage = on_damage,
                                                 .trace = events ? on_trace : NULL});
    if (format_summary(reader)->is_aggregate && plan->select == SELECT_ALL)
        format_list_members(reader, &dump, on_member, on_damage);
    format_close(reader);
    if (plan->check) {
        print_path("", path, dump.damaged ? ": damaged\n" : ": ok\n");
        return !dump.damaged;
    }
    if (plan->select == SELECT_INDEX)
        error_set(&error, "no record has index %" PRIu64 "; the last has %" PRIu64, plan->selected,
                  dump.records - 1);
    else
        error_set(&error, "no record holds byte %" PRIu64 "; without -s, each offset follows an @",
                  plan->selected);
    return dump.found || complain(path, error.text);
}

static bool dump_operand(const struct plan *plan, const char *path) {
    path_array members = {0};
    bool good = dump_file(plan, path, &members);
    for (size_t i = 0; i < members.count; i++) {
        good &= dump_file(plan, members.items[i], &members);
        free(members.items[i]);
    }
    array_free(&members);
    return good;
}

static bool select_record(struct plan *plan, const struct options *options, int id,
                          struct error *error) {
    const char *text = options->value;
    char *end;
    errno = 0;
    plan->selected = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return error_set(error, "-%c %.200s: give a number, such as 12 or 0x1c0", *options->name,
                         text);
    if (plan->select != SELECT_ALL)
        return error_set(error, "-i and -s each select one record; give one of them, once");
    plan->select = id == INDEX ? SELECT_INDEX : SELECT_OFFSET;
    return true;
}

static bool take_option(struct plan *plan, const struct options *options, int id,
                        struct error *error) {
    if (id == INDEX || id == OFFSET)
        return select_record(plan, options, id, error);
    if (id == OPTIONS_OPERAND)
        array_push(&plan->paths, options->value);
    if (id == EXPANDED || (id == STORED && plan->style.detail == PRINT_BRIEF))
        plan->style.detail = id == EXPANDED ? PRINT_EXPANDED : PRINT_STORED;
    plan->style.hex |= id == HEX;
    plan->style.reproducible |= id == REPRODUCIBLE;
    plan->check |= id == CHECK;
    return id != OPTIONS_UNKNOWN && id != OPTIONS_ERROR;
}

static int run(struct plan *plan, char **argv) {
    struct error error;
    struct options options = options_start(&command, argv);
    for (int id; (id = options_next(&options, &error)) != OPTIONS_END;) {
        if (id == OPTIONS_HELP || id == OPTIONS_VERSION)
            return options_answer(&command, id) ? 0 : STATUS_BAD_INPUT;
        if (!take_option(plan, &options, id, &error)) {
            options_complain(&command, "%s", error.text);
            return STATUS_USAGE;
        }
    }
    if (!plan->paths.count) {
        options_complain(&command, "name an experiment file; ssdump -help lists the options");
        return STATUS_USAGE;
    }
    bool good = true;
    array_each (path, &plan->paths)
        good &= dump_operand(plan, *path);
    return options_check_output(&command) && good ? 0 : STATUS_BAD_INPUT;
}

int main(int argc, char **argv) {
    (void)argc;
    struct plan plan = {0};
    int status = run(&plan, argv);
    array_free(&plan.paths);
    return status;
}
