/* ssrun puts an experiment's settings and the runtime into the environment, and then execs the
 * program. The program inherits everything else exactly as ssrun did. */
#include "settings/launcher.h"
#include "settings/ranks.h"
#include "settings/values.h"
#include "ssrun/counters.h"
#include "ssrun/numa.h"
#include "ssrun/output.h"
#include "ssrun/preload.h"
#include "ssrun/program.h"
#include "ssrun/request.h"
#include "ssrun/valgrind.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

#define DEFAULT_EXPERIMENT "usertime"

/* Prints a message. It discards the signal that a closed pipe or a file-size limit on stderr would
 * raise, which would end the job before it starts. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    static const int raised_by_writing[] = {SIGPIPE, SIGXFSZ};
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    sigset_t pending, ours, before;
    sigpending(&pending);
    sigemptyset(&ours);
    for (size_t i = 0; i < sizeof raised_by_writing / sizeof *raised_by_writing; i++)
        if (!sigismember(&pending, raised_by_writing[i]))
            sigaddset(&ours, raised_by_writing[i]);
    sigprocmask(SIG_BLOCK, &ours, &before);
    options_complain(request_command(), "%s", message);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void warn(const char *message) {
    say("%s", message);
}

static int fail(int status, const struct error *error) {
    say("%s", error->text);
    return status;
}

/* Sets a _SPEEDSHOP_ variable, or removes it if `value` is NULL. */
static void set(const char *variable, const char *value) {
    char *name = memory_printf(SETTINGS_PREFIX "%s", variable);
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
    free(name);
}

static bool has_module(const char *libraries, enum module_id module, struct error *error) {
    return preload_has_module(libraries, module, error) &&
           (module != MODULE_NUMA || numa_available(error));
}

/* Whether the experiment can run here. `remark` gives the reason if it cannot, or else any event
 * that it would count. */
static bool can_run(const char *libraries, const struct experiment *experiment,
                    struct error *remark) {
    if (!has_module(libraries, experiment->module, remark) ||
        (experiment->module == MODULE_HWC && !counters_available(libraries, remark)) ||
        (experiment->module == MODULE_IDEAL && !valgrind_available(remark)))
        return false;
    *remark = (struct error){""};
    if (!experiment->counter)
        return true;
    const struct counter_choice *choice = counters_choose(libraries, experiment->counter, remark);
    if (choice)
        error_set(remark, "%s counts %s", choice->event, choice->counts);
    return choice;
}

static int list_experiments(void) {
    char libraries[PATH_MAX];
    struct error error;
    if (!preload_find(libraries, &error))
        return fail(STATUS_OWN_ERROR, &error);
    struct error said = {""};
    printf("%-12s %-12s %s\n", OVERVIEW, "available", OVERVIEW_HELP);
    for (const struct experiment *each = experiments; each < experiments + experiment_count;
         each++) {
        bool runs = can_run(libraries, each, &error);
        printf("%-12s %-12s %s\n", each->name, runs ? "available" : "unavailable", each->help);
        if (*error.text && strcmp(error.text, said.text) != 0)
            printf("%26s%s\n", "", error.text);
        said = error;
    }
    return fflush(stdout) == 0 ? 0 : STATUS_OWN_ERROR;
}

static void warn_of_unused_settings(const struct request *request,
                                    const struct settings *settings) {
    const struct experiment *counting = settings->experiments[MODULE_HWC];
    if (request_value(request, "INTERVAL") && counting)
        say("-interval has no effect on a counter; set " SETTINGS_PREFIX "HWC_COUNTER_OVERFLOW");
    else if (request_value(request, "INTERVAL") && !settings_sampler(settings))
        say("-interval has no effect, since %s takes no samples; add -usertime", settings->type);
    if (request_value(request, "DEPTH") && !settings->experiments[MODULE_MPI])
        say("-depth has no effect, since it applies to MPI call sites; add -mpi");
    if (counting && counting->counter && getenv(SETTINGS_PREFIX "HWC_COUNTER_NUMBER"))
        say(SETTINGS_PREFIX "HWC_COUNTER_NUMBER has no effect, since %s counts %s; use -prof_hwc",
            counting->name, counting->metric);
}

/* The program's environment names the experiments that the overview stands for, so it needs the
 * overview's interval too. A build without MPI leaves that experiment out, which comes first. */
static void settle_overview(const char *libraries, const struct settings *settings) {
    struct error absent;
    if (!preload_has_module(libraries, MODULE_MPI, &absent) &&
        !strncmp(settings->type, "mpi+", 4)) {
        if (launcher_rank(environ) == 0)
            say("MPI calls are not timed: %s", absent.text);
        set("EXPERIMENT_TYPE", settings->type + 4);
    }
    if (settings->interval_ns == OVERVIEW_INTERVAL_NS && !settings->experiments[MODULE_HWC])
        set("INTERVAL", "10ms");
}

/* Applies the command line on top of the environment's settings. All ranks have the same settings,
 * so only the first warns about them. */
static void merge_settings(const struct request *request, const char *libraries,
                           struct settings *settings) {
    if (request_value(request, "MARCHING_ORDERS"))
        set("INTERVAL", NULL);
    else if (request->types)
        set("MARCHING_ORDERS", NULL);
    array_each (setting, &request->settings)
        set(setting->variable, setting->value);
    settings_read(settings, environ, NULL);
    bool warns = !settings->silent && launcher_rank(environ) <= 0;
    if (warns)
        settings_read(settings, environ, warn);

    set("EXPERIMENT_TYPE", settings->type[0] ? settings->type : DEFAULT_EXPERIMENT);
    if (settings->overview)
        settle_overview(libraries, settings);
    if (!settings->run_id[0]) {
        launcher_run_id(environ, settings->run_id);
        set("RUN_ID", settings->run_id);
    }
    settings_read(settings, environ, NULL);
    if (warns)
        warn_of_unused_settings(request, settings);
}

static void show(const struct settings *settings, const char *path, const char *folder) {
    say("program: %s", path);
    say("experiment: %s", settings->type);
    if (settings->experiments[MODULE_HWC])
        say("counter: %s, every %" PRIu64, settings->counter, settings->overflow);
    else if (settings_sampler(settings))
        say("interval: %" PRIu64 "us (marching orders %s)",
            settings->interval_ns / VALUES_MICROSECOND, settings->marching_orders);
    say("output directory: %s", folder);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, SETTINGS_PREFIX, strlen(SETTINGS_PREFIX)) == 0)
            say("%s", *entry);
    say("LD_PRELOAD=%s", getenv("LD_PRELOAD"));
}

/* Lets the program run without the runtime, because a job that waited in a queue is worth more than
 * its profile. The cause may affect only one host, so the first rank on each host reports it. */
static void run_unmeasured(const struct error *cause) {
    int local_rank = launcher_local_rank(environ);
    if (local_rank == 0 || (local_rank < 0 && launcher_rank(environ) <= 0))
        say("the program runs unmeasured: %s", cause->text);
    /* Otherwise a program linked with -lss would start the experiment itself, and report the
     * problem again. */
    set("EXPERIMENT_TYPE", NULL);
    set("MARCHING_ORDERS", NULL);
}

/* Marching orders tell the runtime of an event that was chosen in place of the default. */
static bool prepare_counter(const char *libraries, struct settings *settings, struct error *error) {
    const char *event, *encoding;
    if (!counters_encode(libraries, settings, &event, &encoding, error))
        return false;
    set("HWC_ENCODING", encoding);
    if (strcmp(event, settings->counter) != 0) {
        struct marching_orders orders = {.overflow = settings->overflow};
        snprintf(orders.counter, sizeof orders.counter, "%s", event);
        struct strbuf text = strbuf_in(settings->marching_orders, sizeof settings->marching_orders);
        marching_orders_write(&text, settings->experiments[MODULE_HWC]->marching_orders, &orders);
        set("MARCHING_ORDERS", settings->marching_orders);
        settings_read(settings, environ, NULL);
    }
    return true;
}

/* A rank that is not measured runs without Valgrind, at full speed. */
static bool prepare_valgrind(const struct request *request, const char *path,
                             const struct settings *settings, word_list *command,
                             struct error *error) {
    int rank = launcher_rank(environ);
    if (rank >= 0 && !ranks_contain(settings->ranks, rank))
        return true;
    if (request->name)
        return error_set(error,
                         "-name does not go with -%s, since Valgrind cannot set argv[0]; "
                         "start the program through a symbolic link of that name",
                         settings->type);
    return valgrind_command(path, request->words, settings, command, error);
}

/* Fills `command` if the program is to be started by another. */
static bool prepare(const struct request *request, const char *path, word_list *command,
                    struct error *error) {
    static struct settings settings;
    char libraries[PATH_MAX], folder[PATH_MAX];
    if (!program_measurable(path, error) || !preload_find(libraries, error))
        return false;
    merge_settings(request, libraries, &settings);
    for (enum module_id module = 0; module < MODULE_COUNT; module++)
        if (settings.experiments[module] && !has_module(libraries, module, error))
            return error_wrap(error, "cannot run the experiment %s",
                              settings.experiments[module]->name);
    if (settings.experiments[MODULE_HWC] && !prepare_counter(libraries, &settings, error))
        return false;

    /* Another program may set the variable only if it finds it unset. */
    if (getenv("PYTHONPATH") || program_runs_python(path, request->words))
        preload_offer_python_module(libraries);
    setenv(SETTINGS_LINEAGE, SETTINGS_LINEAGE_FIRST, true);
    char *of_host = request->spreads ? output_host_folder(settings.output_directory) : NULL;
    bool create = of_host || request_value(request, "OUTPUT_DIRECTORY");
    bool writable = output_prepare(of_host ?: settings.output_directory, create, folder, error);
    free(of_host);
    if (!writable) {
        run_unmeasured(error);
        return true;
    }
    set("OUTPUT_DIRECTORY", folder);
    if (settings.experiments[MODULE_IDEAL] &&
        !prepare_valgrind(request, path, &settings, command, error))
        return false;
    if (!preload_apply(libraries, &settings, error))
        return false;
    if (settings.verbose && launcher_rank(environ) <= 0)
        show(&settings, path, folder);
    return true;
}

static int run(const struct request *request) {
    struct error error;
    int status = STATUS_OWN_ERROR;
    char *path = program_find(request->words[0], &status, &error);
    word_list command = {0};
    if (path && prepare(request, path, &command, &error))
        status = command.count ? program_exec(command.items[0], NULL, command.items, &error)
                               : program_exec(path, request->name, request->words, &error);
    array_free_pointers(&command);
    free(path);
    return fail(status, &error);
}

static int act_on(const struct request *request) {
    if (request->action == REQUEST_RUN)
        return run(request);
    if (request->action == REQUEST_LIST)
        return list_experiments();
    int answer = request->action == REQUEST_HELP ? OPTIONS_HELP : OPTIONS_VERSION;
    return options_answer(request_command(), answer) ? 0 : STATUS_OWN_ERROR;
}

int main(int argc, char **argv) {
    (void)argc;
    struct request request;
    struct error error;
    int status =
        request_parse(&request, argv, &error) ? act_on(&request) : fail(STATUS_OWN_ERROR, &error);
    request_free(&request);
    return status;
}
