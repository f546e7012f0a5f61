/* Describes a hardware counter in the kernel's terms. PAPI works out the description before the
 * program starts, and ssrun passes it to the runtime in _SPEEDSHOP_HWC_ENCODING.
 * Async-signal-safe. */
#ifndef SETTINGS_COUNTER_H
#define SETTINGS_COUNTER_H

#include "settings/strbuf.h"

#include <linux/perf_event.h>

/* A counter may be the sum of several of the kernel's events. */
enum { COUNTER_EVENTS_MAX = 8 };

struct counter {
    unsigned count;
    struct counter_event {
        uint64_t type, config, config1, config2;
    } events[COUNTER_EVENTS_MAX];
};

static const struct counter_event counter_minor_faults = {.type = PERF_TYPE_SOFTWARE,
                                                          .config = PERF_COUNT_SW_PAGE_FAULTS_MIN};

void counter_write(struct strbuf *out, const struct counter *counter);
bool counter_parse(const char *text, struct counter *counter);

/* Returns the attributes of an event that overflows every `period` counts. It counts in user mode
 * only, because a signal raised inside a system call would cut that call short. */
struct perf_event_attr counter_attributes(const struct counter_event *event, uint64_t period);

#endif
