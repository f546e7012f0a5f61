#include "analysis/run/runs.h"

#include "analysis/run/jobs.h"
#include "common/options.h"
#include "common/order.h"
#include "settings/ranks.h"

/* A larger number of ranks is assumed to be damage, and missing ranks are then not reported. */
enum { RANKS_MAX = 1 << 22 };

struct run {
    process_array processes;
    uint64_t started_ns;
};

typedef ARRAY(struct run) run_array;

static int compare_runs(const void *left, const void *right) {
    const struct run *a = left, *b = right;
    return ORDER(b->started_ns, a->started_ns)
               ?: strcmp(a->processes.items[0]->run_id, b->processes.items[0]->run_id);
}

static int compare_processes(const void *left, const void *right) {
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    return ORDER((unsigned)a->rank, (unsigned)b->rank)
               ?: ORDER(a->started_ns, b->started_ns) ?: strcmp(a->file, b->file);
}

/* The newest run comes first. */
static run_array group_by_run(const process_array *all) {
    run_array runs = {0};
    struct map ids = {0};
    array_each (item, all) {
        struct process *process = *item;
        bool added;
        size_t index = map_add(&ids, process->run_id, strlen(process->run_id), &added);
        struct run *run = array_entry(&runs, index);
        if (added || process->started_ns < run->started_ns)
            run->started_ns = process->started_ns;
        array_push(&run->processes, process);
    }
    map_free(&ids);
    array_sort(&runs, compare_runs);
    return runs;
}

/* The process that the launcher started counts as the rank if no process with that rank started
 * MPI. It may have crashed first, or may not use MPI at all. */
static bool stands_for_rank(const struct process *process) {
    return (strcmp(process->origin, "m") == 0 || strcmp(process->origin, "e") == 0) &&
           process->status.ending != FORMAT_ENDING_EXEC;
}

static void assign_ranks(struct run *run, struct warnings *warnings) {
    struct map taken = {0};
    for (int pass = 0; pass < 2; pass++) {
        array_each (item, &run->processes) {
            struct process *process = *item;
            int rank = process->status.rank;
            if (rank < 0 || process->rank >= 0 ||
                !(pass ? stands_for_rank(process) : process_started_mpi(process)))
                continue;
            bool added;
            map_add(&taken, &rank, sizeof rank, &added);
            if (added || !pass)
                process->rank = rank;
            if (!added && !pass)
                warnings_about(warnings, process_subject(process),
                               "more than one process had this rank, as when a script launches "
                               "several jobs; all are summed, unless you name one job's files");
        }
    }
    map_free(&taken);
    array_sort(&run->processes, compare_processes);
}

/* Returns a flag for each rank that says whether the list holds it. This is faster than
 * ranks_contain(), which would read the whole list again for every rank. */
static char *mark_ranks(const char *list, size_t count) {
    char *marks = memory_zeroed(count, 1);
    if (!list || !*list || ranks_check(list))
        return memset(marks, 1, count);
    for (uint64_t first, last; ranks_next(&list, &first, &last);)
        if (first < count)
            memset(marks + first, 1, (last < count ? last + 1 : count) - first);
    return marks;
}

static void report_missing(const struct run *run, const char *asked, struct warnings *warnings) {
    const struct process *first = run->processes.items[0];
    if (first->rank < 0 || first->status.ranks <= 0 || first->status.ranks > RANKS_MAX)
        return;
    size_t count = (size_t)first->status.ranks;
    char *expected = mark_ranks(first->selected_ranks, count), *wanted = mark_ranks(asked, count);
    array_each (process, &run->processes)
        if ((size_t)(*process)->rank < count)
            expected[(*process)->rank] = 0;
    subject_array missing = {0};
    for (size_t rank = 0; rank < count; rank++)
        if (expected[rank] && wanted[rank])
            array_push(&missing, {(int)rank, NULL});
    if (missing.count) {
        char *ranks = subjects_text(&missing);
        /* Open MPI does not pass LD_PRELOAD on to other hosts. */
        const char *advice =
            strcmp(first->origin, "fe") == 0
                ? "; if ssrun came before mpirun, put it after, to reach every host"
                : "";
        warnings_add(warnings, "%s of %zu %s missing: the figures cover only the files given%s",
                     ranks, count, missing.count > 1 ? "are" : "is", advice);
        free(ranks);
    }
    array_free(&missing);
    free(expected);
    free(wanted);
}

static void choose_from(struct run *run, const char *ranks, process_array *chosen,
                        struct warnings *warnings) {
    assign_ranks(run, warnings);
    const struct process *first = run->processes.items[0];
    if (first->joined)
        warnings_note(warnings, "files with different run ids were joined, because they hold "
                                "different ranks of what looks like one job");
    if (first->ambiguous)
        warnings_add(warnings, "several jobs of this program ran at once, and their launcher gave "
                               "them no ids; name one job's files, or set _SPEEDSHOP_RUN_ID");
    else
        report_missing(run, ranks, warnings);
    bool any_started = false;
    array_each (process, &run->processes)
        any_started |= process_started_mpi(*process);
    array_each (item, &run->processes) {
        struct process *process = *item;
        bool idle = any_started && process->rank < 0 && !process_started_mpi(process) &&
                    process_measures_only_mpi(process);
        int rank = process->status.rank;
        if (!idle && (!ranks || (rank >= 0 && ranks_contain(ranks, rank))))
            array_push(chosen, process);
    }
}

static bool refuse_ranks(const struct run *run, const char *asked, struct error *error) {
    subject_array present = {0};
    array_each (process, &run->processes)
        if ((*process)->rank >= 0)
            array_push(&present, process_subject(*process));
    char *ranks = subjects_text(&present);
    error_set(error, "-ranks %s selects no file; the run has %s", asked,
              *ranks ? ranks : "no ranks");
    free(ranks);
    array_free(&present);
    return false;
}

bool runs_parse_ranks(const char *value, const char **ranks, struct error *error) {
    const char *problem = *value ? ranks_check(value) : "it is empty";
    if (problem)
        return error_set(error, "-ranks \"%s\": %s", value, problem);
    struct strbuf plain = strbuf_in(memory_zeroed(strlen(value) + 1, 1), strlen(value) + 1);
    ranks_write(&plain, value);
    *ranks = options_keep(plain.text);
    return true;
}

bool runs_choose(const process_array *all, const struct run_choice *choice, process_array *chosen,
                 struct warnings *warnings, struct error *error) {
    if (choice->sum)
        jobs_join(all, JOIN_POSSIBLE);
    run_array runs = group_by_run(all);
    if (!runs.count)
        return error_set(error, "there is no run to report");
    if (runs.count > 1 && !choice->sum)
        warnings_add(warnings,
                     "the files come from %zu runs; only the newest is reported (%zu of %zu "
                     "files), and -sum adds them all",
                     runs.count, runs.items[0].processes.count, all->count);
    for (size_t i = 0; i < (choice->sum ? runs.count : 1); i++)
        choose_from(&runs.items[i], choice->ranks, chosen, warnings);
    bool ok = chosen->count || refuse_ranks(&runs.items[0], choice->ranks, error);
    array_each (run, &runs)
        array_free(&run->processes);
    array_free(&runs);
    return ok;
}
