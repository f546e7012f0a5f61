#include "ssrun/counters.h"

#include "common/text.h"
#include "settings/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef ARRAY(char *) words;

/* Every machine that allows perf_event at all has these events. */
static const char *const software_events[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS"};

static bool spawn_helper(const words *command, int output, pid_t *helper, struct error *error) {
    words environment = {0};
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, SETTINGS_PREFIX, strlen(SETTINGS_PREFIX)) != 0)
            array_push(&environment, *entry);
    array_push(&environment, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int cause =
        posix_spawn(helper, command->items[0], &actions, NULL, command->items, environment.items);
    posix_spawn_file_actions_destroy(&actions);
    array_free(&environment);
    return !cause || error_set(error, "cannot run %s: %s", command->items[0], strerror(cause));
}

/* Waits for the helper and discards its SIGCHLD, which the program would otherwise inherit as a
 * pending signal. */
static void reap(pid_t helper, bool was_pending) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    waitpid(helper, NULL, 0);
    if (!was_pending)
        sigtimedwait(&child, NULL, &(struct timespec){0});
}

static void read_lines(int descriptor, words *lines) {
    FILE *in = fdopen(descriptor, "r");
    char *line = NULL;
    size_t room = 0;
    while (in && getline(&line, &room, in) > 0)
        if (*line == '+' || *line == '-')
            array_push(lines, memory_text(line, strcspn(line, "\n")));
    free(line);
    if (in)
        fclose(in);
}

/* Runs the helper. For each event it answers with one line: '+' and the encoding, or '-' and the
 * reason. */
static bool ask(const char *libraries, const char *const *events, size_t count, words *answers,
                struct error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    words command = {0};
    char *path = memory_printf("%s/ssrt/ssrt-counters", libraries);
    array_push(&command, path);
    for (size_t i = 0; i < count; i++)
        array_push(&command, (char *)events[i]);
    array_push(&command, NULL);
    sigset_t pending;
    sigpending(&pending);
    pid_t helper;
    bool started = spawn_helper(&command, ends[1], &helper, error);
    close(ends[1]);
    read_lines(ends[0], answers);
    if (started)
        reap(helper, sigismember(&pending, SIGCHLD));
    if (started && answers->count != count)
        error_set(error, "%s gave no answer; is PAPI installed on this host?", path);
    array_free(&command);
    free(path);
    return answers->count == count;
}

/* The helper's answers for the events in the table of experiments, followed by the software events.
 * It is asked only once. */
static struct probe {
    ARRAY(const char *) events;
    words answers;
    bool answered;
    struct error error;
} probe;

static void probe_events(const char *libraries) {
    if (probe.events.count)
        return;
    for (size_t i = 0; i < experiment_count; i++)
        if (experiments[i].counter && !(experiments[i].traits & EXPERIMENT_PC_ONLY))
            array_push(&probe.events, experiments[i].counter);
    for (size_t i = 0; i < sizeof software_events / sizeof *software_events; i++)
        array_push(&probe.events, software_events[i]);
    probe.answered =
        ask(libraries, probe.events.items, probe.events.count, &probe.answers, &probe.error);
}

bool counters_available(const char *libraries, const char *event, struct error *error) {
    probe_events(libraries);
    *error = probe.error;
    for (size_t i = 0; probe.answered && i < probe.events.count; i++)
        if (strcmp(probe.events.items[i], event ?: software_events[0]) == 0)
            return *probe.answers.items[i] == '+' ||
                   error_set(error, "%s", probe.answers.items[i] + 1);
    return false;
}

static void refuse(const char *libraries, const char *event, const char *why, struct error *error) {
    struct text others = {0};
    probe_events(libraries);
    for (size_t i = 0; probe.answered && i < probe.events.count; i++)
        if (*probe.answers.items[i] == '+')
            text_add(&others, "%s%s",
                     others.bytes.count ? ", "
                                        : ". Try -prof_hwc with " SETTINGS_PREFIX
                                          "HWC_COUNTER_NUMBER set to one of ",
                     probe.events.items[i]);
    error_set(error, "cannot sample %s: %s%s", event, why,
              others.bytes.count ? others.bytes.items : ". Try -pcsamp, which needs no counter");
    array_free(&others.bytes);
}

char *counters_encode(const char *libraries, const char *event, struct error *error) {
    words answers = {0};
    char *encoding = NULL;
    if (ask(libraries, &event, 1, &answers, error) && answers.count) {
        if (*answers.items[0] == '+')
            encoding = memory_printf("%s", answers.items[0] + 1);
        else
            refuse(libraries, event, answers.items[0] + 1, error);
    }
    array_each (answer, &answers)
        free(*answer);
    array_free(&answers);
    return encoding;
}
