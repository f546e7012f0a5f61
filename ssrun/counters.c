#include "ssrun/counters.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef ARRAY(char *) words;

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

/* The helper's answer for each entry of counter_choices[]. It is asked only once. */
static struct probe {
    words answers;
    bool asked, answered;
    struct error error;
} probe;

static bool probe_events(const char *libraries, struct error *error) {
    if (!probe.asked) {
        ARRAY(const char *) events = {0};
        for (const struct counter_choice *choice = counter_choices; choice->event; choice++)
            array_push(&events, choice->event);
        probe.answered = ask(libraries, events.items, events.count, &probe.answers, &probe.error);
        probe.asked = true;
        array_free(&events);
    }
    *error = probe.error;
    return probe.answered;
}

static const char *answer_for(const struct counter_choice *choice) {
    return probe.answers.items[choice - counter_choices];
}

static bool check_works(const char *event, struct error *error) {
    const char *answer = answer_for(counter_choice_of(event));
    return *answer == '+' || error_set(error, "%s", answer + 1);
}

static const struct counter_choice *first_that_works(const char *preset) {
    for (const struct counter_choice *choice = counter_choices; choice->event; choice++)
        if (strcmp(choice->preset, preset) == 0 && *answer_for(choice) == '+')
            return choice;
    return NULL;
}

bool counters_available(const char *libraries, struct error *error) {
    return probe_events(libraries, error) && check_works("perf::TASK-CLOCK", error);
}

const struct counter_choice *counters_choose(const char *libraries, const char *preset,
                                             struct error *error) {
    if (!probe_events(libraries, error))
        return NULL;
    const struct counter_choice *choice = first_that_works(preset);
    if (!choice && check_works("perf::CYCLES", error))
        error_set(error, "neither PAPI nor the kernel has an event for that on this processor");
    return choice;
}

/* Adds what could not be sampled to the reason in `error`, and some events that would work. */
static bool refuse(const char *libraries, const char *event, struct error *error) {
    struct text others = {0};
    struct error why = *error;
    bool answered = probe_events(libraries, error);
    for (const struct counter_choice *choice = counter_choices; answered && choice->event; choice++)
        if (!*choice->preset && *answer_for(choice) == '+')
            text_add(&others, "%s%s",
                     others.bytes.count ? ", "
                                        : ". ssrun -list shows the experiments that can run here; "
                                          "or try -prof_hwc with " SETTINGS_PREFIX
                                          "HWC_COUNTER_NUMBER set to one of ",
                     choice->event);
    error_set(error, "cannot sample %s: %s%s", event, why.text,
              others.bytes.count ? others.bytes.items : ". Try -pcsamp, which needs no counter");
    array_free(&others.bytes);
    return false;
}

bool counters_encode(const char *libraries, const struct settings *settings, const char **event,
                     const char **encoding, struct error *error) {
    static words answers;
    *event = settings->counter;
    if (settings->counter_is_default) {
        const struct counter_choice *choice = counters_choose(libraries, *event, error);
        if (!choice)
            return refuse(libraries, *event, error);
        *event = choice->event;
        *encoding = answer_for(choice) + 1;
        return true;
    }
    if (!ask(libraries, event, 1, &answers, error) || !answers.count)
        return false;
    *encoding = answers.items[0] + 1;
    if (*answers.items[0] == '+')
        return true;
    error_set(error, "%s", answers.items[0] + 1);
    return refuse(libraries, *event, error);
}
