#include "tools/sscompare/operands.h"

#include "analysis/load.h"
#include "analysis/run/jobs.h"
#include "common/scratch.h"

#include <glob.h>
#include <sys/stat.h>

/* The files of one run. */
struct run_files {
    const char *operand;
    word_array files;
};

typedef ARRAY(struct run_files) run_files_list;

/* A warning about the operand itself starts with its name already. */
static void pass_on(struct warnings *to, const char *name, const struct warnings *from) {
    const char *prefix = scratch_printf("%s: ", name);
    for (size_t i = 0; i < warnings_count(from); i++) {
        const char *text = scratch_keep(warnings_text(from, i));
        warnings_add(to, "%s%s", strncmp(text, prefix, strlen(prefix)) == 0 ? "" : prefix, text);
    }
}

/* A run that stopped early would look fast. */
static void check_endings(struct warnings *warnings, const char *name, const struct run *run) {
    array_each (item, &run->profile.processes) {
        const struct process *process = *item;
        bool killed = process->ending == ENDING_SIGNAL;
        if ((process->rank >= 0 || process == run_leader(run)) &&
            (killed || (process->ending == ENDING_EXIT && process->ending_detail)))
            warnings_add(warnings,
                         "%s: a run ended with %s %u, so it may not have done all its work", name,
                         killed ? "signal" : "status", process->ending_detail);
    }
}

static void add_matches(word_array *paths, const glob_t *found) {
    for (size_t i = 0; i < found->gl_pathc; i++)
        array_push(paths, options_keep(memory_printf("%s", found->gl_pathv[i])));
}

/* Gives the operand itself, unless it is a pattern that matches something. */
static word_array expand(const char *operand) {
    word_array paths = {0};
    glob_t found = {0};
    if (stat(operand, &(struct stat){0}) != 0 && glob(operand, 0, NULL, &found) == 0)
        add_matches(&paths, &found);
    else
        array_push(&paths, operand);
    globfree(&found);
    return paths;
}

/* Gives the directories directly inside a path, which may be no directory itself. */
static word_array directories_in(const char *path) {
    word_array paths = {0};
    glob_t found = {0};
    char *pattern = memory_zeroed(2 * strlen(path) + sizeof "/*/", 1), *end = pattern;
    for (; *path; *end++ = *path++)
        if (strchr("*?[\\", *path))
            *end++ = '\\';
    memcpy(end, "/*/", sizeof "/*/");
    if (glob(pattern, 0, NULL, &found) == 0)
        add_matches(&paths, &found);
    globfree(&found);
    free(pattern);
    return paths;
}

/* Without an operand, each run is called after its first file. */
static void group(run_files_list *runs, const char *operand, const process_array *processes) {
    size_t first = runs->count;
    struct map ids = {0};
    array_each (item, processes) {
        const char *file = options_keep(memory_printf("%s", (*item)->file)), *id = (*item)->run_id;
        struct run_files *run = array_entry(runs, first + map_add(&ids, id, strlen(id), NULL));
        run->operand = run->operand ?: operand ?: file;
        array_push(&run->files, file);
    }
    map_free(&ids);
}

/* A directory without experiment files stands for the directories in it. If the operand is one
 * process's file, that goes to `loose`, because later operands may name the rest of its run. */
static bool find_runs(run_files_list *runs, process_array *loose, const char *operand,
                      const char *name, struct warnings *warnings, struct error *error) {
    word_array paths = expand(operand), inner = {0};
    struct inputs inputs = {0};
    struct warnings own = {0};
    bool ok = inputs_open(&inputs, paths.items, paths.count, &own, error);
    if (!ok)
        inner = directories_in(operand);
    if (inner.count)
        ok = inputs_open(&inputs, inner.items, inner.count, &own, &(struct error){0});
    pass_on(warnings, name, &own);
    if (inputs.processes.count == 1 && strcmp(inputs.processes.items[0]->file, operand) == 0)
        array_push(loose, inputs.processes.items[--inputs.processes.count]);
    group(runs, operand, &inputs.processes);
    warnings_free(&own);
    inputs_free(&inputs);
    array_free(&inner);
    array_free(&paths);
    return ok || error_wrap(error, "%s", name);
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A run that was named twice would look like a repeat without any noise. */
static void drop_duplicates(run_files_list *runs) {
    struct map seen = {0};
    array_each (run, runs) {
        bool added;
        array_sort(&run->files, compare_paths);
        char *path = realpath(run->files.items[0], NULL);
        const char *key = path ?: run->files.items[0];
        map_add(&seen, key, strlen(key), &added);
        if (!added)
            array_free(&run->files);
        free(path);
    }
    array_keep(runs, run, run->files.count);
    map_free(&seen);
}

static bool load(struct run *run, const struct plan *plan, int side, word_array *paths,
                 struct error *error) {
    array_each (program, &plan->programs)
        array_push(paths, *program);
    return profile_load(&run->profile, paths->items, paths->count, &plan->options[side], error) &&
           (run->profile.inputs.executables.count < paths->count ||
            error_set(error, "%s is a program; name the experiment files of its run",
                      run->operand));
}

bool operands_load(const struct plan *plan, int side, const char *name, run_list *runs,
                   struct warnings *warnings, struct error *error) {
    run_files_list found = {0};
    process_array loose = {0};
    bool ok = true;
    array_each (operand, &plan->operands[side]) {
        if (plan->repeats)
            ok = ok && find_runs(&found, &loose, *operand, name ?: *operand, warnings, error);
        else
            array_push(&found, {*operand, .files = expand(*operand)});
    }
    jobs_join(&loose, JOIN_EVIDENT);
    group(&found, NULL, &loose);
    array_each (process, &loose)
        process_free(*process);
    array_free(&loose);
    drop_duplicates(&found);
    array_each (files, &found) {
        if (ok) {
            struct run *run = memory_zeroed(1, sizeof *run);
            run->operand = files->operand;
            array_push(runs, run);
            ok = load(run, plan, side, &files->files, error) ||
                 error_wrap(error, "%s", name ?: run->operand);
            pass_on(warnings, name ?: run->operand, &run->profile.warnings);
            if (ok && plan->repeats)
                check_endings(warnings, name ?: run->operand, run);
        }
        array_free(&files->files);
    }
    array_free(&found);
    return ok;
}

void operands_free(run_list *runs) {
    array_each (run, runs)
        profile_free(&(*run)->profile);
    array_free_pointers(runs);
}

bool operands_use_program(const run_list *runs, const char *path) {
    array_each (run, runs)
        if (symbols_use_offer((*run)->profile.symbols, path))
            return true;
    return false;
}

const struct process *run_leader(const struct run *run) {
    array_each (process, &run->profile.processes)
        if ((*process)->ending != ENDING_EXEC)
            return *process;
    return run->profile.processes.items[0];
}

double run_seconds(const struct run *run) {
    double seconds = 0;
    array_each (process, &run->profile.processes)
        seconds = fmax(seconds, (*process)->times.seconds);
    return seconds;
}
