/* The fpe experiment: floating-point exceptions by kind and by site, and where the first NaN came
 * from. */
#include "analysis/diagnostics/advice.h"
#include "analysis/layout/list.h"
#include "analysis/model/sites.h"
#include "settings/experiments.h"

#include <math.h>

enum { EXCEPTION_NS = 17000 }; /* see overhead.h */
enum { FRAMES_SHOWN = 20 };

static const struct {
    const char *name, *label;
} kinds[FORMAT_FPE_KINDS] = {{"invalid", "Invalid operations"},
                             {"divide_by_zero", "Divisions by zero"},
                             {"overflow", "Overflows"},
                             {"underflow", "Underflows"}};

struct fpe_row {
    struct row_keys keys;
    uint64_t code; /* enum format_fpe_kind */
    const char *kind;
    uint64_t count;
    uint64_t thinned; /* the runtime stopped trapping in a storm, so the count is a lower bound */

    /* The earliest of the exceptions. */
    double first, first_seconds; /* since the run started, and since its own process did */
    const struct process *first_process;
    uint64_t first_stack; /* down to the instruction, even if that is in a library */
    uint64_t own_stack;   /* the same, down to the program's own line */
    uint64_t pid;
};

// clang-format off
static const struct shape shape = SHAPE(fpe_row,
    COLUMN(fpe_row, code, COUNT, KEY),
    COLUMN(fpe_row, kind, TEXT, KEY),
    COLUMN(fpe_row, count, COUNT, SUM),
    COLUMN(fpe_row, thinned, FLAG, MAX),
    COLUMN(fpe_row, first, MOMENT, MIN),
    COLUMN(fpe_row, first_seconds, SECONDS, WITH),
    COLUMN(fpe_row, first_process, PROCESS, WITH),
    COLUMN(fpe_row, first_stack, STACK, WITH),
    COLUMN(fpe_row, own_stack, STACK, FIRST),
    COLUMN(fpe_row, pid, COUNT, FIRST));
// clang-format on

static void decode(struct decoder *decoder, const struct format_counts *row) {
    uint64_t count = row->values[FORMAT_FPE_COUNT];
    double first = count ? (double)row->values[FORMAT_FPE_FIRST_TICKS] : INFINITY;
    if (row->key[1] < FORMAT_FPE_KINDS)
        DECODER_ADD(decoder, 0, fpe_row, decoder->keys, row->key[1], kinds[row->key[1]].name, count,
                    row->values[FORMAT_FPE_PAUSES] > 0, first, first,
                    .first_stack = decoder->keys.stack);
    decoder->data->overhead_ns += (double)count * EXCEPTION_NS;
}

static const struct fpe_row *kind_row(const struct results *results, uint64_t code) {
    static const struct fpe_row none;
    return table_find(results_table(results, "kinds"), &(struct fpe_row){.code = code}) ?: &none;
}

static void finish(struct results *results) {
    rows_each (struct fpe_row, row, &results_table(results, "sites")->rows) {
        row->thinned = kind_row(results, row->code)->thinned;
        row->own_stack = sites_trim(&results->profile->stacks, (uint32_t)row->first_stack);
        row->pid = row->first_process->pid;
    }
    for (uint64_t code = 0; results->part->kind == PART_WHOLE && code < FORMAT_FPE_KINDS; code++)
        if (kind_row(results, code)->thinned)
            warnings_add(&results->profile->warnings,
                         "a storm of %s exceptions was thinned: there were at least %" PRIu64
                         ", and a rare site of that kind may be missing",
                         kinds[code].name, kind_row(results, code)->count);
}

static const char *count_text(const void *item) {
    const struct fpe_row *row = item;
    return scratch_printf("%" PRIu64 "%s", row->count, row->thinned ? "+" : "");
}

#define FIRST_COLUMNS "site first_seconds pid rank=first_process stack=first_stack"

// clang-format off
static const struct list lists[] = {
    {"sites", "sites", "Floating-point exception sites, in descending order by count", "count",
     .needs = "count", .columns = "kind count thinned " FIRST_COLUMNS, .callers = "own_stack",
     .fields = {{"count|%", "count", .share = true, .text = count_text},
                {"first.secs", "first_seconds", .digits = 6},
                {"<kind", .column = "kind"},
                {"<site", .column = "site"}}},
    {0}};

static const struct list page_lists[] = {
    {"sites", "sites", "Exception sites", "count", .needs = "count",
     .fields = {{"Kind", .column = "kind"},
                {"Site", .column = "site"},
                {"Count", "count", .share = true},
                {"First", "first_seconds", .hint = "since the start of the process that had it first"}}},
    {0}};
// clang-format on

/* The site of the earliest invalid operation, or NULL. */
static const struct fpe_row *first_nan(const struct results *results) {
    const struct fpe_row *first = NULL;
    rows_each (const struct fpe_row, row, &results_table(results, "sites")->rows)
        if (row->code == FORMAT_FPE_INVALID && row->count && (!first || row->first < first->first))
            first = row;
    return first;
}

static const char *nan_sentence(const struct fpe_row *first, char ending) {
    if (!first)
        return "No operation made a NaN.";
    return scratch_printf("The first NaN or other invalid result came from %s, %.6f s into %s%c",
                          show_site(first->keys.site), first->first_seconds,
                          show_process(first->first_process), ending);
}

static void findings(const struct results *results, struct findings *findings) {
    const struct fpe_row *total = results_total(results), *first = first_nan(results);
    const char *sentence = scratch_printf("%s%" PRIu64 " floating-point exception%s occurred. %s",
                                          total->thinned ? "At least " : "", total->count,
                                          show_plural(total->count), nan_sentence(first, '.'));
    findings_add(
        findings, "exceptions", total->count ? sentence : "No floating-point exception occurred.",
        .place = first ? first->keys.site : NULL, .process = first ? first->first_process : NULL);
}

static void advise(const struct results *results, struct advice *advice) {
    struct findings own = {0};
    findings(results, &own);
    array_push(&advice->notes, own.list.items[0].text);
    array_free(&own.list);
}

static void text(const struct results *results, const struct view *view, FILE *out) {
    const struct fpe_row *total = results_total(results), *first = first_nan(results);
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    show_summary(out, "floating-point exception", "fpe");
    show_prose(out, "%s", nan_sentence(first, ':'));
    uint64_t node = first ? first->first_stack : 0;
    for (size_t shown = 0; node && shown < FRAMES_SHOWN; shown++) {
        show_prose(out, "  %s %s", shown ? "from" : "in", show_frame(nodes[node].place));
        node = strcmp(nodes[node].place->function->name, "main") ? nodes[node].caller : 0;
    }
    for (uint64_t code = 0; code < FORMAT_FPE_KINDS; code++)
        show_row(out, kinds[code].label, "%s", count_text(kind_row(results, code)));
    show_row(out, "Total exceptions", "%s", count_text(total));
    if (total->thinned)
        show_prose(out, "A storm was thinned, so the counts marked + are lower bounds.");
    listing_print(listing_in(view, lists, results), NULL, out);
}

static void json(const struct results *results, const struct view *view, struct json *json) {
    struct listing sites = listing_in(view, lists, results);
    const struct fpe_row *first = first_nan(results);
    json_object(json, "fpe_summary");
    listing_json_cells(&sites, results_total(results), "count thinned", json);
    for (uint64_t code = 0; code < FORMAT_FPE_KINDS; code++)
        json_count(json, kinds[code].name, kind_row(results, code)->count);
    if (first) {
        json_object(json, "first_nan");
        listing_json_cells(&sites, first, FIRST_COLUMNS, json);
        json_end(json);
    } else {
        json_null(json, "first_nan");
    }
    json_end(json);
    listing_json(sites, "fpe", json);
}

// clang-format off
const struct descriptor fpe_descriptor = {
    .name = "fpe",
    .title = "Exceptions",
    .modules = 1u << MODULE_FPE,
    .file_tables = 1u << FORMAT_TABLE_FPE,
    .metric_order = 4,
    .listing_order = 2,
    .sources = {{&shape, .by_stack = true, .own_sites = true}},
    .tables = {
        {.name = "sites", .by = "kind site", .order = "-count code"},
        {.name = "kinds", .by = "code", .use = USE_REPORTS},
    },
    .metrics = {
        {.name = "exceptions", .unit = "exceptions", .title = "floating-point exceptions",
         .heading = "fpes", .events = "trapped", .value = "count", .count = "count",
         .primary = true},
    },
    .decode = decode,
    .finish = finish,
    .advise = advise,
    .findings = findings,
    .lists = lists,
    .page_lists = page_lists,
    .text = text,
    .json = json,
};
// clang-format on
