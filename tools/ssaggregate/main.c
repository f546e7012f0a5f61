/* ssaggregate: merges experiment files into one that needs no program or library to be read. */
#include "analysis/layout/output_file.h"
#include "analysis/model/file_pack.h"
#include "common/options.h"
#include "tools/ssaggregate/writer.h"

#include <unistd.h>

enum { STATUS_FAILED = 1, STATUS_USAGE = 2 };
enum { EXPERIMENTS, OUTPUT };

static const struct options_row rows[] = {
    {EXPERIMENTS, "e", .help = "the files to merge follow; may be left out"},
    {OUTPUT, "o", "OUT", .help = "the file to write; - is stdout"},
};

static const struct options_command command = {
    .name = "ssaggregate",
    .usage = "[executable] -e FILE... -o OUT",
    .about = "Merges a run's experiment files into one, with function names and source lines, so\n"
             "that prof reads it on any machine. A directory stands for the files in it.",
    .rows = rows,
    .count = sizeof rows / sizeof *rows,
};

struct merger {
    ARRAY(const char *) operands;
    const char *output;
    struct inputs inputs;
    struct warnings warnings;
    struct names names;
    struct name_table name_table;
    struct writer writer;
    const struct process *running;
};

static void add_file(void *context, size_t index, void *result) {
    struct merger *merger = context;
    struct file_data *data = result;
    const struct process *process = merger->inputs.processes.items[index];
    if (data->timeline.ending == ENDING_RUNNING)
        merger->running = process;
    array_each (sentence, &data->damage)
        warnings_about(&merger->warnings, process_subject(process), "%s", *sentence);
    if (!merger->running)
        name_table_add(&merger->name_table, data);
    file_data_free(data);
}

static bool name_addresses(struct merger *merger, struct error *error) {
    struct symbols *symbols = symbols_new(&merger->names, &merger->warnings);
    merger->name_table.symbols = symbols;
    array_each (path, &merger->inputs.executables)
        symbols_offer(symbols, *path);
    array_each (path, &merger->inputs.aggregates.texts)
        symbols_use_aggregate(symbols, *path);
    file_data_read_all(&merger->inputs.processes, &(struct read_options){0}, add_file, merger);
    name_table_finish(&merger->name_table);
    array_each (path, &merger->inputs.executables)
        if (!symbols_use_offer(symbols, *path))
            symbols_refuse_offer(&merger->warnings, *path);
    symbols_free(symbols);
    return !merger->running ||
           error_set(error, "%s: its process is still running; wait for the job, or end it",
                     merger->running->file);
}

static void count_runs(struct merger *merger) {
    struct map runs = {0};
    array_each (process, &merger->inputs.processes)
        map_add(&runs, (*process)->run_id, strlen((*process)->run_id), NULL);
    if (map_count(&runs) > 1)
        warnings_add(&merger->warnings,
                     "the files come from %zu runs, and all are kept; prof reports the newest, or "
                     "with -sum, adds them",
                     map_count(&runs));
    map_free(&runs);
}

static bool merge(struct merger *merger, struct error *error) {
    if (!output_file_check(merger->output, error) ||
        !inputs_open(&merger->inputs, merger->operands.items, merger->operands.count,
                     &merger->warnings, error))
        return false;
    count_runs(merger);
    array_each (process, &merger->inputs.processes)
        if (!writer_add(&merger->writer, (*process)->file, error))
            return false;
    struct output_file file;
    if (!name_addresses(merger, error) || !output_file_open(&file, merger->output, error))
        return false;
    if (isatty(fileno(file.out)))
        error_set(error, "an aggregate is not text, and is not written to a terminal");
    else if (writer_write(&merger->writer, &merger->name_table, file.out, error))
        return output_file_commit(&file, error);
    output_file_discard(&file);
    return false;
}

static int carry_out(struct merger *merger) {
    struct error error;
    bool ok = merge(merger, &error);
    for (size_t i = 0; i < warnings_count(&merger->warnings); i++) {
        char *text = warnings_text(&merger->warnings, i);
        options_complain(&command, "%s", text);
        free(text);
    }
    if (!ok)
        options_complain(&command, "%s", error.text);
    writer_free(&merger->writer);
    name_table_free(&merger->name_table);
    warnings_free(&merger->warnings);
    inputs_free(&merger->inputs);
    names_free(&merger->names);
    return ok ? 0 : STATUS_FAILED;
}

static int run(struct merger *merger, char **argv) {
    struct error error;
    struct options options = options_start(&command, argv);
    for (int id; (id = options_next(&options, &error)) != OPTIONS_END;) {
        if (id == OPTIONS_HELP || id == OPTIONS_VERSION)
            return options_answer(&command, id) ? 0 : STATUS_FAILED;
        if (id == OPTIONS_UNKNOWN || id == OPTIONS_ERROR) {
            options_complain(&command, "%s", error.text);
            return STATUS_USAGE;
        }
        if (id == OPTIONS_OPERAND)
            array_push(&merger->operands, options.value);
        if (id == OUTPUT)
            merger->output = options.value;
    }
    if (merger->operands.count && merger->output)
        return carry_out(merger);
    options_complain(&command, "name the %s: ssaggregate -e FILE... -o OUT",
                     merger->operands.count ? "file to write" : "experiment files to merge");
    return STATUS_USAGE;
}

int main(int argc, char **argv) {
    (void)argc;
    struct merger merger = {0};
    int status = run(&merger, argv);
    array_free(&merger.operands);
    return status;
}
