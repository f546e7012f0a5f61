#include "tools/sscompare/team.h"

#include "analysis/model/mpi_frames.h"
#include "analysis/model/sites.h"
#include "common/order.h"

/* A function is costly from this fraction of the costliest one. */
#define COSTLY_FRACTION 0.1

/* A process needed one more core if it used this much of one, over this many seconds at least. */
#define CORE_FRACTION 0.2
#define LEAST_SECONDS 0.05

/* A thread that ran a function begins or ends. */
struct moment {
    uint64_t process, function, ticks;
    bool begins;
};

static int compare_moments(const void *left, const void *right) {
    const struct moment *a = left, *b = right;
    return ORDER(a->process, b->process)
               ?: ORDER(a->function, b->function)
                  ?: ORDER(a->ticks, b->ticks) ?: ORDER(a->begins, b->begins);
}

/* Any thread may be sampled in these, whatever its job is. */
static bool is_common(const struct place *place) {
    return mpi_frames_is_folded(place) || stacks_is_runtime(place) ||
           sites_is_system(place->function);
}

static uint64_t most_in_one_function(const struct profile *profile, const struct metric *metric) {
    const row_list *rows = &results_table(metric->results, "thread_functions")->rows;
    double *costs = memory_zeroed(symbols_function_count(profile->symbols) + 1, sizeof *costs);
    double costliest = 0;
    rows_each (const struct row_keys, row, rows)
        if (!is_common(row->site) && !row->process->bystander)
            costliest =
                fmax(costliest, costs[row->site->function->id] += metric_weight(metric, row).value);
    ARRAY(struct moment) moments = {0};
    rows_each (const struct row_keys, row, rows) {
        const struct thread_row *thread = table_find(&profile->threads, row);
        uint64_t function = row->site->function->id;
        if (!thread || row->process->bystander || !(costs[function] > COSTLY_FRACTION * costliest))
            continue;
        array_push(&moments, {thread->position, function, thread->start_ticks, true});
        array_push(&moments, {thread->position, function, thread->end_ticks ?: UINT64_MAX, false});
    }
    array_sort(&moments, compare_moments);
    int64_t alive = 0, most = 0;
    array_each (moment, &moments) {
        alive += moment->begins ? 1 : -1;
        most = alive > most ? alive : most;
    }
    array_free(&moments);
    free(costs);
    return (uint64_t)most;
}

uint64_t team_size(const struct profile *profile) {
    const struct metric *metric = profile_sampled(profile);
    double size = metric ? (double)most_in_one_function(profile, metric) : 1;
    array_each (process, &profile->processes) {
        const struct times *times = &(*process)->times;
        if (!(*process)->bystander && times->seconds > LEAST_SECONDS)
            size = fmax(size, ceil(times->cpu_seconds / times->seconds - CORE_FRACTION));
    }
    return (uint64_t)fmin(fmax(size, 1), UINT32_MAX);
}
