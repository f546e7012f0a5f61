/* The ideal experiment's descriptor, and its part of the reports. */
#include "analysis/diagnostics/advice.h"
#include "analysis/experiments/ideal/ideal.h"
#include "analysis/layout/list.h"
#include "settings/experiments.h"

static const char *const libraries[] = {
    [IDEAL_PROGRAM] = "", [IDEAL_MPI] = "MPI", [IDEAL_OPENMP] = "OpenMP"};

// clang-format off
static const struct shape shape = SHAPE(ideal_row,
    COLUMN(ideal_row, instructions, COUNT, SUM),
    COLUMN(ideal_row, calls, COUNT, SUM),
    COLUMN(ideal_row, function_rest, REAL, SUM, .hidden = true),
    COLUMN(ideal_row, call_rest, REAL, SUM, .hidden = true),
    COLUMN(ideal_row, inclusive, COUNT, FIRST, .hidden = true));

static const struct shape apart_shape = SHAPE(ideal_apart_row,
    COLUMN(ideal_apart_row, library, CHOICE, KEY, .choices = libraries),
    COLUMN(ideal_apart_row, call, TEXT, KEY),
    COLUMN(ideal_apart_row, calls, COUNT, SUM),
    COLUMN(ideal_apart_row, instructions, COUNT, SUM));

static const struct shape phase_shape = SHAPE(ideal_phase_row,
    PHASE_COLUMNS(ideal_phase_row),
    COLUMN(ideal_phase_row, instructions, COUNT, SUM));

static const char *phase_name(const void *item) {
    return show_phase(&((const struct ideal_phase_row *)item)->phase);
}

enum { FUNCTIONS, PHASES, APART };
enum { APART_ROWS = 5 }; /* in text, unless -quit says otherwise */

static const struct list lists[] = {
    [FUNCTIONS] = {"functions", "functions", .weight = "instructions",
                   .order = "-instructions -inclusive",
                   .columns = "function exclusive=instructions inclusive calls"},
    [PHASES] = {"phases", "phases", "Instructions by phase", "instructions", .unabridged = true,
                .columns = "label point instructions",
                .fields = {{"point", .column = "point"},
                           {"instrs|%", "instructions", .share = true},
                           {"<label", "label", .text = phase_name}}},
    [APART] = {"apart", "apart",
               "Instructions inside MPI and OpenMP, which vary with waiting and are counted apart",
               "instructions", .columns = "library call site calls instructions",
               .fields = {{"instrs|%", "instructions", .share = true},
                          {"calls", .column = "calls"},
                          {"<library", .column = "library"},
                          {"<call", .column = "call"},
                          {"<site", .column = "site"}}},
    {0}};

static const struct list page_lists[] = {
    {"apart", "apart", "Instructions inside MPI and OpenMP, counted apart", "instructions",
     .fields = {{"Library", .column = "library"},
                {"Call", .column = "call"},
                {"Site", .column = "site"},
                {"Calls", .column = "calls"},
                {"Instructions", "instructions", .share = true}}},
    {0}};
// clang-format on

/* The row's stack ends in the library's function, and its site is to be the caller. */
static uint32_t locate_call(struct stacks *stacks, uint32_t node, void *item) {
    const struct stack_node *last = &stacks->nodes.items[node];
    const char *name = last->place->function->name;
    ((struct ideal_apart_row *)item)->call = name;
    return last->caller ?: node;
}

/* A function's row gets its heaviest line as its site. */
static void finish(struct results *results) {
    struct metric_tables tables = metric_tables_make(false);
    metric_tables_add(&tables, results->metrics, &results_table(results, "stacks")->rows);
    rows_each (const struct metric_row, function, &tables.functions.rows) {
        struct ideal_row *row = table_add(results_table(results, "functions"),
                                          &(struct ideal_row){.keys.site = function->keys.site});
        row->inclusive = (uint64_t)fmin(fmax(function->inclusive, 0), 0x1p63);
    }
    table_sort(&tables.lines, &tables.lines.rows, "exclusive");
    rows_each (const struct row_keys, line, &tables.lines.rows) {
        struct row_keys *row = table_find(results_table(results, "functions"), line);
        row->site = line->site;
    }
    metric_tables_free(&tables);
}

static uint64_t instructions_in(const struct results *results, enum ideal_owner library) {
    uint64_t sum = 0;
    rows_each (const struct ideal_apart_row, row, &results_table(results, "apart")->rows)
        sum += row->library == library ? row->instructions : 0;
    return sum;
}

static const char *counts_sentence(const struct results *results) {
    const struct ideal_row *total = results_total(results);
    uint64_t mpi = instructions_in(results, IDEAL_MPI),
             omp = instructions_in(results, IDEAL_OPENMP);
    const char *apart =
        scratch_printf(" Another %" PRIu64 " inside %s are counted apart.", mpi + omp,
                       mpi && omp ? "MPI and OpenMP"
                       : mpi      ? "MPI"
                                  : "OpenMP");
    return scratch_printf("The program ran %" PRIu64 " instructions and made %" PRIu64 " calls.%s",
                          total->instructions, total->calls, mpi || omp ? apart : "");
}

static void findings(const struct results *results, struct findings *findings) {
    findings_add(findings, "instructions", counts_sentence(results));
}

static void advise(const struct results *results, struct advice *advice) {
    rows_each (const struct ideal_row, row, &results_table(results, "functions")->rows)
        if (row->instructions)
            array_push(&advice->hot_spots,
                       {row->keys.site,
                        .share = (double)row->instructions / results->metrics->total.value,
                        .source = "ideal",
                        .advice = "prof -heavy shows its lines, and prof -butterfly its callers."});
    array_push(&advice->notes, counts_sentence(results));
}

static void text(const struct results *results, const struct view *view, FILE *out) {
    const struct ideal_row *total = results_total(results);
    show_summary(out, "exact count", "ideal");
    show_row(out, "Total instructions", "%" PRIu64, total->instructions);
    show_row(out, "Total calls", "%" PRIu64, total->calls);
    for (enum ideal_owner library = IDEAL_MPI; library <= IDEAL_OPENMP; library++)
        if (instructions_in(results, library))
            show_row(out,
                     scratch_printf("Instructions inside %s, not in the total", libraries[library]),
                     "%" PRIu64, instructions_in(results, library));
    listing_print(listing_in(view, &lists[PHASES], results), NULL, out);
    struct listing apart = listing_in(view, &lists[APART], results);
    if (apart.rows.count > APART_ROWS &&
        (view->filter->quit.implied || filter_folds_zeros(view->filter)))
        apart.rows.count = APART_ROWS;
    listing_print(apart, NULL, out);
}

static void json(const struct results *results, const struct view *view, struct json *json) {
    json_object(json, "ideal");
    json_count(json, "mpi_instructions", instructions_in(results, IDEAL_MPI));
    json_count(json, "omp_instructions", instructions_in(results, IDEAL_OPENMP));
    results_json_members(results, view, json);
    json_end(json);
}

// clang-format off
const struct descriptor ideal_descriptor = {
    .name = "ideal",
    .title = "Exact counts",
    .modules = 1u << MODULE_IDEAL,
    .emulates = true,
    .sources = {[IDEAL_OWN] = {&shape, .by_stack = true},
                [IDEAL_APART] = {&apart_shape, .by_stack = true, .locate = locate_call},
                [IDEAL_PHASES] = {.shape = &phase_shape}},
    .tables = {
        {.name = "functions", .by = "function", .use = USE_REPORTS},
        {.name = "phases", .source = IDEAL_PHASES, .by = "label unlabelled", .order = "point",
         .use = USE_REPORTS},
        {.name = "apart", .source = IDEAL_APART, .by = "library call site", .order = "-instructions"},
    },
    .metrics = {
        {.name = "instructions", .unit = "instructions", .title = "instructions",
         .heading = "instrs", .events = "calls", .value = "instructions", .count = "calls",
         .function_rest = "function_rest", .call_rest = "call_rest", .primary = true},
    },
    .state_size = sizeof(struct ideal_file),
    .record = ideal_keep_record,
    .end = ideal_decode,
    .finish = finish,
    .advise = advise,
    .findings = findings,
    .lists = lists,
    .page_lists = page_lists,
    .text = text,
    .json = json,
};
// clang-format on
