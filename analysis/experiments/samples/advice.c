/* The samples' part of the summary: the program's hottest functions, the time in the allocator,
 * and the time in MPI if no other experiment measured it. */
#include "analysis/experiments/samples/samples.h"
#include "analysis/layout/show.h"
#include "analysis/model/mpi_frames.h"
#include "analysis/model/openmp/frames.h"
#include "analysis/model/python/frames.h"
#include "analysis/model/sites.h"
#include "format/mpi_calls.h"

/* A run or a function that computes for less than this share of its time mostly waits. */
#define COMPUTING_SHARE 0.25

/* The interval that is advised gives this many samples. */
enum { ENOUGH_SAMPLES = 200 };

/* How many of a stack's innermost functions are compared between the ranks. */
enum { CALLERS_COMPARED = 3 };

/* libucm is the part of UCX that hooks the allocator's system calls. */
static bool is_allocator(const struct function *function) {
    static const char *const names[] = {"malloc",        "calloc",         "realloc",  "free",
                                        "cfree",         "posix_memalign", "memalign", "valloc",
                                        "aligned_alloc", "int_malloc",     "int_free", NULL};
    static const char *const operators[] = {"operator new", "operator delete", NULL};
    static const char *const objects[] = {"libjemalloc", "libtcmalloc", "libmimalloc", "libucm.",
                                          NULL};
    if (function->is_python)
        return false;
    const char *name = function->short_name, *internal = strstr(name, "_libc_");
    name = internal ? internal + strlen("_libc_") : name + strspn(name, "_");
    for (const char *const *known = names; *known; known++)
        if (strcmp(name, *known) == 0)
            return true;
    return names_start_with_any(name, operators) ||
           (function->dso && names_start_with_any(names_base(function->dso), objects));
}

/* Sets the row's area and call, and returns the stack of the program's own line. */
static uint32_t classify(struct stacks *stacks, uint32_t node, struct sample_row *row) {
    uint32_t folded = mpi_frames_fold(stacks, node), own = node;
    const struct stack_node *nodes = stacks->nodes.items;
    if (mpi_frames_is_folded(nodes[folded].place)) {
        row->call = nodes[folded].place->function->name;
        bool startup = mpi_call_classes(row->call) & (CLASS_INITIALIZES | CLASS_FINALIZES);
        row->area = startup ? AREA_MPI_STARTUP : AREA_MPI;
        return python_site(stacks, nodes[folded].caller) ?: nodes[folded].caller ?: folded;
    }
    if (!stacks_is_runtime(nodes[node].place) && python_is_starting(stacks, node)) {
        row->area = AREA_PYTHON_STARTUP;
        return sites_trim(stacks, node);
    }
    if (openmp_frame_of(nodes[node].place->function) > OPENMP_RUNTIME) {
        row->area = AREA_OPENMP;
        return node;
    }
    for (; node; node = nodes[node].caller) {
        if (stacks_is_runtime(nodes[node].place)) {
            row->area = AREA_RUNTIME;
            return node;
        }
        if (is_allocator(nodes[node].place->function)) {
            row->area = AREA_ALLOCATOR;
            own = nodes[node].caller ?: node;
        } else if (!sites_is_library(nodes[node].place->function)) {
            break;
        }
    }
    return sites_trim(stacks, own);
}

void samples_inspect(struct stacks *stacks, uint32_t node, void *item) {
    struct sample_row *row = item;
    row->own_stack = classify(stacks, node, row);
    row->own = row->owner = stacks->nodes.items[row->own_stack].place;
    row->counted = row->exclusive = row->heaviest =
        account_includes(row->keys.process) ? row->value : 0;
}

void samples_add_callers(struct results *results, struct table *table, const void *item) {
    struct sample_row row = *(const struct sample_row *)item;
    const struct stack_node *nodes = results->profile->stacks.nodes.items;
    const struct function *added[CALLERS_COMPARED];
    if (row.area > AREA_ALLOCATOR || row.keys.process->rank < 0)
        return;
    size_t count = 0;
    for (uint64_t node = row.own_stack; node && count < CALLERS_COMPARED;
         node = nodes[node].caller) {
        bool again = false;
        row.own = row.owner = nodes[node].place;
        for (size_t i = 0; i < count; i++)
            again |= added[i] == row.own->function;
        added[count++] = row.own->function;
        if (!again && (count == 1 || !sites_is_library(row.own->function)))
            table_add(table, &row);
        row.exclusive = 0;
    }
}

/* The seconds of the account that one unit of the metric stands for. The samples of a counter are
 * taken to be spread over the CPU time, and those of wall time may include idle threads. */
static double unit_seconds(const struct results *results, const struct time_account *account) {
    double sampled = ((const struct sample_row *)results_total(results))->counted;
    if (!(sampled > 0))
        return 0;
    return metric_is_seconds(results->metrics) ? fmin(account->total / sampled, 1)
                                               : account->cpu_seconds / sampled;
}

/* The same in elapsed time, which waits for a core make longer. */
static double unit_elapsed(const struct results *results, const struct time_account *account) {
    double on_core = results->metrics->wall_time ? 1 : account_on_core(account);
    return on_core > 0 ? unit_seconds(results, account) / on_core : 0;
}

/* How far that many seconds from samples may be off. */
static double error_seconds(const struct results *results, double unit, double seconds) {
    double all = unit * results->metrics->total.value;
    return all > 0 ? all * metric_share_error(results->metrics, seconds / all) : 0;
}

/* By how much a function's time on one rank exceeds the mean, or 0 if chance could explain that. A
 * count of samples varies by about its square root. */
static double sure_extra(const struct results *results, const struct sample_row *row) {
    const struct spread *spread = &row->per_process;
    double chance = 2 * sqrt((spread->max + spread->min) * results->metrics->period);
    return spread->max - spread->min > chance ? spread->max - spread->mean : 0;
}

/* The extra time is in a function and in all its callers, and maybe in a helper that others call
 * too. The function at fault is the one of those that has the least other time. Between nearly
 * equal ones, the innermost is taken. */
static void find_uneven(const struct results *results, double unit, struct time_account *account) {
    const row_list *rows = &results_table(results, "callers")->rows;
    double most = 0, least = INFINITY;
    rows_each (const struct sample_row, row, rows)
        most = fmax(most, sure_extra(results, row));
    rows_each (const struct sample_row, row, rows) {
        double extra = sure_extra(results, row), size = row->counted - 0.15 * row->exclusive;
        if (extra > 0.7 * most && size < least) {
            least = size;
            account->uneven = row->own;
            account->uneven_seconds = unit * extra;
            account->uneven_mean = unit * row->per_process.mean;
        }
    }
}

void samples_divide(const struct results *results, struct time_account *account) {
    const struct profile *profile = results->profile;
    const struct metric *metric = results->metrics;
    double unit = unit_seconds(results, account), areas[AREA_RUNTIME + 1] = {0};
    rows_each (const struct sample_row, row, &results_table(results, "areas")->rows)
        areas[row->area] += unit * row->counted;
    if (!profile_account(profile, ACCOUNT_MPI) && areas[AREA_MPI] + areas[AREA_MPI_STARTUP] > 0) {
        account_add(account, TIME_MPI, areas[AREA_MPI]);
        account_add(account, TIME_MPI_STARTUP, areas[AREA_MPI_STARTUP]);
    }
    account->python_startup = areas[AREA_PYTHON_STARTUP];
    find_uneven(results, unit_elapsed(results, account), account);
    if (!metric_is_seconds(metric) || metric->wall_time || metric->stackless || !(unit > 0))
        return;
    double own = areas[AREA_PROGRAM] + areas[AREA_ALLOCATOR] + areas[AREA_PYTHON_STARTUP];
    double unsampled = fmax(account->cpu_seconds - unit * metric->total.value, 0);
    account->least_own_cpu = own - error_seconds(results, unit, own);
    account->most_own_cpu = own + error_seconds(results, unit, own) + unsampled;
}

static void find_too_short(const struct results *results, struct advice *advice) {
    static const struct {
        double seconds;
        const char *text;
    } intervals[] = {{10e-3, "10ms"}, {5e-3, "5ms"},   {2e-3, "2ms"},  {1e-3, "1ms"},
                     {5e-4, "500us"}, {2e-4, "200us"}, {1e-4, "100us"}};
    const struct time_account *account = &advice->account;
    const struct metric *metric = results->metrics;
    double seconds = metric->wall_time ? account->total : account->cpu_seconds;
    size_t at = 0, last = sizeof intervals / sizeof *intervals - 1;
    while (at < last && (seconds < ENOUGH_SAMPLES * intervals[at].seconds ||
                         intervals[at].seconds >= metric->period))
        at++;
    bool helps = seconds >= FEW_SAMPLES * intervals[at].seconds;
    const char *cure =
        results->profile->escaped    ? "A program ran unmeasured; the warning names the cure."
        : !metric_is_seconds(metric) ? "Run longer, or lower _SPEEDSHOP_HWC_COUNTER_OVERFLOW."
        : helps
            ? scratch_printf("Run longer, or measure with ssrun -interval %s.", intervals[at].text)
            : "Run longer: even ssrun -interval 100us would give too few samples.";
    findings_add(
        &advice->findings, "too_short",
        scratch_printf("The run is too short to tell which code is hot: it has %s sample%s.",
                       metric->total.count ? scratch_printf("%" PRIu64, metric->total.count) : "no",
                       show_plural(metric->total.count)),
        .advice = cure);
}

/* A pool would remove nearly all the time in the allocator. */
static void find_churn(const struct results *results, double unit, struct advice *advice) {
    const struct sample_row *top = NULL, *all = NULL;
    rows_each (const struct sample_row, row, &results_table(results, "owners")->rows)
        if (row->area == AREA_ALLOCATOR && !top)
            top = row;
    rows_each (const struct sample_row, row, &results_table(results, "areas")->rows)
        all = row->area == AREA_ALLOCATOR ? row : all;
    if (!top || !all || all->count < FUNCTION_SAMPLES_MIN)
        return;
    const struct time_account *account = &advice->account;
    struct spread cost = all->per_process;
    cost.sum *= unit;
    cost.max *= unit;
    double gain = account_gain_without(account, &cost);
    double error = account_share(account, error_seconds(results, unit, cost.sum));
    if (gain - error / 2 >= ADVICE_LEAST_GAIN)
        findings_add(&advice->findings, "allocation_churn",
                     scratch_printf("Allocating and freeing memory takes %.0f%% of the time, most "
                                    "of all for %s.",
                                    100 * account_share(account, cost.sum),
                                    show_briefly(show_site(top->own))),
                     .place = top->own, .gain = gain, .gain_error = error,
                     .advice = "Allocate once outside the loop, and reuse the memory.");
}

/* Notes the troubles that this run would not show. */
static void note_gaps(const struct results *results, double unit, struct advice *advice) {
    double openmp = 0;
    rows_each (const struct sample_row, row, &results_table(results, "owners")->rows)
        if (sites_is_openmp(row->own->function))
            openmp += account_share(&advice->account, unit * row->counted);
    bool has_ranks = results->members.count && results->members.items[0]->status.ranks > 1;
    bool lacks_mpi = has_ranks && !profile_account(results->profile, ACCOUNT_MPI);
    if (lacks_mpi)
        array_push(&advice->notes,
                   "MPI's calls were not timed. ssrun -overview would show an uneven "
                   "load, and other troubles of MPI.");
    if (openmp >= ADVICE_LEAST_GAIN)
        array_push(&advice->notes,
                   scratch_printf("%.0f%% of the time is in the OpenMP runtime, where threads wait "
                                  "for each other. Spinning there counts as computing above; "
                                  "ssrun -omp tells why they wait.",
                                  100 * openmp));
    advice->has_gap |= lacks_mpi || openmp >= ADVICE_LEAST_GAIN;
}

static struct hot_spot hot_spot_of(const struct results *results, double unit,
                                   const struct time_account *account,
                                   const struct sample_row *row) {
    double seconds = unit * row->counted;
    struct hot_spot spot = {row->own, row->call, account_share(account, seconds),
                            account_share(account, error_seconds(results, unit, seconds)),
                            .source = "samples"};
    if (row->call) {
        spot.advice = "Measure with ssrun -overview to see why the ranks wait there.";
    } else if (results->metrics->wall_time &&
               row->cpu_seconds < COMPUTING_SHARE * account_on_core(account) * row->value) {
        spot.call = "waiting";
        spot.advice = "The program does not run there; prof -butterfly shows what it waits in.";
    } else {
        spot.call = row->area == AREA_ALLOCATOR ? "allocation" : NULL;
        spot.advice =
            scratch_printf("Twice as fast, it would save %.0f%%; %s shows its costly lines.",
                           50 * spot.share, row->own->line ? "prof -source" : "a build with -g");
    }
    return spot;
}

void samples_advise(const struct results *results, struct advice *advice) {
    const struct time_account *account = &advice->account;
    double unit = unit_seconds(results, account);
    note_gaps(results, unit, advice);
    if (results->metrics->total.count < FEW_SAMPLES) {
        bool waits = account->seconds[TIME_COMPUTE] < COMPUTING_SHARE * account->total &&
                     account->elapsed > FEW_SAMPLES * results->metrics->period &&
                     metric_is_seconds(results->metrics) && !results->profile->escaped;
        if (!waits)
            find_too_short(results, advice);
    } else {
        find_churn(results, unit_elapsed(results, account), advice);
    }
    bool times_mpi = profile_account(results->profile, ACCOUNT_MPI);
    rows_each (const struct sample_row, row, &results_table(results, "owners")->rows) {
        if (row->area == AREA_MPI ? times_mpi : row->area > AREA_ALLOCATOR)
            continue;
        struct hot_spot spot = hot_spot_of(results, unit, account, row);
        if (row->count >= FUNCTION_SAMPLES_MIN && results->metrics->total.count >= FEW_SAMPLES)
            array_push(&advice->hot_spots, spot);
        else
            advice->unnamed_share = fmax(advice->unnamed_share, spot.share);
    }
}
