#include "settings/counter.h"

#include "settings/values.h"

/* Writes the four numbers of each event, with a comma after every number. */
void counter_write(struct strbuf *out, const struct counter *counter) {
    for (unsigned i = 0; i < counter->count; i++) {
        const struct counter_event *event = &counter->events[i];
        const uint64_t numbers[] = {event->type, event->config, event->config1, event->config2};
        for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) {
            strbuf_add_number(out, numbers[n], 10);
            strbuf_add(out, ",");
        }
    }
}

static bool read_number(const char **at, uint64_t *number) {
    return values_digits(at, number) && *(*at)++ == ',';
}

bool counter_parse(const char *text, struct counter *counter) {
    for (counter->count = 0; *text && counter->count < COUNTER_EVENTS_MAX; counter->count++) {
        struct counter_event *event = &counter->events[counter->count];
        if (!read_number(&text, &event->type) || !read_number(&text, &event->config) ||
            !read_number(&text, &event->config1) || !read_number(&text, &event->config2))
            return false;
    }
    return counter->count && !*text;
}

struct perf_event_attr counter_attributes(const struct counter_event *event, uint64_t period) {
    return (struct perf_event_attr){.size = PERF_ATTR_SIZE_VER1,
                                    .type = (uint32_t)event->type,
                                    .config = event->config,
                                    .config1 = event->config1,
                                    .config2 = event->config2,
                                    .sample_period = period,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}
