#include "tools/sscompare/plan.h"

#include "settings/values.h"

#include <inttypes.h>
#include <unistd.h>

enum { CALIPERS, PHASE, RANKS, BY, METRIC, QUIT, VS, FAIL_ABOVE, THREADS, HTML, FLAGS };
enum { THREADS_MAX = 1 << 20 };

/* The id of an option that sets a bool of the plan. */
#define FLAG(member) (FLAGS + (int)offsetof(struct plan, member))

static const struct options_row rows[] = {
    {.help = "What to compare: given once for both sides, or twice, for A and then for B"},
    {CALIPERS, "calipers", "FROM:TO", .help = "only between two caliper points"},
    {PHASE, "phase", "LABEL", .help = "only the caliper intervals with this label"},
    {RANKS, "ranks", "LIST", .help = "only these ranks, such as 0,4-7"},
    {.help = "The lists"},
    {BY, "by", "KIND", .help = "a row for each function, line, or MPI call site (site)"},
    {METRIC, "metric", "NAME", .help = "compare this, such as leaked or mpi_sent; may be repeated"},
    {FLAG(inclusive), "inclusive", .help = "count what a function or line called too"},
    {FLAG(unfolded), "unfold", .help = "list the functions inside MPI and OpenMP as work"},
    {QUIT, "quit q", "N", .help = "N rows in each list; 20 in text unless given"},
    {FLAG(json), "json", .help = "JSON instead of text"},
    {.help = "Repeated runs, and a check for CI"},
    {FLAG(repeats), "repeats", .help = "take every run in A and in B, and not only the newest"},
    {VS, "vs", .help = "the runs before this are repeats of A, and those after it of B"},
    {FAIL_ABOVE, "fail-above", "PERCENT",
     .help = "exit with 3 if B is that much above A, beyond noise; implies -repeats"},
    {.help = "A scaling study, of any number of runs"},
    {FLAG(scaling), "scaling", .help = "speed-up, efficiency, and what stops scaling"},
    {FLAG(weak), "weak", .help = "the same, for a problem that grows with the run"},
    {THREADS, "threads", "LIST", .help = "each operand's threads per rank, if samples do not tell"},
    {HTML, "html", "FILE", .help = "write a page with charts instead of text"},
};

const struct options_command plan_command = {
    .name = "sscompare",
    .usage = "[options] [executable]... [A [B] | A... -vs B... | -scaling RUN...]",
    .about = "Sets two runs, or two parts of one, side by side, largest change first. A run is a\n"
             "file, a directory, an aggregate or a quoted pattern. Without B, both sides are A;\n"
             "without A, the current directory. Name an executable only if it was moved.\n"
             "It can also check B against A for CI, and make a scaling study.",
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

/* A bare number is a percentage, but one below 1 may also be meant as a fraction. */
static bool take_limit(struct plan *plan, const char *word, struct error *error) {
    enum { PERCENT = 1000000 };
    static const struct values_word units[] = {
        {"%", PERCENT}, {"PERCENT", PERCENT}, {"PCT", PERCENT}, {0}};
    uint64_t parts;
    if (!values_quantity(word, units, PERCENT, &parts))
        return error_set(error, "-fail-above \"%s\": give a percentage from 0, such as 5%%", word);
    plan->gated = true;
    plan->limit = (double)parts / PERCENT / 100;
    return !parts || parts >= PERCENT || values_quantity(word, units, 0, &parts) ||
           error_set(error, "-fail-above \"%s\" may mean %g%% or %g%%; write it with the %% sign",
                     word, 100 * plan->limit, 1e4 * plan->limit);
}

static bool take_threads(struct plan *plan, const char *word, struct error *error) {
    char *copy = memory_printf("%s", word), *rest = copy;
    bool ok = true;
    for (const char *item; ok && (item = strsep(&rest, ","));)
        ok = values_number(item, 1, THREADS_MAX, array_extend(&plan->threads, 1));
    free(copy);
    return ok ||
           error_set(error, "-threads \"%s\": give a number for each operand, as in 1,2,4", word);
}

static bool take_separator(struct plan *plan, struct error *error) {
    if (plan->parted)
        return error_set(error, "give -vs once, between the runs of A and those of B");
    plan->parted = true;
    return true;
}

static bool take_option(struct plan *plan, int id, const char *value, struct error *error) {
    switch (id) {
    case OPTIONS_HELP:
    case OPTIONS_VERSION:
        plan->answer = id;
        return true;
    case OPTIONS_OPERAND:
        if (values_is_word(value, "vs") && access(value, F_OK) != 0)
            return take_separator(plan, error);
        array_push(inputs_is_program(value) ? &plan->programs : &plan->operands[plan->parted],
                   value);
        return true;
    case VS:
        return take_separator(plan, error);
    case FAIL_ABOVE:
        return take_limit(plan, value, error);
    case THREADS:
        return take_threads(plan, value, error);
    case HTML:
        plan->html = value;
        return true;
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
    default:
        if (id >= FLAGS)
            *((bool *)plan + id - FLAGS) = true;
        return id >= FLAGS;
    }
}

static bool selects_apart(const struct plan *plan) {
    return memcmp(&plan->sides[SIDE_A], &plan->sides[SIDE_B], sizeof *plan->sides) != 0;
}

/* A word that was typed twice makes two sides, but one that stands for both does not. */
bool plan_has_two_sides(const struct plan *plan) {
    return selects_apart(plan) ||
           plan->operands[SIDE_A].items[0] != plan->operands[SIDE_B].items[0];
}

bool plan_has_same_runs(const struct plan *plan) {
    const word_array *a = &plan->operands[SIDE_A], *b = &plan->operands[SIDE_B];
    return a->count == 1 && b->count == 1 && strcmp(a->items[0], b->items[0]) == 0;
}

static bool settle_study(struct plan *plan, struct error *error) {
    size_t operands = plan->operands[SIDE_A].count;
    const char *other = plan->gated                  ? "-fail-above"
                        : plan->parted               ? "-vs"
                        : plan->unfolded             ? "-unfold"
                        : plan->filter.metrics.count ? "-metric"
                                                     : NULL;
    if (other)
        return error_set(error, "%s is for comparing A with B, and does not go with -scaling",
                         other);
    if (selects_apart(plan))
        return error_set(error,
                         "with -scaling, give -calipers, -phase or -ranks once, for all runs");
    if (plan->threads.count && plan->threads.count != operands)
        return error_set(error, "-threads needs one number for each operand: %zu, and not %zu",
                         operands, plan->threads.count);
    struct profile_options *options = &plan->options[SIDE_A];
    options->read.by_thread = options->read.busy_threads = true;
    options->trace = TRACE_IF_RECORDED;
    return true;
}

static bool settle_sides(struct plan *plan, struct error *error) {
    word_array *a = &plan->operands[SIDE_A], *b = &plan->operands[SIDE_B];
    if (plan->html || plan->threads.count)
        return error_set(error, "%s needs -scaling", plan->html ? "-html" : "-threads");
    if (!plan->parted && a->count > SIDES)
        return error_set(error,
                         "more than two runs are named; for a run of several files, name its "
                         "directory or quote a pattern: sscompare 'old/app.*' new; put -vs between "
                         "the repeats of A and those of B; or give -scaling");
    if (!plan->parted)
        array_push(b, a->items[a->count == SIDES ? --a->count : 0]);
    return plan_has_two_sides(plan) || plan->programs.count ||
           error_set(error, "name two runs, or give -calipers, -phase or -ranks twice to compare "
                            "two parts of one");
}

static bool settle(struct plan *plan, struct error *error) {
    plan->scaling |= plan->weak;
    plan->repeats |= plan->parted || plan->gated || plan->scaling;
    if (plan->parted && !(plan->operands[SIDE_A].count && plan->operands[SIDE_B].count))
        return error_set(error, "name runs before -vs and after it: sscompare a1 a2 -vs b1 b2");
    if (!plan->operands[SIDE_A].count)
        array_push(&plan->operands[SIDE_A], ".");
    if (!(plan->scaling ? settle_study : settle_sides)(plan, error))
        return false;
    for (int side = 0; side < SIDES; side++) {
        struct side_words *words = &plan->sides[side];
        struct profile_options *options = &plan->options[side];
        options->fold_mpi = !plan->unfolded;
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
    for (int side = 0; side < SIDES; side++) {
        range_free(&plan->options[side].read.range);
        array_free(&plan->operands[side]);
    }
    array_free(&plan->threads);
    array_free(&plan->programs);
    array_free(&plan->filter.metrics);
}
