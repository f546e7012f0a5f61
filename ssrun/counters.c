#include "ssrun/counters.h"

#include "common/text.h"
#include "ssrun/helper.h"

#include <stdio.h>

/* Runs the helper. For each event it answers with one line: '+' and the encoding, or '-' and the
 * reason. */
static bool ask(const char *libraries, const char *const *events, size_t count, word_list *answers,
                struct error *error) {
    word_list command = {0};
    char *path = memory_printf("%s/ssrt/ssrt-counters", libraries);
    array_push(&command, path);
    for (size_t i = 0; i < count; i++)
        array_push(&command, (char *)events[i]);
    array_push(&command, NULL);
    word_list lines = {0};
    bool started = helper_run(command.items, false, &lines, error);
    array_each (line, &lines)
        if (**line == '+' || **line == '-')
            array_push(answers, memory_printf("%s", *line));
    array_free_pointers(&lines);
    if (started && answers->count != count)
        error_set(error, "%s gave no answer; is PAPI installed on this host?", path);
    array_free(&command);
    free(path);
    return answers->count == count;
}

/* The helper's answer for each entry of counter_choices[]. It is asked only once. */
static struct probe {
    word_list answers;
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
    static word_list answers;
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
