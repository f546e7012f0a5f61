#include "analysis/model/results.h"

#include "analysis/model/profile.h"
#include "common/order.h"
#include "common/scratch.h"

/* A process has lost time if the unrecorded time exceeds the first fraction of its run time. It is
 * then compared with others only if its run time is the second fraction of all its time. */
#define LOST_FRACTION 0.05
#define COMPARED_FRACTION 0.01

struct phase phase_of(const struct point *point) {
    return (struct phase){point->label, point->label ? 0 : point->number, point->number,
                          point_kind_name(point->kind)};
}

#define TIMES_COLUMN(member, TYPE)                                                                 \
    { #member, CELL_##TYPE, MERGE_SUM, .offset = offsetof(struct time_row, times.member) }

// clang-format off
const struct shape time_shape = SHAPE(time_row,
    TIMES_COLUMN(seconds, SECONDS),
    TIMES_COLUMN(recorded_seconds, SECONDS),
    TIMES_COLUMN(mpi_seconds, SECONDS),
    TIMES_COLUMN(mpi_startup_seconds, SECONDS),
    TIMES_COLUMN(mpi_overlap_seconds, SECONDS),
    TIMES_COLUMN(sampled, REAL),
    TIMES_COLUMN(cpu_seconds, SECONDS),
    TIMES_COLUMN(core_wait_seconds, SECONDS),
    TIMES_COLUMN(system_seconds, SECONDS),
    TIMES_COLUMN(overhead_seconds, SECONDS),
    TIMES_COLUMN(io_seconds, SECONDS),
    TIMES_COLUMN(mpi_calls, REAL),
    COLUMN(time_row, compared, COUNT, SUM),
    COLUMN(time_row, skipped, COUNT, SUM),
    COLUMN(time_row, cut, FLAG, MAX),
    COLUMN(time_row, useful_sum, REAL, SUM),
    COLUMN(time_row, useful_max, REAL, MAX),
    COLUMN(time_row, shared_seconds, SECONDS, MIN),
    COLUMN(time_row, intervals, COUNT, SUM),
    COLUMN(time_row, start_seconds, SECONDS, MIN),
    PHASE_COLUMNS(time_row),
    COLUMN(time_row, outside_mpi, SPREAD, SUM, .of = offsetof(struct time_row, outside_seconds)),
    COLUMN(time_row, running, SPREAD, SUM, .of = offsetof(struct time_row, running_seconds)));
// clang-format on

struct time_row time_row_of(const struct process *process, struct times times) {
    double outside = times_outside_mpi(&times), running = outside + times_communicating(&times);
    bool lost = times.seconds - times.recorded_seconds > LOST_FRACTION * running;
    bool skipped = lost && running < COMPARED_FRACTION * times.seconds;
    bool compared = !skipped && running > 0;
    return (struct time_row){{.process = process},
                             .intervals = 1,
                             .times = times,
                             .outside_seconds = outside,
                             .running_seconds = running,
                             .compared = compared,
                             .skipped = skipped,
                             .cut = lost && process->status.flags & FORMAT_STATUS_CUT_SHORT,
                             .useful_sum = compared ? outside / running : 0,
                             .useful_max = compared ? outside / running : 0,
                             .shared_seconds = compared && lost ? running : INFINITY};
}

enum { TOTAL, STACKS, THREADS, THREAD_FUNCTIONS };

static const struct table_spec common_tables[RESULTS_COMMON_TABLES] = {
    [TOTAL] = {"total", .by = "", .use = USE_REPORTS},
    [STACKS] = {"stacks", .by = "stack", .order = ""},
    [THREADS] = {"threads", .by = "process thread", .use = USE_REPORTS},
    [THREAD_FUNCTIONS] = {"thread_functions", .by = "process thread function", .use = USE_REPORTS},
};

static void start_results(struct results *results) {
    const struct descriptor *descriptor = results->descriptor;
    bool paged = results->part->kind == PART_SEGMENTS;
    bool by_thread = results->part->kind == PART_WHOLE && results->profile->options.read.by_thread;
    results->summary = memory_zeroed(1, descriptor->summary_size);
    for (size_t i = 0; i < RESULTS_COMMON_TABLES + TABLES_MAX; i++) {
        const struct table_spec *spec = i < RESULTS_COMMON_TABLES
                                            ? &common_tables[i]
                                            : &descriptor->tables[i - RESULTS_COMMON_TABLES];
        bool unused = (i == STACKS && paged && descriptor->sources[0].call) ||
                      ((i == THREADS || i == THREAD_FUNCTIONS) && !by_thread);
        if (!spec->name || unused || spec->use == (paged ? USE_REPORTS : USE_PAGE))
            continue;
        results->tables[i] = (struct results_table){
            spec, table_make(descriptor->sources[spec->source].shape,
                             paged ? scratch_printf("segment %s", spec->by) : spec->by)};
    }
    const struct shape *shape = descriptor->sources[0].shape;
    for (size_t i = 0; i < METRICS_MAX && descriptor->metrics[i].name; i++) {
        struct metric *metric = &results->metrics[i];
        *metric = descriptor->metrics[i];
        metric->results = results;
        metric->experiment = descriptor->name;
        metric->subject = metric->title;
        metric->by_call = descriptor->sources[0].call;
        metric->value_column = shape_column(shape, metric->value);
        metric->count_column = metric->count ? shape_column(shape, metric->count) : NULL;
        metric->variance_column = metric->variance ? shape_column(shape, metric->variance) : NULL;
        if (metric_is_call_graph(metric)) {
            metric->function_rest_column = shape_column(shape, metric->function_rest);
            metric->call_rest_column = shape_column(shape, metric->call_rest);
        }
    }
}

void part_start(struct part *part, enum part_kind kind, struct profile *profile) {
    const char *by = kind == PART_SEGMENTS ? "segment process" : "process";
    *part = (struct part){kind, .times = table_make(&time_shape, by)};
    array_extend(&part->results, descriptor_count);
    for (size_t i = 0; i < descriptor_count; i++) {
        part->results.items[i] = (struct results){descriptors()[i], profile, part,
                                                  .whole = &profile->whole.results.items[i]};
        start_results(&part->results.items[i]);
    }
}

#define each_table(kept, results)                                                                  \
    for (__typeof__(&(results)->tables[0]) kept = (results)->tables;                               \
         kept < (results)->tables + RESULTS_COMMON_TABLES + TABLES_MAX; kept++)                    \
        if (kept->spec)

void results_add_member(struct results *results, struct process *process) {
    process_array *members = &results->members;
    if (members->count && members->items[members->count - 1] == process)
        return;
    each_table (kept, results)
        kept->table.member = members->count;
    array_push(members, process);
}

void results_add(struct results *results, size_t source, const void *row) {
    each_table (kept, results) {
        if (kept->spec->source == source && kept->spec->add)
            kept->spec->add(results, &kept->table, row);
        else if (kept->spec->source == source)
            table_add(&kept->table, row);
    }
}

static void finish_results(struct results *results) {
    each_table (kept, results) {
        table_finish(&kept->table, &results->members);
        if (kept->spec->order)
            table_sort(&kept->table, &kept->table.rows, kept->spec->order);
    }
    struct table *total = &results->tables[TOTAL].table;
    if (!total->rows.count) {
        void *zero = memory_zeroed(1, total->shape->size);
        table_add(total, zero);
        free(zero);
    }
    for (struct metric *metric = results->metrics; metric->name; metric++) {
        metric->total = metric_weight(metric, total->rows.items[0]);
        if (metric->incomplete)
            metric->total_incomplete = CELL(uint64_t, total->rows.items[0],
                                            shape_column(total->shape, metric->incomplete));
    }
    if (results->descriptor->finish)
        results->descriptor->finish(results);
}

void part_finish(struct part *part) {
    array_each (results, &part->results) {
        const struct results *whole = results->whole;
        if (results != whole) {
            results->measured = whole->measured;
            memcpy(results->summary, whole->summary, results->descriptor->summary_size);
        }
        if (results->measured)
            finish_results(results);
    }
}

void part_free(struct part *part) {
    array_free(&part->outlines);
    array_each (results, &part->results) {
        each_table (kept, results)
            table_free(&kept->table);
        array_free(&results->members);
        free(results->summary);
    }
    array_free(&part->results);
    table_free(&part->times);
}

bool part_is_emulated(const struct part *part) {
    array_each (results, &part->results)
        if (results->measured && results->descriptor->emulates)
            return true;
    return false;
}

/* Subtracting one makes an order of 0 the highest. */
static int compare_listing_orders(const void *left, const void *right) {
    const struct results *a = *(const struct results *const *)left;
    const struct results *b = *(const struct results *const *)right;
    return ORDER(a->descriptor->listing_order - 1, b->descriptor->listing_order - 1) ?: ORDER(a, b);
}

results_list part_in_listing_order(const struct part *part) {
    results_list list = {0};
    array_each (results, &part->results)
        if (results->measured)
            array_push(&list, results);
    array_sort(&list, compare_listing_orders);
    return list;
}

struct table *results_table(const struct results *results, const char *name) {
    each_table (kept, results)
        if (strcmp(kept->spec->name, name) == 0)
            return (struct table *)&kept->table;
    return NULL;
}

void *results_total(const struct results *results) {
    return results->tables[TOTAL].table.rows.items[0];
}

void results_find_stacks(const struct results *results, const char *table,
                         const struct metric *metric, const char *column) {
    const struct table *sites = results_table(results, table);
    const struct table *stacks = &results->tables[STACKS].table;
    const struct column *stack = shape_column(sites->shape, column);
    rows_each (const struct row_keys, row, &stacks->rows) {
        struct weight weight = metric_weight(metric, row);
        void *site = weight_is_empty(weight) ? NULL : table_find(sites, row);
        if (!site)
            continue;
        const void *best =
            table_find(stacks, &(struct row_keys){.stack = CELL(uint64_t, site, stack)});
        if (!best || weight.value > metric_weight(metric, best).value)
            CELL(uint64_t, site, stack) = row->stack;
    }
}
