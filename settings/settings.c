#include "settings/settings.h"

#include "settings/counter_choices.h"
#include "settings/marching_orders.h"
#include "settings/ranks.h"
#include "settings/strbuf.h"
#include "settings/values.h"

#include <signal.h>
#include <string.h>

#define INTERVAL_MIN_US 100
#define INTERVAL_MAX_US (3600 * VALUES_SECOND / VALUES_MICROSECOND)
#define INTERVAL_RANGE "from 100us to 3600s"
#define OVERFLOW_RANGE "from 1 to 2147483647"
#define DEFAULT_COUNTER "PAPI_TOT_CYC"
#define ALONE                                                                                      \
    " cannot share a run: exact counts need Valgrind, which changes the program's times, signals " \
    "and memory; run them one after the other"

/* Leaves room in a file's name for the type, the rank, the pid and a suffix. */
enum { FILENAME_LENGTH_MAX = 180 };

/* A request to parse `value` and store it in `field`, which is a member of `settings`. */
struct assignment {
    struct settings *settings;
    void *field;
    size_t size;
    const char *value;
    struct strbuf *problem;
};

/* A setter that fails changes nothing. */
typedef bool setter(const struct assignment *to);

static bool choose(const struct experiment **chosen, const char *name, size_t length,
                   struct strbuf *problem) {
    const struct experiment *experiment = experiment_find(name, length);
    if (!experiment) {
        strbuf_add(problem, "there is no experiment \"");
        strbuf_add_untrusted(problem, name, length);
        for (size_t i = 0; i < experiment_count; i++)
            strbuf_add(problem, i ? ", " : "\"; choose from " OVERVIEW ", ", experiments[i].name);
        return false;
    }
    const struct experiment *earlier = chosen[experiment->module];
    if (earlier && (earlier->traits ^ experiment->traits) & EXPERIMENT_TRACES) {
        /* A trace includes the profile, so the tracing experiment replaces the other. */
        chosen[experiment->module] = earlier->traits & EXPERIMENT_TRACES ? earlier : experiment;
        return true;
    }
    for (size_t module = 0; module < MODULE_COUNT; module++) {
        if (chosen[module] && (module == MODULE_IDEAL) != (experiment->module == MODULE_IDEAL))
            return strbuf_add(problem, chosen[module]->name, " and ", experiment->name, (ALONE));
        bool both_sample = module_infos[module].samples && module_infos[experiment->module].samples;
        if (chosen[module] && chosen[module] != experiment &&
            (module == experiment->module || both_sample))
            return strbuf_add(problem, chosen[module]->name, " and ", experiment->name,
                              " cannot share a run; run them one after the other");
    }
    chosen[experiment->module] = experiment;
    return true;
}

static bool is_separator(char character) {
    return character == ',' || character == '+' || character == ';';
}

static bool set_type(const struct assignment *to) {
    const struct experiment *chosen[MODULE_COUNT] = {0};
    const char *at = to->value;
    bool overview = false;
    for (bool more = true; more;) {
        const char *name = at = values_skip_spaces(at);
        while (*at && !is_separator(*at) && values_skip_spaces(at) == at)
            at++;
        if (at == name)
            return strbuf_add(to->problem, "an experiment's name is missing; write a list as in ",
                              "heap,io, and quote it if it has spaces");
        if (experiment_is_overview(name, (size_t)(at - name)))
            overview = true;
        else if (!choose(chosen, name, (size_t)(at - name), to->problem))
            return false;
        at = values_skip_spaces(at);
        more = *at;
        at += is_separator(*at);
    }
    if (overview && chosen[MODULE_IDEAL])
        return strbuf_add(to->problem, chosen[MODULE_IDEAL]->name, " and " OVERVIEW ALONE);
    memcpy(to->settings->experiments, chosen, sizeof chosen);
    to->settings->overview = overview;
    return true;
}

static bool set_text_up_to(const struct assignment *to, size_t longest) {
    size_t length = strlen(to->value);
    if (length > longest) {
        strbuf_add(to->problem, "it is longer than the limit of ");
        strbuf_add_number(to->problem, longest, 10);
        return strbuf_add(to->problem, " bytes");
    }
    memcpy(to->field, to->value, length + 1);
    return true;
}

static bool set_text(const struct assignment *to) {
    return set_text_up_to(to, to->size - 1);
}

static bool set_counter(const struct assignment *to) {
    struct assignment trimmed = *to;
    trimmed.value = values_skip_spaces(to->value);
    if (!set_text(&trimmed))
        return false;
    char *name = to->field, *end = name;
    while (*values_skip_spaces(end))
        end++;
    *end = '\0';
    marching_orders_tidy_counter(name);
    return true;
}

static bool set_marching_orders(const struct assignment *to) {
    struct marching_orders orders;
    char tidy[sizeof to->settings->marching_orders];
    if (!marching_orders_tidy(to->value, tidy, sizeof tidy) ||
        !marching_orders_parse(tidy, &orders))
        return strbuf_add(to->problem, "marching orders have the form " MARCHING_ORDERS_FORMS);
    if (orders.interval_us &&
        (orders.interval_us < INTERVAL_MIN_US || orders.interval_us > INTERVAL_MAX_US))
        return strbuf_add(to->problem, "their interval must be " INTERVAL_RANGE);
    if (orders.overflow > INT_MAX)
        return strbuf_add(to->problem, "their overflow must be " OVERFLOW_RANGE);
    const struct experiment *sampler = settings_sampler(to->settings);
    const char *preset = counter_choice_of(orders.counter)->preset;
    bool adjusts = sampler && marching_orders_are_alike(sampler->marching_orders, tidy) &&
                   (!sampler->counter || strcmp(sampler->counter, preset) == 0);
    if (!adjusts && !choose(to->settings->experiments, orders.experiment, strlen(orders.experiment),
                            to->problem))
        return false;
    to->settings->interval_ns = orders.interval_us * VALUES_MICROSECOND;
    if (orders.overflow) {
        to->settings->overflow = orders.overflow;
        memcpy(to->settings->counter, orders.counter, sizeof orders.counter);
    }
    memcpy(to->field, tidy, strlen(tidy) + 1);
    return true;
}

static bool set_interval(const struct assignment *to) {
    uint64_t interval;
    if (!values_duration(to->value, 0, &interval) ||
        interval < INTERVAL_MIN_US * VALUES_MICROSECOND ||
        interval > INTERVAL_MAX_US * VALUES_MICROSECOND)
        return strbuf_add(to->problem, "give a time " INTERVAL_RANGE
                                       " with its unit (us, ms or s), as in 4ms, 1.5ms or 1500us");
    to->settings->interval_ns = interval - interval % VALUES_MICROSECOND;
    to->settings->marching_orders[0] = '\0'; /* the marching orders gave another interval */
    return true;
}

static bool set_depth(const struct assignment *to) {
    uint64_t depth;
    if (!values_number(to->value, 1, SETTINGS_DEPTH_MAX, &depth)) {
        strbuf_add(to->problem, "give a number from 1 to ");
        strbuf_add_number(to->problem, SETTINGS_DEPTH_MAX, 10);
        return false;
    }
    to->settings->depth = (unsigned)depth;
    return true;
}

static bool set_size(const struct assignment *to) {
    return values_size(to->value, to->field) ||
           strbuf_add(to->problem,
                      "give a size in bytes, or with K, M, G or T, as in 2G, 1.5G or 1500M");
}

static bool set_filename(const struct assignment *to) {
    if (strchr(to->value, '/'))
        return strbuf_add(to->problem, "a file's name cannot hold a slash; its folder goes in ",
                          SETTINGS_PREFIX "OUTPUT_DIRECTORY");
    return set_text_up_to(to, FILENAME_LENGTH_MAX);
}

static bool set_ranks(const struct assignment *to) {
    const char *problem = ranks_check(to->value);
    if (problem)
        return strbuf_add(to->problem, problem);
    if (!set_text(to))
        return false;
    struct strbuf plain = strbuf_in(to->field, to->size);
    ranks_write(&plain, to->value);
    return true;
}

static bool set_boolean(const struct assignment *to) {
    return values_boolean(to->value, to->field) ||
           strbuf_add(to->problem, "give true or false (or 1 or 0, yes or no, on or off)");
}

static const char *why_unusable(const struct settings *settings, int number) {
    static const int faults[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGSYS};
    if (number == SIGKILL || number == SIGSTOP)
        return "cannot be caught";
    if (number >= __SIGRTMIN && number < SIGRTMIN)
        return "belongs to the C library";
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (number == faults[i])
            return "reports the program's own faults";
    if (number == settings->caliper_signal)
        return "already records caliper points";
    return number == settings->init_signal ? "already starts the experiment" : NULL;
}

static bool set_signal(const struct assignment *to) {
    int number;
    if (!values_signal(to->value, &number))
        return strbuf_add(to->problem, "give a signal's number or name, such as USR1 or RTMIN+3");
    const char *reason = why_unusable(to->settings, number);
    if (reason)
        return strbuf_add(to->problem, "that signal ", reason, "; choose another, such as RTMIN+3");
    *(int *)to->field = number;
    return true;
}

static bool set_poll(const struct assignment *to) {
    const char *at = values_skip_spaces(to->value);
    uint64_t clock, period;
    bool has_clock = values_digits(&at, &clock) && clock <= POLL_USER_AND_SYSTEM;
    at = values_skip_spaces(at);
    if (!has_clock || (*at != ',' && *at != ';') ||
        !values_duration(at + 1, VALUES_SECOND, &period) || period < VALUES_MILLISECOND ||
        period > 1000000 * VALUES_SECOND)
        return strbuf_add(to->problem, "give TYPE,SECONDS, with type 0 (wall), 1 (user) or 2 ",
                          "(user + system) and 0.001 to 1000000 seconds, as in 0,2.5");
    to->settings->poll_clock = (enum poll_clock)clock;
    to->settings->poll_ns = period;
    return true;
}

static bool set_overflow(const struct assignment *to) {
    return values_number(to->value, 1, INT_MAX, to->field) ||
           strbuf_add(to->problem, "give a number " OVERFLOW_RANGE ", as in 1000003");
}

static bool accept_any(const struct assignment *to) {
    (void)to;
    return true;
}

#define FIELD(member) offsetof(struct settings, member), sizeof((struct settings *)0)->member

/* The variables are applied in this order, so a row may depend on those above it, or override
 * them. */
static const struct variable {
    const char *name;
    setter *set;
    size_t offset, size;
} variables[] = {
    {"EXPERIMENT_TYPE", set_type, 0, 0},
    {"HWC_COUNTER_NUMBER", set_counter, FIELD(counter)},
    {"HWC_COUNTER_OVERFLOW", set_overflow, FIELD(overflow)},
    {"MARCHING_ORDERS", set_marching_orders, FIELD(marching_orders)},
    {"INTERVAL", set_interval, 0, 0},
    {"DEPTH", set_depth, 0, 0},
    {"MAX_SIZE", set_size, FIELD(max_size)},
    {"OUTPUT_DIRECTORY", set_text, FIELD(output_directory)},
    {"OUTPUT_FILENAME", set_filename, FIELD(output_filename)},
    {"RUN_ID", set_text, FIELD(run_id)},
    {"VERBOSE", set_boolean, FIELD(verbose)},
    {"SILENT", set_boolean, FIELD(silent)},
    {"HANG", set_boolean, FIELD(hang)},
    {"CALIPER_POINT_SIG", set_signal, FIELD(caliper_signal)},
    {"POLLPOINT_CALIPER_POINT", set_poll, 0, 0},
    {"INIT_DEFERRED", set_boolean, FIELD(deferred)},
    {"INIT_DEFERRED_SIG", set_signal, FIELD(init_signal)},
    {"SHUTDOWN_SIG", set_signal, FIELD(shutdown_signal)},
    {"TRACE_FORK", set_boolean, FIELD(trace_fork)},
    {"TRACE_EXEC", set_boolean, FIELD(trace_exec)},
    {"TRACE_SYSTEM", set_boolean, FIELD(trace_system)},
    {"TRACE_FORK_TO_EXEC", set_boolean, FIELD(trace_fork_to_exec)},
    {"TRACE_MPI_RANKS", set_ranks, FIELD(ranks)},
    {"HWC_ENCODING", set_text, FIELD(counter_encoding)},
    {"LINEAGE", accept_any, 0, 0},
};

enum { VARIABLES = sizeof variables / sizeof *variables };

const char *settings_variable(size_t index) {
    return index < VARIABLES ? variables[index].name : NULL;
}

static const struct variable *find_variable(const char *name, size_t length) {
    for (size_t i = 0; i < VARIABLES; i++)
        if (strlen(variables[i].name) == length && memcmp(variables[i].name, name, length) == 0)
            return &variables[i];
    return NULL;
}

static bool assign(struct settings *settings, const struct variable *variable, const char *value,
                   struct strbuf *problem) {
    return variable->set(&(struct assignment){settings, (char *)settings + variable->offset,
                                              variable->size, value, problem});
}

bool settings_check(const char *name, const char *value, char problem[SETTINGS_MESSAGE_SIZE]) {
    struct settings scratch = {0};
    struct strbuf out = strbuf_in(problem, SETTINGS_MESSAGE_SIZE);
    const struct variable *variable = find_variable(name, strlen(name));
    if (!variable)
        return strbuf_add(&out, "there is no such setting");
    return *value ? assign(&scratch, variable, value, &out)
                  : strbuf_add(&out, "the value is empty");
}

static void read_variable(struct settings *settings, const struct variable *variable,
                          char *const *environment, void (*complain)(const char *)) {
    char text[SETTINGS_MESSAGE_SIZE];
    struct strbuf message = strbuf_in(text, sizeof text);
    strbuf_add(&message, SETTINGS_PREFIX, variable->name);
    const char *value = values_lookup(environment, text);
    if (!value)
        return;
    strbuf_add(&message, "=");
    strbuf_add_untrusted(&message, value, strlen(value));
    strbuf_add(&message, " is ignored: ");
    if (!assign(settings, variable, value, &message) && complain)
        complain(text);
}

/* Says why a variable is not one of the above. */
static const char *why_unknown(const char *name, size_t length) {
    static const struct {
        const char *name, *reason;
    } left_out[] = {
        {"OUTPUT_FD", "ssrt holds no descriptor"},
        {"REUSE_FILE_DESCRIPTORS", "ssrt holds no descriptor"},
        {"OUTPUT_NOCOMPRESS", "ssrt's files have one form, which ssdump prints"},
        {"TRACE_SPROC", "Linux has no sproc, and every thread is measured"},
        {"SBRK_BUFFER_ADDR", "ssrt sizes and places its own buffers"},
        {"SBRK_BUFFER_LENGTH", "ssrt sizes and places its own buffers"},
        {"FILE_BUFFER_LENGTH", "ssrt sizes and places its own buffers"},
        {"HWC_COUNTER_PROF_NUMBER", "ssrt samples one counter, which HWC_COUNTER_NUMBER names"},
        {"DEBUG_NO_SIG_TRAPS", "ssrt always records a fatal signal, and then passes it on"},
        {"DEBUG_NO_STACK_UNWIND", "ssrun -pcsamp takes samples without stacks"},
        {"INSTR_ARGS", "ssrt does not rewrite the program"},
        {"TARGET_FILE", "ssrt does not rewrite the program"},
        {"RLD", "ssrt uses the program's own loader"},
    };
    for (size_t i = 0; i < sizeof left_out / sizeof *left_out; i++)
        if (strlen(left_out[i].name) == length && memcmp(left_out[i].name, name, length) == 0)
            return left_out[i].reason;
    return "there is no such setting; ssrun -help lists them";
}

static void report_unknown(char *const *environment, void (*complain)(const char *)) {
    size_t prefix = strlen(SETTINGS_PREFIX);
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, SETTINGS_PREFIX, prefix) != 0)
            continue;
        size_t length = strcspn(*environment, "=");
        if (find_variable(*environment + prefix, length - prefix))
            continue;
        char text[SETTINGS_MESSAGE_SIZE];
        struct strbuf message = strbuf_in(text, sizeof text);
        strbuf_add_untrusted(&message, *environment, length);
        strbuf_add(&message, " is ignored: ", why_unknown(*environment + prefix, length - prefix));
        complain(text);
    }
}

const struct experiment *settings_sampler(const struct settings *settings) {
    for (size_t module = 0; module < MODULE_COUNT; module++)
        if (settings->experiments[module] && module_infos[module].samples)
            return settings->experiments[module];
    return NULL;
}

static void default_counter(struct settings *settings, const struct experiment *sampler) {
    settings->counter_is_default =
        !settings->marching_orders[0] && (sampler->counter || !settings->counter[0]);
    if (settings->counter_is_default) {
        struct strbuf counter = strbuf_in(settings->counter, sizeof settings->counter);
        strbuf_add(&counter, sampler->counter ?: DEFAULT_COUNTER);
    }
    if (!settings->overflow)
        settings->overflow = sampler->overflow ?: experiment_usual_overflow(settings->counter);
}

static void default_sampler(struct settings *settings, const struct experiment *sampler) {
    bool counts = sampler->module == MODULE_HWC;
    if (counts)
        default_counter(settings, sampler);
    if (!settings->interval_ns)
        settings->interval_ns = sampler->interval_ns;
    if (settings->marching_orders[0])
        return;
    struct marching_orders orders = {.interval_us = settings->interval_ns / VALUES_MICROSECOND,
                                     .overflow = settings->overflow};
    memcpy(orders.counter, settings->counter, sizeof orders.counter);
    struct strbuf text = strbuf_in(settings->marching_orders, sizeof settings->marching_orders);
    if (!counts && settings->interval_ns == sampler->interval_ns)
        strbuf_add(&text, sampler->marching_orders);
    else
        marching_orders_write(&text, sampler->marching_orders, &orders);
}

/* An experiment that the user chose stays, such as -mpi_trace or another sampler. */
static void add_overview(struct settings *settings) {
    static const char *const names[] = {OVERVIEW_EXPERIMENTS};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const struct experiment *experiment = experiment_find(names[i], strlen(names[i]));
        bool samples = module_infos[experiment->module].samples;
        if (samples ? !settings_sampler(settings) : !settings->experiments[experiment->module])
            settings->experiments[experiment->module] = experiment;
    }
    if (!settings->interval_ns && settings_sampler(settings)->interval_ns > OVERVIEW_INTERVAL_NS)
        settings->interval_ns = OVERVIEW_INTERVAL_NS;
}

void settings_read(struct settings *settings, char *const *environment,
                   void (*complain)(const char *message)) {
    memset(settings, 0, sizeof *settings);
    settings->depth = 1;
    settings->trace_fork = settings->trace_exec = true;
    for (size_t i = 0; i < VARIABLES; i++)
        read_variable(settings, &variables[i], environment, complain);
    if (complain)
        report_unknown(environment, complain);

    if (settings->overview)
        add_overview(settings);
    settings->deferred |= settings->init_signal != 0;
    struct strbuf type = strbuf_in(settings->type, sizeof settings->type);
    unsigned modules = 0;
    for (size_t module = 0; module < MODULE_COUNT; module++) {
        const struct experiment *experiment = settings->experiments[module];
        if (experiment)
            strbuf_add(&type, type.length ? "+" : "", experiment->name);
        modules |= (experiment ? 1u : 0) << module;
    }
    const struct experiment *implied = experiment_implied(modules);
    if (implied)
        settings->experiments[implied->module] = implied;
    if (settings_sampler(settings))
        default_sampler(settings, settings_sampler(settings));
}
