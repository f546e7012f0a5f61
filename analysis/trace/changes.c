/* Reads the changes of -whatif, such as "relax=2x,network", and makes the plan of them. */
#include "analysis/trace/state.h"
#include "common/scratch.h"
#include "settings/values.h"

#include <ctype.h>

/* A speed-up is read in these parts of 1, and lies between 1 / SPEEDUP_MAX and SPEEDUP_MAX. */
enum { PARTS = 1000000000, SPEEDUP_MAX = 1000000 };

enum { CHANGES_MAX = 32 };

/* Returns the text from `start` to `end` without the spaces around it; see scratch.h. */
static const char *trimmed(const char *start, const char *end) {
    const char *last = start = values_skip_spaces(start);
    for (const char *at = start; at < end; at = values_skip_spaces(at))
        last = ++at;
    return scratch_printf("%.*s", (int)(last - start), start);
}

static bool parse_speedup(const char *text, uint64_t *parts) {
    static const struct values_word units[] = {{"X", PARTS}, {"×", PARTS}, {"TIMES", PARTS}, {0}};
    return values_quantity(text + (tolower((unsigned char)*text) == 'x'), units, PARTS, parts);
}

static bool add_function(struct trace_state *state, struct change *change, const char *name,
                         uint64_t parts, struct error *error) {
    if (parts < PARTS / SPEEDUP_MAX || parts > (uint64_t)PARTS * SPEEDUP_MAX)
        return error_set(error, "a speed-up must lie between 0.000001x and 1000000x");
    size_t at = 0;
    while (at < state->function_names.count && strcmp(state->function_names.items[at], name) != 0)
        at++;
    if (at == PLAN_FUNCTIONS_MAX)
        return error_set(error, "at most %d functions can be changed", PLAN_FUNCTIONS_MAX);
    if (at == state->function_names.count)
        array_push(&state->function_names, memory_printf("%s", name));
    if (change->functions & 1U << at)
        return error_set(error, "%s has two speed-ups; to compare them, repeat -whatif", name);
    change->functions |= 1U << at;
    change->kept[at] = PARTS / (double)parts;
    return true;
}

/* Returns the first comma that ends a part, or else the end of the text. A comma within brackets
 * belongs to a C++ name. So does that of "operator,", and one between digits to a number. */
static const char *part_end(const char *text) {
    const char *at = text;
    for (int depth = 0; *at; at++) {
        bool after_operator = at - text >= 8 && strncmp(at - 8, "operator", 8) == 0;
        if (after_operator && strchr("<>=-,", *at))
            at += *at == ',' ? 0 : strspn(at, "<>=-") - 1;
        else if (strchr("<([{", *at))
            depth++;
        else if (strchr(">)]}", *at))
            depth -= depth > 0;
        else if (*at == '=' && isdigit((unsigned char)*values_skip_spaces(at + 1)))
            depth = 0; /* as in "operator<<<int>=2x", whose brackets do not pair up */
        else if (*at == ',' && !depth &&
                 !(at > text && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1])))
            break;
    }
    return at;
}

static bool parse_part(struct trace_state *state, struct change *change, const char *part,
                       struct error *error) {
    const char *equals = strrchr(part, '=');
    uint64_t parts;
    if (values_is_word(part, "BALANCE"))
        return change->balance = true;
    if (values_is_word(part, "NETWORK"))
        return change->network = true;
    if (!*part || equals == part)
        return error_set(error, "a change is FUNCTION=2x, balance or network");
    if (!equals)
        return error_set(error,
                         "\"%s\" is neither balance nor network; for a function, write %s=2x", part,
                         part);
    const char *speedup = values_skip_spaces(equals + 1);
    if (!parse_speedup(speedup, &parts))
        return error_set(
            error, "\"%s\" is not a speed-up; write 2x for twice as fast, or 0.5x for half as fast",
            speedup);
    return add_function(state, change, trimmed(part, equals), parts, error);
}

static void add_change(struct plan *plan, struct change change) {
    change.first_lane = (uint32_t)plan->lanes.count;
    change.lanes = change.functions ? 3 : 1;
    for (uint32_t i = 0; i < change.lanes; i++)
        array_push(&plan->lanes, {(uint32_t)plan->changes.count, i == 2 ? -1.0 : i, change.balance,
                                  change.network});
    plan->balances |= change.balance;
    array_push(&plan->changes, change);
}

static bool parse_change(struct trace_state *state, const char *text, struct error *error) {
    struct change change = {0};
    for (const char *end = NULL; !end || *end; text = end + 1)
        if (!parse_part(state, &change, trimmed(text, end = part_end(text)), error))
            return false;
    add_change(&state->plan, change);
    return true;
}

static bool parse_changes(struct trace_state *state, const struct profile_options *options,
                          struct error *error) {
    if (options->whatif.count > CHANGES_MAX)
        return error_set(error, "-whatif can be given at most %d times", CHANGES_MAX);
    add_change(&state->plan, (struct change){.network = true});
    array_each (text, &options->whatif)
        if (!parse_change(state, *text, error))
            return error_wrap(error, "-whatif %s", *text);
    return true;
}

bool trace_check_changes(const struct profile_options *options, struct error *error) {
    struct trace_state state = {0};
    bool ok = parse_changes(&state, options, error);
    buffer_free_owned(plan_pack, &state.plan);
    array_free_pointers(&state.function_names);
    return ok;
}

/* With many ranks, some rank's estimate is far off by chance, and that rank may decide the run's
 * length. So the 2 standard errors of one estimate grow with the ranks. */
bool trace_plan(struct trace *trace, struct profile *profile, struct error *error) {
    struct trace_state *state = trace->state;
    if (!parse_changes(state, &profile->options, error))
        return false;
    array_each (lane, &state->plan.lanes)
        lane->bias *= sqrt(2 * log(4 * ((double)state->world.members.count + 1)));
    if (state->plan.balances)
        trace_name_sites(trace, profile);
    array_each (name, &state->site_names)
        array_push(&state->plan.site_names, *name);
    return !state->function_names.count || trace_find_functions(state, profile, error);
}
