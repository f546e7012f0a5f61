/* Finds the functions that -whatif names, and notes which of them each dated sample was in. */
#include "analysis/layout/filter.h"
#include "analysis/model/mpi_frames.h"
#include "analysis/model/sites.h"
#include "analysis/trace/state.h"
#include "common/scratch.h"
#include "common/text.h"

#include <ctype.h>

enum { NAMES_SHOWN = 3 };

struct search {
    struct trace_state *state;
    struct profile *profile;
    ARRAY(struct sampled {
        const struct function *function; /* NULL unless it is in some sample */
        uint32_t names;                  /* the plan's functions that it is */
    })
    functions;           /* by id */
    ARRAY(uint8_t) seen; /* by stack node: it is part of some sample */
};

/* Until the names are resolved, the plan holds each sample's stack node. A thread that waits for a
 * core takes no samples of CPU time, so each sample stands for its part of that wait too. */
static void import_samples(void *context, size_t number, void *result) {
    struct search *search = context;
    struct file_data *data = result;
    struct stacks *stacks = &search->profile->stacks;
    struct plan_member *member = array_extend(&search->state->plan.members, 1);
    struct times times = file_data_times(data, data->selection.first, data->selection.last);
    member->period = fmax(data->sample_period * 1e9, 1);
    if (times.cpu_seconds > 0 && times.core_wait_seconds > 0)
        member->period *= 1 + times.core_wait_seconds / times.cpu_seconds;
    stacks_begin(stacks, data);
    array_each (sample, &search->state->world.members.items[number].index.samples)
        array_push(&member->samples,
                   stacks_import_id(stacks, data, sample->stream_id, sample->stack));
    file_data_free(data);
}

static void list_functions(struct search *search) {
    const struct stacks *stacks = &search->profile->stacks;
    array_extend(&search->seen, stacks->nodes.count);
    array_extend(&search->functions, symbols_function_count(search->profile->symbols));
    array_each (member, &search->state->plan.members)
        array_each (sample, &member->samples)
            for (uint32_t at = *sample; at && !search->seen.items[at];
                 at = stacks->nodes.items[at].caller) {
                const struct function *function = stacks->nodes.items[at].place->function;
                search->seen.items[at] = true;
                search->functions.items[function->id].function = function;
            }
}

/* Whether the word is the end of the name, apart from letter case and spaces, and from a scope such
 * as a namespace, a class or a module. Fortran's final underscore is optional too. */
static bool resembles(const char *name, const char *word) {
    size_t left = strlen(name), wanted = strlen(word);
    left -= left && name[left - 1] == '_' && word[wanted - 1] != '_';
    for (; wanted; wanted--) {
        if (word[wanted - 1] == ' ')
            continue;
        while (left && name[left - 1] == ' ')
            left--;
        if (!left ||
            tolower((unsigned char)name[--left]) != tolower((unsigned char)word[wanted - 1]))
            return false;
    }
    return !left || strchr(":. ", name[left - 1]) ||
           (left >= 5 && strncmp(name + left - 5, "_MOD_", 5) == 0);
}

static void add_name(struct text *list, const char *name) {
    text_add(list, "%s%s", list->bytes.count ? ", " : "", name);
}

/* Lists the functions outside MPI that have the most samples; see scratch.h. */
static const char *costliest(const struct search *search) {
    struct stacks *stacks = &search->profile->stacks;
    size_t count = search->functions.count;
    uint64_t *samples = memory_zeroed(count + 1, sizeof *samples);
    struct text list = {0};
    array_each (member, &search->state->plan.members)
        array_each (sample, &member->samples) {
            uint32_t node = mpi_frames_fold(stacks, *sample);
            const struct place *place = stacks->nodes.items[sites_trim(stacks, node)].place;
            if (!mpi_frames_is_folded(place) && !stacks_is_runtime(place))
                samples[place->function->id]++;
        }
    for (int shown = 0; shown < NAMES_SHOWN; shown++) {
        size_t best = count;
        for (size_t i = 0; i < count; i++)
            best = samples[i] > samples[best] ? i : best;
        if (best < count && search->functions.items[best].function)
            add_name(&list, search->functions.items[best].function->name);
        samples[best] = 0;
    }
    free(samples);
    return scratch_keep(text_take(&list));
}

static bool not_sampled(const struct search *search, const char *word, struct error *error) {
    const char *known = costliest(search);
    return error_set(error,
                     "-whatif: no sampled function is named \"%s\"%s%s. `prof -inclusive` lists "
                     "the names; for a brief function, sample more often with `ssrun -mpi_trace "
                     "-usertime -interval 1ms`",
                     word, *known ? "; the costliest are " : "", known);
}

/* A word names functions as it does for -only. Failing that, it may resemble one name. */
static bool find_word(struct search *search, size_t number, struct error *error) {
    const char *word = search->state->function_names.items[number];
    struct filter filter = {.only = {&word, 1, 1}};
    bool exact = false;
    array_each (sampled, &search->functions)
        if (sampled->function && filter_keeps_function(&filter, sampled->function, NULL)) {
            sampled->names |= 1U << number;
            exact = true;
        }
    if (exact)
        return true;
    word_array similar = {0};
    struct text list = {0};
    array_each (sampled, &search->functions) {
        const struct function *function = sampled->function;
        if (!function ||
            !(resembles(function->short_name, word) || resembles(function->signature, word)))
            continue;
        sampled->names |= 1U << number;
        if (words_hold(&similar, function->short_name))
            continue;
        array_push(&similar, function->short_name);
        if (similar.count <= NAMES_SHOWN + 1)
            add_name(&list, similar.count <= NAMES_SHOWN ? function->short_name : "...");
    }
    size_t count = similar.count;
    const char *names = scratch_keep(text_take(&list));
    array_free(&similar);
    if (count > 1)
        return error_set(error,
                         "-whatif: \"%s\" fits several sampled functions: %s; write one in full",
                         word, names);
    return count || not_sampled(search, word, error);
}

static bool is_poll(const struct function *function) {
    const char *name = mpi_frames_name(function);
    return name && mpi_call_classes(name) & CLASS_POLLS;
}

static void mark_samples(const struct search *search) {
    const struct stack_node *nodes = search->profile->stacks.nodes.items;
    uint32_t *names = memory_zeroed(search->seen.count, sizeof *names);
    for (size_t at = 1; at < search->seen.count; at++) {
        const struct function *function = nodes[at].place->function;
        if (search->seen.items[at])
            names[at] = names[nodes[at].caller] | search->functions.items[function->id].names |
                        (is_poll(function) ? PLAN_IN_POLL : 0);
    }
    array_each (member, &search->state->plan.members)
        array_each (sample, &member->samples)
            *sample = names[*sample];
    free(names);
}

bool trace_find_functions(struct trace_state *state, struct profile *profile, struct error *error) {
    const struct metric *metric = profile_sampled(profile);
    const char *first = state->function_names.items[0];
    if (!metric || !metric_is_seconds(metric))
        return error_set(error,
                         "-whatif needs samples of time to make %s faster, and the run has none; "
                         "record them with `ssrun -mpi_trace -usertime`",
                         first);
    if (metric->stackless)
        warnings_add(&profile->warnings,
                     "%s keeps no call stacks, so -whatif changes a function without "
                     "what it calls; `ssrun -mpi_trace -usertime` keeps them",
                     metric->experiment);
    struct search search = {state, .profile = profile};
    file_data_read_all(&state->processes, &(struct read_options){0}, import_samples, &search);
    list_functions(&search);
    bool ok = true;
    for (size_t i = 0; ok && i < state->function_names.count; i++)
        ok = find_word(&search, i, error);
    if (ok)
        mark_samples(&search);
    array_free(&search.functions);
    array_free(&search.seen);
    return ok;
}
