/* Lists the events that each counter experiment tries, and says what each of them counts. */
#ifndef SETTINGS_COUNTER_CHOICES_H
#define SETTINGS_COUNTER_CHOICES_H

struct counter_choice {
    const char *preset; /* the experiment's `counter`, or "" if no experiment tries this event */
    const char *event;  /* as PAPI names it, or several names joined by + for their sum */
    const char *counts; /* a plural noun; any details follow a comma */
};

/* The choices of one preset stand together, the best first. The last entry has no event. */
extern const struct counter_choice counter_choices[];

/* Returns the entry of that event. If the event is not listed, returns the last entry, whose
 * `counts` is NULL. Async-signal-safe. */
const struct counter_choice *counter_choice_of(const char *event);

#endif
