#include "analysis/run/inputs.h"

#include "analysis/parallel/pool.h"
#include "analysis/run/jobs.h"
#include "common/text.h"
#include "format/aggregate.h"
#include "settings/settings.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct candidate {
    const char *path;
    bool named; /* by the user, and not just found in a directory */
};

struct scan {
    struct inputs *inputs;
    struct warnings *warnings;
    ARRAY(struct candidate) candidates;
    ARRAY(const char *) aggregates;
    const char *listing; /* the aggregate whose members are being added */
    struct map seen;
    bool refused;
    const char *packed; /* a compressed file or an archive; one with an experiment's name if any */
};

struct opened {
    struct process *process;
    bool foreign;
    struct error error;
};

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Returns DT_REG for a regular file and DT_DIR for a folder, also behind a link. */
static unsigned type_of(const struct dirent *entry, const char *path) {
    struct stat status;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
        return entry->d_type;
    return stat(path, &status) == 0 ? IFTODT(status.st_mode) : DT_UNKNOWN;
}

/* `with_hosts` adds the folders in it that ssrun -spread made. */
static void add_directory(struct scan *scan, const char *directory, bool with_hosts) {
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, compare_entries);
    if (count < 0) {
        warnings_about(scan->warnings, (struct subject){-1, directory}, "%s", strerror(errno));
        return;
    }
    bool here = strcmp(directory, ".") == 0, slashed = directory[strlen(directory) - 1] == '/';
    for (int i = 0; i < count; i++) {
        char *path = memory_printf("%s%s%s", here ? "" : directory, here || slashed ? "" : "/",
                                   entries[i]->d_name);
        unsigned type = type_of(entries[i], path);
        if (type == DT_REG)
            array_push(&scan->candidates, {names_intern(&scan->inputs->paths, path), false});
        else if (type == DT_DIR && with_hosts &&
                 fnmatch(SETTINGS_HOST_FOLDER "*", entries[i]->d_name, 0) == 0)
            add_directory(scan, path, false);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

/* Whether the name has the form program.type.[Rrank.]<code><pid>, which deserves a word even when
 * the contents are beyond recognition. */
static bool has_experiment_name(const char *path) {
    for (const char *at = names_base(path); (at = strchr(at, '.'));) {
        at++;
        const char *tail = strchr(at, '.');
        if (!tail || !experiment_find(at, strcspn(at, ".+")))
            continue;
        size_t code = strspn(++tail, "Rmfes");
        if (code && strspn(tail + code, "0123456789"))
            return true;
    }
    return false;
}

/* Whether the path is a regular file that starts as an ELF file does. */
static bool is_elf_file(const char *path) {
    struct stat status;
    char magic[SELFMAG];
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    bool is_elf =
        read(descriptor, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(descriptor);
    return is_elf;
}

bool inputs_is_program(const char *operand) {
    return !has_experiment_name(operand) && is_elf_file(operand);
}

/* If the name is that of a compressed file or an archive, returns the command that unpacks it. */
static const char *unpacker_of(const char *path) {
    static const char *const commands[][2] = {
        {"*.tar", "tar xf"},  {"*.tar.*", "tar xf"}, {"*.tgz", "tar xf"}, {"*.gz", "gunzip"},
        {"*.bz2", "bunzip2"}, {"*.xz", "unxz"},      {"*.zst", "unzstd"}, {"*.zip", "unzip"}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (fnmatch(commands[i][0], names_base(path), 0) == 0)
            return commands[i][1];
    return NULL;
}

static void *open_candidate(void *context, size_t index) {
    struct scan *scan = context;
    struct opened *opened = memory_zeroed(1, sizeof *opened);
    opened->process = process_open(scan->candidates.items[index].path, scan->inputs->timelines,
                                   &opened->foreign, &opened->error);
    return opened;
}

static bool is_new(struct scan *scan, const struct process *process) {
    char *identity =
        memory_printf("%" PRIu64 " %" PRIu64 " %d %s %s", process->pid, process->started_ns,
                      process->status.rank, process->host, process->run_id);
    bool added;
    map_add(&scan->seen, identity, strlen(identity), &added);
    free(identity);
    return added;
}

static void refuse(struct scan *scan, const struct candidate *candidate,
                   const struct opened *opened) {
    const char *path = candidate->path, *unpacker = opened->foreign ? unpacker_of(path) : NULL;
    bool wanted = candidate->named || has_experiment_name(path);
    if (unpacker && (!scan->packed || (wanted && !scan->refused)))
        scan->packed = path;
    if (!wanted)
        return;
    scan->refused = true;
    if (unpacker)
        warnings_about(
            scan->warnings, (struct subject){-1, path},
            "is not an experiment file but compressed or packed; unpack it first, with %s",
            unpacker);
    else
        warnings_about(scan->warnings, (struct subject){-1, path}, "%s", opened->error.text);
    if (candidate->named && !scan->listing && !scan->inputs->unopened && access(path, R_OK) != 0)
        scan->inputs->unopened = path;
}

static void take_candidate(void *context, size_t index, void *result) {
    struct scan *scan = context;
    struct opened *opened = result;
    const struct candidate *candidate = &scan->candidates.items[index];
    if (opened->process && opened->process->aggregate)
        names_intern(&scan->inputs->aggregates, opened->process->aggregate);
    if (opened->process && opened->process->is_aggregate) {
        array_push(&scan->aggregates, candidate->path);
        process_free(opened->process);
    } else if (opened->process && is_new(scan, opened->process)) {
        array_push(&scan->inputs->processes, opened->process);
    } else if (opened->process) {
        process_free(opened->process);
    } else {
        refuse(scan, candidate, opened);
    }
    free(opened);
}

static void open_candidates(struct scan *scan) {
    parallel_run(
        &(struct parallel_jobs){scan->candidates.count, scan, open_candidate, take_candidate});
    array_free(&scan->candidates);
}

static void add_member(void *context, const char *path) {
    struct scan *scan = context;
    array_push(&scan->candidates, {names_intern(&scan->inputs->paths, path), true});
}

static void miss_members(void *context, const char *message) {
    struct scan *scan = context;
    warnings_about(scan->warnings, (struct subject){-1, scan->listing}, "%s", message);
    scan->refused = true;
}

static void add_members(struct scan *scan, const char *aggregate) {
    struct error error;
    struct format_reader *reader = format_open(aggregate, NULL, &error);
    scan->listing = aggregate;
    if (reader)
        format_list_members(reader, scan, add_member, miss_members);
    else
        miss_members(scan, error.text);
    format_close(reader);
}

bool inputs_open(struct inputs *inputs, const char *const *operands, size_t count,
                 struct warnings *warnings, struct error *error) {
    struct scan scan = {.inputs = inputs, .warnings = warnings};
    const char *directory = ".";
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(operands[i], &status) == 0 && S_ISDIR(status.st_mode))
            add_directory(&scan, directory = operands[i], true);
        else if (inputs_is_program(operands[i]))
            array_push(&inputs->executables, operands[i]);
        else
            array_push(&scan.candidates, {names_intern(&inputs->paths, operands[i]), true});
    }
    if (inputs->executables.count == count)
        add_directory(&scan, directory, true);
    open_candidates(&scan);
    array_each (aggregate, &scan.aggregates)
        add_members(&scan, *aggregate);
    if (scan.candidates.count)
        open_candidates(&scan);
    array_free(&scan.aggregates);
    map_free(&scan.seen);
    jobs_join(&inputs->processes, JOIN_EVIDENT);

    if (inputs->processes.count)
        return true;
    if (scan.packed)
        return error_set(error,
                         "no %sexperiment file; compressed files and archives are not read, so "
                         "unpack them first, as with: %s %s%s",
                         scan.refused ? "usable " : "", unpacker_of(scan.packed), scan.packed,
                         scan.refused ? "" : "; or `ssrun PROGRAM` makes one");
    if (scan.refused)
        return error_set(error, "no usable experiment file; `ssrun PROGRAM` makes one");
    return error_set(error, "no experiment file in %s; `ssrun PROGRAM` makes one",
                     strcmp(directory, ".") ? directory : "the current directory");
}

void inputs_free(struct inputs *inputs) {
    array_each (process, &inputs->processes)
        process_free(*process);
    array_free(&inputs->processes);
    array_free(&inputs->executables);
    names_free(&inputs->paths);
    names_free(&inputs->aggregates);
}
