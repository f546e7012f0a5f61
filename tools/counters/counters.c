/* ssrt-counters EVENT...: the helper through which ssrun asks PAPI about hardware counters. For
 * each event it prints one line: "+" and the kernel's encoding (see settings/counter.h), or "-" and
 * the reason why this machine cannot sample the event. Names joined by + stand for their sum.
 *
 * PAPI has no call that gives the encoding. So this program replaces syscall(), and reads the
 * encoding from the perf_event_open calls that PAPI makes when the event is added to a set. */
#include "common/error.h"
#include "settings/counter.h"

#include <dlfcn.h>
#include <errno.h>
#include <papi.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

enum { SYSCALL_ARGUMENTS = 6, TRIAL_PERIOD = 1000003 };

#define READS(cache, result)                                                                       \
    {                                                                                              \
        .type = PERF_TYPE_HW_CACHE, .config = PERF_COUNT_HW_CACHE_##cache |                        \
                                              PERF_COUNT_HW_CACHE_OP_READ << 8 |                   \
                                              PERF_COUNT_HW_CACHE_RESULT_##result << 16            \
    }

/* On a processor that PAPI does not know, it refuses even the kernel's generic events. So those
 * that the experiments use are encoded here, under PAPI's names. */
static const struct {
    const char *name;
    struct counter_event event;
} generic_events[] = {
    {"perf::INSTRUCTIONS", {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS}},
    {"perf::CYCLES", {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}},
    {"perf::CACHE-MISSES", {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CACHE_MISSES}},
    {"perf::L1-ICACHE-LOAD-MISSES", READS(L1I, MISS)},
    {"perf::L1-DCACHE-LOAD-MISSES", READS(L1D, MISS)},
    {"perf::LLC-LOADS", READS(LL, ACCESS)},
    {"perf::DTLB-LOAD-MISSES", READS(DTLB, MISS)},
    {"perf::TASK-CLOCK", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK}},
    {"perf::PAGE-FAULTS", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS}},
};

/* The last group of events that was opened. Its count may exceed COUNTER_EVENTS_MAX. */
static struct counter opened;

static void note_opening(const struct perf_event_attr *event, int group) {
    if (group < 0)
        opened.count = 0;
    if (opened.count < COUNTER_EVENTS_MAX)
        opened.events[opened.count] =
            (struct counter_event){event->type, event->config, event->config1, event->config2};
    opened.count++;
}

__attribute__((visibility("default"))) long syscall(long number, ...) {
    long a[SYSCALL_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_perf_event_open)
        note_opening((const struct perf_event_attr *)a[0], (int)a[3]);
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* Returns 0 if the kernel can sample the event, or else errno. */
static int try_sampling(struct counter_event event) {
    struct perf_event_attr attributes = counter_attributes(&event, TRIAL_PERIOD);
    long file = syscall(SYS_perf_event_open, &attributes, 0L, -1L, -1L, 0L, 0L);
    if (file < 0)
        return errno;
    close((int)file);
    return 0;
}

static bool check_kernel(struct error *error) {
    int cause = try_sampling(
        (struct counter_event){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK});
    return !cause || error_set(error,
                               "the kernel refuses all counters (%s); " PARANOID " must be 2 or "
                               "less, and a container must allow perf_event_open",
                               strerror(cause));
}

static bool explain_refusal(const char *cause, struct error *error) {
    if (try_sampling(
            (struct counter_event){.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}))
        return error_set(error, "this machine has no hardware counters that can be sampled, as is "
                                "usual in a virtual machine");
    return error_set(error, "this processor cannot sample it (%s)", cause);
}

/* Whether a formula such as "N0|N1|+|" only adds `count` events, each of them once. */
static bool only_adds(const char *formula, unsigned count) {
    unsigned terms = 0;
    for (const char *at = formula; *at; at++) {
        bool starts_token = at == formula || at[-1] == '|';
        if (starts_token && !strchr("N+|", *at))
            return false;
        terms += *at == 'N';
    }
    return terms == count;
}

/* PAPI derives some events from several counters. A plain sum can be sampled, by sampling each
 * counter. A difference or a weighted sum cannot. */
static bool check_is_sum(int code, struct error *error) {
    PAPI_event_info_t info;
    if (!(code & PAPI_PRESET_MASK) || PAPI_get_event_info(code, &info) != PAPI_OK ||
        info.count <= 1 || strcmp(info.derived, "DERIVED_ADD") == 0 ||
        only_adds(info.postfix, info.count))
        return true;
    return error_set(error,
                     "here PAPI computes it from several events, so it cannot overflow; "
                     "name one of those, such as %s or %s",
                     info.name[0], info.name[1]);
}

/* Only the first call does anything. */
static bool start_papi(struct error *error) {
    int status = PAPI_library_init(PAPI_VER_CURRENT);
    return status == PAPI_VER_CURRENT ||
           error_set(error, "PAPI does not start: %s", PAPI_strerror(status));
}

static bool encode_with_papi(const char *name, struct counter *counter, struct error *error) {
    int code = 0, set = PAPI_NULL;
    if (!start_papi(error))
        return false;
    if (strlen(name) >= PAPI_HUGE_STR_LEN || PAPI_event_name_to_code(name, &code) != PAPI_OK)
        return error_set(error, "PAPI knows no such event here; papi_avail and papi_native_avail "
                                "list the names");
    opened.count = 0;
    int status = PAPI_create_eventset(&set);
    if (status == PAPI_OK)
        status = PAPI_add_event(set, code);
    *counter = opened;
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
    if (status != PAPI_OK)
        return explain_refusal(PAPI_strerror(status), error);
    return check_is_sum(code, error);
}

static bool encode_term(const char *name, struct counter *counter, struct error *error) {
    for (size_t i = 0; i < sizeof generic_events / sizeof *generic_events; i++)
        if (strcasecmp(generic_events[i].name, name) == 0) {
            *counter = (struct counter){1, {generic_events[i].event}};
            return true;
        }
    return encode_with_papi(name, counter, error);
}

static bool encode(char *names, struct counter *sum, struct error *error) {
    for (const char *name; (name = strsep(&names, "+"));) {
        struct counter term = {0};
        if (!encode_term(name, &term, error))
            return false;
        if (!term.count || sum->count + term.count > COUNTER_EVENTS_MAX)
            return error_set(error, "it is not a counter of a thread, or a sum of up to %d of them",
                             COUNTER_EVENTS_MAX);
        for (unsigned i = 0; i < term.count; i++) {
            int cause = try_sampling(term.events[i]);
            if (cause)
                return explain_refusal(strerror(cause), error);
            sum->events[sum->count++] = term.events[i];
        }
    }
    return true;
}

int main(int argc, char **argv) {
    struct error error;
    bool allowed = check_kernel(&error);
    for (int i = 1; i < argc; i++) {
        struct counter counter = {0};
        char text[512];
        struct strbuf encoding = strbuf_in(text, sizeof text);
        if (allowed && encode(argv[i], &counter, &error)) {
            counter_write(&encoding, &counter);
            printf("+%s\n", text);
        } else {
            printf("-%s\n", error.text);
        }
    }
    return fflush(stdout) != 0;
}
