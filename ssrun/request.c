#include "ssrun/request.h"

#include "settings/settings.h"

/* The options' ids. Those before EXP are also indexes of `variables`. */
enum {
    OUTPUT,
    INTERVAL,
    DEPTH,
    MAX_SIZE,
    RANKS,
    MARCHING_ORDERS,
    CALIPER_EVERY,
    HANG,
    VERBOSE,
    QUIET,
    EXP,
    NAME,
    SPREAD,
    LIST,
    TYPE
};

static const char *const variables[EXP] = {
    [OUTPUT] = "OUTPUT_DIRECTORY",
    [INTERVAL] = "INTERVAL",
    [DEPTH] = "DEPTH",
    [MAX_SIZE] = "MAX_SIZE",
    [RANKS] = "TRACE_MPI_RANKS",
    [MARCHING_ORDERS] = "MARCHING_ORDERS",
    [CALIPER_EVERY] = "POLLPOINT_CALIPER_POINT",
    [HANG] = "HANG",
    [VERBOSE] = "VERBOSE",
    [QUIET] = "SILENT",
};

static const struct options_row option_rows[] = {
    {.help = "Options"},
    {EXP, "exp", "TYPE,...", .help = "the experiments, by name"},
    {OUTPUT, "o", "DIR", .help = "put the files in DIR, which is made if need be"},
    {SPREAD, "spread", .help = "give each host a folder in DIR, for jobs of thousands of ranks"},
    {INTERVAL, "interval", "TIME", .help = "time between samples: 500us, 4ms, 1s"},
    {CALIPER_EVERY, "caliper-every", "TIME",
     .help = "record a caliper point at each such step: 10s, 5min"},
    {DEPTH, "depth", "N",
     .help = "frames kept for an MPI call site, for programs that wrap MPI (1)"},
    {RANKS, "ranks", "LIST", .help = "measure only these ranks: 0,4-7"},
    {MAX_SIZE, "max-size", "SIZE",
     .help = "most bytes of trace per process, such as 2G; a profile is never cut"},
    {MARCHING_ORDERS, "mo", "ORDERS", .help = "SpeedShop's marching orders: ut,10000,2:cu"},
    {NAME, "name", "ARGV0", .help = "what the program gets as its argv[0]"},
    {HANG, "hang", .help = "stop before main, for a debugger; SIGCONT goes on"},
    {VERBOSE, "v", .help = "show the settings"},
    {QUIET, "quiet", .help = "say only what ends the experiment"},
    {LIST, "list", .help = "list the experiments, and which can run here"},
};

static const struct options_left_out left_out[] = {
    {"purify", "ssrun -heap finds leaks; for bad accesses, use Valgrind or -fsanitize=address"},
    {"workshop port x", "it served IRIX's WorkShop; prof -html writes a report for a browser"},
    {0}};

static void print_variables(FILE *out) {
    fputs("\nVariables, each with the prefix " SETTINGS_PREFIX ":", out);
    const char *name;
    for (size_t i = 0; (name = settings_variable(i)); i++)
        fprintf(out, "%s%-*s", i % 3 ? "" : "\n  ", i % 3 == 2 ? 0 : 26, name);
    fputc('\n', out);
}

const struct options_command *request_command(void) {
    static ARRAY(struct options_row) rows;
    static struct options_command command = {
        .name = "ssrun",
        .usage = "[options] [-TYPE]... PROGRAM [ARGUMENT]...",
        .about = "Runs a program and measures it; prof then reports on the files it leaves.\n"
                 "Under MPI:  mpirun -np 4 ssrun -overview ./app",
        .stop_at_operand = true,
        .more_help = print_variables,
        .left_out = left_out,
    };
    if (!rows.count) {
        array_push(&rows, {.help = "Experiments (usertime if none is given)"});
        array_push(&rows, {TYPE, OVERVIEW, .help = OVERVIEW_HELP});
        for (size_t i = 0; i < experiment_count; i++)
            array_push(&rows, {TYPE, experiments[i].name, .help = experiments[i].help});
        for (size_t i = 0; i < sizeof option_rows / sizeof *option_rows; i++)
            array_push(&rows, option_rows[i]);
        command.rows = rows.items;
        command.count = rows.count;
    }
    return &command;
}

static bool add_types(struct request *request, const char *types, struct error *error) {
    char *all = request->types ? memory_printf("%s,%s", request->types, types)
                               : memory_text(types, strlen(types));
    free(request->types);
    request->types = all;
    char problem[SETTINGS_MESSAGE_SIZE];
    if (!*types)
        return error_set(error, "-exp needs an experiment's name; ssrun -list has them");
    return settings_check("EXPERIMENT_TYPE", all, problem) || error_set(error, "%s", problem);
}

static bool add_setting(struct request *request, const struct options *options, int id,
                        struct error *error) {
    const char *value = options->value ? options->value : "1";
    char problem[SETTINGS_MESSAGE_SIZE];
    if (!settings_check(variables[id], value, problem))
        return error_set(error, "-%.*s %.200s: %s", options->name_length, options->name, value,
                         problem);
    array_push(&request->settings, {variables[id], value});
    if (id == VERBOSE || id == QUIET)
        array_push(&request->settings, {variables[id == QUIET ? VERBOSE : QUIET], "0"});
    return true;
}

/* The variable starts with the clock, which for the option is always the wall clock. */
static bool add_periodic_points(struct request *request, const struct options *options,
                                struct error *error) {
    char problem[SETTINGS_MESSAGE_SIZE], *value = memory_printf("%d,%s", POLL_WALL, options->value);
    array_push(&request->texts, value);
    array_push(&request->settings, {variables[CALIPER_EVERY], value});
    return settings_check(variables[CALIPER_EVERY], value, problem) ||
           error_set(error,
                     "-%.*s %.200s: give a time from 1ms to 1000000s, as in 500ms, 10s or 5min",
                     options->name_length, options->name, options->value);
}

/* Whether an unknown option names experiments after all, as -mpi+usertime does. */
static bool names_experiments(const char *name) {
    size_t length = strcspn(name, ",+; ");
    return experiment_find(name, length) || experiment_is_overview(name, length);
}

static bool take_option(struct request *request, const struct options *options, int id,
                        struct error *error) {
    switch (id) {
    case OPTIONS_ERROR:
        return false;
    case OPTIONS_UNKNOWN:
        return names_experiments(options->name) && add_types(request, options->name, error);
    case OPTIONS_HELP:
        request->action = REQUEST_HELP;
        return true;
    case OPTIONS_VERSION:
        request->action = REQUEST_VERSION;
        return true;
    case LIST:
        request->action = REQUEST_LIST;
        return true;
    case TYPE:
        return add_types(request, options->name, error);
    case EXP:
        return add_types(request, options->value, error);
    case CALIPER_EVERY:
        return add_periodic_points(request, options, error);
    case NAME:
        request->name = options->value;
        return true;
    case SPREAD:
        request->spreads = true;
        return true;
    default:
        return add_setting(request, options, id, error);
    }
}

bool request_parse(struct request *request, char *const *argv, struct error *error) {
    *request = (struct request){0};
    struct options options = options_start(request_command(), argv);
    for (int id; (id = options_next(&options, error)) != OPTIONS_END;) {
        if (!take_option(request, &options, id, error))
            return false;
        if (request->action != REQUEST_RUN)
            return true;
    }
    request->words = options.rest;
    if (request->types)
        array_push(&request->settings, {"EXPERIMENT_TYPE", request->types});
    return *request->words || error_set(error, "name a program to run, as in: ssrun -overview "
                                               "./app; ssrun -help lists the options");
}

const char *request_value(const struct request *request, const char *variable) {
    const char *value = NULL;
    array_each (setting, &request->settings)
        if (strcmp(setting->variable, variable) == 0)
            value = setting->value;
    return value;
}

void request_free(struct request *request) {
    array_free(&request->settings);
    array_free_pointers(&request->texts);
    free(request->types);
}
