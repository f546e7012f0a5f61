#include "tools/sscompare/plan.h"

#include "settings/values.h"

#include <inttypes.h>

enum { CALIPERS, PHASE, RANKS, BY, METRIC, INCLUSIVE, QUIT, JSON };

static const struct options_row rows[] = {
    {.help = "What to compare: given once for both sides, or twice, for A and then for B"},
    {CALIPERS, "calipers", "FROM:TO", .help = "only between two caliper points"},
    {PHASE, "phase", "LABEL", .help = "only the caliper intervals with this label"},
    {RANKS, "ranks", "LIST", .help = "only these ranks, such as 0,4-7"},
    {.help = "The lists"},
    {BY, "by", "KIND", .help = "a row for each function, line, or MPI call site (site)"},
    {METRIC, "metric", "NAME", .help = "compare this, such as leaked or mpi_sent; may be repeated"},
    {INCLUSIVE, "inclusive", .help = "count what a function or line called too"},
    {QUIT, "quit q", "N", .help = "N rows in each list; 20 in text unless given"},
    {JSON, "json", .help = "JSON instead of text"},
};

const struct options_command plan_command = {
    .name = "sscompare",
    .usage = "[options] [executable]... [A [B]]",
    .about = "Sets two runs, or two parts of one, side by side, largest change first. A run is a\n"
             "file, a directory, an aggregate or a quoted pattern. Without B, both sides are A;\n"
             "without A, the current directory. Name an executable only if it was moved.",
    .rows = rows,
    .count = sizeof rows / sizeof *rows,
};

const char *const plan_row_kinds[] = {
    [BY_FUNCTION] = "function", [BY_LINE] = "line", [BY_SITE] = "site"};

/* The first is A's, and B's until there is a second. False for a third. */
static bool give(const char **a, const char **b, const char *word) {
    if (*a != *b)
        return false;
    *a = *a ?: word;
    *b = word;
    return true;
}

#define GIVE(plan, member, word)                                                                   \
    give(&(plan)->sides[SIDE_A].member, &(plan)->sides[SIDE_B].member, word)

static bool thrice(const char *option, struct error *error) {
    return error_set(error, "give %s once for both sides, or twice: for A, then for B", option);
}

static bool take_row_kind(struct plan *plan, const char *word, struct error *error) {
    for (plan->by = BY_FUNCTION; plan->by <= BY_SITE; plan->by++)
        if (values_is_word(word, plan_row_kinds[plan->by]))
            return true;
    return error_set(error, "-by \"%s\": give function, line or site", word);
}

static bool take_rows(struct plan *plan, const char *word, struct error *error) {
    uint64_t count;
    if (!values_number(word, 1, UINT64_MAX, &count))
        return error_set(error, "-quit: \"%s\" is not a number of rows from 1", word);
    plan->rows = count;
    return true;
}

static bool take_option(struct plan *plan, int id, const char *value, struct error *error) {
    switch (id) {
    case OPTIONS_HELP:
    case OPTIONS_VERSION:
        plan->answer = id;
        return true;
    case OPTIONS_OPERAND:
        if (inputs_is_program(value)) {
            array_push(&plan->programs, value);
            return true;
        }
        return GIVE(plan, run, value) ||
               error_set(error, "more than two runs are named; for a run of several files, name "
                                "its directory or quote a pattern: sscompare 'old/app.*' new");
    case CALIPERS:
        return GIVE(plan, calipers, value) || thrice("-calipers", error);
    case PHASE:
        return GIVE(plan, phase, value) || thrice("-phase", error);
    case RANKS:
        return runs_parse_ranks(value, &value, error) &&
               (GIVE(plan, ranks, value) || thrice("-ranks", error));
    case BY:
        return take_row_kind(plan, value, error);
    case METRIC:
        array_push(&plan->filter.metrics, options_keyword(value));
        return true;
    case QUIT:
        return take_rows(plan, value, error);
    case INCLUSIVE:
    case JSON:
        *(id == JSON ? &plan->json : &plan->inclusive) = true;
        return true;
    default:
        return false;
    }
}

bool plan_has_two_sides(const struct plan *plan) {
    return memcmp(&plan->sides[SIDE_A], &plan->sides[SIDE_B], sizeof *plan->sides) != 0;
}

static bool settle(struct plan *plan, struct error *error) {
    if (!plan_has_two_sides(plan) && !plan->programs.count)
        return error_set(error, "name two runs, or give -calipers, -phase or -ranks twice to "
                                "compare two parts of one");
    const char *here = ".";
    for (int side = 0; side < SIDES; side++) {
        struct side_words *words = &plan->sides[side];
        struct profile_options *options = &plan->options[side];
        words->run = words->run ?: here;
        options->shared_programs = true;
        options->read.phase = words->phase;
        options->runs.ranks = words->ranks;
        if (words->calipers && !range_parse(&options->read.range, words->calipers, error))
            return error_wrap(error, "-calipers");
        const struct range *range = &options->read.range;
        if (range->from.numbered && range->to.numbered)
            words->calipers = options_keep(
                memory_printf("%" PRIu64 ":%" PRIu64, range->from.number, range->to.number));
    }
    return true;
}

bool plan_parse(struct plan *plan, char *const *argv, struct error *error) {
    *plan = (struct plan){0};
    struct options options = options_start(&plan_command, argv);
    for (int id; !plan->answer && (id = options_next(&options, error)) != OPTIONS_END;)
        if (!take_option(plan, id, options.value, error))
            return false;
    return plan->answer || settle(plan, error);
}

void plan_free(struct plan *plan) {
    for (int side = 0; side < SIDES; side++)
        range_free(&plan->options[side].read.range);
    array_free(&plan->programs);
    array_free(&plan->filter.metrics);
}
